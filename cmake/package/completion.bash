# shellcheck shell=bash
# Bash completion for Samovar's programs. Options and commands come from the program's own --help.

_samovar_complete() {
  local program=$1 word=$2 previous=$3 choices
  [[ $previous == [=:] ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word == [=:] ]] && word=
  if [[ $previous == *-level ]]; then
    choices="Nothing Error Minimal Basic Detailed Debug Rowlevel"
  elif [[ $word == -* ]]; then
    choices=$("$program" --help | grep -oE -- '(^| |,)--?[a-zA-Z][a-zA-Z-]*' | tr -d ' ,')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word" | sort -u)
}

complete -o default -F _samovar_complete pan pan.sh kitchen kitchen.sh samovar etlauto
