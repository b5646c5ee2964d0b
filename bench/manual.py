"""manual.py BUILD [PROGRAM...]: runs benchmarks, and puts their figures in the docs and the README.

By default it runs them all. The exit status is 1 if a target was missed, and 2 if a program failed,
as when results differ from a peer's. Such a program's tables stay as they were.
"""

import importlib.util
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import headline
import machine
import pages
import plots
from trials import unless

VERDICTS = ["no target missed", "MISSED a target", "FAILED"]
GATES_SKIPPED = 77


def paragraphs(output: str) -> list[str]:
    return output.split("\n\n")


def last_line(output: str) -> list[str]:
    return output.splitlines()[-1:]


def plotted(output: str) -> list[str]:
    plots.plot(output)
    return [plots.break_even(output)]


class Program(NamedTuple):
    command: list[str | Path]
    blocks: list[str]
    texts: Callable[[str], list[str]] = paragraphs
    """Makes each block's text from the output."""
    lacks: str = ""


def programs(build: Path) -> dict[str, Program]:
    def built(name: str, *blocks: str) -> Program:
        return Program([build / f"modlane_{name}"], list(blocks))

    def script(path: str, *arguments: Path) -> list[str | Path]:
        return [sys.executable, pages.ROOT / path, *arguments]

    modlane, gpu = build / "modlane", build / "modlane_gpu"
    has_gpu = gpu.exists() and "cuda" in machine.usable_backends(modlane)
    return {
        "targets": built("targets", "products", "powers", "widths", "special", "special elsewhere"),
        "sizes": Program([build / "modlane_sizes"], ["sizes"], last_line),
        "scaling": Program([build / "modlane_scaling"], ["break-even"], plotted),
        "curve_targets": built("curve_targets", "curves", "signing"),
        "group_targets": built("group_targets", "groups"),
        "ecies": Program(script("bench/ecies_targets.py", modlane), ["ecies", "latency"]),
        "ecm_targets": built("ecm_targets", "ecm"),
        "factor_targets": built("factor_targets", "factor"),
        "dlog_targets": built("dlog_targets", "walks", "logarithms"),
        "dlog_steps": Program([build / "modlane_dlog_targets", "steps"], ["steps"]),
        "dlog_jobs": Program([build / "modlane_dlog_targets", "jobs"], ["logarithm jobs"]),
        "python": Program(script("bench/python_targets.py"), ["python"]),
        "width": built("width", "width"),
        "python_width": Program(script("bench/width.py"), ["python width"]),
        "interfaces": Program(
            script("bench/interfaces.py", build),
            ["interfaces"],
            lambda output: paragraphs(output)[-1:],
        ),
        "jobs": Program(script("bench/job_targets.py"), ["jobs"]),
        "losses": built("losses", "losses"),
        "reductions": built("reductions", "papers"),
        "spu_cycles": built("spu_cycles", "cycles"),
        "cuda_gates": Program(
            script("tests/cuda/gates.py", build / "libmodlane.a"),
            ["gates"],
            last_line,
            unless(gpu.exists(), "a build with CUDA"),
        ),
        "cuda_counts": Program(
            script("bench/cuda/counts.py", build),
            ["counts"],
            lambda output: [output],
            unless((build / "modlane_emulated").exists(), "a build with CUDA"),
        ),
        "gpu": Program([gpu], ["gpu"], lambda output: [output], unless(has_gpu, "a GPU")),
    }


def run(program: Program) -> tuple[int, str]:
    """Gives an index of VERDICTS, and the output, which it also shows as it comes."""
    output = ""
    if program.lacks:
        print(output := f"skipped: needs {program.lacks}")
        return 0, output
    with subprocess.Popen(program.command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        for line in process.stdout or []:
            print(line, end="", flush=True)
            output += line
    if process.returncode in (0, GATES_SKIPPED):
        return 0, output
    return 1 if process.returncode == 1 and "MISSED" in output else 2, output


def record(name: str, known: dict[str, Program], output: str, description: str) -> None:
    """Rewrites the program's blocks, and what depends on them."""
    texts = known[name].texts(output)
    for block, text in dict(zip(known[name].blocks, texts, strict=True)).items():
        pages.rewrite(block, pages.without_thresholds(text))
    machines = machine.read_list(pages.read("machines"), list(known)) | {name: description}
    pages.rewrite("machines", machine.write_list(machines))

    quoted = [each for each in known if set(known[each].blocks) & set(headline.BLOCKS)]
    processors = sorted({machines[each].split(";")[0] for each in quoted})
    pages.rewrite(
        "headline", f"Measured on one core: {' or '.join(processors)}.\n\n{headline.table()}"
    )


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    known = programs(build)
    chosen = sys.argv[2:] or list(known)
    if not set(chosen) <= set(known):
        print("choose from:", *known, file=sys.stderr)
        return 2
    if "scaling" in chosen and not importlib.util.find_spec("matplotlib"):
        print("scaling needs matplotlib", file=sys.stderr)
        return 2
    print(description := machine.describe(build))
    worst, summary = 0, []
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        start = time.monotonic()
        status, output = run(known[name])
        if status < 2:
            record(name, known, output, description)
        skipped = output.count("skipped: ")
        verdict = "skipped" if output.startswith("skipped: ") else VERDICTS[status]
        rows = f", rows skipped: {skipped}" if skipped and verdict != "skipped" else ""
        summary.append(f"{name}: {verdict}{rows} ({time.monotonic() - start:.0f} s)")
        worst = max(worst, status)
    print("", *summary, sep="\n")
    return worst


if __name__ == "__main__":
    sys.exit(main())
