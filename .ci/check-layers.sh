#!/bin/sh
# check-layers.sh OBJECT...: a file may include only its own folder and those of lower layers, and no
# files may call each other in a circle. The calls are read from the object files.
set -eu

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
    if (other[3] ~ /^(posix|windows)$/ && own[3] != other[3]) {
        printf "%s:%d: only os/%s may include %s\n", FILENAME, FNR, other[3], $2
        failed = 1
    }
    # The inquiry is pure, and its simulator relies on that.
    if (own[2] == "inquiry" && other[2] == "os") {
        printf "%s:%d: the inquiry may not use the system\n", FILENAME, FNR
        failed = 1
    }
}
/^# *(el)?if.*(WIN32|WIN64|MINGW|_MSC_VER|linux|unix)/ {
    printf "%s:%d: what differs between systems belongs in os/posix and os/windows\n", FILENAME, FNR
    failed = 1
}
END { exit failed }
' src/*/*.c src/*/*/*.c src/*/*/*/*.c include/*/*.h include/*/*/*.h include/*/*/*/*.h

symbols=$(nm --portability --print-file-name --extern-only "$@")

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
