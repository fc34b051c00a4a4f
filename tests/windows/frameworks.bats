#!/usr/bin/env bats
# Test frameworks on Windows, where GoogleTest has no result stream and frameworks come as DLLs.

load ../cli/helpers

@test "GoogleTest's markers are asked for, whatever the command says" {
    program p 'A.First | variable GTEST_LISTENER' 'A.Dies | exception C0000094' A.Last
    GTEST_LISTENER=NO_PASS_LINE_IN_LOG expect_run 1 -- build/p --gtest_brief=1
    results_are A.First=passed A.Dies=crashed A.Last=passed
    never_says NO_PASS_LINE_IN_LOG$'\r'
    says PASS_LINE_IN_LOG
}

@test "a case that prints a good end and exits is no pass" {
    program p 'A.Lies | print [       OK ] A.Lies (0 ms) | print [==========] 1 test from 1 test suite ran. | exit 0'
    expect_run 1 -- build/p
    message_has p "before its last case was over"
}

@test "the report of an earlier round does not hide an early exit" {
    program p '@flags | no-printer' 'A.One | every 2 count | exit 0'
    expect_run 1 -- build/p --gtest_repeat=2
}

@test "the report of a program that a case runs is not taken for its own" {
    program inner B.Inner
    program p 'A.Outer | shell build\inner.exe | exit 0' 'A.Whole | shell build\inner.exe'
    expect_run 1 -- build/p
    results_are A.Outer=crashed A.Whole=passed
}

@test "nor is it when neither program prints anything" {
    program inner '@flags | no-printer' B.Inner
    program p '@flags | no-printer' 'A.Outer | shell build\inner.exe | exit 0' A.Next
    for options in "" -j1; do
        rm -rf .rtest
        expect_run 3 ${options:+"$options"} -- build/p
        results_are B.Inner=passed p=not_run
    done

    rm "$PUPPET_TRACE"
    expect_run 0 -- build/inner
    results_are B.Inner=passed
    same "$(process_count)" 1
}

@test "a program that leaves before GoogleTest starts is skipped" {
    program p '@main | print no GPU | exit 0' A.One
    expect_run 4 -- build/p
    results_are p=skipped
}

@test "a failure after a skip has one result, and a death test passes" {
    program p 'A.Skips | skip why' 'A.Fails | fail no' 'A.Death | death threadsafe'
    expect_run 1 -- build/p
    results_are A.Skips=skipped A.Fails=failed A.Death=passed
}

@test "a caught access violation is a crash, and what fails after it gets a new process" {
    program p 'A.Caught | mark | fail SEH exception with code 0xc0000005 thrown in the test body.' \
        'A.Hurt | unmarked' 'A.Wrong | fail no' A.Last
    expect_run 1 -- build/p
    results_are A.Caught=crashed A.Hurt=passed A.Wrong=failed A.Last=passed
}

@test "a command's own report may go to a folder that ends in a backslash" {
    program p A.One
    expect_run 0 -j2 -- build/p "--gtest_output=xml:$DRIVE${PWD//\//\\}\\out\\"
    grep -q 'name="One"' out/p.xml
}

# importer NAME DLL SYMBOL: build/NAME.exe, which takes that symbol from a DLL that is not there.
importer() {
    printf 'LIBRARY %s\nEXPORTS\nimported == "%s"\n' "$2" "$3" > imports.def
    x86_64-w64-mingw32-dlltool -d imports.def -l imports.a
    x86_64-w64-mingw32-gcc-win32 -x c - -x none imports.a -o "build/$1.exe" <<< 'int imported(void); int main(void) { return imported(); }'
}

@test "a framework in a DLL is recognised by Microsoft's names" {
    while read -r framework symbol; do
        importer p some.dll "$symbol"
        run rtest list -- build/p
        says "cannot list its cases" || { echo "with $framework" && false; }
    done << 'END'
GoogleTest ??0Test@testing@@IEAA@XZ
Catch2 ??0Session@Catch@@QEAA@XZ
doctest ?run@Context@doctest@@QEAAHXZ
Boost.Test ?unit_test_main@unit_test@boost@@YAHP6A_NXZHQEAPEAD@Z
END
    importer p some.dll other
    run rtest list -- build/p
    never_says "cannot list its cases"
}

@test "a missing DLL is named" {
    importer p absent.dll other
    expect_run 1 -- build/p
    message_has p "since it lacks absent.dll"
}

@test "a case whose name is not ASCII can be chosen and left out" {
    other_letters() {
        program p A.größe 'A.测试 | fail no' A.测验 A.Plain A.Last
        expect_run 1 -j1 --case-timeout 1m --filter A.größe:A.测试:A.Plain:A.Last -- build/p
        results_are A.größe=passed A.测试=failed A.Plain=passed A.Last=passed
    }
    each_framework other_letters
    cd ../gtest
    expect_run 1 -- build/p --gtest_filter=A.测试:A.Plain
    results_are A.测试=failed A.Plain=passed
}

@test "such a case is not lost by the filter of one of ctest's tests" {
    program p 'A.测试 | fail no' A.Plain A.Other
    ctest_file "add_test(t \"$DRIVE$PWD/build/p.exe\" --gtest_filter=A.测试:A.Plain)"
    expect_run 1 -- ctest --test-dir build
    results_are A.测试=failed A.Plain=passed
}
