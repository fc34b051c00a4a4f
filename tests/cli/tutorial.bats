#!/usr/bin/env bats
# The commands of docs/tutorial.md do what it says.
# shellcheck disable=SC2016 # Markdown's backquotes, and code for the inner shell

load helpers

# blocks LANGUAGE: the lines of the page's code blocks of that language.
blocks() {
    awk -v wanted="$1" '/^```/ { inside = !inside; language = substr($0, 4); next } inside && language == wanted' \
        "$ROOT/docs/tutorial.md"
}

@test "the tutorial's commands end as it says, and print the lines that it shows" {
    ln -s "$ROOT/examples" .
    blocks sh | sed -E 's/(.*) # exits (.)$/code=0; \1 || code=$?; test $code = \2/' > steps.sh
    # Nearly all of this test's time is the compiler's, on the same sources each time.
    if command -v ccache > /dev/null; then
        export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=$ROOT/build/ccache CCACHE_BASEDIR=$PWD
    fi
    unset CMAKE_BUILD_PARALLEL_LEVEL CMAKE_GENERATOR
    MAKEFLAGS='' run sh -ex steps.sh
    same "$status" 0
    printf '%s\n' "$output" > printed
    # Times differ from run to run, and an ellipsis stands for anything.
    local pattern
    while IFS= read -r pattern; do
        grep -qx -e "$pattern" printed || { echo "no line is like: $pattern" && return 1; }
    done < <(blocks '' | sed -E 's/[].*[]/\\&/g; s/ in [0-9\\.]+ m?s / in .* /; s/…/.*/g')
}
