# Suites in which a few cases take most of the time, replayed as sleeps on 16 workers.

# heavy_tailed_table: "program<TAB>suite<TAB>milliseconds" for 200 programs. Most cases are instant.
# The others follow a Pareto law, scaled for each program and suite, so that long ones are neighbours.
heavy_tailed_table() {
    awk 'function random() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
    BEGIN {
        seed = 12
        for (program = 0; program < 200; program++) {
            weight = random() ^ -1.3
            for (suite = int(1 - 3 * log(random())); suite > 0; suite--) {
                scale = random() < 0.3 ? weight * 12 : 0
                for (count = int(1 - 12 * log(random())); count > 0; count--) {
                    time = scale / random() ^ 0.9
                    printf "%d\t%d\t%d\n", program, suite, (time < 8000 ? time : 8000 * random())
                }
            }
        }
    }'
}

median() {
    printf '%s\n' "$@" | jq -s 'sort | .[length / 2 | floor]'
}

# replay LABEL: the table on standard input, in five orders of its programs.
replay() {
    local floor name order first=() again=() apart=()
    floor=$(awk -F '\t' '{ print "S" $2 ".c" NR " | sleep " $3 > "build/p" $1 ".cases"; sum += $3; if ($3 > most) most = $3 }
        END { print (sum / 16 > most ? sum / 16 : most) / 1000 }')
    for name in build/*.cases; do ln "$WORK/puppet" "${name%.cases}"; done
    testset ctest
    for order in {1..5}; do
        for name in build/*.cases; do
            echo "$(cksum <<< "$order$name$order") ${name%.cases}"
        done | sort -n | awk -v top="$PWD" '{ printf "add_test(%s %s/%s)\n", substr($3, 7), top, $3 }' > build/CTestTestfile.cmake
        apart+=("$(runs=1 first_run 'rtest -t s -j16 --split process')")
        first+=("$(runs=1 first_run 'rtest -t s -j16')")
        again+=("$(runs=1 seconds 'rtest -t s -j16')")
    done
    slowdown "$1, first run, to the floor" "$floor" "$(median "${first[@]}")" 1.45
    slowdown "$1, to a process per case" "$(median "${apart[@]}")" "$(median "${first[@]}")" 1
    slowdown "$1, with history" "$floor" "$(median "${again[@]}")" 1.1
}

bench_tails() {
    replay 'heavy tails' < <(heavy_tailed_table)
}

bench_abseil() {
    local table=$BENCH/../../../shared/workloads/abseil.tsv
    if [ -e "$table" ]; then
        replay Abseil < <(awk -F '\t' 'NR > 1 { printf "%s\t%s\t%.0f\n", $1, $2, $3 / 4 }' "$table")
    else
        echo 'Abseil: skipped, since ../shared is absent'
    fi
}
