# bash completion for sankictl and sankid. Verbs and options come from the programs' own help.
# shellcheck shell=bash

_sanki_words() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_sanki_options() {
    "$@" --help 2>/dev/null | grep -oE '(^  |\[)--[a-z-]+' | tr -d ' ['
}

_sankictl() {
    local program=$1 word=$2 previous=$3 verb='' i
    for ((i = 1; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --socket) i=$((i + 1)) ;;
        -*) ;;
        *) verb=${verb:-${COMP_WORDS[i]}} ;;
        esac
    done
    COMPREPLY=()
    case $previous:$verb:$word in
    --socket:* | --key:* | --module:* | --rules:*) compopt -o default 2>/dev/null ;;
    --state:sessions:*) _sanki_words "open valid invalid pending unverifiable" "$word" ;;
    --state:games:*) _sanki_words "running ended concluded" "$word" ;;
    --cadence:*) _sanki_words "blitz rapid byoyomi correspondence" "$word" ;;
    --variant:*) _sanki_words "chess ogi xiongqi" "$word" ;;
    --state:*) _sanki_words "valid invalid pending unverifiable" "$word" ;;
    --player:* | --reason:* | --since:* | --from:* | --until:* | --limit:* | --relay:* | --session:*) ;;
    *::-*) _sanki_words "--socket --json --help --version" "$word" ;;
    *:"$verb":-*) _sanki_words "--json --help $(_sanki_options "$program" "$verb")" "$word" ;;
    *::* | *:help:*)
        _sanki_words "$("$program" --help | sed -n '/^  --/q; s/^  \([a-z]\+\) .*/\1/p')" "$word"
        ;;
    *:import:* | *:export:* | *:backup:* | *:restore:* | *:verify:*) compopt -o default 2>/dev/null ;;
    esac
}

_sankid() {
    COMPREPLY=()
    case $3 in
    --config) compopt -o default 2>/dev/null ;;
    --state-dir) compopt -o dirnames 2>/dev/null ;;
    --listen | --relay) ;;
    *) _sanki_words "--help $(_sanki_options "$1" | sort -u)" "$2" ;;
    esac
}

complete -F _sankictl sankictl
complete -F _sankid sankid
