#!/usr/bin/env bats
# Paths, files and variables on Windows.

load ../cli/helpers

teardown() {
    touch "$BATS_TEST_TMPDIR/work/build/go"
    wait
}

@test "a path may have a drive, backslashes and letters of another case" {
    program tests/p A.One
    testset '<run>p</run>'
    local here=z:${PWD//\//\\}
    expect_exit 0 rtest -t s --test-dir "$here\\BUILD\\Tests" --json "$here\\reports\\out.json"
    cp reports/out.json .
    json_is '.results[] | "\(.program) \(.name)"' 'p A.One'
    expect_run 0 -- '.\build\tests\p.exe'
    json_is '.results[] | "\(.program) \(.name)"' 'p A.One'
}

@test "a project may be the root of a drive" {
    mkdir project
    cd project
    program p 'A.Bad | fail no'
    testset '<run>p</run>'
    ln -sfn "$PWD" "$WINEPREFIX/dosdevices/s:"
    PUPPET_TRACE='' expect_run 1 -t s
    rm "$WINEPREFIX/dosdevices/s:"
    says 'the test directory is S:/build'
    says 'log: .rtest/runs/'
    results_are A.Bad=failed
}

@test "every framework runs in a folder with spaces and letters outside the ANSI code page" {
    odd_folder() {
        mkdir 'Тест 試験' && cd 'Тест 試験'
        program p A.Good 'A.Bad | fail größer'
        testset '<run>p</run>'
        expect_run 1 -t s -j2 --junit 'отчёт.xml'
        results_are A.Good=passed A.Bad=failed
        message_has A.Bad größer
        xmllint --noout 'отчёт.xml'
    }
    each_framework odd_folder
}

@test "state and reports may lie beyond 260 characters" {
    local deep
    deep=$(printf '%0150d/%0150d' 1 2)
    program p A.Good 'A.Bad | fail no'
    expect_exit 1 rtest --state-dir "$deep/state" --junit "$deep/out.xml" -- build/p
    xmllint --noout "$deep/out.xml"
    expect_exit 1 rtest report --state-dir "$deep/state" --json out.json
    results_are A.Good=passed A.Bad=failed
}

@test "a working directory that is too long for Windows is refused, though Wine would take it" {
    local deep
    deep=$(printf '%0150d/%0150d' 1 2)
    program "$deep/p" A.One
    testset '<run>p</run>'
    expect_run 1 -t s --test-dir "build/$deep"
    says 'Windows allows 258'
    same "$(started_cases)" ''
}

@test "two jobs share a state directory, and neither takes the other's run for a dead one" {
    program waits 'A.Waits | touch build/ready | await build/go'
    program quick B.Quick
    rtest --json first.json -- build/waits > screen 2>&1 3>&- &
    wait_for test -e build/ready
    expect_run 0 -- build/quick
    results_are B.Quick=passed
    touch build/go
    wait $!
    cp first.json out.json
    results_are A.Waits=passed
    expect_exit 0 rtest report .rtest/runs/*/*.jsonl --json out.json
    results_are A.Waits=passed B.Quick=passed
}

@test "a report that another program has open makes the job incomplete, and can be written later" {
    program viewer 'A.Views | open out.json | touch build/ready | await build/go'
    program p A.One
    echo old > out.json
    wine build/viewer.exe > screen 2>&1 3>&- &
    wait_for test -e build/ready
    expect_exit 3 rtest --json out.json -- build/p
    says 'cannot write out.json'
    same "$(cat out.json*)" '' 'what is left of the old report and of the draft'
    touch build/go
    wait $!
    run rtest report --json out.json
    results_are A.One=passed
}

@test "a variable is replaced whatever the case of its name, and may hold any letter" {
    program p 'A.Shows | variable colour | fail no'
    testset '<run>COLOUR=зелёный p</run>'
    Colour=red expect_run 1 -t s
    says 'COLOUR=зелёный'
    never_says '=red'
}

@test "what Windows lacks gets one line" {
    program p A.One
    testset '<run>p</run>'
    expect_exit 2 rtest -t s --slurm 2
    same "$(grep -c . <<< "$output")" 1 'the number of lines'
    says 'Slurm does not run on Windows'
    expect_exit 0 rtest -t s --reuse
    expect_exit 0 rtest -t s --reuse
    same "$(grep -c 'in spite of --reuse: Windows' <<< "$output")" 1
    same "$(process_count)" 2
}

@test "shards from Windows and a journal from Linux make one report, on either system" {
    local reporter
    program p A.One A.Two 'A.Bad | once failed | fail no'
    cp "$LINUX_PUPPET" build/p
    testset '<run>./p</run>'
    run rtest -t s --shard 1/2 --results 1.jsonl
    run rtest -t s --shard 2/2 --results 2.jsonl
    expect_exit 0 "$LINUX_RTEST" -t s --results linux.jsonl
    for reporter in rtest "$LINUX_RTEST"; do
        expect_exit 1 "$reporter" report 1.jsonl 2.jsonl linux.jsonl --json out.json --markdown out.md
        json_is '[.results[].program] | [length, unique]' '[6,["p"]]'
        output=$(< out.md)
        says windows
    done
}

@test "a program is named as its file is, and is found in a folder that PATH cannot name" {
    mkdir 'a;b' && cd 'a;b'
    program p A.One
    testset '<run>P.EXE</run><run>P</run>'
    expect_run 0 -t s
    json_is '[.results[].program] | unique' '["p"]'
}

@test "report expands the patterns that Windows' shells leave to it" {
    program p A.Good 'A.Bad | fail no'
    expect_run 0 --results out/1.jsonl --filter A.Good -- build/p
    expect_run 1 --results out/2.jsonl --filter A.Bad -- build/p
    expect_exit 1 rtest report 'out\*.jsonl' --json out.json
    results_are A.Good=passed A.Bad=failed
    expect_exit 3 rtest report out/1.jsonl 'none*.jsonl'
}

@test "no report is lost to another of the same name in capitals, or to a hidden stream" {
    program p A.One
    expect_run 2 --junit OUT.JSON -- build/p
    says 'two reports cannot both go to'
    expect_run 3 --results 12:30.jsonl -- build/p
    says 'cannot write 12:30.jsonl'
}

@test "ctest: a tree is listed where only the short name of rtest's own folder fits" {
    ctest_program p A.One
    expect_run 0 -j2 --state-dir "$(printf '%0220d' 1)" -- ctest --test-dir build
    results_are A.One=passed
}
