# Shared by the tests of --reuse.

# reused_are NAME...: the reused results of out.json, in any order.
reused_are() {
    same "$(jq -r '.results[] | select(.reused) | .name' out.json | sort)" "$(printf '%s\n' "$@" | sort)" "what was reused"
}

# why_is TEXT ARGUMENT...: what `rtest explain --reuse` says.
why_is() {
    expect_exit 0 rtest explain --reuse "${@:2}"
    says "$1"
}

# Other tests make links to the puppets, and to --reuse a new link is a change while the test runs.
setup_file() {
    local name
    for name in PUPPET CATCH2_PUPPET DOCTEST_PUPPET; do
        cp "${!name}" "$BATS_FILE_TMPDIR/$name"
        export "$name=$BATS_FILE_TMPDIR/$name"
    done
}
