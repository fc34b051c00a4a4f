#!/usr/bin/env bats
# rtest list, with --excluded, --json, --cases and --diff.
# shellcheck disable=SC2034,SC2154 # roll and pick share variables

load helpers
load case_helpers
load selection_helpers

mixed_tree() {
    ctest_program p A.{a,b,DISABLED_c} 'T/0.a | type int' 'T/1.a | type char'
    ctest_program q A.a B.{a,b,twin,twin}
    discovered_program d A.d D.{a,b}
    program own A.{a,b} O.a
    ctest_file "add_test(own \"$PWD/build/own\" --gtest_filter=*.a)"
    properties q 'LABELS slow'
}

# random_testset PROGRAM
random_testset() {
    local filter command=$1
    pick '' '' '*.a' '-*.a' 'A.*:D.*-*.b' '-T/1.*:B.*'
    filter=${picked:+"GTEST_FILTER='$picked'"}
    if [ "$1" = ctest ]; then
        pick '' '-E q' '-R "^(p|D)"' '-L slow' '-LE slow' '-E "\.a$"' '-R p -R q'
    else
        pick '' '' --gtest_also_run_disabled_tests '--gtest_filter=-A.a'
    fi
    command+=" $picked"
    pick '' '' '' '<exclude>*.b</exclude>' '<exclude program="p">A.*</exclude>' \
        '<exclude type="ch*"/>' '<exclude when="k=v">*</exclude>'
    one_run "$filter $command" "$picked"
}

@test "list names exactly the cases that run starts" {
    mixed_tree
    local seed=4 round listed options
    for ((round = 0; round < 30; round++)); do
        pick ./p ctest ctest
        random_testset "$picked"
        pick '' '' '' -j2 '--filter=-*.b' --shard=1/2
        options=(-t s --allow-empty ${picked:+"$picked"})
        : > "$PUPPET_TRACE"
        listed=$(rtest list "${options[@]}" | sort)
        same "$(started_cases)" "" "what list started"
        rtest "${options[@]}" > log || { cat rtest.xml log && false; }
        same "$listed" "$(started_cases)" "the list with ${options[*]} of $(cat rtest.xml)"
    done
}

@test "--cases gives what the build gives, after the testset is edited" {
    mixed_tree
    local seed=9 round command
    for ((round = 0; round < 16; round++)); do
        pick ./p ctest ctest ctest
        command=$picked
        random_testset "$command"
        rtest list -t s --allow-empty --excluded --json saved.json
        random_testset "$command"
        rtest list -t s --allow-empty | sort > live
        mv build away
        same "$(rtest list -t s --cases saved.json | sort)" "$(cat live)" \
            "the list of $(cat rtest.xml) from $(jq -c .runs saved.json)"
        mv away build
    done
}

@test "--cases refuses what it cannot know" {
    mixed_tree
    one_run ctest
    rtest list -t s --excluded --json saved.json
    rtest list -t s --json partial.json
    expect_exit 2 rtest list -t s --cases partial.json
    says 'partial.json:1: not the output of'
    expect_exit 2 rtest list -t s --cases saved.json --shard 1/2
    head -c 300 saved.json > cut.json
    expect_exit 2 rtest list -t s --cases cut.json
    jq '.cases[].program_index |= tostring' saved.json > quoted.json
    expect_exit 2 rtest list -t s --cases quoted.json
    says 'the listing is damaged'
    local command
    for command in ./p 'ctest -I 1,2' 'ctest --test-dir other' 'ctest -LE a -LE b'; do
        one_run "$command"
        expect_exit 1 rtest list -t s --cases saved.json
    done
}

@test "a script is one line, and is not started" {
    printf '#!/bin/sh\necho x >> ran\n' > build/script && chmod +x build/script
    testset '<run name="one">./script</run><run name="two">./script | cat</run><run name="c"># no</run>'
    prints 'script script' 'two two' -- list -t s
    rtest list -t s --excluded --json saved.json
    sed -i s/two/new/ rtest.xml
    prints 'script script' 'new new' -- list -t s --cases saved.json
    ran
}

@test "--excluded says why, and --filter narrows but never widens" {
    typed_program
    one_run './p --gtest_filter=-T/*' '<exclude reason="slow">A.b</exclude>'
    prints 'p A.a' -- list -t s --filter 'T/*:A.*'
    expect_exit 0 rtest list -t s --excluded
    same "${#lines[@]}" 6
    says $'p\tA.b\t<exclude> has the pattern A.b: slow'
    rtest list -t s --excluded --json out.json
    json_is '[.cases[] | .step // "runs"] | join(" ")' 'filter filter filter filter runs exclude disabled'
    json_is '.cases[2].type_param' 'unsigned char'
    prints 'p A.a' 'p A.b' -- list -- build/p --gtest_filter='A.*'
}

@test "a listing that fails is a failure, and stays one when saved" {
    ctest_program p A.a
    ctest_program q B.a '@list | exit 3'
    one_run ctest
    expect_exit 1 rtest list -t s --excluded --json saved.json
    expect_exit 1 rtest list -t s --cases saved.json
    one_run ./missing
    expect_exit 1 rtest list -t s
}

@test "--diff shows what an edit adds and drops, and the change in time" {
    program p A.{a,b,c}
    one_run './p --gtest_filter=-A.a' && mv rtest.xml old.xml
    one_run ./p '<exclude>A.c</exclude>'
    prints '+p A.a' '-p A.c' -- list -t s --diff old.xml
    prints -- list -t s --diff rtest.xml
    rtest -- build/p > log
    expect_exit 0 rtest list -t s --diff old.xml --markdown -
    says '1 case added, 1 dropped; expected time'
    says $'diff\n+p\tA.a\n-p\tA.c\n'
    rtest list -t s --diff old.xml --json out.json
    json_is '[.added[].name, .dropped[].name]' '["A.a","A.c"]'
    sed -i 's/sets="s"/sets="other"/' old.xml
    prints '+p A.a' '+p A.b' -- list -t s --diff old.xml
    expect_exit 2 rtest list -t s --diff missing.xml
    expect_exit 2 rtest list -t s --diff old.xml --changed-since HEAD
    says 'cannot go with'
}
