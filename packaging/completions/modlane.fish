# Commands and options are read from the command's own help, so they are those of the one installed.
function __modlane_options
    modlane (commandline -opc)[2] --help 2>/dev/null |
        string replace -rf '^  (?:-[^ ,]+,)?(-\S+)(?: \S+)* *' '$1\t'
end

complete -c modlane -n __fish_use_subcommand -f \
    -a '(modlane --help | string replace -rf "^  ([a-z][a-z0-9-]*)  +" \'$1\t\')'
complete -c modlane -n 'not __fish_use_subcommand; and string match -q -- "-*" (commandline -ct)' \
    -a '(__modlane_options)'
complete -c modlane -n 'not __fish_use_subcommand' -l backend -x \
    -a 'auto (modlane info | string replace -rf "^  (\w+) +usable.*" \'$1\')'
