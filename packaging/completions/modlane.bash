# shellcheck shell=bash
# Commands and options are read from the command's own help, so they are those of the one installed.
_modlane() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} choices
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help | sed -nE 's/^  ([a-z][a-z0-9-]*)  .*/\1/p')"
  elif [[ $previous == --backend ]]; then
    choices="auto $("$program" info | sed -nE 's/^  ([a-z0-9]+) +usable.*/\1/p')"
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | sed -nE 's/^  (-[^ ]+).*/\1/p' | tr , ' ')
  elif [[ $previous == --?* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | grep -F -- "  $previous " |
      sed -n 's/.*  One of //p' | tr -d ,)
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}
complete -o default -F _modlane modlane
