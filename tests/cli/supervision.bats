#!/usr/bin/env bats
# Time limits, signals, leftover processes, and sizes beyond the kernel's limits.
# shellcheck disable=SC2016 # the commands' own shell expands these

load helpers

# A script that starts a child, one that ignores SIGTERM and one in a session of its own, and waits.
family() {
    tool family 'sleep 600 & echo $! >> pids
        sh -c '\''trap "" TERM; echo $$ >> pids; exec sleep 600'\'' &
        setsid sh -c '\''echo $$ >> pids; exec sleep 600'\'' > /dev/null 2>&1 &
        wait'
}

has_lines() {
    [ -e "$1" ] && [ "$(wc -l < "$1")" -ge "$2" ]
}

all_are_gone() {
    local pids pid
    pids=$(cat build/pids 2> /dev/null; cut -f 3 "$PUPPET_TRACE" 2> /dev/null) || true
    [ -n "$pids" ] || { echo "no process was started" && return 1; }
    for pid in $pids; do
        is_gone "$pid" || { echo "process $pid is still there" && return 1; }
    done
}

# interrupt SIGNAL FILE LINES: signals a run of the set `s` once the file has that many lines.
interrupt() {
    env --default-signal rtest -t s --json out.json --junit out.xml > screen 2>&1 3>&- &
    local pid=$! code=0
    wait_for has_lines "$2" "$3"
    kill "-$1" "$pid"
    wait "$pid" || code=$?
    same "$code" $((128 + $(kill -l "$1"))) "the exit code"
}

@test "time_max ends the whole tree, fails the run, and the next run starts" {
    uses_clock
    family
    testset "<run name='slow' time_max='$SCALE'>family</run><run name='next' time_max='0'>true</run>"
    expect_run 1 -t s
    says $'***\n*** Timed out when running: slow\n***'
    results_are family=timeout next=passed
    all_are_gone
}

@test "time_max fails a command that exits 0 when it is told to end" {
    testset '<run name="polite" time_max="1">trap "exit 0" TERM; sleep 600 &amp; wait</run>'
    expect_run 1 -t s
    results_are polite=timeout
}

@test "time_max ends a test program, called directly or behind ctest" {
    uses_clock
    ctest_program p A.Before 'A.Hangs | hang' A.After
    testset "<run name='direct' time_max='$SCALE'>p</run><run name='behind' time_max='$SCALE'>ctest</run>"
    expect_run 1 -t s
    json_is '[.results[] | select(.status == "timeout") | .run]' '["direct","behind"]'
    all_are_gone
}

@test "a signal ends the whole tree, and the reports are written" {
    family
    testset '<run name="first">true</run><run>family</run><run name="never">touch ran</run>'
    interrupt TERM build/pids 3
    all_are_gone
    results_are first=passed family=not_run never=not_run
    json_is .verdict incomplete
    xmllint --noout out.xml
    ran
}

@test "a signal keeps the cases that had finished" {
    program p A.Before 'A.Hangs | hang' A.After
    testset '<run>p</run>'
    interrupt INT "$PUPPET_TRACE" 2
    results_are A.Before=passed A.Hangs=not_run A.After=not_run
    all_are_gone
}

@test "a signal keeps what had finished behind ctest" {
    ctest_program quick A.One
    ctest_program slow 'B.Hangs | hang'
    ctest_program late C.One
    testset '<run>ctest</run>'
    interrupt HUP "$PUPPET_TRACE" 2
    results_are A.One=passed B.Hangs=not_run late=not_run
    all_are_gone
}

@test "a leftover child that holds the pipe is ended and reported" {
    program p 'A.One | shell sleep 600 & echo $! >> pids'
    testset '<run name="plain">setsid sleep 600 &amp; echo $! >> pids</run><run>p</run>'
    expect_run 0 -t s
    results_are plain=passed A.One=passed
    says 'plain exited, but a leftover child'
    says 'p exited, but a leftover child'
    all_are_gone
}

@test "a server that one run starts serves the next, and ends with the job" {
    testset '<run>sleep 600 > /dev/null 2>&amp;1 &amp; echo $! > pids</run><run>kill -0 $(cat pids)</run>'
    expect_run 0 -t s
    says 'ended 1 process'
    all_are_gone
}

@test "a process that rtest inherited from its shell is left alone" {
    sh -c 'sleep 600 > /dev/null 2>&1 3>&- & echo $! > build/pids; exec rtest -- true'
    local pid
    pid=$(cat build/pids)
    run is_gone "$pid"
    kill "$pid"
    same "$status" 1
}

@test "output is passed on while the command runs" {
    testset '<run time_max="60">printf "%s%s\n" ear ly; until grep -qx early ../screen; do sleep 0.02; done</run>'
    rtest -t s > screen
}

@test "output is not held in memory" {
    ! grep -q __asan_init "$RTEST" || skip "the sanitizer's own memory would count; run make test without SANITIZE"
    testset '<run>yes "a line of output that is of an ordinary length" | head -c 50000000; head -c 50000000 /dev/zero; grep VmHWM /proc/$PPID/status > peak</run>'
    rtest -t s > /dev/null
    [ "$(tr -dc 0-9 < build/peak)" -lt 32768 ]
}

@test "a reader that goes away does not cost the reports" {
    testset '<run name="loud">seq 200000</run><run name="bad">false</run>'
    rtest -t s --json out.json | true
    results_are seq=passed bad=failed
}

@test "a command starts with the default signal handling" {
    testset '<run name="r">kill -PIPE $$</run>'
    expect_run 1 -t s
    results_are r=crashed
}

@test "a command longer than 128 KiB" {
    testset "<run>echo $(seq -s ' ' 40000) | wc -w >> ran; cat >> ran</run>"
    echo typed | rtest -t s > /dev/null
    ran 40000 typed
}

@test "a filter longer than 128 KiB" {
    ctest_program p A.One A.Out 'A.Dies | segv' A.Two
    local filter
    filter=-$(seq -s : -f 'Absent.Case%.0f' 9000):A.Out
    testset '<run>p --gtest_filter={F}</run><run>env GTEST_FILTER={F} p</run><run>GTEST_FILTER={F}:*.None* ctest</run>' \
        "<var name='F' value='$filter'/>"
    rtest -t s --json out.json > /dev/null || true
    json_is '[.results[] | "\(.name)=\(.status)"] | group_by(.) | map("\(length) \(.[0])")' \
        '["3 A.Dies=crashed","3 A.One=passed","3 A.Two=passed"]'
}

@test "the tests end when rtest is killed" {
    family
    testset '<run>env -i PATH="$PATH" family</run>'
    sed -i s/setsid// "$TOOLS/family"
    local attempt pid
    for attempt in without-environment in-own-session; do
        echo "$attempt"
        rtest -t s > screen 2>&1 3>&- &
        pid=$!
        wait_for has_lines build/pids 3
        kill -KILL "$pid"
        wait_for all_are_gone
        rm build/pids
        family
        testset '<run>family</run>'
    done
}

is_stopped() {
    grep -q '^State:[[:space:]]*T' "/proc/$1/status"
}

@test "the tests stop and go on with rtest, and the pause times nothing out" {
    uses_clock
    ctest_program p 'A.Waits | await go | sleep 100'
    ctest_file "set_tests_properties(p PROPERTIES TIMEOUT $SCALE)"
    testset "<run time_max='$SCALE'>./p</run>" '<test sets="c"><run>ctest</run></test>'
    local set pid
    for set in s c; do
        rm -f build/go "$PUPPET_TRACE"
        env --default-signal rtest -t "$set" --json out.json > screen 2>&1 3>&- &
        pid=$!
        wait_for has_lines "$PUPPET_TRACE" 1
        kill -TSTP "$pid"
        wait_for is_stopped "$pid"
        wait_for is_stopped "$(cut -f 3 "$PUPPET_TRACE")"
        sleep "$SCALE.5" # at least this long, and so past the limit
        touch build/go
        kill -CONT "$pid"
        wait "$pid"
        results_are A.Waits=passed
    done
}

@test "a failure during which rtest was paused counts for --max-fail" {
    ctest_program p 'A.Waits | await go | fail no'
    ctest_file 'add_test(bad false)' 'add_test(late sleep 30)'
    env --default-signal rtest --max-fail 2 --json out.json -- ctest --test-dir build > screen 2>&1 3>&- &
    local pid=$!
    wait_for has_lines "$PUPPET_TRACE" 1
    wait_for grep -q 'Start 1' screen
    kill -TSTP "$pid"
    wait_for is_stopped "$pid"
    sleep 0.3 # most of the test's time, unless the machine is slow
    touch build/go
    kill -CONT "$pid"
    wait "$pid" || same $? 1
    results_are A.Waits=failed bad=failed late=not_run
}

@test "a slow reader of the output times nothing out" {
    uses_clock
    ctest_program p 'A.Prints | shell seq 300000' A.Last
    ctest_file "set_tests_properties(p PROPERTIES TIMEOUT $((3 * SCALE)))"
    local command
    for command in ./p 'ctest -V'; do
        testset "<run time_max=\"$((4 * SCALE))\">$command</run>"
        rtest -t s --json out.json | (sleep $((5 * SCALE)) && cat > /dev/null)
        results_are A.Prints=passed A.Last=passed
    done
}

@test "a signal keeps the cases of a test that real ctest was running" {
    ctest_program p 'A.Bad | fail no' 'A.Hangs | touch hanging | hang' A.After
    ctest_program q B.Later
    rtest --json out.json -- ctest --test-dir build > /dev/null &
    wait_for test -e build/hanging
    kill -TERM $!
    wait $! || same $? 143
    json_is '[.results[] | select(.program == "p") | "\(.name)=\(.status)"]' \
        '["A.Bad=failed","A.Hangs=not_run","A.After=not_run"]'
}
