#!/usr/bin/env bats
# rtest.py's flags, the search for the test directory, and `rtest -- COMMAND`.
# shellcheck disable=SC2016 # these must not be expanded

load helpers

many_sets() {
    cat > rtest.xml << 'XML'
<testset>
<var name="WORD" value="file"/>
<emulation sets="emulation_smoke"><run name="e1">true</run></emulation>
<emulation sets="extended"><run name="e2">true</run></emulation>
<test sets="a,smoke"><run name="t1">echo {WORD} >> ran</run></test>
<test sets="a,b"><run name="t2">true</run><run name="t 3">true</run></test>
</testset>
XML
}

# chooses RUNS ARGUMENT...
chooses() {
    rtest plan --json out.json "${@:2}"
    json_is '[.runs[].name] | join(",")' "$1"
}

# works_in DIRECTORY ARGUMENT...
works_in() {
    local expected
    expected=$(cd "$1" && pwd -P)
    expect_exit 0 rtest -t s "${@:2}"
    says "in $expected."
}

@test "-t and -e add up, in file order, each run once" {
    many_sets
    chooses 't1,t2,t 3' -t b -t a
    chooses t1 --test=smoke
    chooses e1 -e smoke
    chooses 't2,t 3,e1,e2' --emulation extended -e smoke -tb
    chooses e2 -t extended
}

@test "--name keeps the runs of exactly those names" {
    many_sets
    chooses 't1,t 3' -t a --name 't 3' --name t1
}

@test "-a overrides and defines variables" {
    many_sets
    expect_run 0 -t smoke -a WORD first --argument WORD '-second'
    testset '<run>echo {NEW} >> ran</run>'
    expect_run 0 -t s -a NEW new
    ran -second new
}

@test "long flags take - and _, a value after =, and unambiguous prefixes" {
    many_sets
    mkdir elsewhere
    expect_exit 0 rtest run --emul=extended --install-dir=elsewhere --ci-gfx 'gfx90a;gfx942' --ci_labels 'a;b'
    expect_run 0 --ci_labels --ci_gfx -t b --inst elsewhere --ci_labels ''
}

@test "--fail_test runs everything, then fails" {
    many_sets
    expect_run 1 -t a --fail_test
    json_is '[.verdict, .summary.passed]' '["failed",3]'
}

@test "-o names a log file, unless it is xml" {
    testset '<run>printf "%s%s\n" hel lo</run>'
    expect_run 0 -t s -o xml
    [ ! -e xml ]
    expect_run 0 -t s --output all.log
    grep -qx hello all.log
}

@test "the test directory is the first of rtest.py's places that exists" {
    testset '<run>echo "in $(pwd -P)."</run>'
    local place
    for place in build build/test build/release/test build/release/clients/staging; do
        mkdir -p "$place"
        works_in "$place"
    done
    works_in build/test -g
    mkdir -p build/debug/test other/test my-staging
    works_in build/debug/test --debug
    works_in other/test -i other
    works_in other --test_dir other
    cp rtest.xml my-staging
    cd my-staging
    mkdir build
    works_in .
}

@test "a command that starts with ./ passes over build/test" {
    mkdir build/test
    program test/p A.One
    testset '<run>./test/p</run>'
    expect_run 0 -t s
}

@test "directory is relative to the testset, and --test_dir wins over it" {
    mkdir -p project/out
    testset '<run>echo "in $(pwd -P)."</run>' '' 'directory="out"'
    mv rtest.xml project/tests.xml
    works_in project/out -f project/tests.xml
    works_in build -f project/tests.xml --test_dir build
}

@test "without a test directory the run fails and names the places" {
    rmdir build
    testset '<run name="r">true</run>'
    expect_run 1 -t s
    says 'ERROR: Could not determine a valid test directory. Checked build/release/clients/staging, build/release/test, build/test, build.'
    results_are r=not_run
}

@test "rtest says which directory it chose, and warns of more tests above it" {
    mkdir build/test
    echo 'add_test(inner true)' > build/test/CTestTestfile.cmake
    ctest_file 'add_test(outer true)' 'subdirs(test)'
    testset '<run>ctest</run>'
    expect_run 0 -t s
    results_are inner=passed
    says build/test
    says warning
}

@test "the words after -- reach the program as they are, in the current directory" {
    tool show 'printf "[%s]" "$X" "$@" "${PWD##*/}"'
    expect_run 0 -- env X=1 show '$HOME' '*' 'a b' '' '{A}' ';' -t "it's"
    says "[1][\$HOME][*][a b][][{A}][;][-t][it's][work]"
    results_are show=passed
}

@test "--json - leaves only the report on standard output" {
    program p 'A.One | print hello'
    rtest --json - --tag pool=night -- build/p > out.json 2> screen
    grep -qx hello screen
    json_is '[.version, .verdict, (.seconds | type), .tags.os, .tags.pool]' '[1,"passed","number","linux","night"]'
    json_is .summary '{"total":1,"passed":1,"failed":0,"crashed":0,"timeout":0,"skipped":0,"flaky":0,"known_failure":0,"unexpected_pass":0,"not_run":0,"reused":0}'
    json_is '.results[] | [.run, .program, .name, .status, (.seconds | type), (.message | type)]' '["p","p","A.One","passed","number","string"]'
}

@test "a report that cannot be written makes a passing run incomplete" {
    local flag
    for flag in --json --junit --results --output; do
        expect_exit 3 rtest "$flag" /dev/null/report -- true
        says /dev/null
    done
    expect_exit 1 rtest --json /dev/null/report -- false
}

@test "-i and -g are refused where they mean another build than the testset's directory" {
    mkdir other
    testset '<run>true</run>' '' 'directory="build"'
    expect_exit 2 rtest -t s -i other
    says 'rtest.xml:1: directory="build" fixes the test directory, so -i other cannot choose another; use --test_dir'
    expect_exit 2 rtest list -t s -g
    expect_exit 0 rtest -t s -i build/
    expect_exit 0 rtest -t s -i other --test_dir other
}
