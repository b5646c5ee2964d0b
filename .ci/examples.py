"""examples.py PAGE... [--only LANGUAGE...]: runs pages' examples against an installed modlane.

An example is a fenced block that names its language. Those of a page run in order, in one new
folder. A word after the language, as in "```sh skip=gpu", leaves one out, and a block marked
"```text output" holds what the example before it must print. docs/internals/testing.md lists the
marks. The environment must lead to the command, the module and the libraries.
"""

import argparse
import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FENCE = re.compile(r"^( *)```(\S*) *(.*)\n((?s:.*?))^\1```$", re.MULTILINE)
MARKS = {f"skip={reason}" for reason in ("gpu", "cluster", "slow", "setup")}
SECONDS = 120


class Failure(Exception):
    pass


def shell(script: str, folder: Path, check: bool = True) -> str:
    """Gives both output streams. Whatever the script leaves running is stopped."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            ["timeout", str(SECONDS), "bash", "-eo", "pipefail", "-c", script],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        status = process.wait()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        log.seek(0)
        printed = log.read()
    if check and status != 0:
        raise Failure(f"{printed}exit status {status}")
    return printed


def expect(printed: str, shown: str) -> None:
    """In what the page shows, ... stands for any text."""
    if not re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.DOTALL):
        raise Failure(f"it printed:\n{printed}but the page has:\n{shown}")


def console(text: str, folder: Path) -> None:
    """Each command must print what follows it."""
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
    if not steps:
        raise Failure("no line starts with $")
    for command, shown in steps:
        expect(shell(command, folder, check=not shown), shown)


def through(file: str, script: str) -> Callable[[str, Path], str]:
    def run(text: str, folder: Path) -> str:
        (folder / file).write_text(text)
        return shell(script, folder)

    return run


def pycon(text: str, folder: Path) -> None:
    through("session", "python3 -m doctest session")(">>> import modlane\n" + text, folder)


def cpp(text: str, folder: Path) -> str:
    """A fragment becomes the body of main, with the usual headers."""
    if "int main" not in text:
        headers = re.findall(r"^#include .*\n", text, re.MULTILINE)
        body = re.sub(r"^#include .*\n", "", text, flags=re.MULTILINE)
        text = "#include <iostream>\n#include <modlane/modlane.hpp>\n" + "".join(headers)
        text += f"using namespace modlane;\nint main() {{\n{body}}}\n"
    build = "c++ -std=c++20 main.cpp $(pkg-config --cflags --libs modlane)"
    return through("main.cpp", f"{build} && ./a.out")(text, folder)


def cmake(text: str, folder: Path) -> None:
    """The lines go into a project that has the target my_program."""
    (folder / "my_program.cpp").write_text("#include <modlane/status.hpp>\nint main() {}\n")
    start = "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\n"
    start += "add_executable(my_program my_program.cpp)\n"
    through("CMakeLists.txt", "cmake -B user && cmake --build user")(start + text, folder)


RUNNERS: dict[str, Callable[[str, Path], object]] = {
    "sh": shell,
    "console": console,
    "python": through("example.py", "python3 example.py"),
    "pycon": pycon,
    "c": through("main.c", "cc main.c $(pkg-config --cflags --libs modlane-c) -lgmp && ./a.out"),
    "cpp": cpp,
    "cmake": cmake,
    "json": lambda text, _: json.loads(text),
}


def check_page(page: Path, only: list[str]) -> bool:
    source, report, passed = page.read_text(), "", True
    printed: object = None
    before = ""
    with tempfile.TemporaryDirectory() as name:
        for linked in ("scripts", "examples"):
            Path(name, linked).symlink_to(ROOT / linked)
        for block in FENCE.finditer(source):
            _, language, mark, text = block.groups()
            if (language in ("", "text") and not mark) or (only and language not in only):
                continue
            if mark == "continued":
                mark, text = "", before + text
            before = text
            verdict = f"skipped ({mark[5:]})" if mark in MARKS else "passed"
            try:
                if (language, mark) == ("text", "output"):
                    expect(str(printed), textwrap.dedent(text))
                elif mark not in MARKS:
                    if mark or language not in RUNNERS:
                        raise Failure("this language or mark is unknown")
                    printed = RUNNERS[language](textwrap.dedent(text), Path(name))
            except (Failure, json.JSONDecodeError) as failure:
                verdict, passed = f"FAILED\n{failure}", False
            line = source.count("\n", 0, block.start()) + 1
            report += f"{page}:{line}: {language} {verdict}\n"
    for language in only:
        if f": {language} passed" not in report:
            report, passed = f"{report}{page}: no {language} example passed\n", False
    print(report, end="", flush=True)
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", default=[])
    arguments = parser.parse_args()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda page: check_page(page, arguments.only), arguments.pages))
    sys.exit(0 if all(verdicts) else 1)
