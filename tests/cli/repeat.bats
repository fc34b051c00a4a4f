#!/usr/bin/env bats
# shellcheck disable=SC2317 # each_framework calls the functions
# --repeat, --until-fail, --shuffle and -v.
# bats file_tags=windows

load helpers

order() {
    cut -f 2 "$PUPPET_TRACE" | xargs && rm "$PUPPET_TRACE"
}

# bats test_tags=posix
@test "any failed round fails a case, and each result counts its rounds" {
    program p A.a "A.flake | every 3 $PWD/count | fail now and then" 'A.skips | skip no'
    local options
    for options in --repeat=7 '-j2 --repeat=7'; do
        rm -f count
        # shellcheck disable=SC2086 # several words
        expect_run 1 $options --results own.jsonl -- build/p
        json_is '.results | map([.name, .status, .rounds])' '[["A.a","passed",7],["A.flake","failed",7],["A.skips","skipped",7]]'
        says 'ran 7 rounds'
        same "$(grep -c '^failed p: A.flake' <<< "$output")" 1
    done
    rm count
    expect_run 1 --repeat 7 -- build/p
    says 'in 2 of 7 rounds'
    expect_exit 1 rtest report --json out.json
    json_is '.results | map([.rounds, .failed_rounds])' '[[7,0],[7,2],[7,0]]'
    expect_exit 0 rtest log A.flake
    says 'now and then'
}

@test "--until-fail stops after the first failed round, or at --repeat" {
    program p "A.flake | every 5 $PWD/count | exit 0" A.b
    expect_run 0 --until-fail --repeat 2 -- build/p
    expect_run 1 --until-fail -- build/p
    json_is '.results | map([.status, .rounds, .failed_rounds])' '[["crashed",3,1],["passed",3,0]]'
    expect_run 4 --until-fail --filter Nothing -- build/p
}

# bats test_tags=posix
@test "rounds go on for a time, keep no logs of passes, and take scripts and fixtures along" {
    ctest_program p A.a
    ctest_file 'add_test(up sh -c "echo up >> ran")' 'set_tests_properties(up PROPERTIES FIXTURES_SETUP f)' \
        'set_tests_properties(p PROPERTIES FIXTURES_REQUIRED f)'
    testset '<run name="script">echo script >> ran</run><run>ctest</run>'
    expect_run 0 -t s --repeat 1s
    local rounds
    rounds=$(jq '.results[0].rounds' out.json)
    json_is '.seconds >= 1 and ([.results[].rounds] | unique | length) == 1' true
    same "$(sort build/ran | uniq -c | xargs)" "$rounds script $rounds up"
    same "$(find .rtest -name '*.log' | wc -l)" 1
}

@test "Ctrl-C keeps the counts of the rounds so far" {
    program p 'A.a | sleep 20' A.b
    rtest --until-fail --json out.json -- build/p > /dev/null &
    has_rounds() { [ "$(process_count)" -ge 3 ]; }
    wait_for has_rounds
    kill -INT $!
    wait $! || same $? 130
    json_is '.results | map(.status == "passed" and .rounds >= 2)' '[true,true]'
}

@test "a bad count or seed is refused" {
    local option
    for option in --repeat=0 --repeat=1.5 --repeat=soon --repeat= --shuffle=0 --shuffle=100000; do
        expect_exit 2 rtest "$option" -- true
        says "${option%=*}: "
    done
}

@test "a seed gives one order, which the summary and the journal name" {
    check() {
        seq -f 'A.c%02g' 20 | program p
        expect_run 0 --shuffle --results own.jsonl -- build/p
        local seed first
        seed=$(head -n 1 own.jsonl | jq .seed)
        says "--shuffle=$seed gives it again"
        first=$(order)
        [ "$first" != "$(xargs < build/p.cases)" ]
        expect_run 0 --shuffle="$seed" -- build/p
        same "$(order)" "$first"
        expect_run 0 --shuffle="$seed" --filter '-A.c1*' -- build/p
        same "$(order)" "$(xargs -n 1 <<< "$first" | grep -v A.c1 | xargs)"
        expect_run 0 --shuffle=5 --repeat 2 -- build/p
        same "$(order | xargs -n 20 | uniq | wc -l)" 2
    }
    each_framework check
}

# bats test_tags=posix
@test "tests and discovered cases are shuffled too, and what the order breaks is not excused" {
    local i
    for i in {1..8}; do ctest_program "p$i" "A.c$i"; done
    seq -f 'B.c%g' 8 | discovered_program q
    expect_run 0 --shuffle=1 -- ctest --test-dir build
    [ "$(grep -o 'A.c.' "$PUPPET_TRACE" | xargs)" != "$(seq -f 'A.c%g' 8 | xargs)" ]
    [ "$(grep -o 'B.c.' "$PUPPET_TRACE" | xargs)" != "$(seq -f 'B.c%g' 8 | xargs)" ]
    { echo 'A.first | set x' && seq -f 'A.c%g | unless x | fail unprepared' 30; } | program p
    expect_run 1 --shuffle=1 -j2 -- build/p
    json_is '.flaky_causes.splitting // 0' 0
    json_is '[.results[].reproduce // empty | endswith("--gtest_random_seed=1")] | unique' '[true]'
}

@test "-v shows passing cases and their output, in every mode" {
    check() {
        ctest_program p 'A.a | print hello there' 'A.b | print goodbye'
        local command
        for command in '-- build/p' '-j2 -- build/p' '-- ctest --test-dir build' '-j2 -- ctest --test-dir build'; do
            # shellcheck disable=SC2086 # several words
            expect_run 0 -v $command
            says 'hello there'
            [[ $FRAMEWORK != gtest && $command == '-- ctest'* ]] || says 'passed p: A.b ('
        done
        [[ $output =~ [12]:\ goodbye ]]
        expect_run 0 -j2 -- build/p
        never_says hello
    }
    each_framework check
}

@test "-v changes no verdict" {
    ctest_program p 'A.a | print an error, which ctest hides'
    testset '<run>ctest</run>' '' 'failure-regex="an error"'
    expect_run 0 -t s -v
    says 'an error'
    testset '<run>ctest</run>' '' 'failure-regex="100% tests"'
    expect_run 1 -t s -v
}

@test "a shard has the same cases in every round" {
    program p A.a "A.flake | every 3 $PWD/count | fail now and then" A.c A.d A.e
    rtest --repeat 4 --shard 1/2 --results 1.jsonl -- build/p || true
    rtest --repeat 4 --shard 2/2 --results 2.jsonl -- build/p || true
    expect_exit 1 rtest report --json out.json 1.jsonl 2.jsonl
    json_is '.results | map(.rounds)' '[4,4,4,4,4]'
}

# bats test_tags=posix
@test "each failure outside the cases has its own count" {
    program p A.a B.a "@setup B | every 3 $PWD/m | fail in set-up" "@teardown A | every 2 $PWD/k | fail in tear-down"
    expect_run 1 --repeat 6 -- build/p
    json_is '[.results[] | select(.name == "p") | .failed_rounds]' '[3,2]'
}

@test "a crash in one round gives no case a second result" {
    program p A.LeftOut 'B.Dies | once mark | segv' B.Last
    expect_run 1 --repeat 2 -- build/p --gtest_filter='B.*'
    results_are B.Dies=crashed B.Last=passed
}
