#!/bin/sh
# build-ctest.sh PREFIX JOBS: cross-builds ctest.exe and cmake.exe from the system's source package of CMake.
set -eu
here=$(cd "$(dirname "$0")" && pwd) prefix=$1 jobs=$2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cd "$scratch"
unset MAKEFLAGS MFLAGS MAKELEVEL CFLAGS CXXFLAGS

"$here/../../packaging/debian-source.sh" cmake
cmake -S cmake-*/ -B build -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 \
    -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix \
    -DCMAKE_RC_COMPILER=x86_64-w64-mingw32-windres -DCMAKE_EXE_LINKER_FLAGS='-static -s' \
    -DBUILD_TESTING=OFF -DCMAKE_USE_OPENSSL=OFF > /dev/null
make -s -C build -j "$jobs" ctest cmake > /dev/null

# The programs look for their modules in share/cmake-MAJOR.MINOR. ctest.exe comes last, as the sign of a whole copy.
release=$(echo cmake-*/ | cut -d . -f 1,2)
mkdir -p "$prefix/bin" "$prefix/share/$release"
cp -r cmake-*/Modules "$prefix/share/$release/"
cp build/bin/cmake.exe build/bin/ctest.exe "$prefix/bin/"
