# Workloads at one size and at ten times that. What counts is rtest's own processor time and memory,
# since ctest's listing and a test program's start-up grow by themselves.

# tenfold LABEL SIZE MAKE COMMAND...: `MAKE SIZE` lays a workload out in the working directory.
tenfold() {
    local size usage=()
    for size in "$2" $(($2 * 10)); do
        mkdir -p "$size/build"
        cd "$size" || return
        "$3" "$size"
        # shellcheck disable=SC2016 # read expands the subscripts
        read -r 'usage[${#usage[@]}]' 'usage[${#usage[@]}]' < <(own_usage "${@:4}")
        cd .. && rm -r "$size"
    done
    slowdown "$1, time" "${usage[0]}" "${usage[2]}" 12
    check "$1, memory" "$((usage[3] / 1024)) MB against $((usage[1] / 1024)) MB" \
        "$(jq -n "${usage[3]} / ${usage[1]}")" '<=' 12 'times as much'
}

# tests_with PROPERTY VALUE COUNT
tests_with() {
    seq "$3" | awk -v property="$1 $2" '{ printf "add_test(t%d true)\nset_tests_properties(t%d PROPERTIES %s)\n", $1, $1, property }'
}

locked_tests() {
    tests_with RESOURCE_LOCK gpu "$1" > build/CTestTestfile.cmake
    testset ctest
}

# One fixture for all tests, and another for each ten.
tests_with_fixtures() {
    local i
    {
        tests_with FIXTURES_REQUIRED '"all;own"' "$1" | awk '{ sub(/own/, "own" int((NR - 1) / 20)) } 1'
        for i in all $(seq -f own%g 0 $(($1 / 10 - 1))); do
            printf 'add_test(%s true)\nset_tests_properties(%s PROPERTIES FIXTURES_%s %s)\n' \
                "up-$i" "up-$i" SETUP "$i" "down-$i" "down-$i" CLEANUP "$i"
        done
    } > build/CTestTestfile.cmake
    testset ctest
}

crashing_cases() {
    cases P "$1" '_exit 3' | program p
    testset p
}

jobs_and_baselines() {
    local job
    cases P 100 > names
    for ((job = 1; job <= $1; job++)); do
        matrix_journal "$job" | sed "1s/\"tags\":{/&\"os\":\"linux\",\"job\":\"$job\",/" > "$job.jsonl"
        echo "--baseline=$job.jsonl $job.jsonl"
    done > arguments
}

bench_growth() {
    tenfold '10,000 tests under a lock' 1000 locked_tests rtest -t s -j8
    tenfold '10,000 tests with fixtures' 1000 tests_with_fixtures rtest -t s -j8
    tenfold '2,000 crashes' 200 crashing_cases rtest -t s -j1
    # shellcheck disable=SC2016 # the inner shell expands it
    tenfold '1,580 jobs with baselines' 158 jobs_and_baselines sh -c 'exec rtest report --markdown out.md $(cat arguments)'
}

# 100 more crashes at the start of a program of 100,000 cases. The first one has it listed.
bench_crashes() {
    local once crashing
    testset p
    cases P 100000 | sed '1s/$/ | _exit 3/' | program p
    read -r _ once < <(RUNS=1 own_usage rtest -t s -j1)
    sed -i '2,101s/$/ | _exit 3/' build/p.cases
    read -r _ crashing < <(RUNS=1 own_usage rtest -t s -j1)
    check 'memory for each crash' "$((crashing / 1024)) MB against $((once / 1024)) MB" \
        "$(((crashing - once) / 100))" '<=' 100 kB
}

# entries_take ELEMENT FORMAT: the processor seconds of a run under 720 patterns, printed in that form.
entries_take() {
    local patterns seconds
    patterns=$(awk -v format="$2" 'NR % 25 == 0 && NR <= 18000 { printf format, "*" $0 "x*", NR }' build/p.cases)
    echo "<testset><test sets='s'><run>p</run></test><$1>Nothing $patterns</$1></testset>" > rtest.xml
    read -r seconds _ < <(RUNS=7 own_usage rtest -t s)
    echo "$seconds"
}

bench_entries() {
    local element
    cases P 20000 | program p
    for element in exclude known-failure; do
        slowdown "720 <$element> against one" "$(entries_take $element '%s %.0s')" \
            "$(entries_take $element "%s</$element><$element reason='bug %d'>Nothing ")" 1.5
    done
}
