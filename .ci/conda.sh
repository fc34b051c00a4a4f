#!/bin/sh
# conda.sh PREFIX PACKAGE...: installs packages of conda-forge in a new folder.
# Without micromamba it exits 77, which tells .ci/run that the step could not run.
set -eu
prefix=$1
shift

if ! command -v micromamba > /dev/null; then
    echo "Cannot install $*: micromamba is not on PATH." >&2
    exit 77
fi
rm -rf "$prefix"
micromamba create --quiet -y -p "$(realpath -m "$prefix")" --override-channels -c conda-forge "$@"
