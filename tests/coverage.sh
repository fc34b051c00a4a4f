#!/bin/sh
# coverage.sh BUILD: prints the share of lines that ran in each folder of src/. BUILD/files.txt gets
# the share of each file, and BUILD/lines.txt the sources, with ##### before each line that never ran.
set -eu

find src -name '*.c' | sort | sed "s|^\(.*\)\.c$|$1/\1.o|" > "$1/objects.txt"
xargs gcov --stdout < "$1/objects.txt" > "$1/lines.txt"
awk -F : -v files="$1/files.txt" '
function row(name) { return sprintf("%5.1f%% of %5d lines  %s", 100 * ran[name] / all[name], all[name], name) }
$3 == "Source" { file = folder = $4; sub(/\/[^\/]*$/, "", folder) }
file ~ /^src/ && $1 ~ /[0-9#]/ {
    hit = $1 ~ /[0-9]/
    all[file]++; all[folder]++; all["total"]++
    ran[file] += hit; ran[folder] += hit; ran["total"] += hit
}
END {
    for (name in all)
        print row(name) | (name ~ /\.[ch]$/ ? "sort -n > " files : "sort -k 5")
    exit !ran["total"]
}' "$1/lines.txt"
echo "Each file is in $1/files.txt, and each line in $1/lines.txt."
