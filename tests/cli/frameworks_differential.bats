#!/usr/bin/env bats
# rtest selects what the real framework selects, for seeded random names and specs. Each case has a
# failure that it declares, whose message is its number, so that even twins can be told apart.

load helpers

ROUNDS=25

# generate SEED FRAMEWORK ALPHABET: build/p.cases, and in ./spec the arguments, one on each line.
generate() {
    ALPHABET=$3 awk -v seed="$1" -v framework="$2" '
    function below(n) { seed = seed * 16807 % 2147483647; return seed % n }
    function word(longest,  text, n) {
        for (n = 1 + below(longest); n > 0; n--) text = text letters[1 + below(count)]
        gsub(/_/, " ", text)
        return text
    }
    function escaped(text) { gsub(framework == "catch2" ? "[][\\\\,\"~]" : "[\\\\,]", "\\\\&", text); return text }
    function pattern(  name) {
        name = names[below(cases)]
        return below(2) ? escaped(name) : escaped(substr(name, 1, 1 + below(2))) "*"
    }
    function term() { return (below(4) ? "" : "~") (below(2) ? "[t" below(3) "]" : "\"" pattern() "\"") }
    BEGIN {
        count = split(ENVIRON["ALPHABET"], letters, " ")
        for (i = 0; i < 60; i++) {
            name = word(4)
            if (name ~ /^ *$/ || seen[name]++) continue
            names[cases++] = name
            gsub(/ /, "\\x20", name)
            traits = framework == "catch2" ? "tags [!mayfail][t" below(3) "]" (below(8) ? "" : "[.]") \
                                           : "may-fail | suite s" below(3) (below(8) ? "" : " | disabled")
            print name " | " traits " | fail number=" i > "build/p.cases"
        }
        if (framework == "catch2") {
            print term() (below(2) ? term() : "") "," term() "," term() > "spec"
        } else {
            print "--test-case" (below(3) ? "=" : "-exclude=") pattern() "," pattern() "," pattern() > "spec"
            print "--test-suite-exclude=s" below(6) "\n--no-skip=" below(2) > "spec"
        }
    }'
}

numbers() {
    grep -ao 'number=[0-9]*' | sort -u
}

# compare FRAMEWORK ALPHABET [exact]: `exact` also demands that no other case is started.
compare() {
    local seed spec expected started total=0 splits=(case process none)
    FRAMEWORK=$1 program p < /dev/null
    for ((seed = 1; seed <= ROUNDS; seed++)); do
        generate "$((seed * 7919))" "$1" "$2"
        mapfile -t spec < spec
        rm -rf "$PUPPET_TRACE" .rtest
        expected=$(build/p "${spec[@]}" | numbers)
        started=$(started_cases)
        rm -f "$PUPPET_TRACE"
        expect_run 0 -j2 --allow-empty --split "${splits[seed % 3]}" -- build/p "${spec[@]}"
        same "$(jq -r '.results[].message' out.json | numbers)" "$expected" "for seed $seed and ${spec[*]}, what ran"
        [ -z "${3-}" ] || same "$(started_cases)" "$started" "for seed $seed, what started"
        total=$((total + $(grep -c . <<< "$expected" || true)))
    done
    [ "$total" -gt $((ROUNDS * 5)) ]
}

@test "Catch2, with names that a spec can tell apart" {
    compare catch2 'a a b c , [ ] " ~ \ - # : ? a_b' exact
}

@test "Catch2, with stars, spaces and both letter cases" {
    compare catch2 'a A b _ * , ['
}

@test "doctest" {
    compare doctest 'a A b _ * ? , \ " -' exact
}
