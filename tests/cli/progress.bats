#!/usr/bin/env bats
# What case mode shows while it runs. The heartbeat is in tests/unit/live_test.c.

load helpers
load case_helpers

@test "a terminal gets a bar with counts, time left and the running case" {
    command -v script > /dev/null || skip "script is absent; install util-linux, or bsdutils on Debian"
    program p A.c{1..3} A.waits
    expect_run 0 -j1 -- build/p
    program p A.c{1..3} "A.waits | shell until grep -qs '3/4.* left: A.waits' screen; do sleep 0.05; done"
    TERM=xterm expect_exit 0 script -qefc 'stty cols 100; rtest -j2 --split none --case-timeout 30 -- build/p' screen < /dev/null
    says '[===============>    ] 3/4'
    says $'\r\033[K'
}

@test "a log gets plain lines, and no output of cases that pass" {
    program p 'A.slow | print chatter | sleep 300' 'A.bad | fail no'
    expect_run 1 -j2 -- build/p
    never_says $'\r'
    never_says $'\033'
    never_says chatter
}

@test "a failure's output comes whole" {
    program p "A.one | print line a1 | shell $(meet a b) | print line a2 | fail no" \
        "A.two | print line b1 | shell $(meet b a) | print line b2 | fail no"
    expect_run 1 -j2 -- build/p
    same "$(sed -n 's/.*| line //p' <<< "$output" | paste - - | sort | xargs)" 'a1 a2 b1 b2'
}

@test "the bar gives no time left while a case outlasts all that was expected" {
    command -v script > /dev/null || skip "script is absent; install util-linux, or bsdutils on Debian"
    program p A.c{1..3} "A.waits | shell until grep -qs '3/4: A.waits' screen; do sleep 0.05; done"
    TERM=xterm expect_exit 0 script -qefc 'stty cols 100; rtest -j2 --split none --case-timeout 30 -- build/p' screen < /dev/null
}
