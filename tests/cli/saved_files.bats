#!/usr/bin/env bats
# Testsets and exclusion files, in the forms that editors save them in.

load helpers

FORMS=(plain bom crlf cr utf16le utf16be utf16le-bom utf16be-bom)

# saved_as FORM: converts standard input, which is UTF-8.
saved_as() {
    case $1 in
    plain) cat ;;
    bom) printf '\xef\xbb\xbf' && cat ;;
    crlf) sed 's/$/\r/' ;;
    cr) tr '\n' '\r' ;;
    utf16?e) iconv -f UTF-8 -t "UTF-16${1#utf16}" ;;
    utf16?e-bom) saved_as crlf | saved_as bom | saved_as "${1%-bom}" ;;
    latin1) iconv -f UTF-8 -t ISO-8859-1 ;;
    esac
}

declaration() {
    printf '<?xml version="1.0" encoding="%s"?>\n' "$1"
}

sample() {
    program prüfung Größe.{a,b,c,d}
    testset '<run name="größe">prüfung
        </run>' '<exclude reason="zäh">Größe.a
        Größe.b</exclude>'
    mv rtest.xml sample.xml
}

runs_the_rest() {
    expect_run 0 -t s
    json_is '[.results[] | "\(.run) \(.program) \(.name)"] | join(",")' \
        'größe prüfung Größe.c,größe prüfung Größe.d'
}

plans() {
    expect_exit 0 rtest plan -t "${2:-s}" --json out.json
    json_is '.runs[].command' "$1"
}

refused() {
    expect_exit 2 rtest -t s
    says "$1"
    says "$2"
}

@test "a testset in every encoding and with every line end, after blank lines" {
    sample
    local form
    for form in "${FORMS[@]}"; do
        echo "as $form"
        { printf '\n \n' && declaration "$([[ $form == utf16* ]] && echo UTF-16 || echo UTF-8)" &&
            cat sample.xml; } | saved_as "$form" > rtest.xml
        runs_the_rest
    done
    for form in ISO-8859-1 latin1 windows-1252; do
        { echo && declaration "$form" && cat sample.xml; } | saved_as latin1 > rtest.xml
        runs_the_rest
    done
}

@test "a byte-order mark wins over a declaration that the editor left as it was" {
    sample
    { declaration UTF-8 && cat sample.xml; } | saved_as utf16le-bom > rtest.xml
    runs_the_rest
    { declaration UTF-16 && cat sample.xml; } | saved_as bom > rtest.xml
    runs_the_rest
}

@test "an exclusion file in every encoding and with every line end" {
    sample
    testset '<run name="größe">prüfung</run>' '<exclude file="zäh.skip"/>'
    local form
    for form in "${FORMS[@]}"; do
        echo "as $form"
        printf 'Größe.a # zäh: Größe.c\n\n  Größe.b' | saved_as "$form" > zäh.skip
        runs_the_rest
    done
}

@test "an exclusion file in Latin-1 may have it in comments, but not in a pattern" {
    sample
    testset '<run name="größe">prüfung</run>' '<exclude file="s.skip"/>'
    printf '*.a # zäh\n*.b\n' | saved_as latin1 > s.skip
    runs_the_rest
    printf '*.a\nGröße.b\n' | saved_as latin1 > s.skip
    refused 's.skip:2: ' UTF-8
}

@test "a fault has the same line in every form" {
    local form
    testset $'<run>echo\n{UNKNOWN}</run>'
    mv rtest.xml sample.xml
    for form in "${FORMS[@]}"; do
        echo "as $form"
        { printf '\n\n<?xml version="1.0"?>\n' && cat sample.xml; } | saved_as "$form" > rtest.xml
        refused 'rtest.xml:7: ' UNKNOWN
    done
}

@test "CDATA, character references and comments in a command" {
    testset '<run><![CDATA[true && echo "<a>"]]> &amp;&#38; echo &#xe4;</run>'
    plans 'true && echo "<a>" && echo ä'
    testset '<run><!-- why -->p --gtest_filter=A.*<!-- :B.* -->:C.* {F}</run>' \
        '<var name="F">-<!-- no -->-x</var>'
    plans 'p --gtest_filter=A.*:C.* --x'
}

@test "spaces and line breaks around the names of sets" {
    printf '<testset><test sets="psdb, osdb ,\n\tnächtlich,"><run>true</run></test></testset>' > rtest.xml
    plans true psdb
    plans true osdb
    plans true nächtlich
}

@test "under a path with spaces and quotes, in every way to run" {
    mkdir -p "it's a (größe) dir/build" && cd "it's a (größe) dir"
    ctest_program p A.One A.Two
    echo A.Two > 'slow cases.skip'
    testset '<run>p</run><run>./p</run><run>ctest</run><run name="shell">p | cat</run>'
    expect_run 0 -t s
    results_are A.{One,Two}=passed{,,} shell=passed
    testset '<run>p</run><run>ctest</run>' '<exclude file="slow cases.skip"/>'
    TMPDIR=$PWD expect_run 0 -f "$PWD/rtest.xml" -t s -j2 --state-dir /dev/null/none
    results_are A.One=passed{,}
}

@test "an encoding that cannot be told gets its cause and its line" {
    sample
    saved_as latin1 < sample.xml > rtest.xml
    refused 'rtest.xml:3: ' 'encoding="ISO-8859-1"'
    { declaration UTF-16 && cat sample.xml; } > rtest.xml
    refused 'rtest.xml:1: ' UTF-16
    { declaration no-such && cat sample.xml; } > rtest.xml
    refused 'rtest.xml:1: ' no-such
    { saved_as utf16le-bom < sample.xml && echo; } > rtest.xml
    refused 'rtest.xml:' 'not valid UTF-16'
}

@test "what XML forbids in a command gets its cause and its line" {
    testset '<run>true && true</run>'
    refused 'rtest.xml:3: ' '&amp;'
    testset '<run>true 2>&1</run>'
    refused 'rtest.xml:3: ' '&amp;'
    testset '<run>true &>log</run>'
    refused 'rtest.xml:3: ' '&amp;'
    testset '<run>echo a&b c</run>'
    refused 'rtest.xml:3: ' '&amp;'
    testset '<run>cat < input</run>'
    refused 'rtest.xml:3: ' '&lt;'
    testset '<run>ctest <!-- --verbose --></run>'
    refused 'rtest.xml:3: ' "'--'"
}

@test "a NUL byte does not hide the rest of a file" {
    testset '<run>true</run>'
    printf '\0<test sets="s"><run>false</run></test>\n' >> rtest.xml
    refused 'rtest.xml:7: ' NUL
}
