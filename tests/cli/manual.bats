#!/usr/bin/env bats
# The help, the man pages, the completions, the schema and the README agree with the program.

load helpers

SCHEMA=$BATS_TEST_DIRNAME/../../packaging/rtest.xsd

commands() {
    rtest --help | awk '/^$/ { inside = 0 } inside { print $1 } /^Commands/ { inside = 1 }'
}

# help_options COMMAND: its short and long options.
help_options() {
    rtest "$1" --help | grep '^ *-' | cut -c 1-30 | tr -s ', [' '\n' | grep '^-' | sort
}

# bash_offers WORD...: what the completion function gives for the last word.
bash_offers() {
    # shellcheck disable=SC2016 # the inner shell expands these
    bash -c '. "$0"; COMP_WORDS=(rtest "$@") COMP_CWORD=$#
        _rtest rtest "${COMP_WORDS[-1]#=}" "${COMP_WORDS[-2]}"
        printf "%s\n" "${COMPREPLY[@]}"' "$ROOT/packaging/completions/rtest.bash" "$@" | sort
}

# zsh_offers LINE: what an interactive zsh offers at the end of `rtest LINE`.
zsh_offers() {
    timeout 120 zsh -f "$ROOT/tests/fixtures/complete.zsh" "$ROOT/packaging/completions" "rtest $1" |
        sed 's/=$//' | sort
}

# both_offer LINE WORD...
both_offer() {
    local words expected
    expected=$(printf '%s\n' "${@:2}" | sort)
    read -ra words <<< "$1"
    [[ $1 != *' ' && -n $1 ]] || words+=('')
    same "$(bash_offers "${words[@]}")" "$expected" "what bash offers for '$1'"
    same "$(zsh_offers "$1")" "$expected" "what zsh offers for '$1'"
}

# Each of these prints the elements, and "element attribute" for their attributes.
lint_vocabulary() {
    local source=$ROOT/src/lint/structure.c
    { grep '^#define' "$source" && sed -n '/vocabulary\[\] = {/,/^};/p' "$source"; } | cc -E -P - |
        tr -d '\n"' | grep -o '{[^{}]*}' | tr '{},' ' ' |
        awk '{ print $1; for (i = 2; i <= NF; i++) print $1, $i }' | sort
}

schema_vocabulary() {
    local element
    for element in $(schema_values '//*[local-name()="element"]/@name'); do
        echo "$element"
        local declaration="//*[local-name()='element'][@name='$element']"
        local type="/*/*[local-name()='complexType'][@name=$declaration/@type]"
        local base="/*/*[local-name()='complexType'][@name=$type//@base]"
        schema_values "($declaration/*/* | $type//* | $base/*)[local-name()='attribute']/@name" | sed "s/^/$element /"
    done | sort
}

schema_values() {
    xmllint --xpath "$1" "$SCHEMA" 2> /dev/null | cut -d '"' -f 2
}

# A heading, or a line that starts "Only for" or "Inside a block", names the elements that the
# attributes after it belong to.
man_vocabulary() {
    awk 'function take(line, words, i, n) {
             n = split(line, words, /[<>]/); count = 0
             for (i = 2; i < n; i += 2) print (owners[++count] = words[i])
         }
         /^\.Sh EXAMPLES/ { exit }
         /^\.Ss </ { take($0) }
         /^\.Pp/ { is_aside = 1 }
         /^\.(Ss|Bl)/ { is_aside = 0 }
         is_aside && /^\.Li </ { take($0) }
         /^\.It Ic / || (is_aside && /^\.Ic /) { for (i = 1; i <= count; i++) print owners[i], $NF }
        ' "$ROOT/man/rtest.xml.5" | sort -u
}

# readme_lines PROGRAM: its commands in the README's sh blocks, without their comments.
readme_lines() {
    # shellcheck disable=SC2016 # Markdown's backquotes
    sed -n '/^```sh$/,/^```$/p' "$ROOT/README.md" | grep "^$1 " | sed 's/  *#.*//'
}

@test "the man page has the commands and the options that the help has" {
    same "$(sed -n '/^\.Ss Commands/,/^\.El/s/^\.It Cm //p' "$ROOT/man/rtest.1")" "$(commands)" "the commands"
    same "$(grep '^\.It Fl ' "$ROOT/man/rtest.1" | grep -o 'Fl [^ ]*' | sed 's/Fl /-/' | grep -vx -e --version | sort)" \
        "$(for command in $(commands); do help_options "$command"; done | sort -u)" "the options"
}

@test "bash and zsh offer each command's own options" {
    local command
    for command in $(commands); do
        same "$(bash_offers "$command" --)" "$(help_options "$command" | grep '^--')" "what bash offers for $command"
        same "$(zsh_offers "$command -")" "$(help_options "$command")" "what zsh offers for $command"
    done
}

@test "bash and zsh offer commands, sets, files and choices" {
    testset '<run>true</run>' '<test sets="smoke,other"/>'
    echo '<testset><test sets="far,near"/></testset>' > second.xml
    touch bundle.jsonl burst.jsonl
    mkdir bunch
    # shellcheck disable=SC2046 # one word for each command
    both_offer '' $(commands)
    both_offer '-t ' s smoke other
    both_offer 'list --test s' s smoke
    both_offer 'plan -f second.xml -e ' far near
    both_offer '--history bund' bundle.jsonl
    both_offer 'report --json --ht' --html
    both_offer 'report bur' burst.jsonl
    both_offer '-g --split ' case suite none process
    both_offer '--vers' --version
    both_offer '-j2 -- ctest bur' burst.jsonl
    same "$(bash_offers --test_dir bu)" $'build\nbunch'
    same "$(bash_offers --color = a)" $'always\nauto'
    same "$(bash_offers lint --file = second.xml -t '')" $'far\nnear'
}

@test "completing a set's name does not run it" {
    # shellcheck disable=SC2016 # must stay unexpanded
    echo '<testset><test sets="$(touch ran)"/></testset>' > rtest.xml
    # shellcheck disable=SC2016
    both_offer '-t ' '\$\(touch\ ran\)'
    [ ! -e ran ]
}

@test "lint, the schema and rtest.xml(5) know the same elements and attributes" {
    lint_vocabulary | grep -qx 'known-failure until'
    diff <(lint_vocabulary) <(schema_vocabulary)
    diff <(lint_vocabulary) <(man_vocabulary)
}

@test "the schema accepts the examples, and rejects mistakes" {
    sed -n '/^<testset/,/^<\/testset/{s/\\e/\\/g;p}' "$ROOT/man/rtest.xml.5" > man.xml
    expect_exit 0 xmllint --noout --schema "$SCHEMA" "$ROOT/examples/scanbits/rtest.xml" man.xml
    local run
    for run in '<run timemax="5">x</run>' '<run time_max="soon">x</run>' '<run split="all">x</run>' \
        '<rum>x</rum>' '<exclude message="x">y</exclude>'; do
        testset "$run"
        expect_exit 3 xmllint --noout --schema "$SCHEMA" rtest.xml
    done
}

@test "the schema accepts ROCm's testsets" {
    need_shared
    expect_exit 0 xmllint --noout --schema "$SCHEMA" "$SHARED"/testsets/*.xml
}

@test "every relative link in the README and the manual resolves" {
    local page link broken=
    for page in "$ROOT"/{README.md,docs/*.md,examples/*/README.md}; do
        while IFS='#' read -r link anchor; do
            local target=${page%/*}/${link:-${page##*/}}
            [ -e "$target" ] && { [ -z "$anchor" ] || sed -n 's/^##* //p' "$target" | tr 'A-Z ' a-z- |
                tr -cd 'a-z0-9_\n-' | grep -qxF -e "$anchor"; } || broken+="${page#"$ROOT"/}: $link $anchor"$'\n'
        done < <(grep -o '\]([^ ):]*)' "$page" | cut -c 3- | tr -d ')')
    done
    same "$broken" '' "the broken links"
}

@test "each command's help has an example that it accepts" {
    local command example
    for command in $(commands); do
        example=$(rtest "$command" --help | sed -n '/^Example:/{n;s/^ *//;p}')
        [[ "$example " == "rtest $command "* || $command == run ]]
        # All the arguments are read before --help takes effect.
        expect_exit 0 sh -c "${example%% > *} --help"
    done
}

@test "the README's make commands are those that CI runs" {
    local line
    [ -n "$(readme_lines make)" ]
    while read -r line; do
        grep -qxF "step $line" "$ROOT/.ci/run" || { echo ".ci/run lacks: $line" && return 1; }
    done < <(readme_lines make)
}

@test "the README's commands pass on the example, with the README's testset" {
    use_example
    # shellcheck disable=SC2016 # Markdown's backquotes
    sed -n '/^```xml$/,/^```$/p' "$ROOT/README.md" | grep -v '^```' > rtest.xml
    local lines line
    mapfile -t lines < <(readme_lines rtest)
    [ "${#lines[@]}" -gt 0 ]
    for line in "${lines[@]}"; do
        echo "$line"
        sh -c "$line" > log 2>&1 || { tail -n 30 log && return 1; }
    done
    expect_exit 0 rtest lint --strict
    expect_run 0 -t quick
    says 'too slow before a merge'
}
