#!/usr/bin/env bats
# Case mode gives real ctest's verdict on each test.
# shellcheck disable=SC2016,SC2034,SC2154 # inner shells expand; roll and pick share variables

load helpers
load case_helpers

# agrees_with_ctest [ARGUMENT...]: for a tree of tests without cases.
agrees_with_ctest() {
    local code=0 verdicts
    ctest --test-dir build -j4 "$@" > ctest.log 2>&1 || code=1
    verdicts=$(sed -En 's/^ *[0-9]+\/[0-9]+ Test +#[0-9]+: ([^ ]+) \.* *(\*\*\*)?/\1=/p' ctest.log | sed -E '
        s/=Passed.*/=passed/; s/=(Skipped|Not Run \(Disabled).*/=skipped/; s/=Timeout.*/=timeout/
        s/=(Failed|Not Run).*/=failed/; s/=Exception.*/=crashed/')
    [ -n "$verdicts" ]
    expect_run "$code" -j4 -- ctest --test-dir build "$@"
    never_says 'real ctest'
    diff <(sort <<< "$verdicts") <(jq -r '.results[] | "\(.name)=\(.status)"' out.json | sort)
}

@test "random combinations of the verdict properties" {
    local seed=1 i script rules rule
    for ((i = 0; i < 120; i++)); do
        pick : 'echo good' 'echo bad >&2' 'echo good bad' 'echo skip good' 'printf skip'
        script=$picked
        pick 'exit 0' 'exit 0' 'exit 1' 'exit 77' 'kill -SEGV $$'
        script+="; $picked"
        rules='LABELS any'
        for rule in 'WILL_FAIL ON' 'SKIP_RETURN_CODE 77' 'PASS_REGULAR_EXPRESSION "none;good"' \
            'FAIL_REGULAR_EXPRESSION bad' 'SKIP_REGULAR_EXPRESSION ^skip'; do
            roll 3
            [ "$rolled" != 0 ] || rules+=" $rule"
        done
        shell_test "t$i" "$script" "$rules"
    done
    agrees_with_ctest
}

@test "CMake's regex dialect" {
    local i=0 pattern text
    for pattern in 'a{2}' '\d' '^b' 'a$' 'a.$' 'a.b' '[\d]' '[[:digit:]]' '(a|1)+b' '[^a]b' 'A' '\.' \
        '[]a]' '[a-]' '^$' 'a\nb' '\(' 'x*'; do
        for text in '' aa 'a{2}' 1b d 'a\nb' 'a\r\n' 'a\0b' '\134' ':]' '\377b'; do
            shell_test "t$((i++))" "printf '$text'" "PASS_REGULAR_EXPRESSION [==[$pattern]==]"
        done
    done
    agrees_with_ctest
}

@test "a bad regex fails its test, where ctest would pass it" {
    shell_test t true 'FAIL_REGULAR_EXPRESSION "a+?("'
    expect_run 1 -j2 -- ctest --test-dir build
}

@test "random changes to the environment" {
    local seed=2 i j changes
    for ((i = 0; i < 40; i++)); do
        changes=
        for j in 1 2 3; do
            pick set:s unset: reset: {string,path_list,cmake_list}_{append,prepend}:"$j"
            # ctest 3.25 forgets an unset when something is joined to the variable afterwards.
            [[ $changes == *unset:\; && $picked == *pend:* ]] || changes+="V=$picked;"
        done
        pick V=own V= OTHER=1
        shell_test "t$i" "echo \"\${V-unset}\" >> t$i.seen" \
            "ENVIRONMENT $picked ENVIRONMENT_MODIFICATION \"${changes%;}\""
    done
    shell_test unknown true 'ENVIRONMENT_MODIFICATION V=twist:1'
    V=outer agrees_with_ctest
    for ((i = 0; i < 40; i++)); do
        same "$(tail -n 1 "build/t$i.seen")" "$(head -n 1 "build/t$i.seen")" "V in t$i"
    done
}

@test "directories, required files, missing programs and disabled tests" {
    mkdir build/sub
    touch build/sub/here
    shell_test inside 'test -e here' "WORKING_DIRECTORY $PWD/build/sub REQUIRED_FILES here"
    shell_test nowhere true "WORKING_DIRECTORY $PWD/build/absent"
    shell_test lacking true 'REQUIRED_FILES here WILL_FAIL ON'
    shell_test off false 'DISABLED ON'
    shell_test groups '[ -z "$CTEST_RESOURCE_GROUP_COUNT" ]' 'RESOURCE_GROUPS gpus:1'
    ctest_file 'add_test(unfound no-such-program)' 'add_test(relative sh -c true)'
    agrees_with_ctest
}

# bats test_tags=posix
@test "a script that cannot be started has one result" {
    echo true > build/unexecutable
    echo '#!/no/such/shell' > build/orphan
    chmod +x build/orphan
    ctest_file "add_test(unexecutable $PWD/build/unexecutable)" "add_test(orphan $PWD/build/orphan)"
    agrees_with_ctest
}

@test "timeouts" {
    shell_test own 'exec sleep 600' 'TIMEOUT 0.2 WILL_FAIL ON'
    shell_test default 'echo good; exec sleep 600' 'PASS_REGULAR_EXPRESSION good'
    shell_test longer 'sleep 0.4' 'TIMEOUT 100'
    agrees_with_ctest --timeout 0.2
}

@test "the tree's default timeout" {
    echo 'TimeOut: 1' > build/DartConfiguration.tcl
    shell_test slow 'exec sleep 600'
    expect_run 1 -j2 -- ctest --test-dir build
    results_are slow=timeout
}

@test "a discovered test's TIMEOUT is for its one case" {
    uses_clock
    discovered_program d D.one 'D.hangs | hang' D.last
    properties 'D.one D.hangs D.last' "TIMEOUT $SCALE"
    expect_run 1 -j1 -- ctest --test-dir build
    results_are D.one=passed D.hangs=timeout D.last=passed
}

slow_exit() {
    local mode
    discovered_program d '@atexit | if stuck | hang' D.one 'D.unloads | set stuck' D.last
    properties 'D.one D.unloads D.last' "TIMEOUT $((400 * SCALE))e-3"
    for mode in -j1 --retries=1; do
        expect_run 1 "$mode" -- ctest --test-dir build
        results_are D.one=passed D.unloads=timeout D.last=passed
    done
}

@test "a discovered test's TIMEOUT covers its exit" {
    uses_clock
    each_framework slow_exit
}

@test "it covers the start and the case together, also where tests are joined" {
    uses_clock
    discovered_program d "@run | sleep $((400 * SCALE))" D.one "D.slow | sleep $((500 * SCALE))" D.last
    properties 'D.one D.slow D.last' "TIMEOUT $((800 * SCALE))e-3"
    expect_run 1 -j1 -- ctest --test-dir build
    results_are D.one=passed D.slow=timeout D.last=passed
}

@test "joined tests may take longer together than the TIMEOUT of each" {
    uses_clock
    numbered D.c 8 " | sleep $((100 * SCALE))" | discovered_program d
    properties "$(numbered D.c 8 | xargs)" "TIMEOUT $((500 * SCALE))e-3"
    expect_run 0 -j1 -- ctest --test-dir build
    counts_are passed=8
    same "$(attempt_count)" 8
}

need_timeout_signals() {
    ctest --help-property-list | grep -q TIMEOUT_SIGNAL_NAME ||
        skip 'this ctest has no TIMEOUT_SIGNAL_NAME; run .ci/newest.sh, which has one that does'
}

@test "a test gets its TIMEOUT_SIGNAL_NAME, and then its grace period" {
    need_timeout_signals
    uses_clock
    local limit="TIMEOUT $((300 * SCALE))e-3 TIMEOUT_SIGNAL_NAME SIGUSR2" wait='while :; do sleep 0.02; done'
    shell_test dumps "trap 'sleep 1.2; echo dumped >> ran; exit 0' USR2; $wait" "$limit TIMEOUT_SIGNAL_GRACE_PERIOD 50"
    shell_test ignores "trap '' USR2; $wait" "$limit"
    expect_run 1 -j2 --case-timeout 100 -- ctest --test-dir build
    results_are dumps=timeout ignores=timeout
    ran dumped
}

@test "a job that is cancelled does not wait for a grace period" {
    need_timeout_signals
    uses_clock
    shell_test t "trap 'touch warned' USR1; while :; do sleep 0.02; done" \
        "TIMEOUT $((300 * SCALE))e-3 TIMEOUT_SIGNAL_NAME SIGUSR1 TIMEOUT_SIGNAL_GRACE_PERIOD 59"
    rtest -j2 -- ctest --test-dir build 3>&- &
    local pid=$!
    wait_for test -e build/warned
    kill "$pid"
    wait_for is_gone "$pid"
}

@test "random fixtures and dependencies, under ctest's own selections" {
    local seed=3 i rules
    for ((i = 0; i < 40; i++)); do
        roll $((i / 4 + 1))
        rules="LABELS l$((i % 3))"
        [ "$rolled" = $((i / 4)) ] || rules+=" FIXTURES_REQUIRED f$rolled"
        pick "FIXTURES_SETUP f$((i / 4))" "FIXTURES_SETUP f$((i / 4))" "DEPENDS t$((i / 2 - 1))" \
            "FIXTURES_SETUP f$((i / 4)) DISABLED ON"
        rules+=" $picked SKIP_RETURN_CODE 77"
        pick true true true true false 'exit 77'
        shell_test "t$i" "$picked" "$rules"
    done
    for i in 0 1 2; do
        shell_test "down$i" true "FIXTURES_CLEANUP f$i"
    done
    agrees_with_ctest
    agrees_with_ctest -L l1
    agrees_with_ctest -R 't3.' -FS f1
    agrees_with_ctest -I 5,30,4 -LE l2
}

@test "a fixture surrounds every batch of its user, and DEPENDS only orders" {
    numbered A.c 12 ' | shell test -e ready' | ctest_program p
    properties p 'FIXTURES_REQUIRED f'
    shell_test down 'rm ready' 'FIXTURES_CLEANUP f'
    shell_test up 'sleep 0.1; touch ready' 'FIXTURES_SETUP f'
    shell_test second 'test -e made' 'DEPENDS first'
    shell_test first 'sleep 0.1; touch made; false'
    expect_run 1 -j4 -- ctest --test-dir build
    results_are A.c{1..12}=passed up=passed down=passed second=passed first=failed
}

@test "tests that wait for each other fail" {
    shell_test one true 'DEPENDS two'
    shell_test two true 'DEPENDS one'
    expect_run 1 -j2 -- ctest --test-dir build
}

@test "locks, serial tests and processors keep every batch apart" {
    local rule
    for rule in 'RESOURCE_LOCK gpu' 'RUN_SERIAL ON' 'PROCESSORS 3' 'PROCESSORS 9'; do
        rm -f build/CTestTestfile.cmake
        numbered A.c 2 " | shell $ALONE" | ctest_program p
        shell_test script "$ALONE"
        properties 'p script' "$rule"
        expect_run 0 -j4 --split process -- ctest --test-dir build
        counts_are passed=3
    done
}

@test "a serial test runs beside nothing, but different locks overlap" {
    shell_test one "$(meet one two); $ALONE" 'RESOURCE_LOCK a'
    shell_test serial "$ALONE" 'RUN_SERIAL ON'
    shell_test two "$(meet two one)" 'RESOURCE_LOCK b'
    expect_run 0 -j4 -- ctest --test-dir build
}

# ruled CODE PROPERTIES LINE...: a GoogleTest program with these gives the code both ways.
ruled() {
    rm -f build/CTestTestfile.cmake
    ctest_program p "${@:3}"
    properties p "$2"
    expect_run "$1" -- ctest --test-dir build
    expect_run "$1" -j4 -- ctest --test-dir build
}

@test "a GoogleTest program with verdict properties is judged whole" {
    ruled 0 'WILL_FAIL ON' A.ok 'A.bad | fail no'
    ruled 1 'WILL_FAIL ON' A.ok A.too
    ruled 1 'FAIL_REGULAR_EXPRESSION leak' A.ok 'A.noisy | print leak'
    ruled 0 'PASS_REGULAR_EXPRESSION one.*two' 'A.a | print one' 'A.b | print two'
    results_are A.a=passed A.b=passed
    ruled 1 'FAIL_REGULAR_EXPRESSION leak' A.ok 'A.quits | exit 0'
}

@test "its properties hold even where it has no case to run" {
    ruled 1 'WILL_FAIL ON ENVIRONMENT GTEST_FILTER=Typo' 'A.bad | fail no'
    ruled 1 'PASS_REGULAR_EXPRESSION done' 'A.DISABLED_a | print done'
}

@test "a program may skip itself before it lists its cases" {
    ruled 4 'SKIP_RETURN_CODE 77' '@main | exit 77' A.ok
    results_are p=skipped
    ruled 4 'SKIP_REGULAR_EXPRESSION "no GPU"' '@main | print no GPU | exit 0' A.ok
    results_are p=skipped
    ruled 1 'SKIP_RETURN_CODE 77' '@main | exit 1' A.ok
}

@test "a disabled test does not run, whatever its other properties" {
    ruled 0 'DISABLED ON WILL_FAIL ON' A.ok
    results_are p=skipped
    same "$(started_cases)" ''
}

@test "the regexes hold for a program that leaves before its framework starts" {
    FRAMEWORK=catch2 ruled 1 'PASS_REGULAR_EXPRESSION done' '@main | exit 0' a
    ruled 1 'FAIL_REGULAR_EXPRESSION error' '@main | print error: no GPU | exit 0' A.ok
}

# both_ways CODE NAME=STATUS...: of the tree, as written and with all that can be joined in a process.
both_ways() {
    local mode
    for mode in --color=never -j1; do
        expect_run "$1" "$mode" -- ctest --test-dir build
        results_are "${@:2}"
    done
}

@test "a discovered test's skip comes before its other properties" {
    discovered_program d 'D.skips | skip error 100'
    properties D.skips 'FAIL_REGULAR_EXPRESSION error'
    discovered_program e 'E.skips | skip no GPU'
    properties E.skips 'WILL_FAIL ON'
    shell_test ok true
    both_ways 0 ok=passed D.skips=skipped E.skips=skipped
}

need_catch2_skips() {
    ! grep -q list-test-names-only "$CATCH2_PUPPET" || skip "this is Catch2 2; install Catch2 3, or run .ci/newest.sh"
}

@test "Catch2 3: a test of one case that skips fails without SKIP_RETURN_CODE" {
    need_catch2_skips
    FRAMEWORK=catch2 program p passes 'skips | skip no GPU' 'partly | section x | check 27 | section y | skip no' \
        'allowed | skip no' 'matched | skip absent'
    local name
    for name in passes skips partly matched; do
        ctest_file "add_test($name $PWD/build/p $name)"
        properties "$name" 'SKIP_REGULAR_EXPRESSION absent'
    done
    ctest_file "add_test(allowed $PWD/build/p allowed --allow-running-no-tests)"
    both_ways 1 passes=passed skips=failed partly=failed allowed=skipped matched=skipped
    message_has skips 'no GPU'
}

@test "Catch2 3: so does a test whose cases all skip, however it is split" {
    need_catch2_skips
    local mode
    FRAMEWORK=catch2 ctest_program all 'a | skip no' 'b | skip no'
    FRAMEWORK=catch2 ctest_program some 'c | skip no' d
    FRAMEWORK=catch2 ctest_program coded 'e | skip no'
    properties coded 'SKIP_RETURN_CODE 4'
    for mode in --color=never -j1 '-j2 --split process'; do
        # shellcheck disable=SC2086 # it holds several words
        expect_run 1 $mode -- ctest --test-dir build
        json_is '[.results[] | select(.status == "failed") | .program]' '["all"]'
    done
    expect_run 0 --filter c --allow-empty -- ctest --test-dir build -R some
}

@test "WILL_FAIL holds for the discovered tests of every framework" {
    local FRAMEWORK
    for FRAMEWORK in gtest catch2 doctest; do
        discovered_program "$FRAMEWORK" "A.$FRAMEWORK | fail no"
        properties "A.$FRAMEWORK" 'WILL_FAIL ON'
    done
    both_ways 0 A.{gtest,catch2,doctest}=passed
}

@test "a skip regex hides no crash, behind ctest or in its files" {
    shell_test dies 'echo absent; kill -SEGV $$' 'SKIP_REGULAR_EXPRESSION absent'
    shell_test skips 'echo absent' 'SKIP_REGULAR_EXPRESSION absent'
    both_ways 1 dies=crashed skips=skipped
    run ctest --test-dir build --output-junit own.xml
    local file
    for file in own.xml Testing/Temporary/LastTest.log; do
        expect_exit 1 rtest report --json out.json "build/$file"
        json_is '[.results[] | select(.status == "skipped") | .name]' '["skips"]'
    done
}

@test "splitting does not hide that Catch2 fails for a name that matches nothing" {
    local warning=UnmatchedTestSpec
    ! grep -q list-test-names-only "$CATCH2_PUPPET" || warning=NoTests
    FRAMEWORK=catch2 program p a b
    ctest_file "add_test(p $PWD/build/p a,b,typo -w $warning)"
    expect_run 1 -j2 --split process -- ctest --test-dir build
    results_are a=passed b=passed p=failed
    says 'note: cannot split p'
}
