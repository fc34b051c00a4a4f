#!/usr/bin/env bats
# The commands of docs/tutorial.md do what it says.
# shellcheck disable=SC2016 # Markdown's backquotes, and code for the inner shell

load helpers

@test "the tutorial's commands end as it says, and print the failure that it shows" {
    ln -s "$ROOT/examples" .
    sed -n '/^```sh$/,/^```$/p' "$ROOT/docs/tutorial.md" | grep -v '^```' |
        sed -E 's/(.*) # exits (.)$/code=0; \1 || code=$?; test $code = \2/' > steps.sh
    # Nearly all of this test's time is the compiler's, on the same sources each time.
    if command -v ccache > /dev/null; then
        export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=$ROOT/build/ccache CCACHE_BASEDIR=$PWD
    fi
    MAKEFLAGS='' run sh -ex steps.sh
    same "$status" 0
    says "$(grep '^  failed ' "$ROOT/docs/tutorial.md")"
    says 'BitField/3.FullWidth fails every time'
    says 'passed: 54 tests'
}
