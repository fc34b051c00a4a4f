# Shared by the tests of case mode.

# numbered PREFIX COUNT [SUFFIX]: lines such as "S.c1 | fail" or "S.c1=passed".
numbered() {
    seq -f "$1%g${3-}" "$2"
}

# roll BOUND: sets $rolled from $seed, alike in every version of bash.
roll() {
    seed=$(((seed * 1103515245 + 12345) % 2147483648))
    rolled=$((seed / 65536 % $1))
}

# pick WORD...: sets $picked.
# shellcheck disable=SC2034 # the caller reads it
pick() {
    roll $#
    picked=${*:rolled+1:1}
}

# shell_test NAME SCRIPT [PROPERTIES]: a ctest test that has no cases.
shell_test() {
    ctest_file "add_test($1 /bin/sh -c [==[$2]==])"
    [ -z "${3-}" ] || properties "$1" "$3"
}

properties() {
    ctest_file "set_tests_properties($1 PROPERTIES $2)"
}

# counts_are STATUS=COUNT...: all statuses that out.json has, in alphabetical order.
counts_are() {
    json_is '[.results | group_by(.status)[] | "\(.[0].status)=\(length)"] | join(" ")' "$*"
}

attempt_count() {
    wc -l < "$PUPPET_TRACE"
}

at_most() {
    [ "$1" -le "$2" ] && return
    echo "$3 is $1, but should be at most $2"
    return 1
}

# A command that fails if another one is under way.
# shellcheck disable=SC2034 # the tests use it
ALONE='mkdir busy && sleep 0.05 && rmdir busy'

# meet MINE THEIRS: a command that ends only if the one with the names swapped runs beside it.
meet() {
    echo "touch $1; until [ -e $2 ]; do sleep 0.02; done"
}
