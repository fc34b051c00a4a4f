#!/usr/bin/env bash
# Seeded runs with random crashes, hangs and signals. Fails on a wrong verdict, a stray process or a
# temporary file.
#
#     tests/soak.sh [RUNS [FIRST_SEED]]
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
: "${RTEST:=$root/build/rtest}" "${PUPPET:=$root/build/puppet}" "${SOAK_JOBS:=4}"
runs=${1:-200}
first_seed=${2:-1}
unset "${!GTEST_@}" "${!GITHUB_@}" "${!CTEST_@}"

# pick WORD...: sets $picked from $state, alike in every version of bash.
pick() {
    state=$(((state * 1103515245 + 12345) % 2147483648))
    picked=${*:state / 65536 % $# + 1:1}
}

# Scripts a program, and adds "name status" for each of its cases to `expected`.
write_program() {
    local program=$1 count i action status
    ln "$scratch/puppet" "build/$program"
    pick 1 2 4 8 && count=$picked
    for ((i = 0; i < count; i++)); do
        pick 'sleep 0' 'sleep 0' 'sleep 5' 'print [  FAILED  ] in jest' 'death fast' 'skip no GPU' \
            'shell sleep 600 > /dev/null 2>&1 &' "${troubles[@]}"
        action=$picked
        [ "$program$i" != p0 ] || action='sleep 0' # so that the run is not empty
        case $action in
        skip*) status=skipped ;;
        fail) status=failed verdict=1 ;;
        segv | abort | *exit*) status=crashed verdict=1 ;;
        *hang) status=timeout verdict=1 hangs=1 ;;
        *) status=passed ;;
        esac
        echo "${program^}.c$i | $action" >> "build/$program.cases"
        echo "${program^}.c$i $status" >> expected
    done
    echo "add_test($program \"$PWD/build/$program\")" >> build/CTestTestfile.cmake
}

# Sets $verdict, $signal, $hangs, $way and $options. Only a run that hangs has a time limit, so a
# slow machine cannot change a verdict.
write_run() {
    local troubles=() program limit=''
    verdict=0 hangs='' options=()
    pick none none crashes crashes crashes hangs
    case $picked in
    crashes) troubles=(fail segv abort 'exit 0' '_exit 0' 'exit 3') ;;
    hangs) troubles=(hang hang segv 'ignore-term | hang') ;;
    esac
    mkdir build tmp
    for program in p q; do write_program "$program"; done
    pick '' '' '' '' INT TERM HUP && signal=$picked
    pick direct ctest && way=$picked
    pick '' '' '' -j1 -j3 --retries=1
    [ -z "$picked" ] || options=("$picked") way+=' in case mode'
    if [ -n "$hangs" ] && [ -z "$signal" ]; then
        if [[ $way == *mode ]]; then options+=(--case-timeout 0.2); else limit='time_max="0.4"'; fi
    fi
    pick '' '' '' --state-dir=/dev/null/none
    [ -z "$picked" ] || options+=("$picked")
    local commands="<run $limit>p</run><run $limit>q</run>"
    pick 1 2
    [[ $way != ctest* ]] || commands="<run $limit>ctest -j$picked</run>"
    echo "<testset><test sets=\"s\">$commands</test></testset>" > rtest.xml
}

check_exit() {
    local code=$1 interrupted=none
    [ -z "$signal" ] || interrupted=$((128 + $(kill -l "$signal")))
    [ "$code" = "$verdict" ] || [ "$code" = "$interrupted" ] ||
        echo "the exit code is $code, but should be $verdict${signal:+ or $interrupted}"
    # A signal can come before rtest has set out.
    [ -e out.json ] || { [ "$code" = "$interrupted" ] && [ ! -e trace ]; } || echo "there is no report"
}

check_report() {
    local code=$1 reported
    reported=$(jq -r .verdict out.json)
    case $code,$verdict,$reported in
    0,0,passed | 1,1,failed | 1??,0,passed | 1??,?,incomplete | 1??,1,failed) ;;
    *) echo "the verdict is $reported, with exit code $code" ;;
    esac
    jq -r '.results[] | "\(.name) \(.status)"' out.json | sort > results
    grep -E ' (passed|skipped)$' results | grep -vxFf expected | sed 's/^/wrongly green: /' || true
    # A time limit or a signal cuts a run short, and so does a crash behind ctest.
    if [ "$reported" = passed ] || { [ "$code" = 1 ] && [ -z "$hangs" ] && [ "$way" != ctest ]; }; then
        sort expected | diff - results || true
    fi
}

# The processes of a run are those that inherited its directory in SOAK_RUN.
check_remains() {
    local file
    while read -r file; do
        echo "a stray process: ${file//[^0-9]/} $(tr '\0' ' ' < "${file%/*}/cmdline")"
        kill -KILL "${file//[^0-9]/}" || true
    done < <(grep -lsxzF "SOAK_RUN=$PWD" /proc/[0-9]*/environ)
    find . \( -path './tmp/*' -o -name '*.tmp' -not -path './build/Testing/*' -o \
        -path './.rtest/runs/*/*' -not -name journal.jsonl -not -name call.json -not -name '*.log' \) \
        -printf 'a temporary file: %p\n'
}

soak() {
    local seed=$1 code=0 faults
    state=$((seed * 2654435761 % 2147483648))
    mkdir "$scratch/$seed" && cd "$scratch/$seed"
    write_run
    local patience=60
    [ -z "$signal" ] || { pick 0.00{2,5} 0.0{1,2,3,5,8} 0.{12,2} && patience=$picked; }
    SOAK_RUN=$PWD TMPDIR=$PWD/tmp PUPPET_TRACE=$PWD/trace \
        timeout --foreground --preserve-status -k 20 -s "${signal:-KILL}" "$patience" \
        "$RTEST" -t s --json out.json "${options[@]}" > screen 2>&1 < /dev/null || code=$?
    faults=$(check_exit "$code" && check_remains && { [ ! -e out.json ] || check_report "$code"; })
    if [ -n "$faults" ]; then
        printf '%s\n' "seed $seed ($way ${options[*]}${signal:+, SIG$signal after $patience s}):" "$faults" \
            "$(cat build/*.cases screen)" "To repeat it: tests/soak.sh 1 $seed" ''
    else
        echo "$seed" >> "$scratch/good"
    fi
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$PUPPET" "$scratch/puppet"
: > "$scratch/good"
ulimit -c 0
for ((lane = 0; lane < SOAK_JOBS; lane++)); do
    for ((run = lane; run < runs; run += SOAK_JOBS)); do soak $((first_seed + run)); done &
done
wait
good=$(wc -l < "$scratch/good")
echo "$good of $runs runs were right, in $SECONDS s"
[ "$good" = "$runs" ]
