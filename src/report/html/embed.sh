#!/bin/sh
# Prints a C array that holds the files, one after the other, and a NUL: embed.sh NAME FILE...
set -eu

name=$1
shift
bytes=$(od -A n -t u1 -v "$@")
echo "const unsigned char ${name}[] = {"
printf '%s\n' "$bytes" | sed 's/[0-9][0-9]*/&,/g'
echo '0};'
