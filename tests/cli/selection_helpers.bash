# Shared by the tests of list, explain, lint, tidy, smoke and the testset's entries.
# shellcheck disable=SC2154 # bats sets $output

# prints LINE... -- ARGUMENT...: rtest succeeds, with exactly these lines on standard output. A
# space stands for a tab too.
prints() {
    local lines=() text
    while [ "$1" != -- ]; do lines+=("$1") && shift; done
    text=$(rtest "${@:2}") || return
    same "${text//$'\t'/ }" "$(printf '%s\n' "${lines[@]}")" "the output of rtest ${*:2}"
}

# one_run COMMAND [OTHER [ATTRIBUTES]]: a testset with the run `r` on line 3, and OTHER from line 5.
one_run() {
    testset "<run name=\"r\">$1</run>" "${@:2}"
}

typed_program() {
    "${1:-program}" p 'T/0.Sort | type int' 'T/0.SortDown | type int' \
        'T/1.Sort | type unsigned char' 'T/1.SortDown | type unsigned char' A.a A.b A.DISABLED_c
}
