#!/bin/sh
# Runs bats files side by side, in the order given, and prints one count at the end. A file that
# passes gets one line. Many tests wait on processes, so there are more files at once than cores.
# $TEST_TAGS picks tests, as bats' --filter-tags does.
set -eu

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# shellcheck disable=SC2016 # the inner shell expands these
printf '%s\n' "$@" | xargs -P "${TEST_JOBS:-$((2 * $(nproc) + 1))}" -I {} bash -c '
    log=$1/${2//\//-}.tap
    if bats --tap --print-output-on-failure ${TEST_TAGS:+--filter-tags "$TEST_TAGS"} "$2" > "$log" 2>&1 < /dev/null; then
        echo "ok $2 ($SECONDS s)"
    else
        echo "not ok $2" > "$log.exit"
        printf "%s\n" "# $2" "$(grep -v "^ok " "$log")"
    fi
' bash "$logs" {}

passed=$(cat "$logs"/*.tap | grep '^ok ' | grep -vc ' # skip' || true)
skipped=$(cat "$logs"/*.tap | grep '^ok ' | grep -c ' # skip' || true)
failed=$(cat "$logs"/*.tap | grep -c '^not ok ' || true)
sed -n 's/^# \(needed longer times\)/\1/p' "$logs"/*.tap
sed -n 's/^ok .* # skip /skipped: /p' "$logs"/*.tap | sort | uniq -c | tee -a "${SKIP_LOG:-/dev/null}"
echo "$passed passed, $failed failed, $skipped skipped"
! cat "$logs"/*.exit 2> /dev/null && [ "$passed" -gt 0 ]
