"""tidy.py BUILD: runs clang-tidy on every .cpp file, with the flags of that build folder.

clang-tidy spends much of a file's time parsing the system headers, so those of a folder that have
the same flags are joined into a unit that reads them once. A file that clashes with its neighbours,
or draws a finding among them, is then checked alone, and only what is found there is reported.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The default is 225,000 nodes a function. With a ninth of that, the analyser still takes longer
# than the parser and all other checks together.
BUDGET = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=5000"]
# From version 22 the checks pass over the system headers, which makes them five times as fast.
TIDY = ["clang-tidy-22", "--quiet", *(f"--extra-arg={word}" for word in BUDGET)]
# A macro or a target region would reach into the next file, and a unit has room for one main.
SOLITARY = re.compile(r"^(#define|#pragma|MODLANE_TARGET|int main\()", re.MULTILINE)


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )


def read_flags(build: str) -> dict[Path, tuple[str, ...]]:
    flags = {}
    for entry in json.loads(Path(build, "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[Path(entry["file"]).resolve()] = tuple(words[1 : words.index("-o")])
    return flags


def join(files: list[Path]) -> list[tuple[Path, str]]:
    """Each line with its file. An include that an earlier file had would count as a duplicate."""
    lines: list[tuple[Path, str]] = []
    for file in files:
        included = {line for _, line in lines if line.startswith("#include")}
        lines += [(file, line) for line in file.read_text().splitlines() if line not in included]
    return lines


def suspects(files: list[Path], flags: tuple[str, ...]) -> tuple[set[Path], bool]:
    """The files of a unit that its findings lead to, and whether the others were fully checked."""
    lines = join(files)
    # Beside the files, so that their .clang-tidy applies.
    with tempfile.NamedTemporaryFile(
        "w", dir=files[0].parent, prefix=".unit", suffix=".cc"
    ) as unit:
        unit.write("".join(line + "\n" for _, line in lines))
        unit.flush()
        done = run([*TIDY, unit.name, "--", *flags, "-Wno-shadow", "-ferror-limit=0"])
    if done.returncode == 0:
        return set(), True
    places = re.findall(r"^(\S+?):(\d+):\d+: (?:fatal )?(error|note): ", done.stdout, re.MULTILINE)
    inside = [(lines[int(line) - 1][0], kind) for path, line, kind in places if path == unit.name]
    if done.returncode != 1 or not inside:
        return set(files), True
    if any(path != unit.name and kind == "error" for path, _, kind in places):
        # A header's finding is told once, however many files lead to it.
        return {file for file, _ in inside}, False
    # The compiler's own errors stop the analyser.
    compiled = "[clang-diagnostic-" not in done.stdout
    return {file for file, kind in inside if kind == "error"} or set(files), compiled


def check_alone(build: str, file: Path) -> bool:
    target = ["--extra-arg=--target=aarch64-linux-gnu"] if file.name == "neon.cpp" else []
    done = run([*TIDY, "-p", build, *target, str(file)])
    if done.returncode != 0:
        print(f"{file}:\n{done.stdout}", flush=True)
    return done.returncode == 0


def check(build: str, files: list[Path], flags: tuple[str, ...]) -> bool:
    together, checked = files, False
    while len(together) > 1 and not checked:
        found, checked = suspects(together, flags)
        together = [file for file in together if file not in found]
    clean = together if checked else []
    verdicts = [check_alone(build, file) for file in files if file not in clean]
    return all(verdicts)


def main() -> None:
    build = sys.argv[1]
    flags = read_flags(build)
    names = subprocess.check_output(["git", "ls-files", "*.cpp"], text=True).splitlines()
    groups: dict[tuple[tuple[str, ...], Path], list[Path]] = defaultdict(list)
    for file in (Path(name).resolve() for name in names):
        alone = file not in flags or SOLITARY.search(file.read_text())
        groups[flags.get(file, ()), file if alone else file.parent].append(file)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = [pool.submit(check, build, files, key[0]) for key, files in groups.items()]
    sys.exit(0 if all(verdict.result() for verdict in verdicts) else 1)


if __name__ == "__main__":
    main()
