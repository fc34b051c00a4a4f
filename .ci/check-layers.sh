#!/bin/sh
# A file may include only its own folder and those of lower layers.
set -eu

awk '
BEGIN {
    count = split("base os format model framework,journal testset,ctest command,judge select,import,task,inquiry shard,discover run,report,lint diagnose cli", layers, " ")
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
}
END { exit failed }
' src/*/*.c src/*/*/*.c include/*/*.h include/*/*/*.h
