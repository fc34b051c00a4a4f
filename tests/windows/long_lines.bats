#!/usr/bin/env bats
# Selections that a Windows command line does not hold, and the testsets of real ROCm libraries.

load ../cli/helpers

# many_cases [LINE...]: build/p with 600 cases, and in $FILTER the 41 KB that name every second one.
many_cases() {
    local tail
    tail=$(printf '%0120d' 0)
    seq -f "Scan.Case%03g$tail" 0 599 > all
    sed -n '1~2p' all > wanted
    FILTER=$(paste -sd : wanted)
    printf '%s\n' "$@" | cat - all | program p
}

only_wanted_ran() {
    started_cases | cut -f 2 | diff wanted -
    rm "$PUPPET_TRACE"
}

@test "41 KB of filter reach a program that believes only its arguments" {
    many_cases '@flags | argument-filter *Stress*' A.Stress
    printf '@p %%*\r\n' > build/wrapped.bat
    local run
    for run in ">p --gtest_filter=$FILTER" ">GTEST_FILTER='$FILTER' p" " framework='gtest'>wrapped --gtest_filter=$FILTER" \
        ">p --gtest_filter=-$(sed -n '2~2p' all | paste -sd :)"; do
        testset "<run$run</run>"
        expect_run 0
        only_wanted_ran
    done
}

@test "41 KB of filter work behind ctest" {
    many_cases '@flags | argument-filter *Stress*'
    ctest_file "add_test(p $DRIVE$PWD/build/p.exe)"
    testset "<run>GTEST_FILTER='$FILTER' ctest</run>"
    expect_run 0
    only_wanted_ran
}

@test "each framework's selection fits the line of a batch file" {
    fits() {
        many_cases
        printf '@%%*\r\n' > build/through.bat
        testset '<run launcher="through">p</run>' '<exclude reason="odd">*Case??1* *Case??3* *Case??5* *Case??7* *Case??9*</exclude>'
        expect_run 0 -j1
        only_wanted_ran
    }
    each_framework fits
}

@test "a line or a variable that is too long is refused, and never cut short" {
    printf '@exit 0\r\n' > build/script.bat
    program p A.One
    local short long
    short=$(printf '%09000d' 0) long=$(printf '%033000d' 0)
    testset "<run>p $long</run><run>X=$long p</run><run>script $short</run><run>X=$short script</run>"
    expect_run 1
    json_is '[.results[].message | capture("(?<what>line|X) has .* and (?<who>.*)") | "\(.what): \(.who)"] | join(", ")' \
        'line: Windows allows 32766, X: Windows allows 32766, line: cmd allows 8191, X: cmd allows 8191'
}

@test "every real testset expands as on Linux, and only the scripts for bash are refused" {
    need_shared
    rmdir build
    local file sets
    for file in "$SHARED"/testsets/*.xml; do
        mapfile -t sets < <(awk -F '\t' -v file="${file##*/}" '$1 == file && !seen[$2]++ { print "-t" $2 }' "$SHARED/testsets/expected.tsv")
        [ ${#sets[@]} -eq 0 ] || rtest plan -f "$DRIVE$file" "${sets[@]}" --json - 2> /dev/null | jq -c --arg file "${file##*/}" '.runs[] + {$file}'
    done > rows
    diff <(tail -n +2 "$SHARED/testsets/expected.tsv" | cut -f 5 | sort -u) \
        <(jq -js 'map(.command) | unique[] | ., "\u0000"' rows | split -t '\0' -l 1 --filter 'tr -d "\0" | sha256sum' | cut -c -64 | sort -u)
    same "$(jq -r 'select(.note // "" | test("cmd|POSIX|backslash")).file' rows | sort -u | cut -d - -f 1 | uniq)" Tensile
}

@test "rocBLAS's and rocPRIM's testsets run in rtest.py's layouts" {
    need_shared
    program release/clients/staging/rocblas-test '@flags | argument-filter *known_bug*' A.quick A.quick_known_bug A.nightly
    expect_run 0 -f "$DRIVE$SHARED/testsets/rocBLAS-35e466ee.xml" -t psdb -i '.\build' -o xml
    results_are A.quick=passed
    [ -f build/release/clients/staging/test_detail.xml ]

    need_ctest
    program debug/test/scan HipAsyncCopyTests.AsyncCopyDepthFirst A.Kept
    echo 'add_test(scan scan)' > build/debug/test/CTestTestfile.cmake
    expect_run 0 -f "$DRIVE$SHARED/testsets/rocPRIM-e5103bef.xml" -t smoke -g --install_dir "$DRIVE${PWD//\//\\}\\build"
    results_are A.Kept=passed
}
