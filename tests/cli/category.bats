#!/usr/bin/env bats
# --category: ROCm's tiers and GPU variants, and the variables of TheRock's jobs.
# shellcheck disable=SC2016,SC2154 # the tests expand their own variables; bats sets $output

load helpers
load case_helpers

# labelled NAME LABELS [PROPERTIES]: a ctest test without cases.
labelled() {
    shell_test "$1" true "LABELS \"$2\" ${3-}"
}

# therock TIER [FAMILIES]: the variables of a job whose component is the folder build.
therock() {
    export THEROCK_BIN_DIR=$PWD TEST_COMPONENT=build TEST_TYPE=$1 AMDGPU_FAMILIES=${2:-gfx94X-dcgpu}
}

# has_gpus ARCH...
has_gpus() {
    [ ! -e /dev/kfd ] || skip "a real AMD GPU would answer; run this in a container without /dev/kfd"
    tool nvidia-smi 'exit 1'
    tool rocminfo "printf 'Agent 1\n Name: %s\n Device Type: GPU\n' $*"
}

@test "--rerun-failed takes up the last category, from a folder below" {
    ctest_program p 'A.a | fail' A.b
    ctest_file 'set_tests_properties(p PROPERTIES LABELS quick)'
    expect_run 1 --category quick
    mkdir .git src && cd src
    expect_run 1 --rerun-failed
    results_are A.a=failed
}

@test "a tier is exactly its label, less its exclusion labels" {
    labelled plain quick
    labelled second 'standard;quick;standard_exclude'
    labelled simulated ffm-quick
    labelled excluded 'quick;quick_exclude'
    labelled not_in_ci 'quick;quick_therock_ci_exclude'
    labelled excluded_in_simulation 'quick;ffm-quick_exclude'
    expect_run 0 --category quick
    results_are plain=passed second=passed excluded_in_simulation=passed
}

@test "a GPU takes its most specific variant, and without one the plain test" {
    local arch pair
    labelled t_suite quick
    for arch in gfx1151 gfx115X gfx11X gfx942 gfx9X; do
        labelled "t_${arch}_suite" "quick;ex_gpu_$arch"
    done
    for pair in gfx1151=gfx1151_ gfx1150=gfx115X_ gfx1100=gfx11X_ gfx115X=gfx115X_ gfx942:xnack-=gfx942_ \
        gfx94X= gfx90a= sm_90=; do
        expect_run 0 --category quick --tag "arch=${pair%=*}"
        results_are "t_${pair#*=}suite=passed"
    done
}

@test "without a tag the machine's GPU decides, and GPUs that differ are refused" {
    labelled t_suite quick
    labelled t_gfx950_suite 'quick;ex_gpu_gfx950'
    has_gpus gfx950
    expect_run 0 --category quick
    results_are t_gfx950_suite=passed
    json_is '.jobs[0].tags.arch' gfx950
    has_gpus gfx950 gfx942
    expect_exit 2 rtest --category quick
    says 'the visible GPUs differ (gfx950, gfx942)'
    expect_run 0 --category quick --devices 1
    results_are t_suite=passed
    tool rocminfo 'exit 1'
    expect_run 0 --category quick
    says 'no GPU was found'
}

@test "a mistyped tier is refused with the choices" {
    labelled a 'standard;standard_exclude;ex_gpu_gfx950'
    labelled b ffm-quick
    expect_exit 2 rtest --category standrd
    says "did you mean 'standard'"
    says 'has: ffm-quick, standard)'
    therock ffm_quick
    expect_exit 2 rtest --category auto
    says "did you mean 'ffm-quick'"
}

@test "a tier that has no test for the GPU is empty, on every shard too" {
    labelled t_quick_suite quick
    labelled t_quick_gfx110X_suite 'quick;ex_gpu_gfx110X'
    labelled t_ffm-quick_suite ffm-quick
    expect_run 4 --category ffm-quick --tag arch=gfx1100
    says 'the tree has variants for gfx110X, but none in the tier ffm-quick'
    expect_run 4 --category ffm-quick --tag arch=gfx1100 --shard 2/2
    expect_run 4 --category full --tag arch=gfx1100
    says 'the tier full has no test'
    expect_run 0 --category ffm-quick --tag arch=gfx942
}

@test "a tier whose variant is DISABLED passes, and says so" {
    labelled t_suite quick
    labelled t_gfx110X_suite 'quick;ex_gpu_gfx110X' 'DISABLED TRUE'
    local options
    for options in -v -j2 --shard=1/2; do
        expect_run 0 --category quick --tag arch=gfx1100 "$options"
        says 'the tier quick is DISABLED for gfx110X'
        json_is '[.results[] | select(.status != "skipped")] | length' 0
    done
}

@test "a test that lacks the variant that others have is named" {
    labelled a_suite quick
    labelled a_gfx950_suite 'quick;ex_gpu_gfx950'
    labelled b_suite quick
    expect_run 0 --category quick --tag arch=gfx950
    says 'the tier quick has no variant for gfx950 of b_suite'
}

@test "TheRock's shards start each case once, and their journals prove it" {
    local name
    for name in t u; do
        numbered "$name.c" 8 | ctest_program $name
        properties $name 'LABELS standard'
    done
    therock STANDARD
    export TOTAL_SHARDS=2 GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=0
    SHARD_INDEX=1 expect_exit 0 "$ROOT/examples/ci/therock.sh"
    expect_exit 3 rtest report journals/*.jsonl
    SHARD_INDEX=2 expect_exit 0 "$ROOT/examples/ci/therock.sh"
    same "$(started_cases | uniq -u | wc -l)" 16
    expect_exit 0 rtest report journals/*.jsonl --json out.json
    counts_are passed=16
}

@test "auto finds a renamed component, and gives its tests ROCM_PATH" {
    mkdir -p rocm/bin/MIOpen
    shell_test t 'echo "$ROCM_PATH $EXTRA" > seen' 'LABELS quick'
    mv build/CTestTestfile.cmake rocm/bin/MIOpen
    THEROCK_BIN_DIR=rocm/bin TEST_COMPONENT=miopen expect_run 0 --category auto -a EXTRA 'a $b'
    same "$(cat rocm/bin/MIOpen/seen)" "$PWD/rocm a \$b"
    expect_exit 2 rtest --category auto
    says 'needs THEROCK_BIN_DIR and TEST_COMPONENT'
    THEROCK_BIN_DIR=rocm/bin TEST_COMPONENT=absent expect_exit 2 rtest --category auto
    says rocm/bin/absent
}

@test "auto gives a component the search paths that TheRock's runner does" {
    mkdir -p rocm/bin rocm/libexec/rocprofiler-compute
    shell_test t 'rocprof-compute && test "$LD_LIBRARY_PATH" = "$ROCM_PATH/lib:/own"' 'LABELS quick'
    mv build/CTestTestfile.cmake rocm/libexec/rocprofiler-compute
    ln -s /bin/true rocm/bin/rocprof-compute
    LD_LIBRARY_PATH=/own THEROCK_BIN_DIR=rocm/bin TEST_COMPONENT=rocprofiler-compute expect_run 0 --category auto
    results_are t=passed
}

@test "the generated resource spec reaches the tests, and a generator that fails stops the job" {
    shell_test t 'test "$CTEST_RESOURCE_GROUP_0_GFX942" = id:3,slots:1' 'LABELS quick RESOURCE_GROUPS "1,gfx942:1"'
    tool generate_resource_spec \
        'echo "{\"version\": {\"major\": 1, \"minor\": 0}, \"local\": [{\"gfx942\": [{\"id\": \"3\"}]}]}" > "$1"'
    ln -s "$TOOLS/generate_resource_spec" build
    expect_exit 0 rtest list --category quick
    [ ! -e .rtest ]
    expect_run 0 --category quick
    expect_run 0 --category quick -j2
    results_are t=passed
    tool generate_resource_spec 'echo no device >&2; exit 1'
    expect_exit 2 rtest --category quick
    says 'no device'
    tool generate_resource_spec true
    expect_exit 2 rtest --category quick
    says 'wrote no resource spec'
}

# generator GPUS: the tree gets one, whose spec has these entries. It notes which GPUs it saw.
generator() {
    echo "{\"version\": {\"major\": 1, \"minor\": 0}, \"local\": [{\"gpus\": [$1]}]}" > spec
    tool generate_resource_spec "echo \"\$ROCR_VISIBLE_DEVICES\" > '$PWD/generator-saw'; cp '$PWD/spec' \"\$1\""
    ln -sf "$TOOLS/generate_resource_spec" build
}

@test "the generated spec stays out of the tree, and outlasts the job if there is a state directory" {
    shell_test t 'echo got $CTEST_RESOURCE_GROUP_0_GPUS; false' 'LABELS quick RESOURCE_GROUPS gpus:1'
    generator '{"id": "0"}'
    local before
    before=$(ls -A build)
    touch file
    expect_run 1 --category quick -j2 --state-dir file/state
    says 'got id:0'
    expect_run 1 --category quick -j2
    same "$(ls -A build)" "$before"
    expect_exit 8 sh -c "$(jq -r '.results[0].reproduce' out.json)"
    says 'got id:0'
    generator '{"id": "1"}'
    expect_run 1 --category quick --rerun-failed
    says 'got id:1'
}

@test "a tree that cannot be written runs, and its failures can be repeated" {
    shell_test good 'test -e ./CTestTestfile.cmake -a -e generate_resource_spec' 'LABELS quick'
    shell_test bad 'echo got $CTEST_RESOURCE_GROUP_0_GPUS; false' 'LABELS quick RESOURCE_GROUPS gpus:1'
    shell_test ignored false 'LABELS quick'
    echo 'set(CTEST_CUSTOM_TESTS_IGNORE ignored)' > build/CTestCustom.cmake
    generator '{"id": "0"}'
    local powerless=()
    [ "$EUID" != 0 ] || powerless=(setpriv --bounding-set=-dac_override)
    "${powerless[@]}" true || skip 'root cannot give up its right to write anywhere; run this as another user'
    chmod a-w build
    expect_exit 1 "${powerless[@]}" rtest --category quick --json out.json
    expect_exit 8 "${powerless[@]}" sh -c "$(jq -r '.results[] | select(.name == "bad") | .reproduce' out.json)"
    chmod u+w build
    says 'got id:0'
    [ ! -e build/Testing ]
    results_are bad=failed good=passed ignored=not_run
    expect_run 1 --category quick
    results_are bad=failed good=passed ignored=not_run
}

@test "the generator and the tests see the same --devices" {
    has_gpus gfx942 gfx942 gfx942
    shell_test t 'test $ROCR_VISIBLE_DEVICES = 1,2' 'LABELS quick RESOURCE_GROUPS gpus:1'
    generator '{"id": "0"}, {"id": "1"}'
    expect_run 0 --category quick --devices 1,2
    same "$(cat generator-saw)" 1,2
}

@test "workers share the generated spec's GPUs evenly, and no test gets one GPU as two" {
    local name
    for name in a b c d; do
        shell_test $name 'echo $CTEST_RESOURCE_GROUP_0_GPUS >> seen
            until [ $(wc -l < seen) -ge 4 ]; do sleep 0.02; done' 'LABELS quick RESOURCE_GROUPS gpus:1'
    done
    shell_test pair 'test $CTEST_RESOURCE_GROUP_0_GPUS != $CTEST_RESOURCE_GROUP_1_GPUS' 'LABELS full RESOURCE_GROUPS 2,gpus:1'
    generator '{"id": "0"}, {"id": "1"}'
    expect_run 0 --category quick -j4
    same "$(sort build/seen | xargs)" 'id:0,slots:1 id:0,slots:1 id:1,slots:1 id:1,slots:1'
    never_says 'workers idle'
    expect_run 0 --category full -j4
    generator '{"id": "0"}'
    expect_run 1 --category full -j4
    says 'ask for more than'
    generator '{"id": "0", "slots": 1}'
    expect_run 0 --category quick -j4
    same "$(tail -n 4 build/seen | sort -u)" 'id:0,slots:1'
}

@test "shards divide the program behind a script, and a failure on one of them stands" {
    { numbered A.c 5 && echo 'A.bad | fail'; } | program p
    shell_test wrapper ./p 'LABELS quick'
    local k
    for k in 1 2 3; do
        expect_run $((k == 3)) --category quick --shard $k/3 --results $k.jsonl
        says 'every shard starts wrapper'
    done
    same "$(started_cases | uniq -u | wc -l)" 6
    rm out.json
    expect_exit 1 rtest report --json out.json {3,1,2}.jsonl
    results_are wrapper=failed
}

@test "an rtest inside such a script takes the shard" {
    numbered A.c 4 | program p
    shell_test wrapper 'true && rtest -- ./p' 'LABELS quick'
    expect_run 0 --category quick --shard 1/2 --results 1.jsonl
    expect_run 0 --category quick --shard 2/2 --results 2.jsonl
    same "$(started_cases | uniq -u | wc -l)" 4
    expect_exit 0 rtest report --json out.json {1,2}.jsonl
    results_are A.c{1..4}=passed
}

@test "scripts go whole to one shard if they outnumber the shards, or are judged whole" {
    local name k
    for name in a b c; do shell_test $name "echo $name\$GTEST_SHARD_INDEX >> ran" 'LABELS quick'; done
    shell_test d 'echo d$GTEST_SHARD_INDEX >> ran; false' 'LABELS full WILL_FAIL ON'
    for k in 1 2; do
        expect_run 0 --category quick --shard $k/2
        says 'so one shard runs it all'
        expect_run 0 --category full --shard $k/2
    done
    same "$(sort build/ran | xargs)" 'a b c d'
}

@test "a failure can be repeated and diagnosed without TheRock's variables" {
    ctest_program t A.good 'A.bad | fail'
    properties t 'LABELS full'
    (therock full && expect_run 1 --category auto)
    expect_exit 8 sh -c "$(jq -r '.results[] | select(.name == "A.bad") | .reproduce' out.json)"
    says 'FAILED  ] A.bad'
    expect_exit 0 rtest diagnose
    says 'A.bad fails every time'
    (therock full && expect_run 1 --category auto --rerun-failed)
    results_are A.good=not_run A.bad=failed
}

@test "it goes with no testset, no command and no second tier" {
    labelled t quick
    expect_exit 2 rtest --category quick -t s
    says 'cannot go with --category'
    expect_exit 2 rtest --category quick -- true
    says 'cannot go with -- COMMAND'
    expect_exit 2 rtest --category quick --category full
    says 'only once'
}

# tests_by_the_rules LIBRARY TIER ARCH
tests_by_the_rules() {
    awk -F '\t' -v library="$1" -v tier="$2" -v arch="$3" '
        $1 == library { name[++n] = $2 "_" $3; labels[n] = ";" $7 ";"; variant[n] = $3; has[$3] }
        END {
            wanted = arch in has ? arch : "-"
            for (i = length(arch) - 1; i >= 5 && wanted == "-"; i--)
                if ((substr(arch, 1, i) "X") in has) wanted = substr(arch, 1, i) "X"
            for (i = 1; i <= n; i++)
                if (index(labels[i], ";" tier ";") && variant[i] == wanted) print name[i]
        }' "$SHARED/categories/tests.tsv" | sort
}

@test "every tier of eight real libraries chooses by TheRock's rules, for every GPU" {
    need_shared
    local table=$SHARED/categories/tests.tsv library tier arch expected chosen=0
    for library in $(tail -n +2 "$table" | cut -f 1 | sort -u); do
        awk -F '\t' -v library="$library" '$1 == library {
            printf "add_test(%s_%s /bin/true)\nset_tests_properties(%s_%s PROPERTIES LABELS \"%s\")\n", $2, $3, $2, $3, $7
        }' "$table" > build/CTestTestfile.cmake
        for tier in $(grep "^$library" "$table" | cut -f 7 | tr ';' '\n' | grep -v ^ex_gpu | sort -u); do
            for arch in gfx94X $(grep -q ex_gpu build/CTestTestfile.cmake && echo gfx950 gfx1030 gfx1100 gfx110X gfx1151 gfx1201); do
                expected=$(tests_by_the_rules "$library" "$tier" "$arch")
                same "$(rtest list --category "$tier" --tag "arch=$arch" 2> /dev/null | cut -f 2 | sort)" "$expected" \
                    "$tier of $library on $arch"
                [ -z "$expected" ] || chosen=$((chosen + 1))
            done
        done
    done
    [ "$chosen" -gt 100 ]
}
