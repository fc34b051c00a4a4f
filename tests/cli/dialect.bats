#!/usr/bin/env bats
# The rtest.xml format, and the defects of rtest.py that rtest does not share.
# shellcheck disable=SC2016 # the commands' own shell expands these

load helpers

# plans COMMAND...: the commands of the set `s`.
plans() {
    rtest plan -t s --json out.json
    same "$(jq -r '.runs[].command' out.json)" "$(printf '%s\n' "$@")" "the plan"
}

@test "variables: the value wins over the body, the last duplicate wins, and nothing is trimmed" {
    testset '<run>echo [{A}][{B}][{C}][{D}][{E}]</run>' '<var name="A" value="1">no</var><var name="B"> 2 </var>
        <var name="C"/><var name="D" value="no"/><var name="D" value="4"/><var name="E" value="">no</var>'
    plans 'echo [1][ 2 ][][4][]'
}

@test "expansion is one pass, and doubled braces are literal" {
    testset '<run>echo {A} ${{X}} $Y {{{B}}}</run>' '<var name="A" value="{B}"/><var name="B" value="b"/>'
    plans 'echo {B} ${X} $Y {b}'
}

@test "a set spans blocks at any depth, and test blocks come before emulation blocks" {
    cat > rtest.xml << 'XML'

<!DOCTYPE testset SYSTEM "absent.dtd">
<testset><fileversion>0.1</fileversion>
  <emulation sets="s"><run>echo 4</run></emulation>
  <test sets="other,s"><run>echo 1</run><always><run>echo 2</run></always><env name="X"/></test>
  <test sets="S"><run>echo no</run></test><test sets="s"/>
  <!-- <test sets="s"><run>echo no</run></test> -->
  <group><test sets ="s"><run>echo &quot;3&quot; &amp;&amp; <![CDATA[: < x]]></run></test></group>
</testset>
XML
    plans 'echo 1' 'echo 2' 'echo "3" && : < x' 'echo 4'
}

@test "a byte order mark, CRLF line ends and other encodings give the same plan" {
    testset $'<run>echo größe\necho 2</run>'
    mv rtest.xml plain.xml
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain.xml; } > rtest.xml
    plans $'echo größe\necho 2'
    iconv -f UTF-8 -t UTF-16 plain.xml > rtest.xml
    plans $'echo größe\necho 2'
    { echo '<?xml version="1.0" encoding="ISO-8859-1"?>' && iconv -f UTF-8 -t ISO-8859-1 plain.xml; } > rtest.xml
    plans $'echo größe\necho 2'
}

@test "plan needs no build, runs nothing, and without a set names the sets" {
    rmdir build
    testset '<run name="one">touch made</run>' '<test sets="nightly"/>'
    expect_exit 0 rtest plan -t s
    says 'touch made'
    expect_exit 0 rtest plan
    says nightly
    same "$(ls -A)" rtest.xml
}

@test "each run is announced as rtest.py announces it" {
    testset '<run name="first run">echo {A}</run>' '<var name="A" value="hello"/>'
    expect_run 0 -t s
    says $'***\n*** Running: first run\n***\necho hello\nhello\n'
    never_says 'FAILED xml'
}

@test "commands run in the test directory, which is first on PATH, with rtest's input and environment" {
    tool both 'echo outside >> ran'
    printf '#!/bin/sh\necho "inside $*" >> ran\n' > build/both
    chmod +x build/both
    testset '<run>both a  "b c"</run><run> ./both x</run><run>{EXE_DIR}both y</run><run>{%IDIR%}/both z</run>
        <run>cat >> ran</run><run>echo $INHERITED >> ran</run>'
    echo typed | INHERITED=kept rtest -t s
    ran 'inside a b c' 'inside x' 'inside y' 'inside z' typed kept
}

@test "assignments, comments, cd, mkdir and globs have their shell meaning" {
    tool note 'echo "$X $*" >> "$TOP/ran"'
    testset '<run>X=1 note a</run><run name="off">{OFF} note b</run><run>mkdir sub</run>
        <run>cd sub &amp;&amp; note "${{PWD##*/}}"</run><run>env X=2 note *none* su?</run>' '<var name="OFF" value="#"/>'
    TOP=$PWD/build expect_run 0 -t s
    ran '1 a' ' sub' '2 *none* sub'
    message_has off 'commented out'
}

@test "a test program gets the words that the shell would give it" {
    program p A.One A.Two B.One
    testset '<run>GTEST_FILTER=$WANTED p</run><run>$NAME --gtest_filter=*.T?o</run><run>p --gtest_filter="$(echo A.One)"</run>'
    WANTED='B.*' NAME=p expect_run 0 -t s
    json_is '[.results[].name]' '["B.One","A.Two","A.One"]'
    same "$(wc -l < "$PUPPET_TRACE")" 3
}

@test "a run may make the program that the next one calls" {
    program p A.One
    testset '<run name="make">cp p q &amp;&amp; cp p.cases q.cases</run><run>q</run>'
    expect_run 0 -t s
    results_are make=passed A.One=passed
}

@test "shell names the interpreter" {
    testset '<run shell="bash">mkdir d; pushd d
        [[ a == a* ]] &amp;&amp; echo bash >> ../ran</run>'
    expect_run 0 -t s
    ran bash
}

@test "a missing interpreter is not replaced by one of the same name" {
    testset '<run name="lost" shell="/no/such/bash">true</run>'
    expect_run 1 -t s
    message_has lost 'cannot start /no/such/bash'
}

@test "a failure is not forgotten when a later run passes, and 2 is just an exit code" {
    testset '<run name="bad">exit 2</run><run name="good">true</run>'
    expect_run 1 -t s
    results_are bad=failed good=passed
    message_has bad 'exited with status 2'
    says 'FAILED xml test suite!'
    never_says 'Timed out'
}

@test "the failure-regex sees trimmed lines of both streams, in any case, and the line is cited" {
    testset '<run name="hit">printf "ok\n  3 TESTS failed \r\nok\n" >&amp;2</run>
        <run name="unended">printf "7 tests failed"</run>
        <run name="miss">printf "0 tests failed\n1\ntests failed\n"</run>' '' 'failure-regex="^[1-9]\d*\stests failed$"'
    expect_run 1 -t s
    results_are hit=failed unended=failed miss=passed
    message_has hit 'this line: 3 TESTS failed'
}

@test "the failure-regex sees a match anywhere in a huge line, and beside bytes that are not UTF-8" {
    testset '<run name="huge">head -c 3000000 /dev/zero | tr "\0" x; echo boom</run>
        <run name="bytes">printf "\377\000\376boom\377\n"</run>
        <run name="pieces">printf bo; sleep 0.05; echo om</run>' '' 'failure-regex="boom"'
    rtest -t s --json out.json > /dev/null || true
    results_are huge=failed bytes=failed pieces=failed
}

@test "a failure-regex that runs past its limit is no pass" {
    testset '<run>echo aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!b</run>' '' 'failure-regex="^(a|aa)+\1b"'
    expect_run 1 -t s
    says 'ran past its match limit'
}

@test "the default failure-regex spares test programs and ctest, and can be turned off" {
    ctest_program p 'Error.Fails | print 0 errors'
    testset '<run>p</run><run>ctest -V</run><run name="plain">echo 0 Errors</run>
        <run name="off" failure-regex="">echo error</run><run name="own" failure-regex="oops">echo error</run>'
    expect_run 1 -t s
    results_are Error.Fails=passed Error.Fails=passed plain=failed off=passed own=passed
    message_has plain 'failure-regex=""'
    expect_run 0 -- sh -c 'echo error'
}

@test "output that is not UTF-8 passes, and is handed on unchanged" {
    testset '<run>printf "a\377\376z\n"</run>'
    rtest -t s --json out.json > screen
    LC_ALL=C grep -qa $'^a\377\376z$' screen
}

vram_testset() {
    [ ! -e /dev/kfd ] || skip "a real AMD GPU would answer first; run this in a container without /dev/kfd"
    [ ! -e /opt/rocm/bin/rocminfo ] || skip "the real rocminfo would answer; run this on a machine without /opt/rocm"
    testset '<run name="small" vram_min="16">true</run><run name="large" vram_min="64">true</run>'
}

@test "vram_min reads the GPU's memory from rocminfo, not the CPU's" {
    vram_testset
    tool rocminfo 'printf "Agent %s\n  Name: %s\n  Device Type: %s\n    Pool 1\n      Segment: GLOBAL; FLAGS: COARSE GRAINED\n      Size: %s(0x0) KB\n" \
        1 EPYC CPU 528000000 2 gfx90a GPU 16760832'
    expect_run 0 -t s
    results_are small=passed large=skipped
    says $'***\n*** Skipped: large due to VRAM req.\n***'
    expect_run 0 -t s --name large
}

@test "vram_min reads the visible GPU's memory from nvidia-smi" {
    vram_testset
    tool rocminfo 'exit 1'
    tool nvidia-smi 'printf "0, GPU-aa, 8.6, 24576\n1, GPU-bb, 9.0, 81559\n"'
    CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=0 expect_run 0 -t s
    results_are small=passed large=skipped
    CUDA_VISIBLE_DEVICES=GPU-bb expect_run 0 -t s
    results_are small=passed large=passed
}

@test "where no tool knows the GPU's memory, vram_min skips nothing" {
    vram_testset
    tool rocminfo 'exit 1'
    tool nvidia-smi 'exit 9'
    expect_run 0 -t s
    results_are small=passed large=passed
}

@test "labels leave a command's exclusions alone" {
    program p blas3.quick blas3.known_bug blas1.quick
    testset '<run>p --gtest_filter=*-*known_bug*</run>'
    expect_run 0 -t s --ci_labels TestLevel3Only
    results_are blas3.quick=passed blas1.quick=passed
}
