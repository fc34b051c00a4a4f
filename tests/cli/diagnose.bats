#!/usr/bin/env bats
# shellcheck disable=SC2317 # each_framework calls the functions
# rtest diagnose, on real programs with each kind of failure.

load helpers

# finds KIND WITH ARGUMENT...: the one finding, whose other cases are WITH, joined by commas.
finds() {
    expect_exit 0 rtest diagnose --json out.json "${@:3}"
    json_is '.findings | map("\(.kind) \(.with | join(","))") | join(";")' "$1 $2"
}

# shows TEXT: the finding's command fails and prints this.
shows() {
    run timeout 60 sh -c "$(jq -r '.findings[0].reproduce' out.json)"
    [ "$status" -ne 0 ] && says "$1"
}

# many COUNT [NUMBER=ACTIONS]...: the lines of the cases A.c0, A.c1 and so on.
many() {
    local i entry
    local -A actions=()
    for entry in "${@:2}"; do actions[${entry%%=*}]=" | ${entry#*=}"; done
    for ((i = 0; i < $1; i++)); do echo "A.c$i${actions[$i]-}"; done
}

@test "a case that always fails is tried ten times alone and in its place" {
    check() {
        program p A.a 'A.bad | fail wrong sum' A.c
        expect_run 1 -- build/p
        says 'To find the cause: rtest diagnose'
        rm "$PUPPET_TRACE"
        finds always ''
        says 'p: A.bad fails every time, also alone, in 20 tries.'
        same "${lines[-1]}" "  $(jq -r '.findings[0].reproduce' out.json)"
        json_is '.findings[0] | [.program, .name, .runs, .failures]' '["p","A.bad",20,20]'
        same "$(started_cases | uniq -c | awk '{ print $3, $1 }' | xargs)" 'A.a 10 A.bad 20'
        shows 'wrong sum'
    }
    each_framework check
}

@test "one polluter among 300 cases takes at most 40 starts, whatever -j is" {
    { echo "@main | shell echo >> $PWD/starts" && many 300 '137=set x' '299=if x | fail polluted'; } | program p
    expect_run 1 -- build/p
    local jobs
    for jobs in 1 4 16; do
        rm starts
        finds polluted A.c137 -j "$jobs"
        says 'p: A.c299 passes alone, and fails after A.c137 in the same process.'
        [ "$(wc -l < starts)" -le 40 ]
    done
    rm "$PUPPET_TRACE"
    shows polluted
    same "$(started_cases | cut -f 2 | xargs)" 'A.c137 A.c299'
}

@test "one to three seeded polluters are found exactly" {
    check() {
        local seed planted condition expected
        for seed in 1 2 3; do
            mapfile -t planted < <(awk -v seed="$seed${#FRAMEWORK}" -v count="$seed" \
                'BEGIN { while (count > 0) { seed = seed * 16807 % 2147483647; if (!seen[seed % 59]++) { print seed % 59; count-- } } }' | sort -n)
            condition=$(printf 'if %s | ' "${planted[@]}")
            expected=$(printf 'A.c%s\n' "${planted[@]}" | paste -sd ,)
            mapfile -t planted < <(printf '%s\n' "${planted[@]}" | sed 's/.*/&=set &/')
            many 64 "${planted[@]}" "60=${condition}fail polluted" | program p
            expect_run 1 -- build/p
            finds polluted "$expected" -j "$seed"
            shows polluted
        done
    }
    each_framework check
}

@test "a case that needs another is dependent, also if it never ran after that" {
    check() {
        many 30 '7=set x' '20=unless x | fail unprepared' | discovered_program p
        expect_run 1 -- ctest --test-dir build
        finds dependent A.c7
        says 'p: A.c20 fails alone, and passes after A.c7 in the same process.'
        shows unprepared
        expect_run 0 -- build/p
        finds dependent A.c7 A.c20
    }
    each_framework check
}

@test "an excluded case is never tried" {
    program p 'A.hangs | set x | hang' 'A.bad | unless x | fail no'
    testset '<run>./p</run>' '<exclude>A.hangs</exclude>'
    expect_run 1 -t s
    finds always ''
    same "$(started_cases | uniq)" $'p\tA.bad'
}

@test "a failure that comes some of the time is intermittent, whatever its period" {
    local period
    for period in 2 3 7 40; do
        head -c $((period - 1)) /dev/zero > count
        program p A.a A.b "A.flake | every $period $PWD/count | fail now and then"
        expect_run 1 -- build/p
        finds intermittent ''
        json_is '.findings[0] | .failures > 0 and .failures < .runs' true
        shows 'now and then'
    done
}

@test "a failure that does not come back is unreproduced, and a flaky case is examined in a green run" {
    program p A.a "A.once | once $PWD/first | fail no"
    expect_run 0 --retries 1 -- build/p
    finds unreproduced ''
    json_is '.findings[0] | [.name, .failures, .runs >= 100]' '["A.once",0,true]'
}

@test "a case that fails beside another program's has contention" {
    uses_clock
    ctest_program holder H.before "H.holds | taken $((300 * SCALE)) $PWD/port" H.after
    ctest_program other "O.idle | sleep $((300 * SCALE))"
    ctest_program p "A.needs | sleep $((100 * SCALE)) | taken 1 $PWD/port | fail address in use"
    expect_run 1 -j3 --split none -- ctest --test-dir build -j3
    finds contention H.holds
    says 'p: A.needs passes by itself, and fails while another worker runs H.holds.'
    shows 'address in use'
}

@test "tries that meet each other under -j are not taken for an intermittent failure" {
    uses_clock
    program p "A.a | set x | taken $((30 * SCALE)) $PWD/port | fail clash" A.b A.c "A.victim | taken $((30 * SCALE)) $PWD/port | fail clash" \
        "A.last | if x | fail polluted"
    expect_run 1 -- build/p
    finds polluted A.a -j4
    finds contention A.victim -j4 A.victim
}

@test "each cause is examined once: a culprit, and its victims" {
    many 40 '5=poison | fail bad kernel' | ctest_program p
    testset '<run>ctest</run>'
    expect_run 1 -t s
    expect_exit 0 rtest diagnose --json out.json
    json_is '.findings | map([.name, .kind, .with])' '[["A.c5","always",[]],["A.c6","polluted",["A.c5"]]]'
}

@test "a case that ends the process does not hide the polluter" {
    program p 'A.a | set x' 'A.crashes | segv' A.c 'A.needs | unless x | fail no'
    expect_run 1 -- build/p
    finds dependent A.a A.needs
}

@test "a failure at exit is traced to the cases that cause it" {
    many 20 '11=at-exit 23' | program p
    expect_run 1 -- build/p
    finds always A.c11
    says 'p fails outside its cases whenever it runs A.c11.'
    shows 'A.c11'
}

@test "the recorded order of a shuffled run counts" {
    check() {
        many 12 '0=if x | fail polluted' '11=set x' | program p
        local seed
        for seed in {1..20}; do rtest --shuffle="$seed" -- build/p > /dev/null || break; done
        finds polluted A.c11
        shows polluted
    }
    each_framework check
}

@test "a test has its fixtures, its environment and its directory" {
    mkdir build/sub
    # shellcheck disable=SC2016 # the case's shell expands it
    program p 'A.a | set x' 'A.bad | shell test -e ../ready -a "$WORD" = yes | if x | fail polluted'
    ctest_file 'add_test(up touch ready)' 'add_test(down rm ready)' "add_test(p $PWD/build/p)" \
        'set_tests_properties(up PROPERTIES FIXTURES_SETUP f)' 'set_tests_properties(down PROPERTIES FIXTURES_CLEANUP f)' \
        "set_tests_properties(p PROPERTIES FIXTURES_REQUIRED f ENVIRONMENT WORD=yes WORKING_DIRECTORY $PWD/build/sub)"
    expect_run 1 -- ctest --test-dir build
    finds polluted A.a
    [ ! -e build/ready ]
    shows polluted
}

@test "scripts, missing programs and timeouts have findings too" {
    uses_clock
    program p 'A.hangs | hang'
    ctest_file "add_test(missing $PWD/build/missing)"
    # shellcheck disable=SC2016 # the run's shell expands it
    testset '<run name="script">echo >> count; test $(($(wc -l &lt; count) % 2)) = 0</run><run>ctest</run><run>./p</run>'
    expect_run 1 -t s --case-timeout "$((100 * SCALE))ms"
    expect_exit 0 rtest diagnose --json out.json
    json_is '.findings | map([.name, .kind])' '[["script","intermittent"],["missing","always"],["A.hangs","always"]]'
}

@test "it gives what it has when the budget ends, and on Ctrl-C" {
    uses_clock
    many 64 "0=sleep $((300 * SCALE))" '40=set x' '63=if x | fail polluted' | program p
    expect_run 1 -- build/p
    expect_exit 3 rtest diagnose --budget "$((1500 * SCALE))ms" --json out.json
    says 'as far as there was time to see'
    json_is '.findings[0] | [.kind, .cut_short, (.with | index("A.c40") != null)]' '["polluted",true,true]'
    shows polluted

    rm out.json
    rtest diagnose --json out.json > log &
    wait_for grep -q seeking log
    kill -INT $!
    wait $! || same $? 130
    json_is '.findings[0] | [.kind, .cut_short]' '["polluted",true]'
}

@test "a GPU fault gets compute-sanitizer's first error" {
    program p 'A.bad | fail an illegal memory access was encountered' 'A.plain | print x'
    tool compute-sanitizer 'cat <<END
========= COMPUTE-SANITIZER
========= Invalid __global__ write of size 4 bytes
=========     at store(int *)+0x50 in kernel.cu:7
=========     by thread (0,0,0) in block (0,0,0)
=========     Saved host backtrace up to driver entry point at kernel launch time
=========
========= Program hit cudaErrorIllegalAddress (error 700)
END
exec "$@"'
    expect_run 1 -- build/p
    finds always ''
    says 'at store(int *)+0x50 in kernel.cu:7'
    json_is '.findings[0].sanitizer | split("\n") | [length, .[0]]' '[3,"Invalid __global__ write of size 4 bytes"]'

    program p 'A.bad | print Memory access fault by GPU node-2 | abort'
    expect_run 1 -- build/p
    finds always ''
    never_says kernel.cu
}

@test "it takes up the last run that had the case, from anywhere, and says what is wrong with a request" {
    expect_exit 2 rtest diagnose
    says 'there is no earlier run'
    program p 'A.bad | fail no'
    program q B.good
    testset '<run>./{NAME}</run>'
    expect_run 1 -t s -a NAME p --state-dir state
    says 'rtest diagnose --state-dir=state'
    expect_run 0 -t s -a NAME q --state-dir state
    cd build
    expect_exit 0 rtest diagnose --state-dir ../state
    says 'no test of the last run failed'
    finds always '' --state-dir ../state 'p: A.b*'
    expect_exit 2 rtest diagnose --state-dir ../state Z.z
    says 'has a case that matches Z.z'
    echo A.other > p.cases
    expect_exit 3 rtest diagnose --state-dir ../state A.bad
    says 'p has no case A.bad'
}

@test "a journal of the first release is enough" {
    program p 'A.a | set x' 'A.bad | if x | fail no'
    testset '<run>./p</run>'
    expect_run 1 -t s
    local journal=(.rtest/runs/*/journal.jsonl)
    jq -c 'select(.type != "process")' "${journal[0]}" > old
    rm .rtest/runs/*/call.json
    mv old "${journal[0]}"
    finds polluted A.a
}

@test "a shell command that always fails, and tests that ctest cannot start" {
    ctest_file 'add_test(up false)' 'add_test(needs true)' 'add_test(lacks true)' "add_test(missing $PWD/absent)" \
        'set_tests_properties(up PROPERTIES FIXTURES_SETUP f)' 'set_tests_properties(needs PROPERTIES FIXTURES_REQUIRED f)' \
        'set_tests_properties(lacks PROPERTIES REQUIRED_FILES data.bin)'
    testset '<run name="pipe">echo | false</run><run>ctest</run>'
    expect_run 1 -t s
    expect_exit 0 rtest diagnose --json out.json pipe needs lacks missing
    json_is '.findings | map(.kind) | join(" ")' 'always always always always'
    says 'needs needs the fixture up, which fails every time'
    says data.bin
    says "cannot find the test's program"
}

@test "a discovered test that fails at exit depends on nothing" {
    discovered_program p A.a 'A.leaks | at-exit 23'
    expect_run 1 -- ctest --test-dir build
    finds always ''
}

@test "failures outside the cases, and silent crashes, are told apart" {
    program p A.a B.a C.a '@setup A | fail no set-up' '@teardown C | fail no tear-down'
    expect_run 1 -- build/p
    expect_exit 0 rtest diagnose --json out.json
    json_is '.findings | map(.with) | sort' '[["A.a"],["C.a"]]'
    program p 'T/0.a | segv' 'T/1.a | segv' 'A.d | set x' 'A.e | if x | segv'
    expect_run 1 --no-stacks -- build/p
    expect_exit 0 rtest diagnose --json out.json
    json_is '.findings | map([.name, .kind])' '[["T/0.a","always"],["A.e","polluted"]]'
}

# ledger: build/p, whose cases crash in one of two functions, or hang. Rare.a crashes at every seventh start.
ledger() {
    cat > ledger.cc <<'END'
#include <gtest/gtest.h>
#include <unistd.h>
int *volatile nowhere;
int read_ledger() { return *nowhere; }
void write_ledger() { *nowhere = 1; }
void await_ledger() { for (;;) pause(); }
TEST(Segv, a) { read_ledger(); }
TEST(Segv, b) { read_ledger(); }
TEST(Segv, c) { write_ledger(); }
TEST(Segv, d) { read_ledger(); }
TEST(Rare, a) { FILE *f = fopen("count", "a"); fputc('x', f); if (ftell(f) % 7 == 1) { fclose(f); read_ledger(); } }
TEST(Hang, a) { await_ledger(); }
END
    [ -e "$BATS_FILE_TMPDIR/ledger" ] || c++ -g1 -o "$BATS_FILE_TMPDIR/ledger" ledger.cc -lgtest_main -lgtest -pthread
    cp "$BATS_FILE_TMPDIR/ledger" build/p
}

@test "crashes at one place are one finding that names the line, also if the run took no stacks" {
    ledger
    local option
    for option in -j1 --no-stacks; do
        expect_run 1 "$option" --filter 'Segv.*' -- build/p
        expect_exit 0 rtest diagnose --json out.json
        json_is '.findings | map([.name, .status, .line, .threads[0].frames[0].function, .same_cause])' \
            '[["Segv.a","crashed",4,"read_ledger()",["p: Segv.b","p: Segv.d"]],["Segv.c","crashed",5,"write_ledger()",null]]'
        [[ $output == *'crashed at '*'ledger.cc:4'*'read_ledger at '*'Segv.a fails every time'*'2 more tests'* ]]
    done
    expect_run 1 -j1 --filter 'Segv.*' --results all.jsonl -- build/p
    jq -c 'if .name == "Segv.a" then del(.threads, .file, .line) else . end' all.jsonl > some.jsonl
    expect_exit 0 rtest diagnose --from some.jsonl --json out.json -- build/p
    json_is '.findings | map(.name)' '["Segv.a","Segv.c"]'
    expect_exit 0 rtest diagnose --no-stacks --json out.json Segv.a
    json_is '.findings[0] | has("threads")' false
}

@test "a rare crash is caught when it happens, and a hang shows where it stands" {
    uses_clock
    ledger
    expect_run 1 --filter Rare.a -- build/p
    json_is '.results[0] | has("threads")' false
    finds intermittent ''
    says 'read_ledger at '
    json_is '.findings[0].line' 4

    expect_run 1 --no-stacks --case-timeout "$((100 * SCALE))ms" --filter Hang.a -- build/p
    finds always ''
    says 'await_ledger at '
    json_is '.findings[0] | [.status, .line]' '["timeout",6]'
}

@test "the search for a case that it needs leaves out those that crashed" {
    program p 'A.a | segv' 'A.b | segv' A.c 'A.bad | segv'
    expect_run 1 -- build/p
    rm "$PUPPET_TRACE"
    finds always '' A.bad
    same "$(started_cases | cut -f 2 | uniq | xargs)" 'A.bad A.c'
}

@test "tries alone are no finding, if there was no time for its place" {
    program p "A.a | set x | every 2 $PWD/count | hang" 'A.victim | if x | fail polluted'
    expect_run 1 -- build/p
    expect_exit 3 rtest diagnose --budget 1s --json out.json
    json_is .findings '[]'
}
