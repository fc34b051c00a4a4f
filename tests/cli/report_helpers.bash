# Journals made by hand, for the tests of reports.
# shellcheck disable=SC2034 # `says` reads $output

# job FILE 'KEY=VALUE...' [NAME=STATUS[=MESSAGE[=SECONDS]]...]: FILE.jsonl, with cases of the program
# `p`. $header and $footer are further members of its first and last record, each ending in a comma.
job() {
    local tag tags='' result name status message seconds index=0
    for tag in $2; do
        tags+=",\"${tag%%=*}\":\"${tag#*=}\""
    done
    {
        echo "{\"version\":1,\"type\":\"rtest-journal\",${header-}\"tags\":{${tags#,}}}"
        for result in "${@:3}"; do
            IFS='=' read -r name status message seconds <<< "$result"
            echo "{\"type\":\"result\",\"index\":$((index++)),\"run\":\"r\",\"program\":\"p\",\"name\":\"$name\",\"status\":\"$status\",${message:+\"message\":\"$message\",}\"seconds\":${seconds:-0}}"
        done
        echo "{\"type\":\"end\",${footer-}\"records\":$((index + 1))}"
    } > "$1.jsonl"
}

# roll_up CODE [ARGUMENT...]: reports on all journals, into out.json, and out.md, which is $output.
roll_up() {
    expect_exit "$1" rtest report ./*.jsonl --json out.json --markdown out.md "${@:2}"
    output=$(< out.md)
}

# axes_are LINE...: the lines of out.md that head an axis.
axes_are() {
    same "$(grep -E '^(🟥|🟨|🟩|🚨|🔍) ' out.md)" "$(printf '%s\n' "$@")" 'the axes'
}

# obeyed: the lines of standard input that GitHub's runner takes as commands, apart from those that
# stop and resume them.
obeyed() {
    tr '\r' '\n' | awk '
        { sub(/^[ \t]+/, "") }
        token != "" { if ($0 == "::" token "::") token = ""; next }
        /^::stop-commands::/ { token = substr($0, 18); next }
        /^::.*::/ { print; if (!/##\[/) next }
        /##\[/ { print "old form: " $0 }
        END { if (token != "") print "commands are left off" }'
}
