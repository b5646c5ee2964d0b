#compdef modlane
# Commands and options are read from the command's own help, so they are those of the one installed.
local -a choices
if ((CURRENT == 2)); then
  choices=(${(f)"$(${~words[1]} --help | sed -nE 's/^  ([a-z][a-z0-9-]*)  +/\1:/p')"})
  _describe command choices
elif [[ $words[CURRENT-1] == --backend ]]; then
  compadd auto $(${~words[1]} info | sed -nE 's/^  ([a-z0-9]+) +usable.*/\1/p')
elif [[ $PREFIX == -* ]]; then
  choices=(${(f)"$(${~words[1]} $words[2] --help 2>/dev/null |
    sed -nE 's/^  (-[^ ,]+,)?(-[^ ]+)( [^ ]+)* */\2:/p')"})
  _describe option choices
else
  _files
fi
