#!/usr/bin/env bats
# `cmake -P` scripts that start a test program, and those that only seem to.
# shellcheck disable=SC2016 # other programs expand these

load helpers
load case_helpers

MODES=(--color=never -j2)

# script NAME LINE...
script() {
    printf '%s\n' "${@:2}" > "build/$1.cmake"
}

launcher_scripts() {
    script outer 'set(ENV{FROM_SCRIPT} 1)' \
        'execute_process(COMMAND ${what} ${more} COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)'
    script inner 'function(start)' '  execute_process(COMMAND nice ${ARGN} RESULT_VARIABLE status)' \
        '  if(NOT status EQUAL 0)' '    message(FATAL_ERROR "${status}")' '  endif()' \
        'endfunction()' 'start(${T} ${A})'
}

@test "a launcher gives results per case, also nested, with its own arguments and variables" {
    launcher_scripts
    program p 'A.One | shell test -n "$FROM_SCRIPT"' 'A.Exits | exit 0' 'A.Filtered | fail no'
    ctest_file "add_test(t cmake -Dwhat=cmake [[-Dmore=-DT=$PWD/build/p;-DA=--gtest_filter=-*Filtered;-P;inner.cmake]] -P=outer.cmake)"
    local mode
    for mode in "${MODES[@]}"; do
        expect_run 1 "$mode" -- ctest --test-dir build
        results_are A.One=passed A.Exits=crashed
    done
}

@test "a script that is no launcher keeps its verdict, with a note, and rtest never starts its program" {
    program p 'A.Bad | fail no'
    script inverts 'execute_process(COMMAND ${P} RESULT_VARIABLE status)' 'if(status EQUAL 0)' 'message(FATAL_ERROR no)' 'endif()'
    script ignores 'execute_process(COMMAND ${P})'
    script twice 'execute_process(COMMAND ${P})' 'execute_process(COMMAND ${P} --gtest_filter=None COMMAND_ERROR_IS_FATAL ANY)'
    script hides 'execute_process(COMMAND ${P} --gtest_filter=None OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)'
    script inspects 'execute_process(COMMAND test -x ${P} COMMAND_ERROR_IS_FATAL ANY)'
    local name
    for name in inverts ignores twice hides inspects; do
        ctest_file "add_test($name cmake -D P=$PWD/build/p -P $name.cmake)"
    done
    expect_run 0 -j2 -- ctest --test-dir build
    results_are {inverts,ignores,twice,hides,inspects}=passed
    says 'note: no cases are sought in hides and 4 more'
    same "$(attempt_count)" 3
}

@test "discovered tests behind a script are joined, and the script is not probed for each" {
    numbered A.c 30 | program p
    tool cmake "echo >> calls; exec '$(command -v cmake)' \"\$@\""
    script launch \
        'execute_process(COMMAND "${EXE}" "--gtest_filter=${CASE}" --gtest_also_run_disabled_tests COMMAND_ERROR_IS_FATAL ANY)'
    local name
    for name in $(numbered A.c 29); do
        ctest_file "add_test(pre.$name cmake -D EXE=$PWD/build/p -D CASE=$name -P launch.cmake)"
    done
    expect_run 0 -j1 --filter '*-pre.A.c7' -- ctest --test-dir build
    counts_are passed=28
    same "$(process_count)" 1
    at_most "$(wc -l < build/calls)" 5 "the number of calls"
}

@test "a word that the script adds only in a real run stays in its command" {
    script gpu 'set(front env "GPU=$ENV{CTEST_RESOURCE_GROUP_0_GPUS}")' \
        'execute_process(COMMAND ${front} ${P} --gtest_filter=A.* COMMAND_ERROR_IS_FATAL ANY)'
    program p 'A.One | shell test "$GPU" = id:x,slots:1' 'A.Bad | fail no'
    echo '{"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{"id": "x"}]}]}' > build/spec.json
    ctest_file "add_test(t cmake -DP=$PWD/build/p -P gpu.cmake)"
    properties t 'RESOURCE_GROUPS gpus:1'
    expect_run 0 --filter A.One -- ctest --test-dir build --resource-spec-file spec.json
    results_are A.One=passed
}

@test "listing runs no case, however the script spells its program" {
    program p A.One
    script by_name 'get_filename_component(name ${P} NAME)' 'execute_process(COMMAND ./${name} COMMAND_ERROR_IS_FATAL ANY)'
    script old 'exec_program(${P})'
    ctest_file "add_test(a cmake -DP=$PWD/build/p -P by_name.cmake)" "add_test(b cmake -DP=$PWD/build/p -P old.cmake)"
    expect_exit 0 rtest list -- ctest --test-dir build
    says $'a\tA.One'
    same "$(started_cases)" ''
}

@test "a script that does more than start its program is run only by run, and once" {
    program p A.One
    local start='execute_process(COMMAND ${P} COMMAND_ERROR_IS_FATAL ANY)' name
    script writes 'file(APPEND ran "writes\n")' "$start"
    script includes 'include(./writes.cmake)'
    script helps 'execute_process(COMMAND sh -c "echo helps >> ran")' "$start"
    script redirects 'execute_process(COMMAND ${P} ERROR_FILE errors COMMAND_ERROR_IS_FATAL ANY)'
    for name in writes includes helps redirects; do
        ctest_file "add_test($name cmake -DP=$PWD/build/p -P $name.cmake)"
    done
    testset '<run>ctest</run>'
    rtest list -t s && rtest lint && rtest plan -t s && rtest explain -t s writes
    ran
    [ ! -e build/errors ]
    expect_run 0 -t s -j1
    results_are {writes,includes,helps,redirects}=passed
    same "$(sort build/ran | xargs)" 'helps writes writes'
}

@test "a script that tolerates a status, or whose variable turns its verdict round, keeps that verdict" {
    program p 'A.Exits | exit 77'
    program q 'B.Bad | fail no'
    script tolerant 'execute_process(COMMAND ${P} RESULT_VARIABLE status)' \
        'if(NOT status MATCHES "^(0|77)$")' 'message(FATAL_ERROR no)' 'endif()'
    script either 'execute_process(COMMAND ${P} --mode=${M} RESULT_VARIABLE status)' \
        'if((M STREQUAL plain AND status) OR (M STREQUAL xfail AND NOT status))' 'message(FATAL_ERROR no)' 'endif()'
    ctest_file "add_test(a cmake -DP=$PWD/build/p -P tolerant.cmake)" \
        "add_test(b cmake -DP=$PWD/build/q -DM=plain -P either.cmake)" "add_test(c cmake -DP=$PWD/build/q -DM=xfail -P either.cmake)"
    expect_run 1 -j2 -- ctest --test-dir build
    results_are {a,c}=passed B.Bad=failed
}

@test "what a script says of an excused status is no match of the failure-regex" {
    launcher_scripts
    program p A.One 'A.Known | fail no'
    testset '<run failure-regex="error">cmake -Dwhat=./p -P outer.cmake</run>' '<known-failure>A.Known</known-failure>'
    expect_run 0 -t s
    program p '@main | print an error' A.One 'A.Known | fail no'
    expect_run 1 -t s
}

@test "programs that a script treats alike share a probe, and one that it singles out has its own" {
    script pick 'if(T MATCHES "/odd$")' '  set(ENV{GTEST_FILTER} A.Two)' 'elseif(T MATCHES "/gone$")' \
        '  message(FATAL_ERROR SKIPPED)' 'endif()' 'execute_process(COMMAND ${T} COMMAND_ERROR_IS_FATAL ANY)'
    tool cmake "echo \"\$*\" >> $PWD/calls; exec $(command -v cmake) \"\$@\""
    local name
    for name in p{1..6} odd gone q{1..6}; do
        program "$name" A.One A.Two
        ctest_file "add_test($name cmake -DT=$PWD/build/$name -P pick.cmake)"
    done
    properties gone 'SKIP_REGULAR_EXPRESSION SKIPPED'
    expect_run 0 -j2 -- ctest --test-dir build
    counts_are passed=25 skipped=1
    json_is '[.results[] | select(.program == "odd") | .name]' '["A.Two"]'
    same "$(grep -e -probe- calls | grep -o '[a-z0-9]* -P' | sort -u | xargs)" 'gone -P odd -P p1 -P q1 -P'
}

@test "a script's empty argument stays when rtest takes out others" {
    script moment 'string(RANDOM now)' \
        'execute_process(COMMAND env NOW=${now} ${P} --gtest_filter=A.* --gtest_filter=A.O* "" last COMMAND_ERROR_IS_FATAL ANY)'
    program p 'A.One | shell tr "\0" , < /proc/$PPID/cmdline > words' A.Other
    ctest_file "add_test(t cmake -DP=$PWD/build/p -P moment.cmake)"
    expect_run 0 --filter A.One -- ctest --test-dir build
    grep -F ,,last build/words
}

@test "a word with thousands of escapes gets through a script that sets no policies" {
    script long 'string(REPEAT "a@" 12000 word)' 'execute_process(COMMAND ${P} ${word} COMMAND_ERROR_IS_FATAL ANY)'
    program p A.One
    ctest_file "add_test(t cmake -DP=$PWD/build/p -P long.cmake)"
    expect_run 0 -j2 -v -- ctest --test-dir build
    results_are A.One=passed
    never_says 'CMake Warning'
}

@test "a script is judged whole if its variables keep rtest from seeing them" {
    script blind 'set(ENV{GTEST_FILTER} A.*)' 'set(CMAKE_COMMAND false)' 'execute_process(COMMAND ${P} COMMAND_ERROR_IS_FATAL ANY)'
    program p A.One 'B.Bad | fail no'
    ctest_file "add_test(t cmake -DP=$PWD/build/p -P blind.cmake)"
    expect_run 0 -j2 -- ctest --test-dir build
    results_are t=passed
}

@test "a script's default for COMMAND_ERROR_IS_FATAL counts where cmake knows it" {
    script default 'set(CMAKE_EXECUTE_PROCESS_COMMAND_ERROR_IS_FATAL ANY)' 'execute_process(COMMAND ${P})'
    program p A.One
    ctest_file "add_test(t cmake -DP=$PWD/build/p -P default.cmake)"
    expect_run 0 -j2 -- ctest --test-dir build
    if [[ $(cmake --version) == 'cmake version 3.'* ]]; then results_are t=passed; else results_are A.One=passed; fi
}

# .ci/portability.sh runs this with a CMake that is too old for rtest to look through the script.
@test "a script passes side by side with any CMake" {
    program p A.One A.Two
    printf '%s\n' 'execute_process(COMMAND ${PROGRAM} RESULT_VARIABLE status)' \
        'if(status)' 'message(FATAL_ERROR failed)' 'endif()' > build/run.cmake
    ctest_file "add_test(t \"$(command -v cmake)\" -DPROGRAM=$PWD/build/p -P run.cmake)"
    cd build
    expect_run 0 -j2 -- ctest
    same "$(started_cases | cut -f 2 | xargs)" 'A.One A.Two'
}
