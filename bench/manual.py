"""manual.py BUILD [PROGRAM...]: runs benchmarks, and puts their figures in docs/performance.md.

By default it runs them all. It needs matplotlib, and what the programs in Python need. The exit
status is 1 if a target was missed, and 2 if a program failed, as when results differ from a peer's.
"""

import importlib
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/performance.md"
TIME = r"([\d.e+]+) (ns|µs)"
POINT = re.compile(
    rf"\| (.+), at (\d+) (\w+) \| {TIME} \| GMP \| {TIME} \| (\S+) \((\S+)-(\S+)\) \|"
)


class Point(NamedTuple):
    x: int
    per_second: float
    peer_per_second: float
    ratio: float
    low: float
    high: float


def commands(build: Path) -> dict[str, list[str]]:
    names = ["modlane_sizes", "modlane_scaling", "modlane_reductions", "modlane_spu_cycles"]
    programs = [*sorted(build.glob("modlane*_targets")), *(build / name for name in names)]
    found = {each.name.removeprefix("modlane_"): [str(each)] for each in programs}
    found["dlog_steps"] = [str(build / "modlane_dlog_targets"), "steps"]
    found["ecies"] = [sys.executable, str(ROOT / "bench/ecies/targets.py"), str(build / "modlane")]
    found["python"] = [sys.executable, str(ROOT / "bench/python/python_target.py")]
    return found


def run(command: list[str]) -> tuple[int, str]:
    """Shows the output as it comes. Only a missed target leaves a status of 1."""
    lines = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as program:
        for line in program.stdout or []:
            print(line, end="", flush=True)
            lines.append(line)
    text = "".join(lines)
    if program.returncode == 0:
        return 0, text
    return 1 if program.returncode == 1 and "MISSED" in text else 2, text


def rewrite(block: str, text: str) -> None:
    start, end = f"<!-- {block} -->\n", f"<!-- end of {block} -->\n"
    before, rest = PAGE.read_text("utf-8").split(start)
    PAGE.write_text(before + start + text + end + rest.split(end)[1], "utf-8")


def read_points(table: str, unit: str) -> dict[str, list[Point]]:
    def rate(time: str, time_unit: str) -> float:
        return (1e9 if time_unit == "ns" else 1e6) / float(time)

    series = defaultdict(list)
    for name, x, x_unit, *rest in POINT.findall(table):
        if x_unit == unit:
            ours, theirs = rate(*rest[0:2]), rate(*rest[2:4])
            series[name].append(Point(int(x), ours, theirs, *map(float, rest[4:])))
    return series


def new_axes(title: str, x_label: str, y_label: str) -> Any:
    axes = importlib.import_module("matplotlib.figure").Figure(figsize=(7, 3.8)).subplots()
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.3)
    return axes


def save(axes: Any, name: str) -> None:
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    # Text stays text, and equal figures give equal files.
    settings = {"svg.fonttype": "none", "svg.hashsalt": "modlane"}
    with importlib.import_module("matplotlib").rc_context(settings):
        axes.figure.savefig(PAGE.with_name(name), bbox_inches="tight", metadata={"Date": None})


def plot(table: str) -> None:
    axes = new_axes("Constant-time pow on one core", "Bits", "Times the speed of mpz_powm")
    for name, points in read_points(table, "bits").items():
        x, _, _, ratio, low, high = zip(*points, strict=True)
        (line,) = axes.plot(x, ratio, marker="o", label=name)
        axes.fill_between(x, low, high, color=line.get_color(), alpha=0.2)
    axes.axhline(1, color="grey", linestyle="--", label="GMP")
    axes.set_ylim(bottom=0)
    save(axes, "speed-by-size.svg")

    axes = new_axes("Throughput on one core; dashed is GMP", "Items in a call", "Items a second")
    axes.set_yscale("log")
    for name, points in read_points(table, "items").items():
        x, ours, theirs, *_ = zip(*points, strict=True)
        (line,) = axes.plot(x, ours, marker="o", label=name)
        axes.plot(x, theirs, linestyle="--", color=line.get_color())
    save(axes, "speed-by-batch.svg")


def main() -> int:
    known = commands(Path(sys.argv[1]))
    chosen = sys.argv[2:] or list(known)
    if not set(chosen) <= set(known):
        print("choose from:", *known, file=sys.stderr)
        return 2
    statuses = {}
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        statuses[name], text = run(known[name])
        if statuses[name] == 2:
            continue
        if name in ("targets", "dlog_targets", "dlog_steps"):
            rewrite(name, text)
        elif name == "sizes":
            rewrite(name, text.splitlines(keepends=True)[-1])
        elif name == "scaling":
            plot(text)
    print()
    for name, status in statuses.items():
        print(f"{name}: {['no target missed', 'MISSED a target', 'FAILED'][status]}")
    return max(statuses.values())


if __name__ == "__main__":
    sys.exit(main())
