#!/usr/bin/env bats
# The cause of a failure comes first: its own words, its place and its frames, in every report.
# bats file_tags=windows

load helpers
load report_helpers

ASSERT="p: ledger.cc:8: void audit(int): Assertion \`balance >= 0' failed."

# place_is NAME FILE:LINE
place_is() {
    json_is ".results[] | select(.name == \"$1\") | \"\(.file):\(.line)\"" "$2"
}

# stopped NAME STATUS FUNCTION:LINE...: a result for `journal_of`, with one thread for each place.
stopped() {
    jq -nc --arg name "$1" --arg status "$2" --arg file "$PWD/src/ledger.cc" '
        [$ARGS.positional[] | split(":") | {function: "int \(.[0])<std::vector<int> >(int)", $file, line: (.[1] | tonumber), own: true}] |
        {type: "result", run: "r", program: "p", $name, $status, message: "it ended", $file, line: .[0].line,
         threads: map({process: 1, thread: 1, frames: [{function: "raise", module: "/lib/libc.so.6"}, .]})}' --args "${@:3}"
}

journal_of() {
    jq -sc '{version: 1, type: "rtest-journal"}, (to_entries[] | .value + {index: .key}), {type: "end", records: (length + 1)}' > job.jsonl
}

assert_in_every_mode() {
    ctest_program p "A.Audits | print $ASSERT | abort"
    local mode
    for mode in '-- build/p' '-j2 -- build/p' '-- ctest --test-dir build'; do
        # shellcheck disable=SC2086 # several words
        expect_run 1 --no-stacks $mode
        output=${output##*Failures:}
        says "Assertion \`balance >= 0' failed."
        place_is A.Audits ledger.cc:8
    done
}

@test "a failed assert gives its words and its place, however the program is run" {
    each_framework assert_in_every_mode
}

# bats test_tags=posix
@test "so it does in a log, and in a program without cases" {
    program p "A.Audits | print $ASSERT | abort"
    build/p > p.log || true
    expect_exit 1 rtest report p.log --json out.json
    place_is A.Audits ledger.cc:8
    tail -n 1 p.log > words
    expect_run 1 -- sh -c 'cat words; exit 134'
    json_is '.results[0] | [.line, .message]' "[8,\"exited with status 134\\nAssertion \`balance >= 0' failed.\"]"
}

@test "the assert of a child explains no other failure" {
    program p "A.Dies | print $ASSERT | segv" "A.Fails | print $ASSERT | fail no" "A.Passes | print $ASSERT | at-exit 3"
    expect_run 1 --no-stacks -- build/p
    results_are A.Dies=crashed A.Fails=failed A.Passes=passed p=failed
    json_is '[.results[].message | select(contains("balance"))]' '[]'
}

@test "a kernel's assert comes before the check that noticed it" {
    # shellcheck disable=SC2016 # CUDA quotes like that
    program p 'A.Scans | print k.cu:7: void scan(): block: [0,0,0], thread: [1,0,0] Assertion `n` failed. | fail error 710'
    expect_run 1 -- build/p
    place_is A.Scans k.cu:7
    json_is '.results[0].message' $'Assertion `n` failed.\nerror 710'
}

@test "a known failure may name an exception, or a report as it was printed or as it is shown" {
    program p 'A.Throws | print terminate called after throwing an instance of E\n  what():  no disk | abort' \
        'A.'{Printed,Shown}' | print ==71==ERROR: AddressSanitizer: bad-free on 0x602000000017 at pc 0x7f1dc4'
    testset '<run>./p</run>' '<known-failure status="crashed" message="no disk">A.Throws</known-failure>
        <known-failure message="^==\d+==.* at pc">A.Printed</known-failure>
        <known-failure message="bad-free on 0x…$">A.Shown</known-failure>'
    expect_run 0 -t s --no-stacks
    json_is '.results[2].message' 'a sanitizer reported: ERROR: AddressSanitizer: bad-free on 0x…'
}

# bats test_tags=posix
@test "real ASan's report gives its place and its head, and not its legend" {
    cc -g -fsanitize=address -o build/faults "$ROOT/tests/fixtures/faults.c"
    local line
    line=$(grep -n -A1 '"overrun"' "$ROOT/tests/fixtures/faults.c" | sed -n '2s/-.*//p')
    ctest_file "add_test(t sh -c \"seq 2000; $PWD/build/faults overrun; s=\$?; seq 2000; exit \$s\")"
    expect_run 1 --markdown out.md -- ctest --test-dir build
    place_is t "$ROOT/tests/fixtures/faults.c:$line"
    message_has t heap-buffer-overflow
    json_is '.results[0].output | [contains("SUMMARY"), contains("redzone")]' '[true,false]'
    grep -q '#0 .* in main' out.md
}

@test "a report that a long output pushes out of the excerpt is kept" {
    program p 'A.Loud | shell seq 5000 | print l.cc:3:9: runtime error: overflow | shell seq 9000'
    expect_run 1 -- build/p
    json_is '.results[0].output | contains("runtime error")' true
}

@test "every report shows the project's frames, with one entry for each place" {
    {
        stopped A.a crashed read:6
        stopped A.b crashed read:6
        stopped A.c crashed write:9
        stopped A.d timeout lock:12 unlock:15
        stopped A.e not_run wait:20
    } | journal_of
    GITHUB_ACTIONS=true expect_exit 1 rtest report job.jsonl --markdown out.md --junit out.xml
    local annotations summary=$output frame
    annotations=$(obeyed <<< "$output")
    same "$(grep -o 'file=[^:]*' <<< "$annotations" | cut -d, -f2 | xargs)" 'line=6 line=9 line=12 line=20'
    for output in "$(grep -v '^::' <<< "$summary")" "$annotations" "$(< out.md)" "$(sed 's/&lt;&gt;/<>/' out.xml)"; do
        for frame in read:6 write:9 lock:12 unlock:15 wait:20; do
            says "  ${frame%:*}<> at src/ledger.cc:${frame#*:}"
        done
        never_says raise
    done
    same "$(grep -c 'read<>' <<< "$summary")" 2 'the entries of the summary and the annotations'
    same "$(grep -o '^\*\*[0-9].*\*\*' out.md | tr -d '*' | paste -sd,)" \
        '2 tests crashed,1 test crashed,1 test timed out,1 test stopped'
}

@test "two asserts in one function are two causes, although its stack has no lines" {
    local line
    for line in 8 9; do
        stopped "A.$line" crashed "audit:$line" |
            jq -c --arg output "${ASSERT/8/$line}" '.output = $output | del(.threads[].frames[].line)'
    done | journal_of
    roll_up 1
    same "$(grep -c '1 test crashed' out.md)" 2
}

# bats test_tags=posix
@test "the live lines have the cause before the output" {
    program p 'A.Races | print WARNING: ThreadSanitizer: data race (pid=7)\n    #0 add(int) /s/l.cc:18 (p+0x26b6)'
    expect_run 1 -j2 -- build/p
    output=${output%%'  | '*}
    says 'add at /s/l.cc:18'
}
