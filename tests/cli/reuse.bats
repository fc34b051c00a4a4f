#!/usr/bin/env bats
# --reuse: what is reused, and how that is reported. reuse_inputs.bats has the ways to change an input.
# shellcheck disable=SC2016 # inner shells expand

load helpers
load case_helpers
load reuse_helpers

nothing_starts_again() {
    program p A.One A.Two
    echo '@main | tally starts' >> build/p.cases
    for jobs in 1 2; do
        expect_run 0 --reuse="store$jobs" -j$jobs -- build/p
        reused_are
        rm -f starts
        expect_run 0 --reuse="store$jobs" -j$jobs -- build/p
        reused_are A.One A.Two
        [ ! -e starts ]
    done
}

@test "a second run starts no process, not even to list, in any framework" {
    each_framework nothing_starts_again
}

@test "a listing is reused while the cases of a selection are, and is made anew when the program has others" {
    program p A.One A.Two '@main | tally starts'
    expect_run 0 --reuse --filter 'A.*:-A.Two' -- build/p
    rm starts
    expect_run 0 --reuse --filter 'A.*:-A.Two' -- build/p
    reused_are A.One
    [ ! -e starts ]
    echo 'A.New | fail' >> build/p.cases
    expect_run 1 --reuse --filter 'A.*:-A.Two' -- build/p
    results_are A.One=passed A.New=failed
}

@test "nothing is reused or kept without --reuse" {
    program p A.One
    expect_run 0 -- build/p
    [ ! -e .rtest/reuse ]
    expect_run 0 --reuse -- build/p
    expect_run 0 -- build/p
    reused_are
    expect_exit 2 rtest --reuse-for 1d -- build/p
}

@test "only the program that changed runs" {
    ctest_program a A.One
    discovered_program b B.One B.Two
    shell_test script 'test -e b.cases'
    testset '<run>ctest</run>'
    expect_run 0 --reuse -t s -j2
    echo A.Two >> build/a.cases
    expect_run 0 --reuse -t s -j2
    reused_are B.One B.Two script
    json_is '[.summary.passed, .summary.reused]' '[5,3]'
}

@test "every report counts reused results apart, and they have no time" {
    program p A.One
    expect_run 0 --reuse -- build/p
    json_is .summary.reused 0
    expect_run 0 --reuse --results j.jsonl --junit j.xml --markdown j.md --html j.html -- build/p
    says '(1 passed of which 1 reused)'
    json_is '.results[0] | [.status, has("seconds"), now - .reused < 600]' '["passed",false,true]'
    grep -q '1 reused' j.md
    grep -q '"reused":1,' j.html
    xmllint --xpath '//testcase//property[@name="reused"]' j.xml
    expect_exit 0 rtest report j.jsonl
    says '1 reused'
}

@test "a skip runs again, and a disabled case is still reported" {
    program p A.One 'A.Skips | skip' A.DISABLED_Off
    program q Q.One Q.DISABLED_Off
    testset '<run>./p</run><run>./q</run>'
    expect_run 0 --reuse -t s
    rm "$PUPPET_TRACE"
    expect_run 0 --reuse -t s
    results_are A.One=passed A.Skips=skipped A.DISABLED_Off=skipped Q.One=passed Q.DISABLED_Off=skipped
    same "$(started_cases)" $'p\tA.Skips'
}

@test "nothing is kept of a process that failed, of a flaky case or of a known failure" {
    program leaky A.One '@atexit | _exit 3'
    program flaky 'F.Twice | once first | fail'
    program known K.Good 'K.Known | fail'
    program quiet 'Q.Prints | print BAD'
    testset '<run>./leaky</run><run>./flaky</run><run>./known</run><run failure-regex="BAD">./quiet</run>' \
        '<known-failure reason="r">K.Known</known-failure>'
    for state in 1 2; do
        expect_run 1 --reuse=store --state-dir $state --retries 1 -t s
        reused_are
    done
}

@test "with a process for each case, the others of a failed case are reused" {
    program p A.Good 'A.Bad | fail'
    expect_run 1 --reuse --split process -- build/p
    expect_run 1 --reuse --split process -- build/p
    reused_are A.Good
}

@test "the one case that a stopped job has run does not stand for its whole program" {
    ctest_program p A.One A.Two
    shell_test busy 'test -e go || sleep 60'
    shell_test bad 'test -e go'
    testset '<run>ctest</run>'
    expect_run 1 --reuse -t s -j2 --split process --fail-fast
    touch build/go
    expect_run 0 --reuse -t s -j2 --split process
    results_are A.One=passed A.Two=passed busy=passed bad=passed
}

@test "a pass alone does not stand for a run after other cases, nor the reverse" {
    program p 'A.Spoils | set spoilt' 'A.Victim | if spoilt | fail'
    program q 'B.Helps | set ready' 'B.Needs | unless ready | fail'
    for jobs in '' -j1 -j2; do
        expect_run 0 --reuse=store $jobs --state-dir "victim$jobs" --filter A.Victim -- build/p
        expect_run 0 --reuse=store $jobs --state-dir "spoils$jobs" --filter A.Spoils -- build/p
    done
    expect_run 1 --reuse=store -- build/p
    reused_are
    rtest --json out.json --state-dir other --reuse=store -j2 -- build/p || true
    reused_are

    expect_run 0 --reuse=alone --state-dir alone --split process -- build/p
    rtest --json out.json --state-dir alone --reuse=alone -j2 -- build/p || true
    reused_are

    expect_run 0 --reuse -- build/q
    expect_run 1 --reuse --split process -- build/q
    discovered_program d 'D.Helps | set ready' 'D.Needs | unless ready | fail'
    testset '<run>ctest</run>'
    expect_run 0 --reuse -t s -j1
    expect_run 1 --reuse -t s
}

@test "a part of a selection that has passed is reused, so shards add up to the whole" {
    program p A.{1..9}
    expect_run 0 --reuse -- build/p
    for shard in 1 2; do
        expect_run 0 --reuse --shard $shard/2 --results $shard.jsonl -- build/p
    done
    expect_exit 0 rtest report --json out.json 1.jsonl 2.jsonl
    reused_are A.{1..9}
}

@test "a case that has failed since its pass runs, although nothing that rtest sees has changed" {
    program p 'A.Unseen | shell grep -q "^Seccomp:.2" /proc/self/status'
    grep -q '^Seccomp:.0' /proc/self/status || skip 'this tells the two runs apart by seccomp, which is on already'
    expect_run 0 --reuse -- build/p
    expect_run 1 -- build/p
    expect_run 0 --reuse -- build/p
    reused_are
}

@test "a failure under the watch is believed only after a run without it" {
    local unwatched='test "$(grep Seccomp_filters /proc/self/status)" = "$FILTERS"'
    FILTERS=$(grep Seccomp_filters /proc/self/status) || skip 'this needs Linux 5.9'
    export FILTERS
    program p "A.Shy | shell $unwatched" 'A.Bad | fail'
    shell_test script "$unwatched"
    testset "<run>./p</run><run>ctest</run><run name=\"plain\">$unwatched; exit</run>"
    expect_run 1 --reuse -t s
    json_is '[.results[] | [.name, .status, .cause]]' \
        '[["A.Shy","flaky","tracing"],["A.Bad","failed",null],["script","flaky","tracing"],["plain","flaky","tracing"]]'
}

@test "a test that fails and writes its missing snapshot gets no second run" {
    local check='test -e $0 || (touch $0; exit 1)'
    shell_test script "${check//\$0/a}"
    testset "<run>ctest</run><run name=\"plain\">${check//\$0/b}</run>"
    expect_run 1 --reuse -t s < /dev/null
    results_are script=failed plain=failed
}

@test "a fixture always runs, and its users go by what it has written" {
    shell_test up 'cp source made; echo up >> ran' 'FIXTURES_SETUP f'
    shell_test user 'grep -q good made' 'FIXTURES_REQUIRED f'
    shell_test down 'rm made; echo down >> ran' 'FIXTURES_CLEANUP f'
    testset '<run>ctest</run>'
    echo good > build/source
    expect_run 0 --reuse -t s -j2
    expect_run 0 --reuse -t s -j2
    reused_are user
    ran up down up down
    echo evil > build/source
    expect_run 1 --reuse -t s -j2
}

@test "a test that writes runs again if another depends on it, or if its file is gone" {
    shell_test first 'echo 1 >> log'
    shell_test second true 'DEPENDS first'
    shell_test writer 'echo made > out'
    testset '<run>ctest</run>'
    expect_run 0 --reuse -t s
    expect_run 0 --reuse -t s
    reused_are second writer
    rm build/out
    expect_run 0 --reuse -t s
    reused_are second
}

@test "with one worker, a test is compared with what the tests before it have just written" {
    shell_test writer 'cat source > made'
    shell_test reader 'grep -q good made'
    testset '<run>ctest</run>'
    echo good > build/source
    expect_run 0 --reuse -t s
    echo evil > build/source
    expect_run 1 --reuse -t s
}

@test "reuse=\"false\" makes a program run" {
    ctest_program a A.One
    ctest_program b B.One
    testset '<run>ctest</run>' '<program name="*" reuse="false"/><program name="b" reuse="true"/>'
    expect_run 0 --reuse -t s
    expect_run 0 --reuse -t s
    reused_are B.One
    expect_exit 0 rtest lint --strict
    testset '<run>ctest</run>' '<program name="a" reuse="never"/>'
    expect_exit 2 rtest -t s
    says 'rtest.xml:5'
}

@test "a plain command is reused, unless it could read rtest's input" {
    testset '<run name="check">cat data | grep -q good</run>'
    echo good > build/data
    expect_run 0 --reuse -t s < /dev/null
    expect_run 0 --reuse -t s < /dev/null
    reused_are check
    exec 7< <(:)
    cat <&7 # returns when the writer has closed the pipe
    expect_run 0 --reuse -t s <&7 7<&-
    reused_are check
    exec 7<&-
    expect_run 0 --reuse -t s < build/data
    reused_are
    says 'cannot keep the passes of check'
    echo evil > build/data
    expect_run 1 --reuse -t s < /dev/null
}

@test "an rtest inside a ctest test gets the store" {
    program p A.One
    ctest_file "add_test(inner \"$RTEST\" -- \"$PWD/build/p\")"
    testset '<run>ctest</run>'
    expect_run 0 --reuse -t s
    expect_run 0 --reuse -t s
    reused_are A.One
}

@test "it works behind launchers, and under a sanitizer" {
    program p A.One
    echo 'int main(void) { return 0; }' | cc -x c -fsanitize=address -o build/sanitized -
    testset "<run>timeout 60 env X=1 ./p</run><run>valgrind -q ./p</run><run>./sanitized</run>"
    expect_run 0 --reuse -t s < /dev/null
    expect_run 0 --reuse -t s < /dev/null
    reused_are A.One A.One sanitized
}

@test "tests behind mpirun are reused, although they share its folder" {
    local name
    rm "$TOOLS/mpirun"
    export HWLOC_SYNTHETIC=pu:1 HWLOC_PLUGINS_PATH=/none
    for name in a b; do
        program $name "$name.One | sleep 50"
        ctest_file "add_test($name $MPIRUN --bind-to none -n 1 $PWD/build/$name)"
    done
    testset '<run>ctest</run>'
    expect_run 0 --reuse -t s -j2
    expect_run 0 --reuse -t s -j2
    reused_are a.One b.One
}

@test "a pass expires, and another limit, GPU or architecture has none" {
    program p A.One
    tool rocminfo 'exit 1'
    tool nvidia-smi 'echo "0, GPU-0, $(cat "$CAPABILITY"), 81920"'
    export CAPABILITY=$PWD/capability
    echo 9.0 > capability
    expect_run 0 --reuse -- build/p
    why_is 'older than --reuse-for' --reuse-for 0.001s A.One -- build/p
    why_is 'a time limit has changed' --case-timeout 9m A.One -- build/p
    why_is 'the GPU has changed' --tag arch=gfx90a A.One -- build/p
    expect_exit 0 rtest explain --reuse --reuse-for 1d A.One -- build/p
    says 'A.One: is reused'
    [ ! -e /sys/class/kfd ] || return 0
    echo 8.0 > capability
    why_is 'the GPU has changed' A.One -- build/p
}

@test "explain names the input that changed, and writes nothing" {
    program p 'A.One | shell test -r data'
    touch data
    why_is 'no clean pass' A.One -- build/p
    [ ! -e .rtest ]
    expect_run 0 --reuse -- build/p
    MODE=1 why_is 'the variable MODE has changed' A.One -- build/p
    why_is 'its command has changed' A.One -- build/p --gtest_color=no
    rm data
    why_is "$PWD/data has changed" A.One -- build/p
    expect_exit 0 rtest explain --reuse --json out.json A.One -- build/p
    json_is '.cases[0].not_reused' "$PWD/data has changed"
}

@test "a run's id is no input unless the command sets it, and the store holds no value of a variable" {
    program p A.One '@main | print hunter2-secret'
    export TOKEN=hunter2-secret
    GITHUB_RUN_ID=1 expect_run 0 --reuse --filter A.One -- build/p
    GITHUB_RUN_ID=2 expect_run 0 --reuse --filter A.One -- build/p
    reused_are A.One
    expect_run 0 --reuse --filter A.One -- env GITHUB_RUN_ID=1 build/p
    reused_are
    expect_exit 1 grep -r hunter2 .rtest/reuse
}

@test "a damaged or foreign entry is a miss" {
    program p A.One
    expect_run 0 --reuse=store -- build/p
    for damage in 'sed -i s/A.One/A.Two/' 'truncate -s -9' 'truncate -s 0' "cp $PWD/out.json"; do
        for entry in store/*/*; do $damage "$entry"; done
        expect_run 0 --reuse=store -- build/p
        results_are A.One=passed
        reused_are
    done
}

@test "a store that cannot be written costs a warning and no result" {
    program p A.One
    touch store
    expect_run 0 --reuse=store -- build/p
    says 'could not keep'
}

@test "the limit on open files allows for those of the watch" {
    program p A.One
    ulimit -n 102
    expect_run 0 --reuse -j 12 -- build/p
    says 'allows 10 workers'
}

@test "where seccomp is refused, or under --repeat, everything runs and one line says why" {
    cc -DREFUSED=SYS_seccomp -o no_seccomp "$ROOT/tests/fixtures/no_ptrace.c"
    program p A.One
    expect_run 0 --reuse -- build/p
    expect_exit 0 ./no_seccomp rtest --json out.json --reuse -- build/p
    reused_are
    same "$(grep -c 'seccomp is refused' <<< "$output")" 1
    expect_run 0 --reuse --repeat 2 -- build/p
    reused_are
    says 'everything runs'
}

@test "a pass is not reused under other limits, nor in quarantine" {
    ctest_program p A.One A.Two
    testset '<run>ctest</run>' '<limits case-timeout="1h">A.One</limits>'
    expect_run 0 -t s --reuse
    expect_run 0 -t s --reuse
    reused_are A.One A.Two
    expect_run 0 -t s --reuse --timeout-factor 0.5
    reused_are
    testset '<run>ctest</run>' '<known-failure intermittent="true">p</known-failure>'
    expect_run 0 -t s --reuse
    expect_run 0 -t s --reuse
    reused_are
}

@test "the manual states the variables that are left out" {
    same "$(sed -n '/^| Shells/,/^$/p' "$ROOT/docs/reuse.md" | grep -o '`[^`]*`' | tr -d '`')" \
        "$(sed -n '/left_out\[\] = /,/^};/p' "$ROOT/src/reuse/key.c" | grep -o '"[^"]*"' | tr -d '"')"
}

@test "pytest is reused although it keeps a cache and temporary folders and has an xfail, until a module changes" {
    printf '%s\n' 'import lib, pytest' 'def test_a(tmp_path): (tmp_path / "f").write_text("x"); assert lib.ok' \
        '@pytest.mark.xfail' 'def test_b(): assert 0' > build/test_a.py
    echo 'ok = 1' > build/lib.py
    testset '<run>/usr/bin/python3 -m pytest</run>'
    expect_run 0 --reuse -t s
    expect_run 0 --reuse -t s
    reused_are test_a.py::test_a
    results_are test_a.py::test_a=passed test_a.py::test_b=known_failure
    echo 'ok = 0 ' > build/lib.py
    expect_run 1 --reuse -t s
}
