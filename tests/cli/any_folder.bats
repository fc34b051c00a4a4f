#!/usr/bin/env bats
# Short calls: without -t, without -f, and from any folder of the project.

load helpers

# A checkout with a failing case, and the folder src/deep.
project() {
    program p 'A.a | fail' A.b
    echo A.b > none.skip
    testset '<run name="r">./p</run>' '<exclude file="none.skip" reason="slow" when="label=never"/>'
    mkdir -p .git src/deep
}

@test "a testset's only set needs no -t, and of several the error names each" {
    project
    expect_run 1
    results_are A.a=failed A.b=passed
    same "$(rtest list)" $'p\tA.a\np\tA.b'
    same "$(rtest plan)" $'s\t1 run'
    testset '<run name="r">./p</run>' '<test sets="other"/>'
    expect_exit 0 rtest diagnose
    expect_exit 2 rtest
    says 'choose a set with -t; rtest.xml has: s, other'
}

@test "every command gives from a folder below what it gives at the top" {
    project
    (cd src/deep && expect_run 1 && results_are A.a=failed A.b=passed)
    local command top
    for command in list 'plan -t s' 'explain A.a' lint tidy history 'log A.a' 'list --rerun-failed' \
        'smoke --budget 1h' 'report --junit -'; do
        top=$(sh -c "rtest $command 2> /dev/null; echo \$?")
        [[ $top != *2 ]]
        # A file that rtest names can be opened from where the user is.
        same "$(cd src/deep && sh -c "rtest $command 2> /dev/null; echo \$?")" "${top//rtest.xml:/../../rtest.xml:}" "$command"
    done
    cd build
    expect_exit 0 rtest diagnose
    says 'A.a fails every time'
    printf '#!/bin/sh\necho "debugging $*"\n' > debugger
    chmod +x debugger
    expect_exit 0 rtest debug --debugger ./debugger A.a
    says debugging
    same "$(find .. -name .rtest)" ../.rtest
}

@test "typed paths start where they are typed, also when the run is taken up elsewhere" {
    project
    mv build other
    program p A.wrong
    cd src/deep
    expect_run 1 --test_dir ../../other --junit j.xml --build='touch built'
    [ -e j.xml ]
    [ -e built ]
    cd ../../src
    rm -r deep
    expect_run 1 --rerun-failed
    results_are A.a=failed
    expect_run 1 --rerun-failed -i ../other
    cd ../..
    mv work moved
    cd moved
    expect_exit 0 rtest diagnose
    says 'A.a fails every time'
}

@test "no report replaces a file of a testset that is further up" {
    project
    cd src
    expect_exit 2 rtest --json ../none.skip
    says 'part of the testset'
}

@test "the search takes the nearest testset, and ends at the top of the checkout" {
    project
    echo '<testset><test sets="near"/></testset>' > src/rtest.xml
    same "$(cd src/deep && rtest plan)" $'near\t0 runs'
    ln -s gone.xml src/deep/rtest.xml
    (cd src/deep && expect_exit 2 rtest plan && says 'rtest.xml: No such file')
    rm src/deep/rtest.xml
    mkdir src/deep/.git
    (cd src/deep && expect_exit 2 rtest plan)
    rmdir .git
    cd build
    expect_exit 2 rtest plan
    says 'there is no rtest.xml here'
}

@test "a run in another build tree says whose tests it runs, and init says what its testset hides" {
    project
    mkdir -p asan/sub build/sub
    touch {asan,build}/CMakeCache.txt asan/CTestTestfile.cmake
    (cd asan/sub && expect_run 1 && says "you are in the build tree ${PWD%/sub}, but the tests are those of")
    (cd asan && expect_run 1 --test_dir ../build && never_says 'you are in')
    (cd build/sub && expect_run 1 && never_says 'you are in')
    cd asan
    expect_exit 0 rtest init
    says 'takes the place of ../rtest.xml'
}

@test "-f seeks the test directory from the working directory, as rtest.py does" {
    project
    cd src
    program p B.here
    expect_run 0 -f ../rtest.xml
    results_are B.here=passed
}

@test "--rerun-failed takes the last run's sets and options, and its own options win" {
    program p 'A.a | fail' A.b
    program q 'B.a | fail' B.b
    testset '<run name="r">./{NAME}</run><run name="other">./q</run>' '<test sets="t"><run>true</run></test>'
    expect_exit 2 rtest --rerun-failed
    expect_run 0 -t t
    expect_run 1 -t s -a NAME p --results r.jsonl
    expect_run 1 -t s -a NAME p --name other
    expect_exit 2 rtest --rerun-faild
    expect_run 1 --rerun-failed
    results_are A.a=failed B.a=failed
    says 'as in the last run: --test=s --argument NAME p'
    never_says '*** Running'
    program mended/p A.a A.b
    expect_run 1 --rerun-failed -a NAME mended/p
    results_are A.a=passed B.a=failed
    expect_run 0 -t t
    expect_run 1 --rerun-failed --history r.jsonl -a NAME p
    results_are A.a=failed B.a=failed
}

@test "--rerun-failed takes the last command, and runs it where it ran" {
    program p 'A.a | fail' A.b
    mkdir .git src
    expect_exit 2 rtest --rerun-failed
    says 'no earlier run'
    expect_run 1 --results r.jsonl -- build/p
    expect_exit 2 rtest --rerun-failed --history r.jsonl
    (cd src && expect_run 1 --rerun-failed && results_are A.a=failed && expect_exit 0 rtest log A.a)
    testset '<run>true</run>'
    expect_run 0
    (cd build && expect_run 1 -- ./p)
    expect_run 1 --rerun-failed
    results_are A.a=failed
    expect_run 4 --rerun-failed -f rtest.xml
}

@test "an rtest that a test starts does not become the project's last run" {
    project
    program q B.a
    testset '<run name="r">./p</run><run framework="none">rtest -- ./q</run>'
    expect_run 1
    expect_run 1 --rerun-failed
    results_are A.a=failed
}
