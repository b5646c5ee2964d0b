"""interfaces.py BUILD [OPERATION...]: times operations through every interface, on one core.

It prints the ratio of each case beside what a user would otherwise write, and then a summary.
"""

import functools
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import modlane
import plain
from python_targets import optional
from trials import keep_freed_memory, require, run_on_one_core

BITS = [31, 64, 256, 2048]
COUNTS = [1, 16, 1000, 100_000]
LARGE = 1000  # From so many items, nothing that multiplies may lose.
LONGEST_CALL = 2.0  # A case is left out if the one before says that it would take more seconds.
ONLY_ADD = {"add", "sub", "neg", "reduce", "sum", "jacobi", "gcd"}
BINARY = {"add", "sub", "mul", "pow", "dot", "multi_pow", "gcd", "crt"}
NO_MODULUS = {"gcd", "crt", "is_prime", "next_prime"}
NO_COMMAND = {"neg", "cumprod", "crt"}

Times = tuple[float, float]
"""The seconds of one call, for modlane and for its peer."""


@functools.cache
def prime(bits: int) -> int:
    """It is 3 modulo 4, so that a square root is a power."""
    p = random.Random(bits).getrandbits(bits - 2) | 1 << bits - 1
    while (p := modlane.next_prime(p)) % 4 != 3:
        pass
    return int(p)


@functools.cache
def residues(m: int, count: int, seed: int) -> list[int]:
    draw = random.Random(seed)
    return [draw.randrange(1, m) for _ in range(count)]


def operands(name: str, m: int, count: int) -> tuple[list[int], list[int]]:
    a = residues(m, count, 1)
    if name == "sqrt":
        a = [x * x % m for x in a]
    return [x | 1 for x in a] if name == "is_prime" else a, residues(m, count, 2)


def compare(ours: Callable[[], Any], theirs: Callable[[], Any], rounds: int) -> Times:
    def seconds(work: Callable[[], Any]) -> float:
        start, calls = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < 0.01 or not calls:
            work()
            calls += 1
        return elapsed / calls

    times = [(seconds(ours), seconds(theirs)) for _ in range(rounds)]
    return statistics.median(x for x, _ in times), statistics.median(y for _, y in times)


def native(build: Path, interface: str, name: str, m: int, count: int, rounds: int) -> Times:
    command = [build / "modlane_interfaces", interface, name, count, m, rounds]
    ours, theirs = map(float, subprocess.check_output(list(map(str, command))).split())
    return ours, theirs


def from_python(name: str, m: int, count: int, rounds: int) -> Times:
    a, b = operands(name, m, count)
    peer = plain.ON_LISTS[name]
    if m < 2**32 and name in plain.ON_ARRAYS:
        peer, (a, b) = plain.ON_ARRAYS[name], optional("numpy").array([a, b], "uint64")
    given = [a, b][: 1 + (name in BINARY)]
    arguments = (
        [given, [m, m - 2]]
        if name == "crt"
        else [*given, m][: len(given) + (name not in NO_MODULUS)]
    )
    ours = functools.partial(getattr(modlane, name), *arguments, threads=1)
    theirs = functools.partial(peer, a, b, m)
    first, second = ours(), theirs()
    require(first == second if isinstance(first, int) else list(first) == list(second))
    return compare(ours, theirs, rounds)


def from_command(build: Path, name: str, m: int, count: int, rounds: int) -> Times:
    a, b = operands(name, m, count)
    lines = [f"{x} {y}" for x, y in zip(a, b, strict=True)] if name in BINARY else map(str, a)
    text = "\n".join(lines).encode()

    def run(*command: Any) -> Callable[[], bytes]:
        return lambda: subprocess.check_output(list(map(str, command)), input=text)

    own = name.replace("_prime", "prime").replace("_", "-")
    ours = run(build / "modlane", own, *([] if name in NO_MODULUS else ["-m", m]))
    theirs = run(sys.executable, "-B", plain.__file__, name, m)
    require(ours() == theirs())
    return compare(ours, theirs, rounds)


def ratios(measure: Callable[[int, int], Times], start: float) -> dict[int, float]:
    """By the number of items. `start` is about the seconds that a call takes with none."""
    found: dict[int, float] = {}
    slowest = 0.0
    for before, count in zip([1, *COUNTS], COUNTS, strict=False):
        expected = max(0, slowest - start) * count / before
        if expected > LONGEST_CALL:
            break
        ours, theirs = measure(count, 1 if expected > 0.2 else 5)
        found[count], slowest = theirs / ours, max(ours, theirs)
    return found


def summary(by_bits: dict[int, dict[int, float]]) -> str:
    """The least ratio of the large batches, and the fewest items from which no case loses."""
    cases = [(ratio, count, bits) for bits in BITS for count, ratio in by_bits[bits].items()]
    least, _, bits = min(each for each in cases if each[1] >= LARGE)
    losing = max((count for ratio, count, _ in cases if ratio < 1), default=0)
    if least < 1:
        return f"**{least:.2f}** at {bits:,} bits"
    return f"{least:.1f}, from {min(count for count in COUNTS if count > losing):,}"


def main() -> bool:
    keep_freed_memory()
    build = Path(sys.argv[1])
    interfaces: dict[str, Callable[[str, int, int, int], Times]] = {
        "C++": functools.partial(native, build, "C++"),
        "C": functools.partial(native, build, "C"),
        "Python": from_python,
        "Command": functools.partial(from_command, build),
    }
    print("| Operation | Interface |", " | ".join(f"{bits} bits" for bits in BITS), "|")
    print("|---|---|" + "---|" * len(BITS))
    met, lines = True, [f"| Operation | {' | '.join(interfaces)} |", "|---|" + "--:|" * 4]
    for name in sys.argv[2:] or plain.ON_LISTS:
        cells = []
        for interface, measure in interfaces.items():
            if interface == "Command" and name in NO_COMMAND:
                cells.append("")
                continue
            start = max(measure(name, prime(BITS[0]), 1, 3))
            found = {
                bits: ratios(functools.partial(measure, name, prime(bits)), start) for bits in BITS
            }
            row = (" / ".join(f"{each:.2g}" for each in found[bits].values()) for bits in BITS)
            cells.append(summary(found))
            missed = name not in ONLY_ADD and cells[-1].startswith("**")
            met = met and not missed
            print(f"| `{name}` | {interface} | {' | '.join(row)} |{' MISSED' * missed}", flush=True)
        lines.append(f"| `{name}` | {' | '.join(cells)} |")
    print("", *lines, sep="\n")
    return met


if __name__ == "__main__":
    run_on_one_core(main)
