#!/usr/bin/env bats
# Programs behind launchers and wrappers, in a testset and in ctest.
# shellcheck disable=SC2016 # other programs expand these

load helpers
load case_helpers

MODES=(--color=never -j2)

@test "no launcher hides an early exit, in a testset or in ctest" {
    program p A.One 'A.Exits | exit 0'
    local launcher mode
    for launcher in 'env -u X A=1' 'env -i' 'cmake -E env --unset=X A=1' 'cmake -E chdir ..' 'timeout -k 1 -s KILL 60' \
        'nice -n 5' 'stdbuf -o L' 'taskset ffffffff' 'timeout 60 nice env -C / A=1'; do
        echo "add_test(t $launcher $PWD/build/p)" > build/CTestTestfile.cmake
        for mode in "${MODES[@]}"; do
            echo "$launcher, $mode"
            testset "<run>$launcher $PWD/build/p</run><run>ctest</run>"
            expect_run 1 -t s "$mode"
            results_are A.{One,One}=passed A.{Exits,Exits}=crashed
        done
    done
}

@test "a launcher runs for every batch, and what it sets narrows the selection" {
    uses_clock
    numbered A.c 8 " | sleep $((100 * SCALE))" | program p
    tool nice 'echo "$*" >> launched; exec "$@"'
    ctest_file "add_test(t nice env GTEST_FILTER=-A.c8 GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=0 $PWD/build/p)"
    testset '<run>ctest</run>' '<exclude>A.c3</exclude>'
    expect_run 0 -t s -j4
    results_are A.c{1,5,7}=passed
    same "$(grep -vc list_tests build/launched)" "$(process_count)"
    [ "$(process_count)" -gt 1 ]
}

@test "cd and 2>&1 keep case mode, and the reproducing command has them" {
    program sub/p A.HandlesError 'A.Bad | fail no'
    testset '<run>cd sub &amp;&amp; timeout 60 ./p 2>&amp;1</run>'
    expect_run 1 -t s -j2
    results_are A.HandlesError=passed A.Bad=failed
    json_is '.results[] | .reproduce // empty' "(cd build/sub && timeout 60 ./p --gtest_filter=A.Bad)"
    testset '<run>cd absent &amp;&amp; ./p</run>'
    expect_run 1 -t s
}

@test "the default regex spares a program however it is started, and one that is written spares none" {
    check() {
        ctest_program p '@main | print no error so far' 'A.Noisy | print max error 1e-7'
        local command
        for command in ./p './p 2>&1' 'cd . && nice ./p' 'nice ctest -V'; do
            testset "<run><![CDATA[$command]]></run>"
            expect_run 0 -t s
            testset "<run failure-regex='max error'><![CDATA[$command]]></run>"
            expect_run 1 -t s
        done
    }
    each_framework check
}

@test "ctest behind cd and a launcher is recognised, and its summary is no failure" {
    ctest_program error_paths A.One
    tool nice 'echo "${1##*/}" >> "$TMPDIR/launched"; exec "$@"'
    testset '<run>cd . &amp;&amp; nice ctest 2>&amp;1</run>'
    expect_run 0 -t s
    results_are A.One=passed
    expect_run 0 -t s -j2
    same "$(sort -u "$TMPDIR/launched" | xargs)" 'ctest error_paths'
}

@test "a program that is only named is never started" {
    program p '@main | shell touch started' A.One
    tool inspect 'test -x "$1"'
    ctest_file "add_test(a test -x $PWD/build/p)" "add_test(b timeout 60 inspect $PWD/build/p)" \
        "add_test(c $MPIRUN -np 1 --quiet inspect $PWD/build/p)" "add_test(d cmake -E sha1sum $PWD/build/p)"
    expect_run 0 -j2 -- ctest --test-dir build
    results_are {a,b,c,d}=passed
    [ ! -e build/started ]
}

@test "timeout's limit is one for the process, which neither a retry nor resuming lifts" {
    uses_clock
    program p A.One 'A.Slow | hang' A.Last
    expect_run 1 -- timeout "$SCALE" build/p
    results_are A.One=passed A.Slow=timeout A.Last=not_run
    numbered A.c 4 ' | sleep 600' | program p
    expect_run 1 --retries 1 -- timeout 1.5 build/p
}

@test "CMake's test launcher is known by the cache, or by a discovered test after it" {
    program p A.One 'A.Exits | exit 0'
    tool emulate 'shift; exec "$@"'
    ctest_file "add_test(t $TOOLS/emulate -x $PWD/build/p)"
    expect_run 0 -- ctest --test-dir build
    says 'note: no cases are seen in t'
    echo 'CMAKE_CROSSCOMPILING_EMULATOR:UNINITIALIZED=emulate;-x' > build/CMakeCache.txt
    expect_run 1 -- ctest --test-dir build
    results_are A.One=passed A.Exits=crashed
    rm build/CMakeCache.txt
    echo "add_test(A.Exits emulate -x $PWD/build/p --gtest_filter=A.Exits --gtest_also_run_disabled_tests)" \
        > build/CTestTestfile.cmake
    expect_run 1 -j2 -- ctest --test-dir build
    results_are A.Exits=crashed
}

@test "--launcher and launcher= stack, and reach ctest's tests but not its fixtures" {
    ctest_program p A.One 'A.Bad | fail no'
    shell_test prepare true 'FIXTURES_SETUP f'
    tool outer 'echo "$1 ${2##*/}" >> "$TMPDIR/launched"; exec "$@"'
    tool inner 'exec "$@"'
    testset '<run launcher="{L}">ctest</run>' '<var name="L" value="outer"/>'
    expect_run 1 -t s --launcher inner
    results_are A.One=passed A.Bad=failed prepare=passed
    same "$(sort -u "$TMPDIR/launched")" 'inner p'
    says 'outer inner "$top"/build/p --gtest_filter=A.Bad'
}

@test "a launcher that cannot work is refused, fails or gets a warning" {
    ctest_program p A.One
    expect_run 2 --launcher 'a | b' -- build/p
    expect_run 2 --launcher 'mpirun -np $N' -- build/p
    expect_run 2 --launcher nice -- ctest --test-dir build --repeat until-fail:2
    expect_run 1 --launcher absent -- build/p
    says 'the launcher absent was not found'
    testset '<run launcher="nice">./p | cat</run>'
    expect_run 0 -t s
    says 'the launcher cannot apply'
}

@test "a declared wrapper has all that its program has" {
    program p A.One 'A.Dies | segv' 'A.Bad | fail no' A.Last
    tool wrap "exec $PWD/build/p \"\$@\""
    cp "$TOOLS/wrap" build/driver.sh && chmod -x build/driver.sh
    ctest_file 'add_test(t wrap)'
    local command
    for command in wrap 'timeout 60 sh driver.sh' ctest; do
        testset "<run failure-regex=''>$command</run>" \
            '<program name="wrap" framework="gtest"/><program name="*.sh" framework="gtest"/><exclude>A.Bad</exclude>'
        expect_run 1 -t s -j2
        results_are A.{One,Last}=passed A.Dies=crashed
    done
    expect_run 1 --framework gtest --filter 'A.[OB]*:A.Bad' -- wrap
    results_are A.Bad=failed
    expect_run 1 --framework none -- build/p
    results_are p=crashed
    expect_run 2 --framework boost -- wrap
    says "framework is 'boost', not gtest, catch2, doctest, boost-test, opencl-cts, pytest or none"
}

@test "ctest's exact names work in --filter and in entries" {
    program p A.One 'A.Bad | fail no'
    program q '@main | shell touch started' B.One
    ctest_file "add_test(unit-a:1 $PWD/build/p)" "add_test(other $PWD/build/q)"
    expect_run 0 --filter 'unit-a:1-A.Bad' -- ctest --test-dir build
    results_are A.One=passed
    [ ! -e build/started ]
    expect_run 0 --filter -unit-a:1 -- ctest --test-dir build
    results_are B.One=passed
    expect_run 0 -j2 --filter other -- ctest --test-dir build --repeat until-fail:1
    results_are B.One=passed
    printf '%s\n' "add_test(unit $PWD/build/p)" "add_test(launched nice $PWD/build/p)" > build/CTestTestfile.cmake
    testset '<run>ctest</run>' '<exclude>unit</exclude><known-failure>launched</known-failure>'
    expect_run 0 -t s -j2
    results_are A.One=passed A.Bad=known_failure
    expect_exit 0 rtest lint
    never_says 'matches no case'
}

@test "a glob on the name of a test with cases takes none of them, and the warning names program=" {
    program p 'A.Bad | fail no'
    FRAMEWORK=catch2 program q 'b | fail no'
    ctest_file "add_test(unit.bare $PWD/build/p)" "add_test(unit.launched nice $PWD/build/p)" "add_test(unit.catch $PWD/build/q)"
    shell_test unit.script false
    testset '<run>ctest</run>' '<exclude>unit.*</exclude>'
    expect_run 1 -t s
    results_are A.{Bad,Bad}=failed b=failed
    says 'rtest.xml:5: unit.* matches the name of the ctest test unit.bare'
    testset '<run>ctest</run>' '<exclude>*.launched</exclude>'
    expect_exit 0 rtest lint
    says 'a glob on the name of the ctest test unit.launched belongs in program='
    testset '<run>ctest</run>' '<exclude program="unit.*"/>'
    expect_run 0 -t s
    never_says warning
}

@test "a known failure by the test's name excuses no crash behind a launcher" {
    program p 'A.Dies | segv'
    ctest_file "add_test(unit env X=1 $PWD/build/p)"
    testset '<run>ctest</run>' '<known-failure>unit</known-failure>'
    expect_run 1 -t s
    testset '<run>ctest</run>' '<known-failure status="crashed">unit</known-failure>'
    expect_run 0 -t s
}

@test "a test that is a known failure passes unexpectedly only if nothing in it fails" {
    ctest_program p A.One A.Two
    testset '<run>ctest</run>' '<known-failure>p</known-failure>'
    expect_run 1 -t s -j2
    results_are A.{One,Two}=passed p=unexpected_pass
    expect_run 0 -t s --filter A.One
    program p A.One '@environment-teardown | fail leak'
    expect_run 0 -t s
    results_are A.One=passed p=known_failure
}

@test "a filter that MPICH, Slurm or a script sets for the program holds for batches too" {
    program p A.One A.Two 'B.Bad | fail no'
    # Each stand-in sets what its real options would, and starts one rank.
    local rank='export GTEST_FILTER="A.*" PMI_RANK=0; while [ "$1" != -n1 ]; do shift; done; shift; exec "$@"'
    tool mpiexec "$rank"
    tool srun "$rank"
    tool narrow 'GTEST_FILTER="A.*" exec "$@"'
    local launcher mode
    for launcher in 'mpiexec -genv GTEST_FILTER A.\* -n1' 'mpiexec -env GTEST_FILTER=A.\* -n1' \
        'srun --export=ALL,GTEST_FILTER=A.\* -n1' 'srun --export PATH,GTEST_FILTER=A.\* -n1' narrow; do
        for mode in "${MODES[@]}"; do
            echo "$launcher, $mode"
            expect_run 0 "$mode" --launcher "$launcher" -- build/p
            results_are A.{One,Two}=passed
        done
    done
}

@test "no value of a launcher's option hides the program" {
    program sub/p A.One
    tool node true
    tool srun 'cd build/sub && while [ "$1" != -n1 ]; do shift; done; shift; exec "$@"'
    cp "$TOOLS/srun" "$TOOLS/mpiexec"
    local launcher
    for launcher in 'srun --chdir=build/sub' 'srun -Dbuild/sub' 'mpiexec --wdir=build/sub --rank-by node' \
        'mpiexec -wdir build/sub -genv ENGINE node'; do
        # shellcheck disable=SC2086 # several words
        expect_run 0 -j2 -- $launcher -n1 ./p
        results_are A.One=passed
    done
}
