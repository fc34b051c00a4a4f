#!/usr/bin/env bats
# <exclude> and <known-failure>.

load helpers
load selection_helpers

# leaves ENTRY NAMES [OPTION...]: the cases of ./p that are left to run.
leaves() {
    one_run ./p "$1"
    same "$(rtest list -t s "${@:3}" | cut -f 2 | xargs)" "$2" "what $1 leaves"
}

need_no_real_gpu() {
    if [ -e /sys/class/kfd ] || [ -e /opt/rocm ]; then skip "a real GPU would be found first; run this on a machine without ROCm and an AMD GPU"; fi
}

@test "sets, program, type and when narrow an exclusion" {
    program p 'T/0.a | type int' 'T/1.a | type unsigned char' A.a
    local all='T/0.a T/1.a A.a'
    leaves '<exclude sets="s">T/0.a:A.*</exclude>' T/1.a
    leaves '<exclude sets="t">*</exclude>' "$all"
    leaves '<exclude program="p*">T/*</exclude>' A.a
    leaves '<exclude program="q">T/*</exclude>' "$all"
    leaves '<exclude type="*char"/>' 'T/0.a A.a'
    leaves '<exclude when="os=linux k=v*">T/*</exclude>' A.a --tag k=v1
    leaves '<exclude when="os=linux k=v*">T/*</exclude>' "$all" --tag k=v1 --tag os=windows
    leaves '<exclude when="k=*">T/*</exclude>' "$all"
    leaves '<exclude when="label=quick">T/*</exclude>' A.a --ci_labels 'x;quick'
}

@test "an exclusion file is beside the testset, and may come from Windows" {
    program p A.{a,b,c,d}
    mkdir sub
    printf '\xef\xbb\xbfA.a # A.b\r\n\r\n  A.c:A.d\r\n' > sub/s.skip
    one_run ./p '<exclude file="s.skip"/>' && mv rtest.xml sub
    prints 'p A.b' -- list -f sub/rtest.xml -t s --test_dir build
}

@test "the summary counts exclusions by reason" {
    program p A.{a,b,c,d}
    one_run ./p '<exclude reason="too slow">A.a A.b</exclude><exclude reason="bug 7">A.c</exclude>'
    expect_run 0 -t s
    results_are A.d=passed
    grep -E '2.*too slow|too slow.*2' <<< "$output"
    grep -E '1.*bug 7|bug 7.*1' <<< "$output"
}

@test "a ctest test without cases is excluded by its name; a script says that it cannot be" {
    ctest_file 'add_test(bad /bin/false)' 'add_test(good /bin/true)'
    one_run ctest '<exclude>bad</exclude>'
    expect_run 0 -t s
    results_are good=passed
    one_run 'true | false' '<exclude>*</exclude>'
    expect_run 1 -t s
    says '<exclude>'
}

@test "a known failure excuses only what it declares" {
    program p 'A.fails | fail off by one' 'A.other | fail no memory' 'A.exits | exit 0' A.passes
    one_run ./p '<known-failure message="off by" reason="bug 4">A.*</known-failure>'
    expect_run 1 -t s
    results_are A.fails=known_failure A.other=failed A.exits=crashed A.passes=unexpected_pass
    one_run ./p '<known-failure status="crashed">A.fails A.other A.exits</known-failure>'
    expect_run 0 -t s
    results_are A.{fails,other,exits}=known_failure A.passes=passed
}

@test "an expired entry still applies, with a warning" {
    program p A.a 'A.b | fail'
    one_run ./p '<exclude until="2020-02-29">A.b</exclude>'
    expect_run 0 -t s
    says 2020-02-29
}

@test "a missing file, a bad date or a bad when exits 2 with the file and line" {
    program p A.a
    local attribute command
    for attribute in 'file="none"' 'until="2027-02-29"' 'until="1/2/2027"' 'when="gfx90a"' \
        'when="arch=a,b"' 'when=""'; do
        one_run ./p "<exclude $attribute>A.b</exclude>"
        for command in run list tidy lint; do
            expect_exit 2 rtest "$command" -t s
            says rtest.xml:5:
        done
    done
    same "$(started_cases)" ""
}

@test "arch comes from rocminfo, and only when an entry needs it" {
    need_no_real_gpu
    program p A.{a,b}
    tool rocminfo "echo asked >> '$PWD/build/ran'
        printf 'Agent 1\n Name: EPYC\n Device Type: CPU\nAgent 2\n Name: gfx90a\n Device Type: GPU\n'"
    leaves '<exclude>A.a</exclude>' A.b
    leaves '<exclude sets="t" when="arch=gfx9*">A.a</exclude>' 'A.a A.b'
    leaves '<exclude when="arch=gfx9* os=windows">A.a</exclude>' 'A.a A.b'
    leaves '<exclude when="arch=gfx9*">A.a</exclude>' 'A.a A.b' --tag arch=gfx1100
    ran
    leaves '<exclude when="arch=gfx9*">A.a</exclude>' A.b
    ran asked
}

@test "arch comes from nvidia-smi, and GPUs that differ need the tag" {
    need_no_real_gpu
    program p A.{a,b}
    tool rocminfo 'exit 1'
    tool nvidia-smi 'printf "0, GPU-a, 9.0, 81559\n1, GPU-b, 8.6, 24576\n"'
    export CUDA_DEVICE_ORDER=PCI_BUS_ID
    CUDA_VISIBLE_DEVICES=0 leaves '<exclude when="arch=sm_90">A.a</exclude>' A.b
    CUDA_VISIBLE_DEVICES=1 leaves '<exclude when="arch=sm_90">A.a</exclude>' 'A.a A.b'
    expect_exit 2 rtest -t s
    says '--tag arch='
    tool nvidia-smi 'exit 9'
    expect_run 0 -t s
    says 'no GPU was found'
    results_are A.{a,b}=passed
}
