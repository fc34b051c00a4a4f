#!/bin/sh
# Runs bats files side by side, since most tests wait on processes, and prints one count at the end.
set -eu

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# shellcheck disable=SC2016 # the inner shell expands these
printf '%s\n' "$@" | xargs -P "${TEST_JOBS:-3}" -I {} sh -c '
    log="$1/$(basename "$2").tap"
    bats --tap --print-output-on-failure "$2" > "$log" 2>&1 < /dev/null || echo "not ok $2" >> "$log.exit"
    printf "%s\n" "# $2" "$(cat "$log")"
' sh "$logs" {}

passed=$(cat "$logs"/*.tap | grep '^ok ' | grep -vc ' # skip' || true)
skipped=$(cat "$logs"/*.tap | grep '^ok ' | grep -c ' # skip' || true)
failed=$(cat "$logs"/*.tap | grep -c '^not ok ' || true)
cat "$logs"/*.tap | sed -n 's/^ok .* # skip /skipped: /p' | sort | uniq -c
echo "$passed passed, $failed failed, $skipped skipped"
! cat "$logs"/*.exit 2> /dev/null && [ "$passed" -gt 0 ]
