#!/usr/bin/env bash
# Builds and tests with the oldest versions that docs/installing.md allows, and with the newest libxml2.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "$(uname -m)" != x86_64 ]; then
    echo 'The oldest compiler is packaged only for x86-64.' >&2
    exit 77
fi

root=$PWD/build/portability
rm -rf "$root"

# create NAME PACKAGE...
create() {
    .ci/conda.sh "$root/$1" "${@:2}"
}

# cli_tests NAME...
cli_tests() {
    printf 'CLI_TESTS=%s' "$(printf 'tests/cli/%s.bats ' "$@")"
}

create old gxx_impl_linux-64=8 sysroot_linux-64=2.28 make=4.2 pcre2=10.31 libxml2=2.9.5 elfutils=0.176 xxhash=0.8.0
create git git=2.18
micromamba list --quiet -p "$root/old" '^(gcc_impl.*|sysroot.*|make|pcre2|libxml2|elfutils|xxhash)$'

# These are ordinary programs, for the system's compiler.
make build/{puppet,catch2-puppet,doctest-puppet,boost-puppet,cts-puppet,nvml/libnvidia-ml.so.1}

# conda-forge has no cJSON. The system's is copied, so that no other library of the system is in reach.
mkdir -p "$root/old/include/cjson" "$root/tools"
cp "$(pkg-config --variable=includedir libcjson)/cjson/cJSON.h" "$root/old/include/cjson"
cp "$(pkg-config --variable=libdir libcjson)"/libcjson.so* "$root/old/lib"
printf '%s\n' 'Name: cJSON' 'Description: copied' "Version: $(pkg-config --modversion libcjson)" \
    "Cflags: -I$root/old/include -I$root/old/include/cjson" "Libs: -L$root/old/lib -lcjson" > "$root/old/lib/pkgconfig/libcjson.pc"

# The file for pkg-config of its oldest xxHash has no version.
printf '%s\n' 'Name: xxHash' 'Description: oldest' 'Version: 0.8.0' "Cflags: -I$root/old/include" \
    "Libs: -L$root/old/lib -lxxhash" > "$root/old/lib/pkgconfig/libxxhash.pc"

# The program also runs on the old C library, through its loader.
old_libc=$root/old/x86_64-conda-linux-gnu/sysroot/lib64
MAKEFLAGS="--silent -j$(nproc)" PKG_CONFIG_LIBDIR=$root/old/lib/pkgconfig "$root/old/bin/make" BUILD=build/portability/oldest \
    CC="$root/old/bin/x86_64-conda-linux-gnu-gcc" CFLAGS=-O0 \
    LDFLAGS="-Wl,--dynamic-linker=$old_libc/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,$old_libc:$root/old/lib"
ln -s ../git/bin/git "$root/tools"
PATH=$root/tools:$PATH make -o build/portability/oldest/rtest BUILD=build/portability/oldest cli-test \
    "$(cli_tests changes commands dialect import junit saved_files supervision)"

create cmake cmake=3.16
PATH=$root/cmake/bin:$PATH RTEST=$root/oldest/rtest bats --filter 'with any CMake' tests/cli/cmake_scripts.bats

create new libxml2-devel
micromamba list --quiet -p "$root/new" '^libxml2$'
PKG_CONFIG_PATH=$root/new/lib/pkgconfig make BUILD=build/portability/newest CFLAGS=-O0 LDFLAGS="-Wl,-rpath,$root/new/lib" \
    cli-test "$(cli_tests bad_input dialect import junit saved_files)"
