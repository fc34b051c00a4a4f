#!/bin/sh
# static-libraries.sh PREFIX JOBS: builds cJSON and libxml2 for `make static` from the system's source packages.
# Debian has no static cJSON, and its static libxml2 brings 30 MB of ICU and loads iconv's modules.
set -eu
command -v apt-get > /dev/null || { echo 'make static needs Debian or Ubuntu; what it builds runs anywhere' >&2 && exit 1; }
rm -rf "$1"
mkdir -p "$1"
prefix=$(cd "$1" && pwd) jobs=$2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cd "$scratch"
unset MAKEFLAGS MFLAGS MAKELEVEL

# Shows the command's output only if it fails.
quietly() {
    "$@" > log 2>&1 || { cat log >&2 && return 1; }
}

# With lists of its own, apt needs no root, and the system needs no deb-src lines.
private_apt() {
    apt-get -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$scratch/parts" \
        -o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch/cache" "$@"
}

mkdir -p parts cache lists/partial
for file in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
    [ ! -r "$file" ] || sed -e '/^deb-src/d' -e 's/^deb /deb-src /' -e 's/^Types:.*/Types: deb-src/' "$file" > "parts/${file##*/}"
done
# A vendor's repository may have no sources, which is no fault unless the next step fails.
private_apt update > update.log 2>&1 || true
quietly private_apt source cjson libxml2 || { cat update.log >&2 && exit 1; }

quietly cmake -S cjson-*/ -B json -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
    -DBUILD_SHARED_LIBS=OFF -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF
quietly make -C json install

# shellcheck disable=SC2046 # one word for each feature
quietly cmake -S libxml2-*/ -B xml -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF \
    $(printf -- '-DLIBXML2_WITH_%s=OFF ' C14N CATALOG DEBUG DOCB FTP HTML HTTP ICONV ICU LZMA MODULES PROGRAMS PYTHON \
        SCHEMAS SCHEMATRON TESTS XINCLUDE XPATH XPTR ZLIB)
quietly make -C xml -j "$jobs" install
