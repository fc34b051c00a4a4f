# The roll-up of a large CI matrix, against jq merely reading the same journals.

# matrix_journal JOB: 5,000 results in five programs. In one job of eight, one in a hundred fails.
matrix_journal() {
    awk -v job="$1" '
        BEGIN {
            printf "{\"version\":1,\"type\":\"rtest-journal\",\"started\":%d,\"tags\":{", 1800000000 + job
            printf "\"project\":\"p%d\",\"cxx\":\"cxx%d\",\"std\":\"%d\",", job % 5, job % 8, 17 + job % 3 * 3
            printf "\"ctk\":\"12.%d\",\"runner\":\"gpu%d\"}}\n", job / 40, job % 2
        }
        {
            printf "{\"type\":\"result\",\"program_index\":%d,\"index\":%d,", (NR - 1) / 1000, (NR - 1) % 1000
            printf "\"run\":\"all\",\"program\":\"test_%d\",\"name\":\"%s\",", (NR - 1) / 1000, $0
            printf "\"status\":\"%s\",", job % 8 || NR % 100 ? "passed" : "failed"
            printf "\"seconds\":%.3f,\"run_index\":0,\"worker\":%d,\"started\":%.4f", NR % 50 / 1000, NR % 8 + 1, NR / 160
            print job % 8 || NR % 100 ? "}" : ",\"message\":\"expected 9\",\"file\":\"scan.cpp\",\"line\":" NR % 7 + 1 "}"
        }
        END { printf "{\"type\":\"end\",\"seconds\":%d,\"records\":%d}\n", 300 + job, NR + 1 }' names
}

bench_rollup() {
    local job
    cases P 5000 > names
    for job in {1..158}; do
        matrix_journal "$job" > "$job.jsonl"
    done
    speedup 'roll-up of 158 jobs against jq' "$(runs=1 seconds 'jq -c . ./*.jsonl')" \
        "$(seconds 'rtest report ./*.jsonl --markdown comment.md; [ $? -eq 1 ]')" 1
    grep -q 'cxx=cxx0' comment.md
    check 'roll-up of 158 jobs, memory' '' \
        "$(peak_megabytes rtest report ./*.jsonl --markdown comment.md)" '<=' 200 MB
}
