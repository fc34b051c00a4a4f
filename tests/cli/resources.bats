#!/usr/bin/env bats
# ctest's resource specs in case mode.
# shellcheck disable=SC2016,SC2034,SC2154 # other programs expand these; `pick` and `roll` share variables

load helpers
load case_helpers

# spec FILE TYPES: a resource spec.
spec() {
    echo "{\"version\": {\"major\": 1, \"minor\": 0}, \"local\": [{$2}]}" > "build/$1"
}

@test "a test gets the variables that real ctest gives it" {
    spec spec.json '"gpus": [{"id": "0", "slots": 4}, {"id": "1", "slots": 3}], "crypto_chips": [{"id": "card"}]'
    shell_test a 'env | grep CTEST_RES | sed "s/id:[01]//g" | sort >> seen' 'RESOURCE_GROUPS "2,gpus:2;gpus:1,gpus:1,crypto_chips:1"'
    shell_test b 'env | grep CTEST_RES >> seen'
    ctest --test-dir build --resource-spec-file spec.json
    mv build/seen expected
    expect_run 0 -j1 -- ctest --test-dir build --resource-spec-file spec.json
    never_says 'real ctest'
    same "$(cat build/seen)" "$(cat expected)"
}

@test "random needs never exceed a resource's slots, and fail where real ctest says so" {
    spec spec.json '"gpus": [{"id": "0", "slots": 4}, {"id": "1", "slots": 3}, {"id": "2"}]'
    tool hold 'shares() { env | sed -n "s/^CTEST_RESOURCE_GROUP_._GPUS=//p" | tr ";" "\n" | sed "s/id:\(.*\),slots:/\1 $1/"; }
        shares + >> ledger; sleep 0.05; shares - >> ledger'
    local seed=11 i groups
    for i in {1..30}; do
        pick gpus:1 gpus:3 2,gpus:2 gpus:4,gpus:3 'gpus:2;gpus:2;gpus:3' 3,gpus:3 gpus:5 fpgas:1 8,gpus:1
        groups=$picked
        ctest_file "add_test(t$i hold)"
        properties "t$i" "RESOURCE_GROUPS \"$groups\""
    done
    ctest --test-dir build -j8 --resource-spec-file spec.json 2>&1 | sed -n 's/.* - \(t[0-9]*\) (Not Run).*/\1/p' | sort > expected
    rm build/ledger
    expect_run 1 -j8 -- ctest --test-dir build --resource-spec-file spec.json
    json_is '[.results[] | select(.status != "passed") | .name] | sort[]' "$(cat expected)"
    same "$(awk '{ used[$1] += $2; if (used[$1] > most[$1]) most[$1] = used[$1] } END { print most[0], most[1], most[2] }' build/ledger)" '4 3 1'
}

@test "batches of one program share out the resources, also those that the tree names" {
    uses_clock
    spec spec.json '"gpus": [{"id": "0"}, {"id": "1"}]'
    numbered A.c 12 ' | shell mkdir $CTEST_RESOURCE_GROUP_0_GPUS && sleep '"$SCALE"'e-1 && rmdir $CTEST_RESOURCE_GROUP_0_GPUS && echo $CTEST_RESOURCE_GROUP_0_GPUS >> ran' |
        ctest_program p
    ctest_file "set(CTEST_RESOURCE_SPEC_FILE \"$PWD/build/spec.json\")"
    properties p 'RESOURCE_GROUPS gpus:1'
    expect_run 0 -j8 -- ctest --test-dir build
    counts_are passed=12
    same "$(sort -u build/ran | xargs)" 'id:0,slots:1 id:1,slots:1'
}

@test "a generated spec is read after its test, which runs on every shard" {
    ctest --help-property-list | grep -q GENERATED_RESOURCE_SPEC_FILE || skip 'this ctest cannot generate a spec; put CMake 3.28 or later on PATH, as .ci/newest.sh does'
    spec source.json '"gpus": [{"id": "7"}]'
    shell_test generate 'cp source.json made.json' "FIXTURES_SETUP spec GENERATED_RESOURCE_SPEC_FILE $PWD/build/made.json"
    numbered A.c 4 ' | shell test $CTEST_RESOURCE_GROUP_0_GPUS = id:7,slots:1' | ctest_program p
    properties p 'RESOURCE_GROUPS gpus:1 FIXTURES_REQUIRED spec'
    local k
    for k in 1 2; do
        expect_run 0 --shard "$k/2" --results "$k.jsonl" -- ctest --test-dir build
        counts_are passed=3
    done
    expect_exit 0 rtest report --json out.json 1.jsonl 2.jsonl
    results_are A.c{1..4}=passed generate=passed
}

@test "a spec that rtest cannot read is left to real ctest, with its file and line" {
    ctest_program p A.One
    printf '{\n"version": }\n' > build/spec.json
    expect_run 1 -j2 -- ctest --test-dir build --resource-spec-file spec.json
    says 'spec.json:2:'
    spec spec.json '"gpus": [{"slots": 1}]'
    expect_run 1 -j2 -- ctest --test-dir build --resource-spec-file spec.json
    says 'needs an "id"'
}

@test "a spec that leaves workers of -j idle is named, and one that has room is not" {
    spec narrow.json '"gpus": [{"id": "0"}]'
    spec wide.json '"gpus": [{"id": "0", "slots": 2}]'
    local name
    uses_clock
    for name in a b c d; do shell_test $name "sleep $((250 * SCALE))e-3" 'RESOURCE_GROUPS gpus:1'; done
    expect_run 0 -j2 -- ctest --test-dir build --resource-spec-file narrow.json
    says 'the resource spec kept 1 of the 2 workers idle'
    expect_run 0 -j2 -- ctest --test-dir build --resource-spec-file wide.json
    never_says 'workers idle'
}

@test "a test that generates the spec sees all of --devices, as its users do" {
    ctest --help-property-list | grep -q GENERATED_RESOURCE_SPEC_FILE || skip 'this ctest cannot generate a spec; put CMake 3.28 or later on PATH, as .ci/newest.sh does'
    [ ! -e /dev/kfd ] || skip "real GPUs would be found before the mock ones; run this in a container without /dev/kfd"
    tool rocminfo 'exit 1'
    tool nvidia-smi 'for i in 0 1 2; do echo "$i, GPU-$i$i, 9.0, 81559"; done'
    spec source.json '"gpus": [{"id": "0"}, {"id": "1"}]'
    shell_test generate 'test $CUDA_VISIBLE_DEVICES = 1,2 && cp source.json made.json' \
        "FIXTURES_SETUP spec GENERATED_RESOURCE_SPEC_FILE $PWD/build/made.json"
    shell_test user 'test $CUDA_VISIBLE_DEVICES = 1,2' 'RESOURCE_GROUPS gpus:1 FIXTURES_REQUIRED spec'
    expect_run 0 --devices 1,2 -- ctest --test-dir build
    results_are generate=passed user=passed
}
