#!/usr/bin/env bats
# Where a case crashed or hung on Windows, and dialog boxes.
# shellcheck disable=SC2317 # each_framework calls the functions

load ../cli/helpers

LEDGER=$DRIVE${PUPPET%/*}/ledger.exe
SOURCE=$ROOT/tests/fixtures/windows/ledger.cpp
SLEEPER=$ROOT/tests/fixtures/windows/sleeper.cpp

line_of() {
    grep -n "// $1\$" "$SOURCE" | cut -d : -f 1
}

# place_is NAME STATUS MARK
place_is() {
    json_is ".results[] | select(.name == \"$1\") | [.status, (.file | sub(\".*/tests/\"; \"\")), .line]" \
        "[\"$2\",\"${SOURCE##*/tests/}\",$(line_of "$3")]"
}

# ledger_test NAME FILTER [PROPERTIES]
ledger_test() {
    ctest_file "add_test($1 $LEDGER --gtest_filter=$2)" "set_tests_properties($1 PROPERTIES ${3:-LABELS none})"
}

# own_functions_are TEXT: of the first thread of the first result.
own_functions_are() {
    json_is '[.results[0].threads[0].frames[] | select(.own) | .function] | join(", ")' "$1"
}

@test "a crash has the line of the project's own code, however it comes about" {
    # One at a time, since Wine reads stacks so slowly that the time for reruns would not do for all.
    local pair
    for pair in Inlined=read 'NullCall=null call' 'InThread=in thread' 'AfterDeathTest=after death test' \
        Asserts=asserts 'FailsFast=fails fast' Caught=caught; do
        expect_run 1 -- "$LEDGER" --gtest_filter="Crash.${pair%=*}"
        place_is "Crash.${pair%=*}" crashed "${pair#*=}"
    done
}

@test "a crash has its stack behind a wrapper" {
    printf '@%s %%*\r\n' "${LEDGER//\//\\}" > wrapper.bat
    GTEST_FILTER=Crash.AfterDeathTest expect_run 1 -j1 --framework gtest -- ./wrapper.bat
    place_is Crash.AfterDeathTest crashed 'after death test'
}

@test "under --repeat a stack overflow is caught, and a traced program has its usual heap and untraced children" {
    expect_run 1 --repeat 2 -- "$LEDGER" --gtest_filter='Deep.*:Traced.*'
    results_are Deep.Overflow=crashed Traced.HasNoDebugHeap=passed Traced.LeavesChildAlone=passed
    json_is '.results[0].threads[0].frames | [length, .[9].function]' '[128,"bank::descend(int)"]'
}

@test "each framework's crash has a stack, and a failed check before it is no breakpoint" {
    check() {
        program p 'A.Dies | fail first | segv' A.Next
        expect_run 1 -j1 -- build/p
        results_are A.Dies=crashed A.Next=passed
        json_is '.results[0].threads[0].frames[0].module' "$DRIVE$PWD/build/p.exe"
    }
    each_framework check
}

@test "a deadlock has the stacks of both threads" {
    uses_clock
    expect_run 1 --case-timeout "${SCALE}s" -- "$LEDGER" --gtest_filter=Hang.Deadlock
    place_is Hang.Deadlock timeout deadlock
    json_is '[.results[0].threads[] | first(.frames[] | select(.own) | .line)]' "[$(line_of deadlock),$(line_of 'other half')]"
}

@test "a PDB gives names and lines, and MinGW's default build gives names" {
    uses_clock
    clang++ --target=x86_64-w64-mingw32 -O2 -g -gcodeview -c -o sleeper.o "$SLEEPER"
    clang --target=x86_64-w64-mingw32 -fuse-ld=lld -L"$(dirname "$(x86_64-w64-mingw32-gcc-win32 -print-libgcc-file-name)")" \
        -Wl,--pdb=build/sleeper.pdb -s -o build/sleeper.exe sleeper.o
    testset "<run name='r' time_max='$SCALE'>./sleeper</run>"
    expect_run 1 -t s
    json_is '.results[0] | [.file, .line]' "[\"$DRIVE$SLEEPER\",$(SOURCE=$SLEEPER line_of doze)]"
    says ' rest '
    x86_64-w64-mingw32-g++-posix -O2 -static -o build/sleeper.exe "$SLEEPER"
    expect_run 1 -t s
    own_functions_are '(anonymous namespace)::rest(), main'
}

@test "a cancelled job shows where its case was" {
    uses_clock
    rtest --json out.json -j1 -- "$LEDGER" --gtest_filter=Hang.Pauses > screen 2>&1 3>&- &
    wait_for test -e pausing
    kill -INT $!
    wait $! || same $? 130 "the exit code"
    place_is Hang.Pauses not_run pauses
}

@test "behind ctest.exe a crash and a hang have their stacks" {
    uses_clock
    ledger_test a Crash.Inlined
    ledger_test b Hang.Pauses "TIMEOUT $((SCALE * 3))"
    expect_run 1 -- ctest --test-dir build -j2
    place_is Crash.Inlined crashed read
    place_is Hang.Pauses timeout pauses
}

@test "a case that waits at a dialog box has crashed, and one that works behind it has not" {
    rtest --json busy.json --state-dir busy -- "$LEDGER" --gtest_filter='Busy.*' > screen 2>&1 3>&- &
    expect_run 1 -- "$LEDGER" --gtest_filter='Box.*'
    wait $!
    results_are Box.Waits=crashed Box.Next=passed
    message_has Box.Waits 'Runtime Library: Debug Assertion Failed! Expression: Zoë > 0'
    place_is Box.Waits crashed box
}

@test "behind ctest.exe a dialog box ends only its own test" {
    ledger_test a Box.Waits
    ledger_test b 'Busy.*'
    expect_run 1 -- ctest --test-dir build -j2
    json_is '[.results[].status] | sort' '["crashed","passed"]'
    message_has Box.Waits 'Debug Assertion Failed!'
    place_is Box.Waits crashed box
}

@test "diagnose finds a culprit, and debug starts the debugger that is installed" {
    program p A.First 'A.Spoils | poison' A.Other 'A.Victim | fail-if-poisoned'
    expect_run 1 -- build/p
    run rtest diagnose
    says A.Spoils
    expect_exit 2 rtest debug A.Victim
    says 'cdb was not found'
    echo 'int puts(const char *); int main(int n, char **words) { while (*++words) puts(*words); }' > words.c
    x86_64-w64-mingw32-gcc-win32 -o "$TOOLS/gdb.exe" words.c
    expect_exit 0 rtest debug A.Victim
    says '--args'
    cp "$TOOLS/gdb.exe" "$TOOLS/cdb.exe"
    expect_exit 0 rtest debug A.Victim
    says "-g -G -lines $DRIVE$PWD/build/p.exe"
}
