# Bash completion for all our commands. Options, subcommands and formats are read from each command's --help.
# shellcheck shell=bash

# The first word of each line under a heading such as "Commands:".
_pomp_section() {
    sed -n "/^$1:/,/^\$/s/^  \\([a-z][a-z0-9]*\\) .*/\\1/p"
}

_pomp_options() {
    sed -En 's/^  (-[a-zA-Z], )?(--[a-z-]+=?).*/\2/p'
}

# Offers those of the words on standard input that start as the current word does.
_pomp_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$(cat)" -- "$1")
    [[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace 2>/dev/null
}

# With nothing offered, Bash completes file names.
_pomp_complete() {
    local command=("$1") word=$2 option=$3
    COMPREPLY=()
    # Bash makes a word of the "=" in --option=value.
    [[ $word != = ]] || word=
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ ${1##*/} == pomp ]] && ((COMP_CWORD == 1)); then
        _pomp_offer "$word" < <("$1" --help 2>/dev/null | _pomp_section Commands; echo --help --version)
        return 0
    fi
    [[ ${1##*/} != pomp ]] || command+=("${COMP_WORDS[1]}")

    if [[ $option == --format || ${1##*/}$option == pomp-f ]]; then
        _pomp_offer "$word" < <("${command[@]}" --help 2>/dev/null | _pomp_section Formats | grep . || echo text json)
    elif [[ $option == --backend || $option == --pomp-backend ]]; then
        _pomp_offer "$word" <<<"profile trace null"
    elif [[ $word == -* ]]; then
        _pomp_offer "$word" < <("${command[@]}" --help 2>/dev/null | _pomp_options)
    fi
    return 0
}

complete -o default -F _pomp_complete pomp pomp-cc pomp-c++ pomp-fc dpomp opari-lite
