#!/usr/bin/env bash
# Runs the command-line tests against the newest CMake, GoogleTest, Catch2 and doctest, which conda-forge has.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v micromamba > /dev/null; then
    echo 'micromamba is not on PATH, so the newest CMake and test frameworks are not tested'
    exit 0
fi

prefix=$PWD/build/newest
rm -rf "$prefix"
micromamba create --quiet -y -p "$prefix" --override-channels -c conda-forge cmake gtest catch2 doctest actionlint

# The prefix's bin also has its own build of common tools, which must not replace the system's.
mkdir "$prefix/tools" "$prefix/lint-tools"
ln -s ../bin/cmake ../bin/ctest "$prefix/tools"
ln -s ../bin/actionlint "$prefix/lint-tools"
export PATH=$prefix/tools:$PATH CMAKE_PREFIX_PATH=$prefix
micromamba list --quiet -p "$prefix" '^(cmake|gtest|catch2|doctest)$'

# These frameworks need the prefix's C++ library, which may be newer than the compiler's.
libraries="-L'$prefix/lib' -Wl,-rpath,'$prefix/lib'"
make # rtest itself is linked with the system's libraries
export EXAMPLE_BUILD=$prefix/example LDFLAGS=$libraries
make example

# Slurm and the browser take long, and depend on none of them.
tests=$(printf '%s\n' tests/cli/*.bats | grep -v -e /slurm.bats -e /html | xargs)
make cli-test CLI_TESTS="$tests" PUPPET=build/newest/puppet \
    GTEST_FLAGS="-isystem '$prefix/include' $libraries -lgtest" \
    CATCH2_PUPPET=build/newest/catch2-puppet CATCH2_FLAGS="-isystem '$prefix/include' $libraries -lCatch2" \
    DOCTEST_PUPPET=build/newest/doctest-puppet DOCTEST_FLAGS="-isystem '$prefix/include' $libraries"
