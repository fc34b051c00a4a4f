#!/usr/bin/env bats
# shellcheck disable=SC2317 # each_framework calls the functions
# rtest diagnose --from, on the journal of a job whose tree is gone.

load helpers

LINES_OF_P=('A.a | set x' A.b 'A.victim | if x | fail polluted')

# elsewhere FUNCTION ARGUMENT...: FUNCTION makes a project there and here. The job there leaves only ./ci.jsonl.
elsewhere() {
    mkdir -p ../ci/build
    (cd ../ci && "$1" && expect_run 1 --results "$OLDPWD/ci.jsonl" "${@:2}")
    rm -r ../ci
    "$1"
}

# finds FINDINGS ARGUMENT...: each as KIND:WITH.
finds() {
    expect_exit 0 rtest diagnose --from ci.jsonl --json out.json "${@:2}"
    json_is '.findings | map("\(.kind):\(.with | join(","))") | join(" ")' "$1"
}

direct() {
    program p "${LINES_OF_P[@]}"
    testset '<run>./p</run>'
}

@test "a set's failure is examined on the local build, and its command works there" {
    check() {
        elsewhere direct -t s
        finds polluted:A.a
        run sh -c "$(jq -r '.findings[0].reproduce' out.json)"
        says polluted
        finds unreproduced: A.b
    }
    each_framework check
}

@test "a shard's failure behind ctest is examined by a local command, also by the program's own" {
    tree() {
        program p "${LINES_OF_P[@]}" B.a B.b B.c
        ctest_file "add_test(unit $PWD/build/p)"
    }
    elsewhere tree --shard 1/2 --split none -- ctest --test-dir build
    expect_exit 2 rtest diagnose --from ci.jsonl
    says 'rtest takes no command from a journal'
    finds polluted:A.a -- ctest --test-dir build
    finds polluted:A.a -- build/p
}

@test "a run without a name is found after its line has moved, with today's variables" {
    scripts() {
        testset '<run>test {WORD} = yes</run><run name="r">true</run>'
    }
    elsewhere scripts -t s -a WORD no
    sed -i '1G' rtest.xml
    finds always: -a WORD no
    finds unreproduced: -a WORD yes
}

@test "nothing that the journal names is read, run or offered as a command" {
    elsewhere direct -t s
    mkdir other
    echo '<testset><test sets="s"><run>touch ../ran; false</run></test></testset>' > other/rtest.xml
    jq -n --arg here "$PWD" '{directory: $here, arguments: ["--", "touch", "ran"]}' | tee call.json > other/call.json
    cp ci.jsonl other/journal.jsonl
    jq -c --arg other "$PWD/other" 'if .type == "rtest-journal" then .testset = $other + "/rtest.xml" | .directory = $other
        elif .status == "failed" then .reproduce = "touch ran" | .inner_journal = $other + "/journal.jsonl" else . end' other/journal.jsonl > ci.jsonl
    finds polluted:A.a
    never_says 'touch ran'
    [ ! -e ran ]
}

@test "a case that an inner rtest ran is tried through its test" {
    nested() {
        program p A.a 'A.bad | fail wrong sum'
        ctest_file 'add_test(driver rtest -- ./p)'
        testset '<run>ctest</run>'
    }
    elsewhere nested -t s
    finds always:
}

@test "it says what the local build lacks" {
    elsewhere direct -t s
    program p A.b 'A.victim | fail alone'
    finds always:
    program p A.a
    expect_exit 3 rtest diagnose --from ci.jsonl
    says 'in this build, p has no case A.victim'
    never_says --budget
    rm build/p
    expect_exit 3 rtest diagnose --from ci.jsonl
    says './p'
    ctest_file "add_test(p $PWD/build/p)"
    expect_exit 3 rtest diagnose --from ci.jsonl -- ctest --test-dir build
    says 'the program of p is not built'
    testset '<run name="a">true</run><run name="b">true</run>'
    expect_exit 3 rtest diagnose --from ci.jsonl
    says "the testset has no run 'line 3'"
}

@test "it says what is wrong with the request or the journal" {
    refuses() {
        expect_exit 2 rtest diagnose "${@:2}"
        says "$1"
    }
    elsewhere direct -t s
    expect_run 1 -t s
    rtest history --export times.jsonl
    : > empty
    refuses absent --from absent
    refuses 'is a directory' --from build
    refuses 'not an rtest journal' --from out.json
    refuses 'export of times' --from times.jsonl
    refuses 'ends before its first result' --from empty
    refuses 'only once' --from ci.jsonl --from ci.jsonl
    refuses 'has no case that matches Z.z' --from ci.jsonl Z.z
    refuses 'which is an input' --from ci.jsonl --json ci.jsonl
    refuses "there is no set 'other'" --from ci.jsonl -t other
    refuses '--test needs --from' -t s
    refuses 'COMMAND needs --from' -- build/p

    sed -i '$d' ci.jsonl
    finds polluted:A.a
    says 'the journal is cut off'
    expect_run 0 -t s --filter A.b --results ci.jsonl
    finds ''
    says 'no test of ci.jsonl failed'
}

@test "a case that only skips on this machine is said to" {
    elsewhere direct -t s
    program p A.a A.b 'A.victim | skip no GPU here'
    expect_exit 3 rtest diagnose --from ci.jsonl
    says 'skips here, so its failure cannot show: no GPU here'
}

@test "a skip that --fail-on-skip failed is looked for by its reason, without the option" {
    skipping() {
        program p A.a 'A.skips | skip no GPU'
    }
    elsewhere skipping --fail-on-skip GPU -- build/p
    finds always: -- build/p
    says 'A.skips skips against --fail-on-skip every time'
    expect_exit 1 sh -c "$(jq -r '.findings[0].reproduce' out.json)"

    program p A.a 'A.skips | skip no network'
    expect_exit 3 rtest diagnose --from ci.jsonl -- build/p
    says 'skips here, so its failure cannot show: no network'

    jq -c 'del(.fail_on_skip)' ci.jsonl > older.jsonl
    mv older.jsonl ci.jsonl
    finds always: -- build/p
    expect_exit 1 sh -c "$(jq -r '.findings[0].reproduce' out.json)"
}
