#!/usr/bin/env bats
# What is particular to ctest.exe.

load ../cli/helpers

@test "a crash that breaks ctest's line in two is blamed on its case" {
    ctest_program p A.First 'A.Dies | exception C0000409'
    expect_run 1 -- ctest --test-dir build
    results_are A.First=passed A.Dies=crashed
    message_has A.Dies "0xC0000409 (abort"
    expect_run 1 -j2 -- ctest --test-dir build --repeat until-pass:2
    results_are A.First=passed A.Dies=crashed
}

@test "CR LF changes no match of ctest's regexes, and a PATH keeps its parts" {
    ctest_program p 'A.One | variable PARTS'
    ctest_file 'set_tests_properties(p PROPERTIES ENVIRONMENT [[PARTS=a\;b]] PASS_REGULAR_EXPRESSION "a.b\n")'
    expect_run 0 -- ctest --test-dir build
    expect_run 0 -j2 -- ctest --test-dir build
}

@test "discovered tests are joined, and a preset gives the configuration" {
    discovered_program p A.One 'A.Two | skip why'
    ctest_file 'if(NOT CTEST_CONFIGURATION_TYPE STREQUAL Release)' 'add_test(other NOT_AVAILABLE)' 'endif()'
    sed -i 's/$/\r/' build/CTestTestfile.cmake
    cat > CMakePresets.json << 'END'
{"version": 3, "configurePresets": [{"name": "c", "binaryDir": "${sourceDir}/build"}],
 "testPresets": [{"name": "t", "configurePreset": "c", "configuration": "Release"}]}
END
    expect_run 0 -j1 -- ctest --preset t
    results_are A.One=passed A.Two=skipped
    same "$(process_count)" 1
    expect_run 1 -j1 -- ctest --test-dir build
    says "ctest needs a configuration for 1 of its tests"
}

@test "the example gives the same results as on Linux" {
    need_ctest
    local built=${RTEST_EXE%/*}/example/native/CTestTestfile.cmake set options
    local query='.results[] | [.program, .name, .status] | @tsv'
    [ -e "$built" ] || skip "the example is not cross-built; run make windows-example"
    mkdir -p linux/build
    cp "$ROOT"/examples/scanbits/{rtest.xml,*.skip} .
    (cd linux && use_example scanbits.device)
    cp "$built" build
    for set in psdb osdb smoke edit; do
        for options in "" -j2; do
            expect_run 0 -t "$set" --test_dir build ${options:+"$options"}
            (cd linux && TMPDIR=$BATS_TEST_TMPDIR "${LINUX_RTEST:-$ROOT/build/rtest}" -t "$set" --test_dir build ${options:+"$options"} --json out.json > log)
            same "$(jq -r "$query" out.json | sort)" "$(jq -r "$query" linux/out.json | sort)" "$set $options"
            json_is '.results | length > 100' true
        done
    done
}

@test "a resource spec with CR LF reaches the tests in both modes" {
    ctest_program p 'A.One | variable CTEST_RESOURCE_GROUP_0_GPUS'
    ctest_file 'set_tests_properties(p PROPERTIES RESOURCE_GROUPS gpus:1 PASS_REGULAR_EXPRESSION id:7,slots:1)'
    printf '{"version": {"major": 1, "minor": 0},\r\n"local": [{"gpus": [{"id": "7"}]}]}\r\n' > build/spec.json
    for options in "" -j2; do
        expect_run 0 ${options:+"$options"} -- ctest --test-dir build --resource-spec-file "$DRIVE${PWD//\//\\}\\build\\spec.json"
    done
}
