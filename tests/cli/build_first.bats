#!/usr/bin/env bats
# --build: what it builds, and that nothing runs or is forgotten when it fails.

load helpers

# A CMake project with the test `sub`, whose "compiler" copies a script. It needs no real compiler.
copying_project() {
    mkdir -p sub
    echo 'exit 0' > sub/test.sh
    printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(p NONE)' 'enable_testing()' \
        'add_subdirectory(sub)' > CMakeLists.txt
    cat > sub/CMakeLists.txt << 'END'
add_custom_target(copy ALL VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/test.sh test$<CONFIG>.sh
    COMMAND sh -c "echo \"$FROM_PRESET\" > variable")
add_test(NAME sub COMMAND sh test$<CONFIG>.sh)
END
}

# A cmake that only notes its arguments, for a tree in build.
fake_cmake() {
    printf '%s\n' "$@" > build/CMakeCache.txt
    tool cmake "echo \"\$*\" >> '$PWD/build/ran'"
}

@test "a failed build runs nothing, and every report says so" {
    program p A.a
    testset '<run name="r">./p</run>'
    local reports=(--junit j.xml --markdown m.md --html h.html --results r.jsonl -o log.txt)
    expect_run 0 --build=true "${reports[@]}"
    rm "$PUPPET_TRACE"
    expect_run 1 --build='echo "a.c:3:1: error: no such thing"; seq 100; exit 2' --repeat 2 "${reports[@]}"
    same "$(started_cases)" ''
    results_are r=not_run
    [[ $(tail -n 4 <<< "$output") == *'the build failed, so no test ran'*'status 2'$'\n''  a.c:3:1: error: no such thing'* ]]
    local file
    for file in out.json j.xml m.md h.html r.jsonl log.txt; do
        grep -q 'the build failed' "$file"
    done
    grep -qx 57 log.txt
    expect_exit 1 rtest report
    expect_exit 0 rtest diagnose
    says 'the build failed'
}

@test "a failed build leaves no old report of a command's own" {
    ctest_program p A.a
    testset '<run>ctest --output-junit c.xml</run><run>./p --gtest_output=xml:g.xml</run>'
    expect_run 0
    same "$(echo build/*.xml)" 'build/c.xml build/g.xml'
    expect_run 1 --build=false
    same "$(echo build/*.xml)" 'build/*.xml'
}

@test "a build's output stays off standard output when a report goes there" {
    program p A.a
    same "$(rtest --build='echo noise; echo more >&2' --json - -- build/p 2> err | jq -r .verdict)" passed
    same "$(rtest --build='echo noise; false' --json - -- build/p 2> err | jq -r .verdict)" failed
    grep -qx '  noise' err
}

@test "failed builds leave the failures that --rerun-failed remembers as they are" {
    program p 'A.a | fail' A.b
    program q B.a
    testset '<run name="p">./p</run><run name="q">./q</run>'
    expect_run 1
    expect_run 1 --build=false
    program p A.a A.b
    expect_run 1 --build=false --rerun-failed
    expect_run 0 --build=true --rerun-failed
    results_are A.a=passed
    program p 'A.a | fail' A.b
    expect_run 1
    # More than the state directory keeps.
    for _ in {1..11}; do
        expect_run 1 --build=false
    done
    expect_run 1 --rerun-failed
    results_are A.a=failed
}

@test "failed builds push out no run, and do not pile up themselves" {
    program p A.a
    testset '<run name="p">./p</run>'
    for _ in {1..10}; do
        expect_run 0
    done
    local runs=(.rtest/runs/2*/journal.jsonl)
    for _ in {1..12}; do
        expect_run 1 --build=false
    done
    ls "${runs[@]}"
    same "$(find .rtest -name journal.jsonl | wc -l)" 20
    expect_run 0
    [ ! -e "${runs[0]}" ]
    ls "${runs[@]:1}"
}

@test "a failed build keeps a --results file that is also the --history" {
    program p 'A.a | fail' A.b
    testset '<run name="p">./p</run>'
    expect_run 1 --results r.jsonl
    cp r.jsonl before
    expect_run 1 --build=false --rerun-failed --history r.jsonl --results ./r.jsonl
    says 'r.jsonl keeps the last run'
    cmp r.jsonl before
    expect_run 1 --build=true --rerun-failed --history r.jsonl --results r.jsonl
    results_are A.a=failed
    expect_exit 1 cmp r.jsonl before
}

@test "it builds the tree that holds the test directory, and tests what was built" {
    copying_project
    cmake -S . -B build > log
    testset '<run>ctest</run>' '' 'directory="build/sub"'
    expect_run 0 --build
    says 'building: cmake --build build'
    echo 'exit 1' > sub/test.sh
    expect_run 0
    expect_run 1 --build
    results_are sub=failed
    echo 'message(FATAL_ERROR mistyped)' >> sub/CMakeLists.txt
    expect_run 1 --build -- ctest --test-dir build
    says '  CMake Error at sub/CMakeLists.txt:5'
}

@test "it builds a preset's tree and configuration, with the configure preset's variables" {
    command -v ninja > /dev/null || skip 'ninja is not installed'
    copying_project
    echo '{"version": 2,
        "configurePresets": [{"name": "c", "generator": "Ninja Multi-Config", "binaryDir": "out/c",
            "environment": {"FROM_PRESET": "configure"}}],
        "testPresets": [{"name": "t", "configurePreset": "c", "configuration": "Release",
            "environment": {"FROM_PRESET": "test"}}]}' > CMakePresets.json
    expect_run 1 --build -- ctest --preset t
    says "no CMakeCache.txt in or above $PWD/out/c"
    cmake --preset c > log
    expect_run 0 --build -- ctest --preset t
    same "$(cd out/c/sub && echo test*.sh)" testRelease.sh
    same "$(< out/c/sub/variable)" configure
    expect_exit 0 rtest init
    expect_run 0 --build
    results_are sub=passed
}

@test "each configuration that the runs use is built once, and all if a run does not say" {
    fake_cmake 'CMAKE_GENERATOR:INTERNAL=Ninja Multi-Config' 'CMAKE_CONFIGURATION_TYPES:STRING=Debug;Release;Small'
    program Small/p A.a
    ctest_file 'add_test(t true)'
    # shellcheck disable=SC2016 # the run's shell expands it
    testset '<run>ctest -C release</run><run>timeout 100 ctest -C $KIND</run><run>Small/p</run>'
    KIND=Release expect_run 0 --build
    ran '--build build --config Release' '--build build --config Small'
    rm build/ran
    testset '<run>true; true</run>'
    expect_run 0 --build
    ran '--build build --config '{Debug,Release,Small}
}

@test "-j is the build's too, unless CMAKE_BUILD_PARALLEL_LEVEL is set" {
    fake_cmake 'CMAKE_GENERATOR:INTERNAL=Ninja' 'CMAKE_CONFIGURATION_TYPES:STRING=Debug;Release'
    program p A.a
    CMAKE_BUILD_PARALLEL_LEVEL='' expect_run 0 --build -j3 -- build/p
    CMAKE_BUILD_PARALLEL_LEVEL=2 expect_run 0 --build -j3 -- build/p
    ran '--build build -j3' '--build build'
}

@test "without a build tree the job fails, and a usage error comes before the build" {
    program p A.a
    expect_run 1 --build -- build/p
    says '--build=COMMAND'
    same "$(started_cases)" ''
    expect_exit 2 rtest --build='touch built' --retries many -- build/p
    [ ! -e built ]
}

@test "the build may make the test directory, and a category's tests" {
    ctest_program p A.a
    ctest_file 'set_tests_properties(p PROPERTIES LABELS fresh)'
    testset '<run>./p</run>'
    mv build later
    expect_run 0 --build='cp -r later build'
    results_are A.a=passed
    : > build/CTestTestfile.cmake
    expect_run 1 --build=false --category fresh
    expect_run 0 --build='cp later/CTestTestfile.cmake build' --category fresh
    results_are A.a=passed
}

@test "a signal ends the build, and the reports say that it did not finish" {
    program p A.a
    # shellcheck disable=SC2016 # the build's shell expands it
    rtest --build='sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; wait' --json out.json -- build/p > log 2>&1 3>&- &
    local job=$! code=0
    wait_for test -e pid
    kill -TERM "$job"
    wait "$job" || code=$?
    same "$code" 143
    is_gone "$(< pid)"
    json_is .verdict incomplete
    grep -q 'the build did not finish' out.json
    same "$(started_cases)" ''
}

@test "shards that share a tree build one after the other" {
    program p A.a A.b
    local build='mkdir busy && touch began && until [ -e go ]; do sleep 0.05; done && rmdir busy'
    rtest --build="$build" --shard 1/2 --results 1.jsonl -- build/p > 1.log 2>&1 3>&- &
    local first=$!
    wait_for test -e began
    rtest --build="$build" --shard 2/2 --results 2.jsonl -- build/p > 2.log 2>&1 3>&- &
    local second=$! has_waited=true
    wait_for grep -q 'waiting for another build' 2.log || has_waited=false
    touch go
    wait "$first"
    wait "$second"
    $has_waited
    expect_exit 1 rtest --build=false --shard 2/2 --results 2.jsonl -- build/p
    expect_exit 1 rtest report 1.jsonl 2.jsonl
    says 'the build failed'
    never_says 'different selections'
}

@test "an inner rtest does not build again, and its own failed build fails the outer job" {
    program p A.a
    ctest_file "add_test(inner \"$TOOLS/rtest\" -- ./p)"
    expect_run 0 --build="echo built >> '$PWD/build/ran'" -j2 -- ctest --test-dir build
    ran built
    ctest_file "add_test(second \"$TOOLS/rtest\" --build=false -- ./p)"
    expect_run 1 -j2 -- ctest --test-dir build
    grep -q 'the build failed' out.json
}
