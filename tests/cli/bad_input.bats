#!/usr/bin/env bats
# A bad testset or command line exits 2 before anything starts, and says where and why.
# shellcheck disable=SC2016 # these must not be expanded
# bats file_tags=windows

load helpers

# refused TEXT [ARGUMENT...]: by default for the set `s`.
refused() {
    local text=$1
    shift
    [ $# -gt 0 ] || set -- -t s
    expect_exit 2 rtest "$@"
    says "$text"
    never_says Running
    [ ! -e build/ran ]
}

# A good run on line 3, and the argument from line 4 on.
after_a_good_run() {
    testset $'<run>touch ran</run>\n'"$1" "${@:2}"
}

@test "malformed XML" {
    after_a_good_run '<run>a && b</run>'
    refused 'rtest.xml:4: '
    after_a_good_run '<run>true</rum>'
    refused 'rtest.xml:4: '
    : > rtest.xml
    refused 'rtest.xml:1: '
    echo '<project/>' > rtest.xml
    refused 'rtest.xml:1: the root element is <project>'
    rm rtest.xml
    refused 'rtest.xml'
    refused build -f build -t s
}

@test "a later file version" {
    after_a_good_run '' '<fileversion>0.2</fileversion>'
    refused "rtest.xml:6: <fileversion> is '0.2'"
}

@test "an unknown variable, with its near match and its own line" {
    after_a_good_run $'<run>echo\n{FILTRE}</run>' '<var name="FILTER"/><var name="UNRELATED"/>'
    refused 'rtest.xml:5: unknown variable {FILTRE}'
    says FILTER
    never_says UNRELATED
    refused 'rtest.xml:5: unknown variable' plan -t s
}

@test "braces that are meant for the shell" {
    after_a_good_run '<run>echo ${HOME}</run>'
    refused 'write ${{HOME}}'
    after_a_good_run '<run>echo }</run>'
    refused "rtest.xml:4: a lone '}'"
}

@test "an empty run" {
    after_a_good_run '<run name="hollow"/>'
    refused "rtest.xml:4: run 'hollow' has no command"
}

@test "a bad regex" {
    after_a_good_run '' '' 'failure-regex="(open"'
    refused 'rtest.xml:1: failure-regex'
    after_a_good_run '<run failure-regex="[a">true</run>'
    refused 'rtest.xml:4: failure-regex'
}

@test "a bad attribute" {
    local attribute
    for attribute in 'time_max="soon"' 'time_max="-1"' 'time_max="nan"' 'vram_min="1,5"' 'allow-empty="yes"' 'shell=""'; do
        after_a_good_run "<run $attribute>true</run>"
        refused "rtest.xml:4: ${attribute%%=*} is "
    done
}

@test "an unknown set or run, with the near match and the choices" {
    after_a_good_run '' '<test sets="smoke,psdb"><run name="all_tests">true</run></test>'
    refused "rtest.xml:1: there is no set 'smoek'" -t s -t smoek
    says "did you mean 'smoke'"
    says 's, smoke, psdb'
    refused "no set 'nightly'" -t s -e nightly
    refused "no run 'all-tests'" -t psdb --name all-tests
    says all_tests
}

@test "a fault in a set that was not selected does not stop the run" {
    after_a_good_run '' '<test sets="other"><run>{UNKNOWN}</run><run/><run time_max="x" failure-regex="(">}</run></test>'
    expect_run 0 -t s
    [ -e build/ran ]
}

@test "usage" {
    after_a_good_run ''
    refused --tset --tset s
    refused -t -t
    refused -a -t s -a NAME
    refused --ci_ -t s --ci_ x
    refused stray -t s stray
    refused -- --
    refused -t -t s -- touch build/ran
}

@test "an entity never brings in another file" {
    echo private > other.txt
    printf '%s\n' '<!DOCTYPE testset [<!ENTITY x SYSTEM "other.txt">]>' \
        '<testset><test sets="s"><run>echo &x;</run></test></testset>' > rtest.xml
    refused 'rtest.xml:2: '
    never_says private
}
