#!/usr/bin/env bats
# The testsets of real ROCm libraries, which are kept outside the project.

load helpers

@test "plan gives every row of expected.tsv" {
    need_shared
    local file set count=1000
    rmdir build
    while IFS=$'\t' read -r file set; do
        printf '{"file": "%s", "set": "%s"}\n' "$file" "$set"
        rtest plan -f "$SHARED/testsets/$file" -t "$set" --json - 2> /dev/null
    done < <(tail -n +2 "$SHARED/testsets/expected.tsv" | cut -f 1,2 | uniq) > plans
    jq -s '[range(0; length; 2) as $i | .[$i] + .[$i + 1].runs[]]' plans > rows
    while IFS= read -r -d '' command; do
        count=$((count + 1))
        printf %s "$command" > "command$count"
    done < <(jq -j '.[] | .command, "\u0000"' rows)
    diff <(tail -n +2 "$SHARED/testsets/expected.tsv") \
        <(paste <(jq -r '.[] | [.file, .set, .name, (.command | utf8bytelength)] | @tsv' rows) <(sha256sum command* | cut -c -64))
}

# A case for every pattern of the smoke filter, and one beside it that the pattern misses.
rocprim_tree() {
    xmllint --xpath 'string(//var[@name="SMOKE_TEST"]/@value)' rtest.xml | cut -d "'" -f 2 | tr : '\n' | tr -d '*' |
        grep '\.' | sed 'p; s/\..*/.Kept/' | sort -u > names
    local excluded
    excluded=$(xmllint --xpath 'string(//var[@name="CTEST_REGEX"]/@value)' rtest.xml | tr -d '"()')
    grep SegmentedRadixSort names | ctest_program "$excluded"
    grep -v SegmentedRadixSort names | grep Device | ctest_program rocprim.device_scan
    grep -v Device names | ctest_program rocprim.block_scan
    grep -v Kept names | head -n 1 | ctest_program rocprim.basic
}

@test "rocPRIM's testset runs exactly the cases that its commands run in a plain shell" {
    need_shared
    ln -s "$SHARED/testsets/rocPRIM-e5103bef.xml" rtest.xml
    rocprim_tree
    local set
    for set in psdb osdb smoke; do
        rtest plan -t $set --json plan.json > /dev/null
        (cd build && sh -c "$(jq -r '.runs[].command' ../plan.json)" > /dev/null)
        started_cases > "$set.expected"
        rm "$PUPPET_TRACE"
        rtest -t $set --json out.json > /dev/null
        started_cases | diff "$set.expected" -
        jq -r '.results[] | [.program, .name] | @tsv' out.json | sort | diff "$set.expected" -
        rm "$PUPPET_TRACE"
        [ "$(wc -l < "$set.expected")" -gt 100 ]
    done
    run cmp -s psdb.expected smoke.expected
    same "$status" 1
}
