#!/bin/sh
# check-versions.sh SYSTEM: stops a build that lacks something or has too old a version of it, before the compiler can be obscure.
set -eu
: "${CC:=cc}" "${PKG_CONFIG:=pkg-config}"
status=0

# need NAME MINIMUM FOUND
need() {
    [ "$(printf '%s\n' "$2" "$3" | sort -V | head -n 1)" != "$2" ] || return 0
    echo "rtest needs $1 $2 or later, but the build finds ${3:-none}." >&2
    status=1
}

library() {
    $PKG_CONFIG --modversion "$1" 2> /dev/null || true
}

# macro_version MAJOR MINOR: of two macros, or nothing where they are not defined.
macro_version() {
    printf '#include <limits.h>\nversion %s %s\n' "$1" "$2" | $CC -E -P - 2> /dev/null |
        sed -n 's/^version \([0-9]*\) \([0-9]*\)[[:space:]]*$/\1.\2/p'
}

# clang calls itself gcc 4.2.
clang=$(macro_version __clang_major__ __clang_minor__)
if [ -n "$clang" ]; then
    need clang 7 "$clang"
else
    need gcc 8 "$(macro_version __GNUC__ __GNUC_MINOR__)"
fi
glibc=$(macro_version __GLIBC__ __GLIBC_MINOR__)
[ -z "$glibc" ] || need glibc 2.28 "$glibc"
need libxml2 2.9.5 "$(library libxml-2.0)"
need PCRE2 10.31 "$(library libpcre2-8)"
need cJSON 1.7.10 "$(library libcjson)"
[ "$1" = windows ] || need "elfutils' libdw" 0.176 "$(library libdw)"
need xxHash 0.8.0 "$(library libxxhash)"

[ $status -eq 0 ] || echo "See docs/installing.md. 'make setup' installs what is missing, or names it." >&2
exit $status
