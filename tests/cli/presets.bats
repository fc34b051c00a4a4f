#!/usr/bin/env bats
# ctest's test presets and its newer options, against real ctest.
# shellcheck disable=SC2016,SC2034,SC2154 # other programs expand these; `pick` and `roll` share variables

load helpers
load case_helpers

# presets JSON...: test presets for the tree in build.
presets() {
    local tests
    tests=$(IFS=, && echo "$*")
    cat > CMakePresets.json << END
{"version": 4, "include": ["more/base.json"],
 "configurePresets": [{"name": "c", "inherits": "base", "environment": {"BOTH": "configure", "NAME": "\${presetName}"}}],
 "testPresets": [$tests]}
END
    mkdir -p more
    echo '{"version": 4, "configurePresets": [{"name": "base", "hidden": true, "binaryDir": "${sourceDir}/$env{WHERE}",
        "environment": {"WHERE": "build"}}]}' > more/base.json
}

@test "random presets select and set what real ctest does" {
    local seed=5 i list=() include exclude inherits
    for i in {1..9}; do
        shell_test "t$i" "echo t$i \$BOTH \$NAME \$CHAIN \$GONE \$CMAKE_CONFIG_TYPE >> ran" "LABELS l$((i % 3))"
    done
    shell_test set_up 'echo set_up >> ran' 'FIXTURES_SETUP f'
    properties t2 'FIXTURES_REQUIRED f'
    list+=('{"name": "p0", "configurePreset": "c", "environment": {"BOTH": "test", "GONE": "p0"}}')
    for i in {1..12}; do
        pick '{}' '{"name": "t[1-5]"}' '{"label": "l[01]"}' '{"index": {"start": 2, "end": 8, "stride": 2}}' \
            '{"name": "t9", "useUnion": true, "index": {"specificTests": [1, 3]}}'
        include=$picked
        pick '{}' '{"name": "t4"}' '{"label": "l1"}' '{"fixtures": {"any": "f"}}'
        exclude=$picked
        roll "$i" && inherits=p$rolled
        pick '"environment": {"CHAIN": "$env{BOTH}:$penv{HOME}:${sourceDirName}"}' '"environment": {"GONE": null}' \
            '"inheritConfigureEnvironment": false' '"configuration": "Debug"'
        list+=("{\"name\": \"p$i\", \"inherits\": [\"$inherits\"], $picked, \"filter\": {\"include\": $include, \"exclude\": $exclude}}")
    done
    presets "${list[@]}"
    for i in {0..12}; do
        : > build/ran
        GONE=outer ctest --preset "p$i"
        sort build/ran > expected && : > build/ran
        GONE=outer run rtest -j2 --retries 1 --allow-empty -- ctest --preset "p$i"
        same "$status:$(sort build/ran)" "0:$(cat expected)" "what p$i ran"
    done
}

@test "a preset's timeout and report hold, and its programs are split" {
    uses_clock
    numbered A.c 8 " | sleep $((100 * SCALE))" | ctest_program p
    shell_test slow 'sleep 600'
    presets '{"name": "p", "configurePreset": "c", "execution": {"timeout": '$((2 * SCALE))'}}'
    expect_run 1 -j4 -- ctest --preset p --output-junit own.xml
    counts_are passed=8 timeout=1
    [ "$(process_count)" -gt 1 ]
    [ -s build/own.xml ]
}

@test "a preset that needs real ctest keeps its selection in shards, and one that ctest refuses fails" {
    local i
    for i in a1 b1 b2 b3; do shell_test "$i" "echo $i >> ran"; done
    presets '{"name": "p", "configurePreset": "c", "filter": {"include": {"name": "b"}},
        "execution": {"repeat": {"mode": "until-pass", "count": 2}}}' '{"name": "h", "configurePreset": "c", "hidden": true}'
    for i in 1 2; do expect_run 0 --shard "$i/2" -- ctest --preset=p; done
    says 'needs for --repeat'
    same "$(sort build/ran | xargs)" 'b1 b2 b3'
    expect_run 1 -j2 -- ctest --preset h
    expect_run 1 -j2 -- ctest --preset absent
}

@test "\${fileDir} means what it does to real ctest, in each version of the format" {
    local version mode
    mkdir -p more/build
    shell_test t 'echo $PWD $FROM_CONFIGURE $FROM_TEST >> $SEEN'
    cp build/CTestTestfile.cmake more/build
    export SEEN=$PWD/seen
    for version in 4 12; do
        echo '{"version": '$version', "configurePresets": [{"name": "base", "hidden": true,
            "binaryDir": "${fileDir}/build", "environment": {"FROM_CONFIGURE": "${fileDir}"}}],
            "testPresets": [{"name": "base", "hidden": true, "environment": {"FROM_TEST": "${fileDir}"}}]}' > more/base.json
        echo '{"version": 4, "include": ["more/base.json"], "configurePresets": [{"name": "c", "inherits": "base"}],
            "testPresets": [{"name": "p", "inherits": "base", "configurePreset": "c"}]}' > CMakePresets.json
        [ "$version" = 4 ] || ctest --list-presets || break # it is too old for this version
        ctest --preset p
        mv seen expected
        for mode in --color=never -j2; do
            expect_run 0 "$mode" -- ctest --preset p
            same "$(cat seen)" "$(cat expected)" "what the test saw in version $version"
            rm seen
        done
    done
}

@test "--build-dir is another name for --test-dir" {
    ctest_program p A.One A.Two
    expect_run 0 -j2 --split process -- ctest --build-dir build
    results_are A.One=passed A.Two=passed
    same "$(process_count)" 2
    never_says stray
}

@test "the words after -- go to the tests, and listing runs none" {
    ctest --help | grep -q 'Forward extra arguments' || skip 'this ctest takes no words for its tests; run .ci/newest.sh, which has one that does'
    ctest_program p A.One 'A.Bad | fail no'
    local mode
    for mode in --color=never -j2; do
        rm -f "$PUPPET_TRACE"
        expect_run 0 "$mode" -- ctest --test-dir build -- --gtest_filter=A.One
        results_are A.One=passed
        same "$(attempt_count)" 1
    done
}

@test "-U takes a value" {
    local i
    for i in a b c; do shell_test "$i" true; done
    expect_run 0 -j2 -- ctest --test-dir build -U ON -R c -I 1,1
    results_are {a,c}=passed
    never_says stray
}

@test "a stride beside GoogleTest's sharding gets a warning that names both" {
    ctest_program p A.One A.Two
    GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=0 expect_run 0 -- ctest --test-dir build -I 1,,2
    says "warning: ctest's -I 1,,2 takes only some of the tests, and GTEST_TOTAL_SHARDS=2"
    expect_run 0 -- ctest --test-dir build -I 1,,2
    never_says warning
}
