#!/bin/sh
# check-layers.sh BUILD: a file may include only its own folder and those of lower layers, and no
# files may call each other in a circle. The calls are read from the object files in BUILD.
set -eu

build=${1:?name the folder in which rtest has been built}

awk '
BEGIN {
    count = split("base os format model framework,journal testset,ctest command,judge " \
                  "select,import,task,inquiry reuse shard,discover plan,report,lint " \
                  "schedule,result execute job diagnose cli", layers, " ")
    for (level = 1; level <= count; level++) {
        split(layers[level], folders, ",")
        for (i in folders)
            layer[folders[i]] = level
    }
}
/^#include "/ {
    split(FILENAME, own, "/")
    split($2, other, "[\"/]")
    if (own[2] != other[2] && !(other[2] in layer && layer[other[2]] < layer[own[2]])) {
        printf "%s:%d: %s may not include %s\n", FILENAME, FNR, own[2], $2
        failed = 1
    }
    # The inquiry is pure, and its simulator relies on that.
    if (own[2] == "inquiry" && other[2] == "os") {
        printf "%s:%d: the inquiry may not use the system\n", FILENAME, FNR
        failed = 1
    }
}
END { exit failed }
' src/*/*.c src/*/*/*.c include/*/*.h include/*/*/*.h

objects=$(find src -name '*.c' | sed "s#^#$build/#; s#c\$#o#")
# shellcheck disable=SC2086 # one word for each file
symbols=$(nm --portability --print-file-name --extern-only $objects)

# tsort fails on a circle, and names its files. Only functions count: a table may point back to the
# file that uses it.
printf '%s\n' "$symbols" | awk '
$3 == "T" { home[$2] = $1 }
$3 == "U" { caller[++calls] = $1; callee[calls] = $2 }
END {
    for (i = 1; i <= calls; i++)
        if (callee[i] in home)
            print caller[i], home[callee[i]]
}' | tsort > /dev/null
