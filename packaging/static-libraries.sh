#!/bin/sh
# static-libraries.sh PREFIX JOBS PACKAGE...: builds static libraries from the system's source packages, with $CC and
# $CFLAGS. $CMAKE_FLAGS may name another system to build for.
set -eu
rm -rf "$1"
mkdir -p "$1"
here=$(cd "$(dirname "$0")" && pwd) prefix=$(cd "$1" && pwd) jobs=$2
shift 2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cd "$scratch"
unset MAKEFLAGS MFLAGS MAKELEVEL

# Shows the command's output only if it fails.
quietly() {
    "$@" > log 2>&1 || { cat log >&2 && return 1; }
}

# build SOURCE OPTION...
build() {
    rm -rf build
    # shellcheck disable=SC2086 # one word for each flag
    quietly cmake -B build -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF \
        ${CMAKE_FLAGS-} -S "$@"
    quietly make -C build -j "$jobs" install
}

"$here/debian-source.sh" "$@"
for package in "$@"; do
    # shellcheck disable=SC2046 # one word for each feature
    case $package in
    cjson) build cjson-*/ -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF ;;
    cmocka)
        build cmocka-*/ -DWITH_EXAMPLES=OFF -DWITH_STATIC_LIB=ON
        cp build/src/libcmocka-static.a "$prefix/lib/libcmocka.a"
        ;;
    libxml2)
        build libxml2-*/ $(printf -- '-DLIBXML2_WITH_%s=OFF ' C14N CATALOG DEBUG DOCB FTP HTML HTTP ICONV ICU LZMA \
            MODULES PROGRAMS PYTHON SCHEMAS SCHEMATRON TESTS XINCLUDE XPATH XPTR ZLIB)
        ;;
    pcre2) build pcre2-*/ -DPCRE2_SUPPORT_JIT=ON -DPCRE2_BUILD_TESTS=OFF -DPCRE2_BUILD_PCRE2GREP=OFF ;;
    xxhash) build xxhash-*/cmake_unofficial -DXXHASH_BUILD_XXHSUM=OFF ;;
    *) echo "static-libraries.sh: no recipe for '$package'" >&2 && exit 1 ;;
    esac
    install -D -m 644 "$package"-*/debian/copyright "$prefix/licenses/$package.txt"
done
