#!/usr/bin/env bats
# Commands on a system without sh.
# shellcheck disable=SC2016 # rtest expands these variables

load ../cli/helpers

setup_file() {
    x86_64-w64-mingw32-gcc-win32 -o "$BATS_FILE_TMPDIR/arguments.exe" "$ROOT/tests/fixtures/windows/arguments.c"
}

# with_arguments: build/arguments.exe, which appends its arguments to `ran`, and a batch file around it.
with_arguments() {
    cp "$BATS_FILE_TMPDIR/arguments.exe" build
    printf '@"%%~dp0arguments.exe" %%*\r\n' > build/wrapped.bat
}

# runs COMMAND...: a testset with one run for each, from line 3 on.
runs() {
    testset "$(printf '<run><![CDATA[%s]]></run>\n' "$@")"
}

@test "a simple command has its variables, patterns, quotes and directory" {
    with_arguments
    mkdir build/sub && touch build/{b,a}.yaml
    runs 'SHOWN="$GIVEN" ./arguments *.yaml --f=*q*' "env SHOWN='%OS%' arguments 'a  b' \$GIVEN" 'cd sub && ../arguments there'
    GIVEN='x y' expect_run 0
    ran a.yaml b.yaml '--f=*q*' 'SHOWN=x y' 'a  b' x y 'SHOWN=%OS%'
    same "$(cat build/sub/ran)" there
}

@test "a program and a batch file get every character of an argument" {
    with_arguments
    local words=('a&b' 'c|d' '^e' 'f"g' '" & x "' '!OS!' "C:\\a b\\" '\"' '' '<(=,;)>' '*')
    expect_run 0 -- build/arguments "${words[@]}" '%OS%' '5%'
    # Wine's cmd, unlike Microsoft's, expands what %* gives once more, so this call has no '%'.
    expect_run 0 -- build/wrapped "${words[@]}"
    same "$(cat ran)" "$(printf '%s\n' "${words[@]}" '%OS%' '5%' "${words[@]}")"
}

@test "a failure comes through cmd and through a batch file" {
    with_arguments
    program p 'A.Dies | segv'
    runs 'STATUS=7 wrapped' 'absent' 'absent > log' 'false && arguments never' 'p > /dev/null && arguments never' \
        './arguments one && ./wrapped two' 'false || true' 'echo %OS% | arguments three' '! false' '! arguments four'
    expect_run 1
    json_is '[.results[].status] | join(" ")' 'failed failed failed failed failed passed passed passed passed failed'
    says 'status 7'
    says 'the program absent was not found'
    ran one two three four
}

@test "what cmd would misread is an error with its line, also for lint" {
    with_arguments
    runs 'arguments a; arguments b' 'arguments $(date)' '.\arguments' 'arguments %DATA%' $'arguments c\narguments d'
    expect_run 1
    says "rtest.xml:3: the command goes to cmd, which does not end a command at ';'"
    says 'rtest.xml:4: $(date) needs a POSIX shell'
    says 'rtest.xml:5: .\arguments would lose its backslashes'
    says 'rtest.xml:7: the command goes to cmd, which would run only the first line'
    ran '%DATA%'
    expect_exit 1 rtest lint --no-build
    says 'rtest.xml:3: error: the command goes to cmd'
    says 'rtest.xml:6: warning: %DATA% reaches the program as it is'
    says '4 errors, 1 warning'
}

@test "a run may name cmd or another shell" {
    with_arguments
    printf '@type "%%~f1" >> ran\r\n' > "$TOOLS/bash.bat"
    testset '<run shell="cmd">.\arguments %GIVEN%</run><run shell="/bin/bash">a; "b c"</run>
        <run shell="cmd">arguments one&#10;arguments two</run>'
    GIVEN=x expect_run 1
    says 'cmd would drop what follows the line break'
    ran x 'a; "b c"'
}

@test "--build and --on-timeout follow the same rules" {
    uses_clock
    with_arguments
    program p 'A.Hangs&x | hang'
    runs p
    expect_run 1 --build='SHOWN=1 build/arguments built' --case-timeout "${SCALE}s" --no-stacks \
        --on-timeout 'build/wrapped "$RTEST_CASE"'
    same "$(cat ran)" $'built\nSHOWN=1\nA.Hangs&x'
    expect_run 1 --build='build/arguments; false'
    says 'the build failed, so no test ran: the command goes to cmd'
    expect_run 2 --on-timeout 'echo %RTEST_CASE%'
    says "--on-timeout: cmd would take a case's name"
}

@test "a launcher may set variables or be a batch file, and Windows' timeout is none" {
    program p 'A.One | variable SHOWN' 'A.a&b | segv' A.Last
    printf '@%%*\r\n' > build/through.bat
    testset '<run launcher="SHOWN=seen through">p</run>'
    expect_run 1
    results_are A.One=passed 'A.a&b=crashed' A.Last=passed
    says seen
    cp -n "$BATS_FILE_TMPDIR/arguments.exe" "$WINEPREFIX/drive_c/windows/system32/timeout.exe"
    expect_run 1 -- timeout 5 build/p
    says "Windows' timeout only waits"
}

@test "cmake -E env and a script of cmake's are launchers" {
    program p A.One 'A.Dies | segv' A.Last 'B.Dies | segv' 'B.a;$"b'
    local cmake=$DRIVE${WINDOWS_CTEST%/*}/cmake.exe
    printf '%s\n' 'set(ENV{GTEST_FILTER} B.*)' 'execute_process(COMMAND ${P} RESULT_VARIABLE status)' 'if(status)' 'message(FATAL_ERROR no)' 'endif()' > build/run.cmake
    ctest_file "add_test(env $cmake -E env GTEST_FILTER=A.* $DRIVE$PWD/build/p.exe)" \
        "add_test(script $cmake -DP=$DRIVE$PWD/build/p.exe -P run.cmake)"
    expect_run 1 -j2 -- ctest --test-dir build
    results_are A.One=passed A.Dies=crashed A.Last=passed B.Dies=crashed 'B.a;$"b=passed'
}

@test "a reproducing command runs its case when it is given to cmd" {
    program p 'A.a&b"%OS%^c | fail no' 'A.Other | fail no'
    runs 'X=1 ./p'
    expect_run 1
    rm "$PUPPET_TRACE"
    local command
    command=$(jq -r '.results[0].reproduce' out.json)
    [[ $command == *' --filter "A.a&b??OS?^c"' ]]
    printf '@%s\r\n' "$command" > again.bat
    expect_exit 1 wine cmd /c again.bat
    same "$(started_cases)" $'p\tA.a&b"%OS%^c'
}

@test "an rtest inside a script passes its results up" {
    program p A.One 'A.Two | fail no'
    printf '@"%s" -- p\r\n' "$DRIVE$RTEST_EXE" > build/script.bat
    runs script
    expect_run 1
    results_are A.One=passed A.Two=failed
    json_is '.results[] | select(.name == "A.Two").reproduce | test("^cd /d [^ ]*build && .* --filter A.Two -- p$")' true
}

@test "cmd is not left to change to another directory on a network share" {
    with_arguments
    mkdir -p "$WINEPREFIX/dosdevices/unc/host"
    ln -sfn "$PWD/build" "$WINEPREFIX/dosdevices/unc/host/share"
    runs 'wrapped batch' 'arguments script > NUL'
    expect_run 1 --test_dir '\\host\share'
    says 'cmd cannot work in //host/share'
    json_is '[.results[].message | test("no drive letter")]' '[true,true]'
}
