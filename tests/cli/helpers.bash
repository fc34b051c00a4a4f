# Shared by the command-line tests. Each test starts in an empty directory, with `rtest` on PATH.
# shellcheck disable=SC2154 # bats sets $status and $output

ROOT=${BATS_TEST_DIRNAME%/tests/*}
SHARED=$ROOT/../shared
: "${RTEST:=$ROOT/build/rtest}" "${PUPPET:=$ROOT/build/puppet}"
: "${CATCH2_PUPPET:=$ROOT/build/catch2-puppet}" "${DOCTEST_PUPPET:=$ROOT/build/doctest-puppet}"
: "${BOOST_PUPPET:=$ROOT/build/boost-puppet}"
FRAMEWORK=gtest
# The ending of a program's file, and what an absolute path starts with. tests/windows/wine.sh sets them.
: "${EXE:=}" "${DRIVE:=}"

# shellcheck disable=SC2034 # the tests use it
MPIRUN='mpirun --allow-run-as-root --oversubscribe --mca odls_base_sigkill_timeout 0'

# bats notes the call stack before every command, which is most of a helper's time. After this it
# does so only in the test's own body, and a failure prints the rest of the stack.
trace_only_failures() {
    set +T
    trap 'bats_error_trap; ((BASH_SUBSHELL > 0)) || print_callers' ERR
}

print_callers() {
    local i
    for ((i = 1; i < ${#FUNCNAME[@]}; i++)); do
        [[ ${FUNCNAME[i]} != @(test|bats)_* ]] || break
        echo "in ${FUNCNAME[i]}, ${BASH_SOURCE[i]##*/} line ${BASH_LINENO[i - 1]}"
    done
}

setup() {
    trace_only_failures
    cd "$BATS_TEST_TMPDIR" || return
    mkdir work work/build tools tmp
    ln -s "$RTEST" tools/rtest
    TOOLS=$PWD/tools
    # An mpirun can remove the session directory that another is about to use, so each gets its own.
    # It is told the machine's shape, since finding that out takes two thirds of its time.
    tool mpirun "HWLOC_SYNTHETIC=pu:1 HWLOC_PLUGINS_PATH=/none \
        exec '$(command -v mpirun)' --bind-to none --mca orte_tmpdir_base '$PWD'/mpi.\$\$ \"\$@\""
    export PATH=$TOOLS:$PATH TMPDIR=$PWD/tmp PUPPET_TRACE=$PWD/trace
    # A sanitizer's finding must not look like one of rtest's own exit codes.
    export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
    unset "${!GTEST_@}" "${!BOOST_TEST_@}" "${!GITHUB_@}" "${!CTEST_@}" "${!SLURM_ARRAY_@}" NO_COLOR \
        {HIP,CUDA,ROCR}_VISIBLE_DEVICES CI_NODE_{INDEX,TOTAL} CIRCLE_NODE_{INDEX,TOTAL} \
        BUILDKITE_PARALLEL_JOB{,_COUNT} SHARD_INDEX TOTAL_SHARDS RTEST_{PARENT,SHARDED} \
        THEROCK_BIN_DIR TEST_COMPONENT TEST_TYPE AMDGPU_FAMILIES
    cd work || return
}

need_ctest() {
    [ -z "$EXE" ] || [ -n "${WINDOWS_CTEST-}" ] || skip "this needs ctest.exe; run make windows-ctest-test"
}

need_shared() {
    [ -d "$SHARED" ] || skip "this reads real projects' testsets and logs, which are not distributed; ask the maintainers for the folder ../shared"
}

# program NAME [LINE...]: build/NAME, a program of $FRAMEWORK. Its script (tests/fixtures/script.hpp)
# is the lines, or standard input.
program() {
    local path=build/$1
    local -A puppets=([gtest]=$PUPPET [catch2]=$CATCH2_PUPPET [doctest]=$DOCTEST_PUPPET [boost]=$BOOST_PUPPET)
    shift
    [ -d "${path%/*}" ] || mkdir -p "${path%/*}"
    # Wine would name a process after any link to its file that some process is running.
    if [ -n "$EXE" ] || ! ln -f "${puppets[$FRAMEWORK]}" "$path" 2> /dev/null; then
        cp -f "${puppets[$FRAMEWORK]}" "$path$EXE"
    fi
    if [ $# -gt 0 ]; then printf '%s\n' "$@"; else cat; fi > "$path.cases"
}

# each_framework FUNCTION: once for each scripted framework, each time in a new directory.
each_framework() {
    for FRAMEWORK in gtest catch2 doctest; do
        echo "with $FRAMEWORK"
        mkdir -p "$BATS_TEST_TMPDIR/$FRAMEWORK/build" && cd "$BATS_TEST_TMPDIR/$FRAMEWORK" || return
        rm -f "$PUPPET_TRACE"
        "$1"
    done
}

# tool NAME SCRIPT: a shell script on PATH.
tool() {
    printf '#!/bin/sh\n%s\n' "$2" > "$TOOLS/$1"
    chmod +x "$TOOLS/$1"
}

# ctest_file LINE...: adds to the CTest tree in build.
ctest_file() {
    need_ctest
    printf '%s\n' "$@" >> build/CTestTestfile.cmake
}

# ctest_program NAME [LINE...]: a program, and a ctest test that runs it.
ctest_program() {
    program "$@"
    ctest_file "add_test($1 \"$DRIVE$PWD/build/$1$EXE\")"
}

# discovered_test PROGRAM CASE: the test that the CMake function of $FRAMEWORK makes of a case.
discovered_test() {
    local start="add_test([=[$2]=] \"$DRIVE$PWD/build/$1$EXE\"" escaped=${2//,/\\,}
    case $FRAMEWORK in
    gtest)
        ctest_file "$start [==[--gtest_filter=$2]==] --gtest_also_run_disabled_tests)" \
            "set_tests_properties([=[$2]=] PROPERTIES SKIP_REGULAR_EXPRESSION [==[\\[  SKIPPED \\]]==])"
        ;;
    catch2)
        escaped=${escaped//\[/\\[}
        ctest_file "$start [==[${escaped//\]/\\]}]==])" "set_tests_properties([=[$2]=] PROPERTIES SKIP_RETURN_CODE 4)"
        ;;
    doctest) ctest_file "$start [==[--test-case=$escaped]==])" ;;
    esac
}

# discovered_program NAME [LINE...]: a program, and such a test for each of its cases.
discovered_program() {
    need_ctest
    program "$@"
    local name
    grep -v '^@' "build/$1.cases" | sed 's/ *|.*//' | while read -r name; do
        discovered_test "$1" "$name"
    done
}

# testset RUNS [OTHER [ATTRIBUTES]]: ./rtest.xml with these <run> elements in the set `s`.
testset() {
    [[ $1 != *ctest* ]] || need_ctest
    printf '<testset %s>\n<test sets="s">\n%s\n</test>\n%s\n</testset>\n' "${3-}" "$1" "${2-}" > rtest.xml
}

# use_example [LEFT_OUT]: the example's testset and its built tests, here. By default, without the Catch2 program.
use_example() {
    : "${EXAMPLE_BUILD:=$ROOT/examples/scanbits/build}"
    [ -x "$EXAMPLE_BUILD/test/test_large_input" ] || skip "the example is not built; run make example"
    cp "$ROOT"/examples/scanbits/{rtest.xml,*.skip} .
    # ctest writes its logs where it starts, so it gets a tree of its own.
    grep -v -e scanbits.device -e "${1:-test_recipes}" "$EXAMPLE_BUILD/test/CTestTestfile.cmake" > build/CTestTestfile.cmake
}

# expect_exit CODE COMMAND...: runs the command, and leaves what it printed in $output.
expect_exit() {
    local expected=$1
    shift
    [[ " $* " != *" ctest "* ]] || need_ctest
    run timeout -k 10 120 "$@"
    same "$status" "$expected" "the exit code"
}

# expect_run CODE ARGUMENT...: runs rtest, and leaves its report in out.json.
expect_run() {
    rm -f out.json
    expect_exit "$1" rtest --json out.json "${@:2}"
}

same() {
    [ "$1" = "$2" ] && return
    printf '%s is:\n%s\nbut should be:\n%s\n' "${3:-the value}" "$1" "$2"
    return 1
}

says() {
    [[ $output == *"$1"* ]] && return
    echo "the output lacks: $1"
    return 1
}

never_says() {
    [[ $output != *"$1"* ]] && return
    echo "the output has: $1"
    return 1
}

# json_is QUERY VALUE: of out.json.
json_is() {
    same "$(jq -rc "$1" out.json)" "$2" "$1"
}

# results_are NAME=STATUS...: all results of out.json, in any order.
results_are() {
    same "$(jq -r '.results[] | "\(.name)=\(.status)"' out.json | sort)" "$(printf '%s\n' "$@" | sort)" "the results"
}

# message_has NAME TEXT: some result of that name has the text in its message.
message_has() {
    local output
    output=$(jq -r --arg name "$1" '.results[] | select(.name == $name) | .message' out.json)
    says "$2" || { echo "the message is: $output" && return 1; }
}

# The cases that programs started, as sorted "program<TAB>name" lines, and in how many processes.
started_cases() {
    [ ! -e "$PUPPET_TRACE" ] || cut -f 1,2 "$PUPPET_TRACE" | sort
}

process_count() {
    cut -f 3 "$PUPPET_TRACE" | sort -u | wc -l
}

# wait_for COMMAND...: until it succeeds, for at most 30 seconds.
wait_for() {
    local i
    for ((i = 0; i < 600; i++)); do
        "$@" && return
        sleep 0.05
    done
    echo "never came true: $*"
    return 1
}

# uses_clock: for a test of time limits or of measured times, where no rendezvous can stand in for
# the clock. It writes its times as multiples of $SCALE. They are short at first. If the test fails,
# the machine may have been too slow for them, so it runs again with 5 and then 25 times as long.
uses_clock() {
    # shellcheck disable=SC2034 # bats reads it
    BATS_TEST_RETRIES=2
    # bats before 1.8 cannot run a test again.
    SCALE=$((5 ** (${BATS_TEST_TRY_NUMBER:-2} - 1)))
    [ "${BATS_TEST_TRY_NUMBER:-1}" -eq 1 ] || note_longer_times "times $SCALE"
}

# tests/run-bats.sh lists these lines at the end, so that a second try is never hidden.
note_longer_times() {
    echo "# needed longer times: $BATS_TEST_DESCRIPTION ($1)" >&3
}

# is_gone PID: the process has ended. A zombie that nobody has collected yet counts.
is_gone() {
    ! grep -qs '^State:[[:space:]]*[^Z[:space:]]' "/proc/$1/status"
}

# ran LINE...: what the commands appended to build/ran.
ran() {
    same "$(cat build/ran 2> /dev/null)" "$(printf '%s\n' "$@")" "what ran"
}
