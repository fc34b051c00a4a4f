#!/usr/bin/env bats
# Where a case crashed or hung, in an optimised program.
# shellcheck disable=SC2016,SC2317 # the commands' own shell expands these; each_framework calls the functions

load helpers

SOURCE=$ROOT/tests/fixtures/ledger.cpp

setup_file() {
    export LEDGER=$BATS_FILE_TMPDIR/ledger
    # shellcheck disable=SC2046 # one word for each flag
    ccache c++ -std=c++17 -O2 -g -c -o "$LEDGER.o" "$SOURCE" && c++ -o "$LEDGER" "$LEDGER.o" $(pkg-config --libs gtest_main) -pthread
}

line_of() {
    grep -n "// $1\$" "$SOURCE" | cut -d : -f 1
}

# place_is NAME STATUS MARK
place_is() {
    json_is ".results[] | select(.name == \"$1\") | [.status, .file, .line]" "[\"$2\",\"$(realpath "$SOURCE")\",$(line_of "$3")]"
}

# ledger_test NAME FILTER [PROPERTIES]
ledger_test() {
    ctest_file "add_test($1 $LEDGER --gtest_filter=$2)" "set_tests_properties($1 PROPERTIES ${3:-LABELS none})"
}

@test "a crash has the line of the project's own code, however it comes about" {
    expect_run 1 -j2 -- "$LEDGER" --gtest_filter='Crash.*'
    place_is Crash.Inlined crashed read
    place_is Crash.NullCall crashed 'null call'
    place_is Crash.WildCall crashed 'wild call'
    place_is Crash.InThread crashed 'in thread'
    place_is Crash.AfterDeathTest crashed 'after death test'
    place_is Crash.Handled crashed handled
    json_is '.results[] | select(.name == "Crash.Inlined") | [.threads[0].frames[] | select(.own) | .line]' \
        "[$(line_of read),$(line_of inlined)]"
    json_is '.results[] | select(.name == "Crash.InThread") | .threads | [length, .[0].thread != .[0].process]' '[2,true]'
    json_is '.results[] | select(.name == "Crash.Overflow") | .threads[0].frames | [length, .[9].function]' '[128,"bank::descend(int)"]'
    expect_exit 1 rtest report --json again.json
    same "$(jq '[.results[].threads]' again.json)" "$(jq '[.results[].threads]' out.json)"
}

@test "a crash has its stack as written, behind ctest, a launcher and a wrapper" {
    ledger_test t Crash.Inlined
    expect_run 1 -- ctest --test-dir build
    place_is Crash.Inlined crashed read
    expect_run 1 -- "$LEDGER" --gtest_filter=Crash.Inlined
    place_is Crash.Inlined crashed read
    same "$(grep -c 'RUN  ' <<< "$output")" 1 "how often the output shows the case"
    expect_run 1 --launcher 'timeout 100' -- "$LEDGER" --gtest_filter=Crash.AfterDeathTest
    place_is Crash.AfterDeathTest crashed 'after death test'
    tool wrapper "$LEDGER \"\$@\"; exit"
    GTEST_FILTER=Crash.Inlined expect_run 1 -j1 --framework gtest -- wrapper
    place_is Crash.Inlined crashed read
}

@test "each framework's crash has a stack, and a failed check before it is no breakpoint" {
    check() {
        program p 'A.Dies | fail first | segv' A.Next
        expect_run 1 -j1 -- build/p
        results_are A.Dies=crashed A.Next=passed
        json_is '[.results[0].threads[0].frames[].function // empty | select(test("raise"))] | length > 0' true
    }
    each_framework check
}

@test "a crash that the cases before it decide has its own stack" {
    expect_run 1 -- "$LEDGER" --gtest_filter='Late.*'
    place_is Late.Crashes crashed late
}

@test "a crash that does not come again stands" {
    expect_run 1 -- "$LEDGER" --gtest_filter=Rare.Crashes
    json_is '.results[] | [.status, .threads]' '["crashed",null]'
    says 'no stack of a crash in ledger'
    program p 'A.Odd | once mark | segv' 'A.Fails | fail no'
    expect_run 1 --fail-fast -j1 -- build/p
    json_is '.results[0].status' crashed
}

@test "under --repeat a rare crash is caught when it happens, and being traced fails nothing" {
    expect_run 1 --repeat 2 -- "$LEDGER" --gtest_filter='Rare.*'
    json_is '.results[] | select(.name == "Rare.Crashes") | .line' "$(line_of rare)"
    json_is '.results[] | select(.name == "Rare.IgnoresItsChild") | .status' passed
}

@test "under --repeat a failure that tracing causes is excused, and a rare one is not" {
    local options
    for options in --repeat=2 '-j2 --repeat=2'; do
        # shellcheck disable=SC2086 # several words
        expect_run 0 $options -- "$LEDGER" --gtest_filter='Timing.*'
        json_is '[.results[].cause]' '["tracing","tracing"]'
    done
    says '--no-stacks avoids that'
    program p 'A.Once | shell true | once mark | fail' "A.Often | shell true | every 2 $PWD/count | fail" 'A.Always | shell true | fail'
    expect_run 1 --repeat 2 --filter A.Once -- build/p
    expect_run 1 --repeat 2 --filter A.Often -- build/p
    expect_run 1 --repeat 2 --filter A.Always -- build/p
}

@test "under --repeat a program with LeakSanitizer is not traced, nor is a child of a test program" {
    echo 'int main(void) { return 0; }' | cc -x c -fsanitize=address -o build/checked -
    ctest_file "add_test(t $PWD/build/checked)"
    expect_run 0 --repeat 2 -- ctest --test-dir build
    expect_run 0 --repeat 2 -- timeout 100 "$LEDGER" --gtest_filter=Child.Passes
}

@test "--fail-fast waits for the stack of the crash that stops the job" {
    expect_run 1 -j1 --fail-fast -- "$LEDGER" --gtest_filter='Crash.*'
    place_is Crash.Inlined crashed read
}

@test "a test with a fixture is not run again through ctest for a stack, and a note says so" {
    ledger_test t Crash.Inlined 'FIXTURES_REQUIRED f'
    ctest_file 'add_test(up sh -c "echo up >> ran")' 'set_tests_properties(up PROPERTIES FIXTURES_SETUP f)'
    expect_run 1 -- ctest --test-dir build
    says 'no stack of the crash in t'
    ran up
    expect_run 1 -j1 -- ctest --test-dir build
    place_is Crash.Inlined crashed read
}

@test "a deadlock has the stacks of both threads, and keeps what it had not flushed" {
    uses_clock
    expect_run 1 --case-timeout "$((SCALE * 400))ms" -- "$LEDGER" --gtest_filter=Hang.Deadlock
    place_is Hang.Deadlock timeout deadlock
    json_is '[.results[0].threads[] | first(.frames[] | select(.own) | .line)]' "[$(line_of deadlock),$(line_of 'other half')]"
    json_is '.results[0].output' 'not flushed'
}

@test "behind real ctest each test that times out has its own stacks, and the others pass" {
    uses_clock
    ledger_test a Hang.Deadlock "TIMEOUT $SCALE"
    ledger_test b Hang.Pauses "TIMEOUT $SCALE"
    ctest_file "add_test(c sleep $SCALE.1)" "set_tests_properties(c PROPERTIES TIMEOUT $((SCALE * 5)))"
    expect_run 1 -- ctest --test-dir build -j3
    results_are Hang.Deadlock=timeout Hang.Pauses=timeout c=passed
    place_is Hang.Deadlock timeout deadlock
    place_is Hang.Pauses timeout pauses
    json_is '.results[0].output | contains("not flushed")' true
}

@test "tests that end just within ctest's limit keep their verdicts, and run once" {
    uses_clock
    local nearly="sleep $((SCALE * 8))e-1"
    ctest_file "add_test(chatty sh -c \"$nearly; head -c 300000 /dev/zero | tr -c x x\")" \
        "add_test(fails sh -c \"echo fails >> ran; $nearly; exit 1\")" \
        "add_test(extended sh -c \"echo go; sleep $SCALE.2\")" \
        "add_test(waits /usr/bin/python3 -S -c \"import select; select.epoll().poll($((SCALE * 8))e-1)\")" \
        "set_tests_properties(chatty fails extended waits PROPERTIES TIMEOUT $SCALE)" \
        'set_tests_properties(extended PROPERTIES TIMEOUT_AFTER_MATCH "100;go")'
    expect_run 1 -- ctest --test-dir build -j4
    results_are chatty=passed fails=failed extended=passed waits=passed
    ran fails
}

@test "the tree's default limit counts, in any round of ctest's --repeat" {
    uses_clock
    echo "TimeOut: $SCALE" > build/DartConfiguration.tcl
    tool later "[ ! -e mark ] || exec $LEDGER --gtest_filter=Hang.Pauses > /dev/null; touch mark"
    ctest_file "add_test(t $TOOLS/later)"
    expect_run 1 -- ctest --test-dir build --repeat until-fail:2
    place_is t timeout pauses
}

@test "time_max takes the stacks of a script's whole tree" {
    uses_clock
    tool script "$LEDGER --gtest_filter=Hang.Pauses > /dev/null; echo done"
    testset "<run name='r' time_max='$SCALE'>script</run>"
    expect_run 1 -t s
    place_is script timeout pauses
}

# cancel ARGUMENT...: a run, once its case hangs.
cancel() {
    rm -f pausing build/pausing
    rtest --json out.json "$@" > screen 2>&1 3>&- &
    wait_for compgen -G "$PWD/${DIRECTORY-}pausing"
    wait_for is_asleep
    kill -TERM $!
    wait $! || same $? 143 "the exit code"
}

is_asleep() {
    [[ $(ps -o stat= -p "$(pgrep -f "^$LEDGER ")") == S* ]]
}

@test "a cancelled job shows where its case was" {
    cancel -j1 -- "$LEDGER" --gtest_filter=Hang.Pauses
    place_is Hang.Pauses not_run pauses
    ledger_test t Hang.Pauses
    DIRECTORY=build/ cancel -- ctest --test-dir build
    place_is Hang.Pauses not_run pauses
}

@test "a thread that cannot be stopped holds nothing up" {
    uses_clock
    expect_run 1 --case-timeout "$((SCALE * 400))ms" -- "$LEDGER" --gtest_filter='Hang.Unstoppable:Late.Spoils'
    results_are Hang.Unstoppable=timeout Late.Spoils=passed
    json_is '[.results[].threads[]?.frames[].function // empty | select(test("clone"))] | length > 0' true
}

@test "--on-timeout runs while the case lives, and its output joins the result" {
    uses_clock
    local hook='echo "$RTEST_CASE on $RTEST_DEVICE is $(cat /proc/$RTEST_PID/comm)"; exit 3'
    expect_run 1 --devices 7 --no-stacks --on-timeout "$hook" --case-timeout "$((SCALE * 300))ms" -- "$LEDGER" --gtest_filter=Hang.Pauses
    json_is '.results[0] | [.threads, .output]' '[null,"[the --on-timeout command exited with status 3]\nHang.Pauses on 7 is ledger\n"]'
    ledger_test t Hang.Pauses "TIMEOUT $SCALE"
    # This option leaves the run to real ctest.
    expect_run 1 --on-timeout "$hook" -- ctest --test-dir build --repeat until-fail:1
    json_is '.results[0].output | contains("t on  is ledger")' true
    place_is Hang.Pauses timeout pauses
}

@test "a case that ends during --on-timeout has still timed out, and the next is not blamed" {
    uses_clock
    local hook='touch go; until [ -e next ]; do sleep 0.01; done; touch done'
    expect_run 1 --on-timeout "$hook" --case-timeout "$((SCALE * 300))ms" -- "$LEDGER" --gtest_filter='Slow.*'
    results_are Slow.EndsWhenTold=timeout Slow.Next=passed
}

@test "the GPU's debugger is asked only about a process in the GPU's runtime" {
    uses_clock
    tool cuda-gdb 'echo "$*" > asked; echo "#0  0x10 in spin<int><<<(2,1,1),(64,1,1)>>> () at /src/k.cu:8"'
    expect_run 1 --case-timeout "$((SCALE * 300))ms" -- "$LEDGER" --gtest_filter=Hang.Pauses
    [ ! -e asked ]
    echo 'int sleep(int); int pause(void) { return sleep(600) + 1; }' | cc -x c -shared -fPIC -o libcuda.so.1 -
    expect_run 1 --case-timeout "$((SCALE * 300))ms" -- env LD_PRELOAD="$PWD/libcuda.so.1" "$LEDGER" --gtest_filter=Hang.Pauses
    place_is Hang.Pauses timeout pauses
    json_is '.results[0].kernels' '[{"function":"spin<int>","file":"/src/k.cu","line":8,"own":true}]'
    grep -q -e "-pid=$(jq '.results[0].threads[0].process' out.json) " asked
    ledger_test t Hang.Pauses "TIMEOUT $SCALE ENVIRONMENT LD_PRELOAD=$PWD/libcuda.so.1"
    expect_run 1 -- ctest --test-dir build
    json_is '.results[0].kernels[0].line' 8
    ctest_file "add_test(other sleep $SCALE.3)"
    expect_run 1 -- ctest --test-dir build -j2
    says "only the host's stacks of a hang"
}

@test "--no-stacks runs a crash only once" {
    program p 'A.Dies | segv'
    expect_run 1 --no-stacks -- build/p
    same "$(process_count)" 1
    json_is '.results[0].threads' null
}

@test "where ptrace is refused, one line says so and the verdicts are the same" {
    uses_clock
    cc -o no_ptrace "$ROOT/tests/fixtures/no_ptrace.c"
    # LeakSanitizer, in a sanitized rtest, needs ptrace too.
    export ASAN_OPTIONS=detect_leaks=0
    expect_exit 1 ./no_ptrace rtest --json out.json --case-timeout "$((SCALE * 300))ms" -- "$LEDGER" --gtest_filter='Hang.Pauses:Hang.Deadlock'
    results_are Hang.Deadlock=timeout Hang.Pauses=timeout
    same "$(jq '[.notices[] | select(.message | test("no stacks: the system refuses ptrace"))] | length' out.json)" 1
    expect_exit 1 ./no_ptrace rtest --json out.json -- "$LEDGER" --gtest_filter=Crash.Inlined
    results_are Crash.Inlined=crashed
    says 'no stacks: the system refuses ptrace'
}
