#!/usr/bin/env bats
# What `make static` builds, in a chroot that has a shell and nothing else: no /dev, /proc, /tmp or library.
# shellcheck disable=SC2154 # bats sets $output

load ../cli/helpers

# static_program LINE...: build/p. The puppet would need /proc.
static_program() {
    printf '%s\n' '#include <gtest/gtest.h>' "$@" | c++ -static -x c++ -o build/p - -lgtest_main -lgtest -pthread
}

# in_chroot CODE ARGUMENT...: runs rtest with the current directory as the root, and leaves its report in out.json.
in_chroot() {
    local as_root=()
    [ "$(id -u)" -eq 0 ] || as_root=(unshare --map-root-user)
    mkdir -p bin
    cp "$RTEST" bin/rtest
    cp "$(command -v busybox)" bin/sh
    rm -f out.json
    expect_exit "$1" "${as_root[@]}" env -i PATH=/bin "$(PATH=$PATH:/usr/sbin command -v chroot)" . rtest --json out.json "${@:2}"
}

@test "it runs cases side by side, survives a crash, and writes its reports" {
    static_program 'TEST(A, One) {}' 'TEST(A, Bad) { FAIL(); }' 'TEST(A, Dies) { abort(); }' 'TEST(A, Last) {}'
    testset '<run name="r">./p</run><run name="shell">echo one | read -r word</run>'
    in_chroot 1 -t s -j2 --junit out.xml --html out.html
    results_are A.One=passed A.Bad=failed A.Dies=crashed A.Last=passed shell=passed
    same "$(xmllint --xpath 'count(//testcase)' out.xml)" 5
    grep -q '</html>' out.html
}

@test "it reads testsets in UTF-16 and Latin-1" {
    local encoding
    testset '<run name="été">echo fine</run>'
    mv rtest.xml plain.xml
    for encoding in UTF-16 ISO-8859-1; do
        { echo "<?xml version=\"1.0\" encoding=\"$encoding\"?>" && cat plain.xml; } | iconv -f UTF-8 -t $encoding > rtest.xml
        in_chroot 0 -t s
        results_are été=passed
    done
}

@test "it does not load NVML where the host has one" {
    echo '#include <stdio.h>
        __attribute__((constructor)) static void loaded(void) { fclose(fopen("loaded", "w")); }' |
        cc -shared -fPIC -x c -o libnvidia-ml.so.1 -
    static_program 'TEST(A, One) { usleep(500000); }' 'TEST(A, Two) {}'
    LD_LIBRARY_PATH=$PWD expect_run 0 -j2 -- build/p
    [ ! -e loaded ]
}
