# shellcheck shell=bash
# Bash completion for rtest(1). Commands and options come from its help, so they are never stale.

# Offers the lines of standard input that start with $current. Not `compgen -W`, which would
# expand whatever a testset has in its set names.
_rtest_offer() {
    local word
    while IFS= read -r word; do
        [[ $word != "$current"* ]] || COMPREPLY+=("$(printf %q "$word")")
    done
}

# _rtest_paths [-d]
_rtest_paths() {
    compopt -o filenames 2> /dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "${1:--f}" -- "$current")
}

_rtest_sets() {
    local i file=
    for ((i = 1; i < ${#words[@]}; i++)); do
        case ${words[i]} in -f | --file) file=${words[i + 1]-} ;; esac
    done
    _rtest_offer < <("$program" plan ${file:+--file "${file/#\~\//$HOME/}"} 2> /dev/null | cut -f 1)
}

# _rtest_value PLACEHOLDER: completes an option's value.
_rtest_value() {
    case $1 in
    SET) _rtest_sets ;;
    *FILE* | *.xml) _rtest_paths ;;
    DIR | '[=DIR]') _rtest_paths -d ;;
    PIECE) _rtest_offer < <(printf '%s\n' case suite none process) ;;
    FORMAT) _rtest_offer < <(printf '%s\n' lines gtest) ;;
    WHEN) _rtest_offer < <(printf '%s\n' auto always never) ;;
    REF) _rtest_offer < <(git for-each-ref --format='%(refname:short)' 2> /dev/null) ;;
    esac
}

# Completes the command that follows `--`, or returns 1 if there is none.
_rtest_wrapped_command() {
    local i
    for ((i = 1; i < COMP_CWORD; i++)); do
        [ "${COMP_WORDS[i]}" = -- ] || continue
        if ((i + 1 == COMP_CWORD)) && [[ $current != */* ]]; then
            _rtest_offer < <(compgen -c -- "$current")
        else
            _rtest_paths
        fi
        return 0
    done
    return 1
}

_rtest() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 command=run words=() options=() word line
    local option_line='^  (-.)?,? +(--[a-z_-]+) ?([^ ]*)'
    COMPREPLY=()
    _rtest_wrapped_command && return

    # Bash breaks --option=value into three words.
    [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    for word in "${COMP_WORDS[@]}"; do
        [ "$word" = = ] || words+=("$word")
    done
    if ((COMP_CWORD == 1)); then
        if [[ $current != -* ]]; then
            _rtest_offer < <("$program" --help 2> /dev/null | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')
            return
        fi
        options=(--version)
    elif [[ ${words[1]} != -* ]]; then
        command=${words[1]}
    fi

    while IFS= read -r line; do
        [[ $line =~ $option_line ]] || continue
        local letter=${BASH_REMATCH[1]} name=${BASH_REMATCH[2]} placeholder=${BASH_REMATCH[3]}
        options+=("$name")
        [[ $previous == "${letter:-$name}" || ${previous//_/-} == "${name//_/-}" ]] || continue
        # A placeholder in brackets is optional, so an option may follow instead.
        [[ -z $placeholder || ($placeholder == \[* && $current == -*) ]] && continue
        _rtest_value "$placeholder"
        return
    done < <("$program" "$command" --help 2> /dev/null)

    if [[ $command == report && $current != -* ]]; then
        _rtest_paths
    else
        _rtest_offer < <(printf '%s\n' "${options[@]}")
    fi
}

complete -F _rtest rtest
