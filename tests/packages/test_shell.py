"""The manual page and the completions under MODLANE_PREFIX, whose command is on the PATH."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

SHARE = Path(os.environ["MODLANE_PREFIX"], "share")
CASES = {
    "po": "pow",
    "pow --vart": "--vartime",
    "ecm -sig": "-sigma",
    "mul --backend p": "portable",
}


def output(*command):
    return subprocess.check_output(command, text=True, stderr=subprocess.STDOUT)


class Shell(unittest.TestCase):
    def test_the_manual_has_every_command_and_option(self):
        page = output("groff", "-man", "-ww", "-Tascii", "-P-cbou", SHARE / "man/man1/modlane.1")
        self.assertNotIn("warning", page)
        commands = re.findall(r"^  ([a-z][a-z-]*)  ", output("modlane", "--help"), re.MULTILINE)
        self.assertLessEqual({"multi-pow", "serve"}, set(commands))
        text = "".join(page.split())
        for command in commands:
            for line in output("modlane", command, "--help").splitlines():
                if line not in ("Options:", "Positionals:", "Subcommands:"):
                    self.assertTrue("".join(line.removeprefix("Usage:").split()) in text, line)

    def test_bash(self):
        script = """source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _modlane "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
        file = SHARE / "bash-completion/completions/modlane"
        for typed, word in {**CASES, "add --reduction bar": "barrett"}.items():
            self.assertEqual(
                output("bash", "-c", script, file, "modlane", *typed.split()), word + "\n"
            )

    @unittest.skipUnless(shutil.which("fish"), "needs fish")
    def test_fish(self):
        file = SHARE / "fish/vendor_completions.d/modlane.fish"
        for typed, word in CASES.items():
            offered = output("fish", "-Nc", f"source {file}; complete -C 'modlane {typed}'")
            self.assertEqual(offered.split()[0], word)

    @unittest.skipUnless(shutil.which("zsh"), "needs zsh")
    def test_zsh(self):
        # Completion needs a terminal, so Tab is typed into one.
        script = """zmodload zsh/zpty; zpty shell zsh -f
            zpty -w shell "fpath+=$0; autoload compinit; compinit -uD; bindkey -e"
            zpty -w shell "modlane $1"$'\\t\\Caprintf "<%s>" '
            zpty -w shell exit; zpty -r shell"""
        for typed, word in CASES.items():
            self.assertIn(
                f"<{word}>", output("zsh", "-fc", script, SHARE / "zsh/site-functions", typed)
            )


if __name__ == "__main__":
    unittest.main()
