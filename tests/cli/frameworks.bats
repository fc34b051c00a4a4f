#!/usr/bin/env bats
# shellcheck disable=SC2317 # `both` calls the functions
# What is particular to Catch2 and doctest. one_judge.bats has their faults on every path.
# bats file_tags=windows

load helpers

# both FUNCTION: once for each framework, each time in a new directory.
both() {
    for FRAMEWORK in catch2 doctest; do
        echo "with $FRAMEWORK"
        mkdir -p "$BATS_TEST_TMPDIR/$FRAMEWORK/build" && cd "$BATS_TEST_TMPDIR/$FRAMEWORK" || return
        rm -f "$PUPPET_TRACE"
        "$1"
    done
}

is_catch2_3() {
    ! grep -q list-test-names-only "$CATCH2_PUPPET"
}

need_catch2_3() {
    is_catch2_3 || skip "this is Catch2 2; install Catch2 3, or run .ci/newest.sh"
}

may_fail() {
    if [ "$FRAMEWORK" = catch2 ]; then echo 'tags [!mayfail]'; else echo may-fail; fi
}

# passing_name COMMAND CASE: behind real ctest, the test p stands for the cases that pass.
passing_name() {
    if [[ $1 == *ctest* ]]; then echo p; else echo "$2"; fi
}

# The reproducing command of the one failure starts these cases.
reproduces() {
    rm -f "$PUPPET_TRACE"
    run sh -c "$(jq -r '.results[] | select(.status == "failed") | .reproduce' out.json)"
    same "$(started_cases | cut -f 2)" "$(printf '%s\n' "$@")" 'what the reproducing command ran'
}

# bats test_tags=posix
@test "a failure has its expression, its section, its place and its output" {
    check() {
        program p 'adds, then [checks] | section first | section second | print hello | check 9' last
        ctest_file "add_test(p $PWD/build/p)"
        for command in ./p ctest; do
            testset "<run>$command</run>"
            expect_run 1 -t s
            results_are 'adds, then [checks]=failed' "$(passing_name "$command" last)=passed"
            message_has 'adds, then [checks]' 'CHECK( std::stoi(number) == 27 )'
            message_has 'adds, then [checks]' '9 == 27'
            message_has 'adds, then [checks]' 'in the section second'
            json_is '.results[0] | "\(.file | sub(".*/"; "")) \(.line > 0)"' "${FRAMEWORK}_puppet.cpp true"
            [ "$command" = ctest ] || json_is '.results[0].output | contains("hello")' true
            reproduces 'adds, then [checks]' 'adds, then [checks]'
        done
    }
    both check
}

# bats test_tags=posix
@test "a failure that the test declares is a known failure, unless it crashes" {
    check() {
        program p "tolerated | $(may_fail) | fail off by one" "passes | $(may_fail)"
        ctest_file "add_test(p $PWD/build/p)"
        for command in ./p 'ctest -V' 'timeout 60 ctest -V'; do
            testset "<run>$command</run>"
            expect_run 0 -t s
            results_are tolerated=known_failure "$(passing_name "$command" passes)=passed"
            json_is '.results[0].reason | test("may_?fail")' true
        done
        program p "dies | $(may_fail) | segv" last
        expect_run 1 -- build/p
        results_are dies=crashed last=passed
    }
    both check
}

@test "a case that should fail and passes has failed" {
    FRAMEWORK=catch2 program p 'quiet | tags [!shouldfail]' 'loud | tags [!shouldfail] | fail no'
    FRAMEWORK=doctest program q 'quiet | should-fail' 'loud | should-fail | fail no'
    for name in p q; do
        expect_run 1 -- build/$name
        results_are quiet=failed loud=known_failure
        message_has quiet 'passed, although it has'
        echo "add_test($name $PWD/build/$name)" > build/CTestTestfile.cmake
        expect_run 1 -- ctest --test-dir build
    done
}

@test "a failure-regex reads what cases print, but not their names or the framework's words" {
    check() {
        program p 'error handling | cout fine' "fails by design | $(may_fail) | check 1"
        testset '<run failure-regex="error|fail">./p</run>'
        expect_run 0 -t s
        for verb in cout print warn; do
            program p "quiet | $verb an error went unchecked"
            expect_run 1 -t s
            says 'an error went unchecked'
        done
    }
    both check
}

@test "a death test's child does not end the run" {
    check() {
        program p first 'forks | death' 'last | fail really'
        ctest_file "add_test(p $PWD/build/p)"
        expect_run 1 -- build/p
        results_are first=passed forks=passed last=failed
        expect_run 1 -- ctest --test-dir build
        results_are p=passed last=failed
    }
    both check
}

# bats test_tags=posix
@test "a forked child that returns into the framework leaves the verdict to its parent" {
    check() {
        program p 'forks | fork' 'next | once child | fail in the child'
        ctest_file "add_test(p $PWD/build/p $([ "$FRAMEWORK" = doctest ] || echo --order decl))"
        expect_run 0 -- build/p
        results_are forks=passed next=passed
        rm -f child build/child
        expect_run 0 -- ctest --test-dir build
        program p 'forks | fork' 'next | every 2 count | fail in the parent'
        expect_run 1 -- build/p
        results_are forks=passed next=failed
        expect_run 1 -- ctest --test-dir build
    }
    both check
}

@test "the cases that --abort leaves out get a process of their own" {
    FRAMEWORK=catch2 program p 'a | fail once' b c
    FRAMEWORK=doctest program q 'a | fail once' b c
    expect_run 1 -- build/p --abort
    results_are a=failed b=passed c=passed
    expect_run 1 -- build/q --abort-after=1 --no-exitcode
    results_are a=failed b=passed c=passed
}

@test "Catch2's spec, tags and hidden cases select, and an entry can go by a tag" {
    FRAMEWORK=catch2 program p 'a | tags [small-mem][gpu]' 'b | tags [Large-Mem][gpu]' 'c | tags [.][gpu]' d
    expect_run 0 -j2 -- build/p
    results_are a=passed b=passed d=passed
    json_is '.results[0].tags | sort' '["gpu","small-mem"]'
    expect_run 0 -j2 -- build/p '[gpu]~[small-mem]'
    results_are b=passed c=passed
    expect_run 4 -- build/p '[typo]'
    says "the selection '[typo]' matches no case"

    testset "<run>./p '[gpu]'</run>" '<exclude tag="large-*" reason="needs 80 GiB"/>'
    expect_run 0 -t s
    results_are a=passed c=passed
    expect_exit 0 rtest explain -t s b d
    says 'for the tag large-*: needs 80 GiB'
    says "the command's selection ([gpu]) leaves it out"
    expect_exit 0 rtest list -t s
    same "$output" $'p\ta\np\tc'
    testset '<run>./p</run>' '<exclude tag="[gpu]"/>'
    expect_exit 2 rtest -t s
    says 'rtest.xml:5: tag is'
}

@test "a known failure can go by a tag, and lint finds a tag that no case has" {
    FRAMEWORK=catch2 program p 'a | tags [gfx11] | fail no' b
    testset '<run>./p</run>' '<known-failure tag="gfx11" reason="bug 7"/><exclude tag="gone" reason="old"/>'
    expect_run 0 -t s
    results_are a=known_failure b=passed
    run rtest lint
    says 'matches no case'
}

@test "long tags survive the wrapping of Catch2's listing" {
    local tags
    tags=$(printf '[one tag-%d]' {1..30})
    FRAMEWORK=catch2 program p "$(printf 'long name %d ' {1..20})| tags $tags" '\x20\x20indented | tags [x]' '#1 | tags [y]'
    testset '<run>./p</run>'
    rtest list -t s --json > out.json
    json_is '.cases[0].tags | sort | map("[\(.)]") | add' "$(printf '[one tag-%d]\n' {1..30} | LC_ALL=C sort -t] -k1,1 | tr -d '\n')"
    json_is '[.cases[1:][] | .name + .tags[0]]' '["  indentedx","#1y"]'
}

# bats test_tags=posix
@test "doctest's suites, filters and skip() select" {
    FRAMEWORK=doctest program p 'a | suite x' 'a | suite y | fail no' 'b | suite y | disabled' c
    expect_run 1 -j2 -- build/p
    results_are x.a=passed y.a=failed y.b=skipped c=passed
    reproduces y.a
    expect_run 0 -j2 --filter '-y.a' -- build/p -ts=y --no-skip
    results_are y.b=passed
    expect_run 4 -- build/p -tc=typo
}

# bats test_tags=posix
@test "any name can be selected, excluded and reproduced" {
    local names=('scan: in-place' 'a, b' 'say "hi" [x]' 'back\slash' 'ptr*' '*ptr' 'why?' '~negated' '-dash'
        'exclude:this' '#7' 'größe')
    check() {
        local name quoted
        for name in "${names[@]}"; do
            printf '%s\n' "${names[@]}" ptrs | awk -v n="${name//\\/\\\\}" '{ print $0 ($0 == n ? " | fail me" : "") }' | program p
            # shellcheck disable=SC2001 # only bash 5.2 has & in a substitution
            quoted=\"$(sed 's/["\\*?]/\\&/g' <<< "$name")\"
            expect_run 1 --filter "$quoted" -- build/p
            results_are "$name=failed"
            [[ $FRAMEWORK == doctest && $name == ptr* ]] || reproduces "$name"
            testset '<run>./p</run>' "<exclude>$quoted</exclude>"
            expect_run 0 -t s -j2
            json_is '.results | length' ${#names[@]}
        done
    }
    both check
}

@test "twins that differ in letter case or in outer spaces each have their own result" {
    check() {
        program p 'Case' 'case | fail lower' 'case\x20' other
        expect_run 1 --split process -j2 -- build/p
        results_are Case=passed case=failed 'case =passed' other=passed
        testset '<run>./p</run>' '<exclude>case</exclude>'
        expect_run 0 -t s
        results_are Case=passed 'case =passed' other=passed
    }
    both check
}

@test "a name with bytes that are no text is run, and named in one way" {
    check() {
        program p 'bad \xff byte | fail no' 'bell \x07' other
        expect_run 1 --split process -j2 -- build/p
        json_is '[.results[].status]' '["failed","passed","passed"]'
    }
    both check
}

@test "quoted patterns are checked, and tidy and smoke write them" {
    uses_clock
    FRAMEWORK=catch2 program p 'slow: ptrs' "slow: ptr* | sleep $((300 * SCALE))"
    testset '<run>./p</run>' '<exclude>"open</exclude>'
    expect_exit 2 rtest -t s
    says 'rtest.xml:5: a quoted pattern lacks its closing quote'
    expect_exit 2 rtest --filter '"a"b' -- build/p
    testset '<run>./p</run>' '<exclude>"a b*" "a b\*" "c:\"d\""</exclude>'
    expect_exit 0 rtest tidy -t s
    same "$output" $'"a b*"\n"c:\\"d\\""'

    expect_run 0 -t s
    rtest smoke -t s --budget "$((100 * SCALE))ms" > smoke.skip
    same "$(cat smoke.skip)" '"slow: ptr\*"'
    testset '<run>./p</run>' '<exclude file="smoke.skip"/>'
    expect_run 0 -t s
    results_are 'slow: ptrs=passed'
}

@test "discovered tests are joined, and one that matches no case is not a pass" {
    check() {
        discovered_program p 'a, [b]' c d
        testset '<run>ctest</run>'
        expect_run 0 -t s -j1
        results_are 'a, [b]=passed' c=passed d=passed
        same "$(process_count)" 1
        discovered_test p 'renamed since'
        for jobs in '' -j1; do
            run rtest -t s ${jobs:+"$jobs"} --json out.json
            [ "$status" -ne 0 ]
            json_is '[.results[] | select(.name == "renamed since") | .status]' '["not_run"]'
        done
    }
    both check
}

@test "a discovered test that would run the other cases in place of its own is not a pass" {
    FRAMEWORK=catch2 discovered_program p '~destructor' other
    run rtest --json out.json -- ctest --test-dir build
    [ "$status" -ne 0 ]
    expect_run 0 -j1 -- ctest --test-dir build
    results_are '~destructor=passed' other=passed
}

@test "four failed assertions are not the skip code" {
    FRAMEWORK=catch2 discovered_program p 'a | check 1 | check 2 | check 3 | check 4'
    expect_run 1 -- ctest --test-dir build
    results_are a=failed
    expect_run 1 -j1 -- ctest --test-dir build
    results_are a=failed
}

@test "a skip regex still skips its own discovered test" {
    FRAMEWORK=catch2 discovered_program p a 'b | cout HIP_SKIP_THIS_TEST' c
    ctest_file 'set_tests_properties(a b c PROPERTIES SKIP_REGULAR_EXPRESSION HIP_SKIP_THIS_TEST)'
    for jobs in '' -j1; do
        expect_run 0 $jobs -- ctest --test-dir build
        results_are a=passed b=skipped c=passed
    done
}

@test "an entry takes a test by its name, and WILL_FAIL still judges it whole" {
    check() {
        program p 'a | fail no' b
        ctest_file "add_test(unit.p $PWD/build/p)" "add_test(inverted $PWD/build/p)" \
            'set_tests_properties(inverted PROPERTIES WILL_FAIL 1)'
        testset '<run>ctest</run>' '<exclude program="unit.*"/>'
        expect_run 0 -t s -j2
        results_are inverted=passed
        testset '<run>ctest</run>' '<known-failure>unit.p</known-failure>'
        expect_run 0 -t s -j2
        results_are inverted=passed a=known_failure b=passed
    }
    both check
}

@test "PASS_REGULAR_EXPRESSION sees the framework's own console, also when rtest starts the test" {
    check() {
        ctest_program p 'a | check 27' 'b | check 27'
        ctest_file 'set_tests_properties(p PROPERTIES PASS_REGULAR_EXPRESSION "All tests passed;Status: SUCCESS")'
        expect_run 0 -- ctest --test-dir build
        expect_run 0 -j2 -- ctest --test-dir build
    }
    both check
}

@test "a command's own reporter writes its file, and an early exit is still seen" {
    check() {
        local options=(-r junit -o own.xml)
        [ "$FRAMEWORK" = catch2 ] || options=(-r=junit -o=own.xml)
        program p 'a | check 27' 'b | check 27'
        testset "<run>./p ${options[*]}</run>"
        expect_run 0 -t s -j2
        same "$(xmllint --xpath 'count(//testcase)' build/own.xml)" 2
        program p a 'b | _exit 0'
        expect_run 1 -t s
        results_are a=passed b=crashed
    }
    both check
}

@test "a program that only embeds doctest is judged as a script" {
    FRAMEWORK=doctest program tool '@main | print converted | exit 0' 'unused | fail no'
    FRAMEWORK=doctest program caseless '@atexit | print done'
    ctest_file "add_test(tool $PWD/build/tool)"
    for command in ./tool ./caseless ctest; do
        for jobs in '' -j2; do
            testset "<run>$command</run>"
            expect_run 0 -t s $jobs
            json_is '[.results[].status]' '["passed"]'
            says 'whose framework lists none'
        done
    done
    FRAMEWORK=doctest program tool '@main | print an error | exit 0'
    testset '<run>./tool</run>'
    expect_run 1 -t s
    results_are tool=failed
}

@test "a program that leaves before Catch2 starts is skipped" {
    FRAMEWORK=catch2 ctest_program p '@main | print no GPU | exit 0' a
    for command in ./p ctest; do
        testset "<run allow-empty='true'>$command</run>"
        expect_run 0 -t s
        message_has p 'before Catch2 started: no GPU'
    done
}

# bats test_tags=posix
@test "a declared wrapper has cases" {
    check() {
        program p a 'b | fail no'
        tool wrap "exec $PWD/build/p \"\$@\""
        testset "<run framework='$FRAMEWORK'>wrap</run>"
        expect_run 1 -t s -j2
        results_are a=passed b=failed
    }
    both check
}

# bats test_tags=posix
@test "a spec reaches its program through two CMake scripts" {
    FRAMEWORK=catch2 program p 'a | tags [small-mem]' 'b | tags [large-mem] | fail no' 'c | tags [small-mem] | segv' 'd | tags [small-mem]'
    cat > build/inner.cmake <<'END'
execute_process(COMMAND ${TEST} ${ARGS} --order decl RESULT_VARIABLE result)
if(NOT result EQUAL 0)
    message(FATAL_ERROR "Test failed: ${result}")
endif()
END
    cat > build/outer.cmake <<'END'
execute_process(COMMAND ${command_to_run} ${command_args} COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
END
    ctest_file "add_test(cub.scan cmake -Dcommand_to_run=cmake [=[-Dcommand_args=-DTEST=$PWD/build/p;-DARGS=[small-mem];-P;inner.cmake]=] -P outer.cmake)"
    expect_run 1 -j2 -- ctest --test-dir build
    results_are a=passed c=crashed d=passed
    expect_run 1 -- ctest --test-dir build
    results_are a=not_run c=crashed d=not_run
}

@test "Catch2 3: skips, twins by tag, shards, and a reporter beside rtest's" {
    need_catch2_3
    FRAMEWORK=catch2 ctest_program p 'twin | tags [a]' 'twin | tags [b] | fail no' 'skips | skip no GPU' \
        'partly | section x | skip no | section y | check 27'
    expect_run 1 -- build/p -r junit::out=own.xml
    results_are twin=passed twin=failed skips=skipped partly=passed
    message_has skips 'no GPU'
    xmllint --noout own.xml
    rm "$PUPPET_TRACE"
    expect_run 0 -j2 -- build/p '[a],skips'
    results_are twin=passed skips=skipped
    same "$(started_cases | wc -l)" 2
    expect_run 0 -j2 -- build/p --shard-count 2 --shard-index 1
    results_are skips=skipped partly=passed
    FRAMEWORK=catch2 discovered_test p skips
    expect_run 0 --allow-empty -- ctest --test-dir build -R skips
    message_has skips 'no GPU'
}

# bats test_tags=posix
@test "the example's tests of catch_discover_tests run as its README says" {
    use_example scanbits.device
    local jobs
    for jobs in '' -j2; do
        expect_run 0 -t psdb $jobs --filter '"recipe: *"'
        results_are 'recipe: rank within a group=passed' 'recipe: a colour in 5, 6 and 5 bits=passed' \
            'recipe: offsets of fields, by record=passed'
    done
    expect_run 0 -t smoke
    json_is .summary.passed 203
    expect_run 0 -- "$EXAMPLE_BUILD/test/test_recipes" '[bits]'
    json_is .summary.passed 2
}

# bats test_tags=posix
@test "any reporter that shows its end must reach it" {
    check() {
        local options
        program p a 'b | _exit 0' 'c | fail no'
        for options in "$([ "$FRAMEWORK" = catch2 ] && echo '-r compact' || echo -r=console,junit)" \
            "$([ "$FRAMEWORK" = catch2 ] && echo '-r junit -o /dev/stdout' || echo '-r=junit -o=/dev/stdout')"; do
            echo "add_test(p $PWD/build/p $options)" > build/CTestTestfile.cmake
            program p a 'b | _exit 0'
            expect_run 1 -- ctest --test-dir build
            program p a 'b | check 27'
            expect_run 0 -- ctest --test-dir build
            # shellcheck disable=SC2086 # several words
            expect_run 0 -- build/p $options
        done
    }
    both check
}

# is_seen_with OPTIONS LINE: the program passes with these options, and fails once it has that case.
is_seen_with() {
    local command
    echo "add_test(p $PWD/build/p $1)" > build/CTestTestfile.cmake
    for command in "./p $1" ctest; do
        echo "$command, with $1"
        testset "<run>$command</run>"
        program p a "tolerated | $(may_fail) | check 1" c
        expect_run 0 -t s
        program p a "$2" c
        expect_run 1 -t s
    done
}

# bats test_tags=posix
@test "an early exit is seen under a reporter that shows no end" {
    local options
    for options in --quiet '-q -r=junit -o=own.xml' --minimal '-m -r=junit -o=own.xml' --out=/dev/null; do
        FRAMEWORK=doctest is_seen_with "$options" 'b | _exit 0'
    done
    FRAMEWORK=catch2 is_seen_with '-r junit -o /dev/null' 'b | _exit 0'
    ! is_catch2_3 || FRAMEWORK=catch2 is_seen_with '-r automake -o own.txt' 'b | _exit 0'
}

@test "a program whose end cannot be seen does not pass, unless the testset or a property says so" {
    FRAMEWORK=doctest program p a 'b | _exit 0'
    ctest_file "add_test(p $PWD/build/p --quiet)"
    expect_run 3 -- ctest --test-dir build --repeat until-fail:1
    results_are p=not_run
    says 'cannot see the end of p'
    expect_run 3 -- build/p --minimal --out=own.txt
    expect_run 3 -j2 -- build/p --minimal --out=own.txt
    testset '<run>ctest --repeat until-fail:1</run>' '<program name="p" framework="none"/>'
    expect_run 0 -t s
    FRAMEWORK=doctest program p 'a | print fine'
    ctest_file 'set_tests_properties(p PROPERTIES PASS_REGULAR_EXPRESSION fine)'
    expect_run 0 -- ctest --test-dir build --repeat until-fail:1
}

@test "an unknown reporter shows the end if it ends as one of the framework's does" {
    FRAMEWORK=doctest program p 'a | print </doctest>'
    ctest_file "add_test(p $PWD/build/p --reporters=own)"
    expect_run 0 -- ctest --test-dir build --repeat until-fail:1
}

@test "doctest's --no-exitcode hides no failure" {
    local options
    for options in '-ne -q' '--no-exitcode=true -r=xml' '--no-exitcode -r=junit -o=own.xml'; do
        FRAMEWORK=doctest is_seen_with "$options" 'b | check 9'
    done
    expect_run 1 -- ctest --test-dir build --repeat until-fail:1
}

@test "tests that write one report take turns, so that it shows the end of each" {
    check() {
        local option=
        [ "$FRAMEWORK" = catch2 ] || option=--test-case=
        rm -f build/CTestTestfile.cmake
        ctest_file "add_test(a $PWD/build/p ${option}a --out=own.txt)" "add_test(b $PWD/build/p ${option}b --out=own.txt)"
        program p a b
        expect_run 0 -- ctest --test-dir build -j2
        [ -s build/own.txt ]
        expect_run 3 -- ctest --test-dir build --repeat until-fail:1
        program p a 'b | _exit 0'
        expect_run 1 -- ctest --test-dir build -j2
        results_are a=passed b=crashed
        expect_run 1 -j2 -- ctest --test-dir build
        results_are a=passed b=crashed
    }
    both check
}

@test "an old report does not stand for a program that leaves before its framework begins" {
    ctest_file "add_test(p $PWD/build/p -r junit -o own.xml)"
    local jobs
    for jobs in '' -j2; do
        FRAMEWORK=catch2 program p a
        expect_run 0 $jobs -- ctest --test-dir build
        FRAMEWORK=catch2 program p a '@main | _exit 0'
        expect_run 4 $jobs -- ctest --test-dir build
    done
}

@test "what a case prints does not pass for Catch2's rules and durations" {
    local dashes
    dashes=$(printf -- '-%.0s' {1..79})
    FRAMEWORK=catch2 discovered_program p 'bar | check 27 | write [=====' "rule | check 27 | print $dashes" 'no error | write dots...'
    expect_run 0 -- ctest --test-dir build
    json_is .summary.passed 3
    testset '<run failure-regex="error">./p</run>'
    expect_run 0 -t s
    FRAMEWORK=catch2 program p "a | print $dashes\\nerror: bad"
    expect_run 1 -t s
    says 'error: bad'
}

@test "a main's default spec holds, and a spec after its own option is narrowed" {
    FRAMEWORK=catch2 program p '@main | default-spec ~[slow]' a b c 'd | tags [slow]'
    expect_run 0 -j2 -- build/p
    results_are a=passed b=passed c=passed
    rm "$PUPPET_TRACE"
    expect_run 0 --filter c -- build/p --gpu a,b,c
    same "$(started_cases)" $'p\tc'
}

@test "Catch2 3: a case that skips one of its sections passes behind ctest too" {
    need_catch2_3
    FRAMEWORK=catch2 discovered_program p 'partly | section x | check 27 | section y | skip no'
    expect_run 0 -- ctest --test-dir build
    results_are partly=passed
}
