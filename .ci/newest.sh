#!/usr/bin/env bash
# Runs the command-line tests against the newest CMake, GoogleTest, Catch2 and doctest, which conda-forge has.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=$PWD/build/newest
.ci/conda.sh "$prefix" cmake gtest catch2 doctest jq

# The prefix's bin also has its own build of common tools, which must not replace the system's.
# jq is among these because it starts ten times as fast from 1.7 on.
mkdir "$prefix/tools"
ln -s ../bin/{cmake,ctest,jq} "$prefix/tools"
export PATH=$prefix/tools:$PATH CMAKE_PREFIX_PATH=$prefix
micromamba list --quiet -p "$prefix" '^(cmake|gtest|catch2|doctest)$'

# These frameworks need the prefix's C++ library, which may be newer than the compiler's.
libraries="-L'$prefix/lib' -Wl,-rpath,'$prefix/lib'"
make # rtest itself is linked with the system's libraries
export EXAMPLE_BUILD=$prefix/example LDFLAGS=$libraries
make example

# These files take long, and are about the browser, Slurm, the GPU, signals, sizes or rtest's own search.
without='html% slurm gpu_memory which_gpu supervision faults limits diagnose tutorial'
make cli-test WITHOUT="$without" PUPPET=build/newest/puppet \
    GTEST_FLAGS="-isystem '$prefix/include' $libraries -lgtest" \
    CATCH2_PUPPET=build/newest/catch2-puppet CATCH2_FLAGS="-isystem '$prefix/include' $libraries -lCatch2" \
    DOCTEST_PUPPET=build/newest/doctest-puppet DOCTEST_FLAGS="-isystem '$prefix/include' $libraries"
