#!/usr/bin/env bats
# The Markdown roll-up of a CI matrix.
# bats file_tags=windows

load helpers
load report_helpers

# published_jobs COLUMN: a journal for each row of jobs.tsv, with the verdict in that column.
published_jobs() {
    rm -f ./*.jsonl
    awk -F '\t' -v column="$1" '
        NR == 1 { split($0, keys); next }
        {
            file = $1 ".jsonl"
            printf "{\"version\":1,\"type\":\"rtest-journal\",\"tags\":{\"os\":\"linux\"" > file
            for (i = 2; i <= 12; i++)
                if ($i != "") printf ",\"%s\":\"%s\"", keys[i], $i > file
            printf "}}\n{\"type\":\"result\",\"index\":0,\"run\":\"r\",\"program\":\"p\",\"name\":\"A.One\"," > file
            printf "\"status\":\"%sed\"}\n{\"type\":\"end\",\"records\":2}\n", $column > file
            close(file)
        }' "$SHARED/rollup/jobs.tsv"
}

# rows SCENARIO: the values in out.md, in the form of expected.tsv.
rows() {
    awk -v scenario="$1" -v OFS='\t' '
        /^(🟥|🟨|🟩|🚨|🔍) / { mark = $1; axis = $2; sub(/:$/, "", axis) }
        /^  .* Pass: / { split($4, pass, "%/"); print scenario, axis, mark, $2, $1, pass[1], pass[2] }' out.md
}

# many_jobs COUNT AWK: journals of one case. The code may set tags, name, status and more for job i.
many_jobs() {
    awk -v count="$1" 'function times(text, n,  all) { while (n--) all = all text; return all }
        BEGIN { for (i = 0; i < count; i++) {
            name = "A.One"; status = "passed"; more = ""; '"$2"'
            file = i ".jsonl"
            print "{\"version\":1,\"type\":\"rtest-journal\",\"tags\":{" tags "}}" > file
            print "{\"type\":\"result\",\"index\":0,\"run\":\"r\",\"program\":\"p\",\"name\":\"" name "\",\"status\":\"" status "\"" more "}" > file
            print "{\"type\":\"end\",\"records\":2}" > file
            close(file)
        } }'
}

fits_a_comment() {
    [ "$(wc -c < out.md)" -le 65536 ]
    iconv -f UTF-8 -t UTF-8 out.md > /dev/null
    same "$(grep -c '^<details>' out.md)" "$(grep -c '^</details>' out.md)" 'the number of blocks'
}

@test "CCCL's jobs give the 123 published rows in order, and the smallest explanations" {
    need_shared
    local scenario name column percent pattern
    for scenario in 'a 13 90 cxx_family=MSVC' 'b 14 62 cxx_family=Clang' 'c 15 97 jobs=NVRTC and std=17'; do
        read -r name column percent pattern <<< "$scenario"
        published_jobs "$column"
        roll_up 1
        same "$(sed -n 3p out.md)" "**Exactly the jobs with $pattern fail.**"
        json_is .explanation "Exactly the jobs with $pattern fail"
        says "🟨 libcudacxx: Pass: $percent%/43<"
        rows "$name" >> all
    done
    same "$(wc -l < all)" 123
    tail -n +2 "$SHARED/rollup/expected.tsv" | diff - all
}

@test "durations, Hits and columns are those of CCCL's comment" {
    local tags='project=solver cpu=amd64 cxx'
    header='"started":1000,' footer='"seconds":120,' job 1 "$tags=Clang18" A=failed
    header='"started":1000,' footer='"seconds":200,' job 2 "$tags=Clang18" A=failed
    header='"started":1010,' footer='"seconds":300,"cache_hits":99,"cache_requests":100,' job 3 "$tags=GCC13" A=passed
    header='"started":1065,' footer='"seconds":420,"cache_hits":82,"cache_requests":100,' job 4 "$tags=GCC13" A=passed
    roll_up 1
    says '🟨 CI finished in 8m 05s: Pass: 50%/4 | Total: 17m 20s | Avg: 4m 20s | Max: 7m 00s | Hits: 90%/200<'
    says '🟨 solver: Pass: 50%/4 | Total: 17m 20s | Avg: 4m 20s | Max: 7m 00s | Hits: 90%/200<'
    says '🚨 cxx: Clang18 🚨
  🔥 Clang18            Pass:   0%/2   | Total:  5m 20s | Avg:  2m 40s | Max:  3m 20s
  🟩 GCC13              Pass: 100%/2   | Total: 12m 00s | Avg:  6m 00s | Max:  7m 00s | Hits:  90%/200
🟨 cpu
  🟨 amd64              Pass:  50%/4   | Total: 17m 20s | Avg:  4m 20s | Max:  7m 00s | Hits:  90%/200
'
}

@test "durations keep two units, truncated, and untimed jobs count in the average" {
    job 1 n=1 A=passed
    job 2 n=2 A=passed
    roll_up 0
    says '🟩 CI finished in [unknown]: Pass: 100%/2<'
    footer='"seconds":89999.9,' job 1 n=1 A=passed
    roll_up 0
    says 'Total: 1d 00h | Avg: 12h 29m | Max: 1d 00h<'
    footer='"seconds":3600,"cache_requests":0,' job 1 n=1 A=passed
    roll_up 0
    says 'Total: 1h 00m | Avg: 30m 00s | Max: 1h 00m | Hits: 0%/0<'
}

@test "--sccache-stats feeds Hits, with nvcc's inner stages where it has them" {
    echo '{"stats":{"compile_requests":30,"cache_hits":{"counts":{"C/C++":10,"CUDA":4,"HIP":3,"Assembler":2,"Rust":1}}}}' > outer
    echo '{"stats":{"compile_requests":4,"cache_hits":{"counts":{"CUDA":3,"PTX":1}},"cache_misses":{"counts":{"HIP":1,"CUBIN":3}}}}' > inner
    expect_run 0 --sccache-stats outer --results 1.jsonl -- true
    roll_up 0
    says 'Hits: 66%/30<'
    expect_run 0 --sccache-stats inner --markdown - -- true
    says 'Hits: 50%/8<'
    expect_run 0 --sccache-stats absent --markdown - -- true
    says 'warning: --sccache-stats: '
    never_says Hits
}

@test "a number in --expect-jobs keeps its written form" {
    job 1 'ctk=12.0 std=17' A=passed
    job 2 'ctk=12.1 note=1\"2' A=passed
    echo '[{"ctk": 12.0, "std": 17}, {"note": "1\"2", "ctk": 12.1}]' > expected
    roll_up 0 --expect-jobs expected
    echo '[{"ctk": 12.10}, {"n": -1e3, "on": true}]' > expected
    roll_up 3 --expect-jobs expected
    json_is '[.jobs[] | select(.missing) | .tags] | sort_by(length)' '[{"ctk":"12.10"},{"n":"-1e3","on":"true"}]'
}

@test "axes go by rank and name, values in natural order, and a job may lack an axis" {
    job 1 'a=x z=bad two=GCC10 one=v red=1 green=' A=failed
    job 2 'a=y z=bad two=gcc9 one=v red=2' A=failed
    job 3 'a=x z=good two=Clang green=1' A=passed
    job 4 'a=y z=good two=Clang one=v' A=passed
    roll_up 1
    axes_are '🚨 z: bad 🚨' '🟨 two' '🟨 one' '🟨 a' '🟩 green' '🟥 red'
    same "$(rows s | awk '$2 == "two" { print $5, $4 }' | xargs)" '🟩 Clang 🟥 gcc9 🟥 GCC10'
    same "$(rows s | awk '$2 == "one" { print $6, $7 }')" '33 3'
}

@test "projects go by failed jobs and then by size, and runners by their count" {
    job 1 'project=big runner=cpu n=1' A=passed
    job 2 'project=big runner=gpu n=2' A=passed
    job 3 'project=a runner=gpu' A=passed
    job 4 'project=red runner=gpu' A=failed
    roll_up 1
    same "$(grep -oE '[^>]+ [a-z]+: Pass' out.md | xargs)" '🟥 red: Pass 🟩 big: Pass 🟩 a: Pass'
    says 'Runner counts (total jobs: 4)'
    says $'| 3 | gpu |\n| 1 | cpu |'
    axes_are '🟩 n'
}

@test "Inspect Changes marks what changed, and then what depends on it" {
    header='"projects":[{"name":"cub","changed":true,"affected":true},{"name":"thrust","affected":true},{"name":"c"}],' \
        job 1 n=1 A=passed
    roll_up 0
    says $'| +/- | cub |\n|  | thrust |\n|  | c |\n\n**Modifications in project or dependencies?'
    says $'| +/- | cub |\n| +/- | thrust |\n|  | c |'
}

@test "a job that left no journal is missing, counts in N, and keeps the run from being green" {
    job 1 'os=linux std=17 runner=gpu' A=passed
    echo '[{"std":17},{"std":20,"runner":"gpu"}]' > planned
    roll_up 3 --expect-jobs planned
    says '❌ rtest: incomplete'
    says 'the job std=20 runner=gpu is missing'
    says '🟨 CI finished in [unknown]: Pass: 50%/2 | Missing: 1<'
    says '| 2 | gpu |'
    json_is '[.jobs[].missing]' '[null,true]'
    echo '[{"std":17},{"std":17}]' > planned
    roll_up 3 --expect-jobs planned
    echo '[{"std":17}]' > planned
    roll_up 0 --expect-jobs planned
    echo '["std"]' > planned
    expect_exit 2 rtest report 1.jsonl --expect-jobs planned
    says 'planned:1: item 1 is not an object of tags'
}

@test "the explanation lists several sets, or says that there is none" {
    job 1 'cxx=a std=1' A=failed
    job 2 'cxx=a std=2' A=failed
    roll_up 1
    says 'Every job that reported fails'
    says "- \`p: A\` in all 2 jobs"
    job 3 'cxx=b std=3' A=failed
    job 4 'cxx=c std=1' A=passed
    roll_up 1
    says 'Exactly the jobs with cxx=a, or with cxx=b fail'
    job 5 'cxx=a std=1' A=passed
    roll_up 1
    says 'There is no pattern'
}

@test "a job that is cut off or empty is not said to fail, and speaks against no pattern" {
    job 1 'cxx=a std=1' A=passed
    job 2 'cxx=a std=2' A=passed
    job 3 'cxx=b std=1' A=passed
    sed -i '$d' 3.jsonl
    roll_up 3
    json_is .explanation 'Exactly the jobs with cxx=b are incomplete'
    says 'Pass: 66%/3 | Incomplete: 1<'
    never_says fail
    never_says 🚨
    job 4 'cxx=b std=2' A=failed
    roll_up 1
    json_is .explanation 'Exactly the jobs with cxx=b fail, 1 incomplete job aside'
    rm ./[124].jsonl
    job 1 'cxx=a std=1' A=failed
    expect_exit 1 rtest report ./*.jsonl
    never_says 'Every job'
    rm ./*.jsonl
    expect_exit 0 rtest --tag cxx=a --results 1.jsonl -- true
    program p 'A.a | skip no GPU'
    expect_exit 4 rtest --tag cxx=b --results 2.jsonl -- "$PWD/build/p"
    roll_up 4
    json_is .explanation 'Exactly the jobs with cxx=b are empty'
    says 'Empty: 1<'
}

@test "a tag that differs in every job is the last explanation, and a runner's name is none" {
    job 1 'host=h1 runner=r1 cxx=a std=1' A=failed
    job 2 'host=h2 runner=r2 cxx=a std=2' A=passed
    job 3 'host=h3 runner=r3 cxx=b std=1' A=passed
    roll_up 1
    json_is .explanation 'Exactly the jobs with cxx=a and std=1 fail'
    job 4 'host=h4 runner=r4 cxx=a std=1' A=passed
    roll_up 1
    json_is .explanation 'Exactly the jobs with host=h1 fail'
    sed -i 's/"host":"h.",//' ./*.jsonl
    roll_up 1
    says 'There is no pattern'
}

@test "failing tests are grouped by cause, numbers aside, with their jobs" {
    job 1 'cxx=a std=1' 'A=failed=got 7' 'B=failed=got 0x1f' C=passed
    job 2 'cxx=a std=2' 'A=failed=got 8' 'B=failed=got 9' C=crashed=SIGSEGV
    job 3 'cxx=b std=1' A=passed
    roll_up 1
    same "$(sed -n '/^### Failures/,/<details>/p' out.md | grep '^[-* ]' | tr -d '`')" \
        '**2 tests failed**, exactly in the jobs with cxx=a
- p: A in 2 jobs
  - cxx=a std=1
  - cxx=a std=2
- p: B in the same jobs
**1 test crashed**, exactly in the jobs with std=2
- p: C in 1 job
  - cxx=a std=2'
}

@test "green detail is dropped first, to fit a comment" {
    many_jobs 900 'tags = "\"project\":\"" times("p", 60) (i < 2 ? 0 : i) "\",\"cxx\":\"c" i "\""
        if (i == 0) { status = "failed"; more = ",\"message\":\"boom\",\"output\":\"last words\"" }'
    roll_up 1
    fits_a_comment
    says 'Pass: 99%/900'
    says '🔥 c0 '
    says 'last words'
    says 'Some detail is left out'
    never_says 🟩
}

@test "the comment fits even if all is red and every character needs escaping" {
    many_jobs 60 'long = times("@`", 300); id = sprintf("%c%c", 103 + i % 10, 103 + int(i / 10))
        tags = "\"project\":\"" id long "\",\"" long "\":\"" id long "\""; name = id long
        status = i < 50 ? "failed" : i % 2 ? "flaky" : "known_failure"
        more = ",\"file\":\"" long "\",\"type_param\":\"" long "\",\"message\":\"" substr(id, 1, 1) times("`", 2000) "\""'
    jq -n '[range(9) | {gone: ("@" * 500)}]' > planned
    roll_up 1 --expect-jobs planned --baseline 1.jsonl
    fits_a_comment
    says '<code>p: gg'
    says 'Pass: 14%/69'
}
