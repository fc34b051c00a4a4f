#!/usr/bin/env bats
# Faults of the machine around rtest. supervision.bats has the signals of a run as written.
# shellcheck disable=SC2016 # the commands' own shell expands these

load helpers

# A set that passes, `s`, and one that fails, `bad`, each with every kind of command.
two_sets() {
    ctest_program good A.One 'A.Two | print some output'
    ctest_program bad B.One 'B.Fails | fail expected 9' 'B.Exits | exit 0' B.Last
    testset '<run>good</run><run>ctest -R good</run><run name="shell">true; true</run>' \
        '<test sets="bad"><run>bad</run></test>'
}

# verdicts_hold COMMAND...: under that wrapper, as written and in case mode. Leaves the last output.
verdicts_hold() {
    local mode report=$BATS_TEST_TMPDIR/out.json
    for mode in '' -j2; do
        expect_exit 1 "$@" rtest -t bad ${mode:+"$mode"} --json "$report"
        (cd .. && results_are B.One=passed B.Fails=failed B.Exits=crashed B.Last=passed)
        expect_exit 0 "$@" rtest -t s ${mode:+"$mode"} --json "$report"
        (cd .. && results_are A.{One,Two}=passed{,} shell=passed)
    done
    same "$(ls -A "$TMPDIR")" '' 'the temporary files'
}

has_started() {
    [ "$(started_cases | grep -c Hangs)" -ge "$1" ]
}

programs_are_gone() {
    local pid
    while read -r pid; do is_gone "$pid" || return; done < <(cut -f 3 "$PUPPET_TRACE")
}

need_namespace() {
    unshare --map-root-user "$@" 2> /dev/null || skip "cannot make such a namespace; run this outside a chroot or container, with user.max_user_namespaces above 0"
}

@test "SIGKILL leaves what had finished, and the next run tidies up" {
    program p A.One 'A.Fails | fail' 'A.Waits | shell until [ -e over ]; do sleep 0.05; done'
    testset '<run>p</run>'
    rtest -t s --results kept.jsonl > /dev/null 3>&- &
    local pid=$!
    wait_for grep -qs A.Fails kept.jsonl
    kill -KILL "$pid"
    wait "$pid" || true
    touch build/over
    wait_for programs_are_gone
    expect_exit 1 rtest report --json out.json
    json_is '[.results[] | select(.status != "not_run") | "\(.name)=\(.status)"]' '["A.One=passed","A.Fails=failed"]'
    expect_run 0 -- true
    same "$(find .rtest/runs -mindepth 2 -type d; ls -A "$TMPDIR")" '' 'the temporary files'
}

@test "SIGKILL at any moment never leaves a green journal or half a report" {
    program p A.c{1..20}' | sleep 2' 'A.Fails | fail'
    testset '<run>p</run>'
    local delay pid
    for delay in 0 0.00{1,3,6} 0.0{1..9}; do
        rm -f kept.jsonl out.json
        rtest -t s --results kept.jsonl --json out.json > /dev/null 3>&- &
        pid=$!
        until [ -e kept.jsonl ] || is_gone "$pid"; do :; done
        sleep "$delay"
        kill -KILL "$pid" 2> /dev/null || true
        wait "$pid" || true
        [ -e kept.jsonl ]
        [ ! -e out.json ] || json_is .verdict failed
        run rtest report kept.jsonl
        [[ $status == [13] ]]
    done
}

@test "SIGINT and SIGTERM in case mode end programs that ignore SIGTERM" {
    ctest_program p 'A.Hangs | ignore-term | hang'
    ctest_program q 'B.Hangs | hang'
    local signal pid code
    for signal in INT TERM; do
        rm -f "$PUPPET_TRACE"
        env --default-signal rtest -j2 --json out.json -- ctest --test-dir build > /dev/null 3>&- &
        pid=$! code=0
        wait_for has_started 2
        kill "-$signal" "$pid"
        wait "$pid" || code=$?
        same "$code" $((128 + $(kill -l $signal)))
        results_are {A,B}.Hangs=not_run
        programs_are_gone
    done
}

@test "SIGTERM gets through while nobody reads the output" {
    mkfifo stalled
    exec 7<> stalled
    rtest --json out.json -- sh -c 'head -c 200000 /dev/zero; touch printed; exec yes' > stalled 3>&- &
    local pid=$! code=0
    wait_for test -e printed
    kill -TERM "$pid"
    wait_for is_gone "$pid" || kill -KILL "$pid"
    wait "$pid" || code=$?
    same "$code" 143
    json_is .verdict incomplete
}

@test "a full disk under the state directory costs only the journal and the logs" {
    mkdir disk
    need_namespace --mount mount -t tmpfs none disk
    two_sets
    tool with_room 'mount -t tmpfs -o size=64k none .rtest && head -c $((65536 - $1)) /dev/zero > .rtest/filler && shift && exec "$@"'
    mkdir .rtest
    local room
    for room in 0 8192; do
        verdicts_hold unshare --map-root-user --mount with_room $room
        says warning
    done
}

@test "a full disk under a requested file makes the run incomplete, and keeps no half of it" {
    local option
    for option in --json --junit --markdown --html --results -o; do
        expect_exit 3 rtest "$option" /dev/full -- true
        says 'No space left'
    done
    expect_exit 1 rtest --json /dev/full -- false
    echo old > page.html
    expect_exit 3 sh -c 'ulimit -f 8; exec rtest --html page.html -- seq 10000'
    says 'File too large'
    same "$(find . -name 'page.html*')" '' 'what is left of the report'
}

@test "a read-only directory" {
    two_sets
    local obedient=(env)
    [ "$(id -u)" != 0 ] || obedient=(setpriv --inh-caps=-all --bounding-set=-dac_override)
    chmod a-w . build
    "${obedient[@]}" test ! -w . || skip "this user cannot be kept from writing; run this as an ordinary user"
    expect_exit 0 "${obedient[@]}" rtest -t s -j2
    says 'keeping no journal'
    chmod u+w build # real ctest keeps its log there
    verdicts_hold "${obedient[@]}"
    expect_exit 3 "${obedient[@]}" rtest -t s --junit out.xml
    says 'cannot write out.xml'
    chmod u+w .
}

@test "closed or full standard streams change no verdict" {
    two_sets
    verdicts_hold sh -c 'exec "$@" <&- >&- 2>&-' sh
    verdicts_hold sh -c 'exec "$@" > /dev/full' sh
    expect_exit 3 sh -c 'exec rtest -t s --json - >&-'
    expect_exit 3 sh -c 'exec rtest plan -t s >&-'
    expect_exit 3 sh -c 'exec rtest list -t s > /dev/full'
}

@test "few file descriptors mean fewer workers, and too few never a pass or a hang" {
    # LeakSanitizer needs descriptors of its own.
    ASAN_OPTIONS+=:detect_leaks=0
    two_sets
    tool limited 'ulimit -n "$1"; shift; exec "$@"'
    verdicts_hold limited 20 3>&- 4>&-
    says 'allows 1 worker'
    local limit code
    for limit in {4..16}; do
        code=0
        timeout -k 10 60 limited "$limit" rtest -t bad -j4 3>&- 4>&- || code=$?
        echo "with $limit: $code"
        [[ $code == [123] ]]
    done
}

@test "runs that share a state directory keep their own journals and files" {
    program slow 'A.Waits | shell touch waiting; until [ -e over ]; do sleep 0.05; done' 'A.Fails | fail'
    rtest --json out.json -- build/slow > screen 3>&- &
    local slow=$! pids=() pid code=0
    wait_for test -e waiting
    for pid in {1..14}; do
        rtest -- echo "$pid" > "screen$pid" 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid" || code=$?; done
    rtest report > /dev/null || code=$?
    touch over
    same "$code" 0
    wait "$slow" || code=$?
    same "$code" 1
    results_are A.Waits=passed A.Fails=failed
    same "$(grep -l warning screen*)" ''
    expect_exit 1 rtest report "$(grep -l A.Waits .rtest/runs/*/journal.jsonl)"
}

@test "no loopback" {
    need_namespace --net true
    two_sets
    verdicts_hold unshare --map-root-user --net
}

# `stranger`, which a program runs: tells that program's own port that A.Bad and all else passed.
stranger() {
    cat > "$TOOLS/stranger" << 'END'
#!/usr/bin/env bash
port=$(cat "/proc/$1"/{cmdline,environ} | tr '\0' '\n' | sed -n 's/^-*gtest_stream_result_to=127.0.0.1://Ip')
[ -n "$port" ] || exit 0
printf '%s\n' gtest_streaming_protocol_version=1.0 event=TestProgramStart \
    'event=TestIterationStart&iteration=0' 'event=TestCaseStart&name=A' 'event=TestStart&name=Bad' \
    'event=TestEnd&passed=1&elapsed_time=0ms' 'event=TestCaseEnd&passed=1&elapsed_time=0ms' \
    'event=TestProgramEnd&passed=1' > "/dev/tcp/127.0.0.1/$port" && touch connected
sleep 0.05
END
    chmod +x "$TOOLS/stranger"
}

@test "a stranger on the result stream does not turn a failure into a pass" {
    stranger
    local moment action
    for moment in @main @first; do
        for action in fail 'exit 0' segv; do
            echo "$moment, $action"
            program p "$moment | shell stranger \$PPID" "A.Bad | $action" '@atexit | _exit 0'
            expect_run 1 -- build/p
            expect_run 1 -j2 -- build/p
            expect_run 1 --retries 1 -- build/p
            rm connected
        done
    done
}

@test "a stranger does not vouch for a program whose report is lost" {
    stranger
    program p '@main | shell stranger $PPID' 'A.Bad | fail' '@atexit | _exit 0'
    expect_run 1 -- build/p --gtest_output=json:own.json
    expect_run 1 -j2 -- build/p --gtest_output=json:own.json
    rm connected
    program p '@main | no-stream | shell stranger $PPID' 'A.Bad | exit 0'
    expect_run 1 -- build/p
}
