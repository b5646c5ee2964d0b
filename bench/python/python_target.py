"""The speed target of the Python module, as the table of docs/python.md. It needs gmpy2.

The two sides take turns on one core, on the same lists of int, and their results must agree. Times
are of this thread's CPU. The exit status is 1 if the target is missed.
"""

import importlib
import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import modlane

TURNS = 15
MUST = 5


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.thread_time()
    result = work()
    return time.thread_time() - start, result


def row(name: str, peer_name: str, ours: Callable[[], Any], peer: Callable[[], Any]) -> float:
    """Prints the medians, and gives that of the turns' ratios."""
    items = len(ours())
    turns = []
    for _ in range(TURNS):
        (our_time, our_result), (peer_time, peer_result) = timed(ours), timed(peer)
        if our_result != peer_result:
            sys.exit("the results differ")
        turns.append((our_time, peer_time))
    our_time, peer_time = (
        statistics.median(side) / items * 1e6 for side in zip(*turns, strict=True)
    )
    low, ratio, high = statistics.quantiles((theirs / mine for mine, theirs in turns), n=4)
    times = f"{our_time:.4g} µs | {peer_name} | {peer_time:.4g} µs"
    print(f"| {name} | {times} | {ratio:.2f} ({low:.2f}-{high:.2f}) |")
    return ratio


def main() -> None:
    gmpy2 = importlib.import_module("gmpy2")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    draw = random.Random(1).getrandbits
    m, e = draw(2048) | 1 << 2047 | 1, draw(2048) | 1 << 2047
    bases = [draw(2048) % m for _ in range(256)]

    def power(name: str, **keywords: Any) -> float:
        return row(
            name,
            "`gmpy2.powmod_base_list`",
            lambda: modlane.pow(bases, e, m, threads=1, **keywords),
            lambda: gmpy2.powmod_base_list(bases, e, m),
        )

    print(f"gmpy2 {gmpy2.version()}, {gmpy2.mp_version()}; back ends: {modlane.backends()}\n")
    print("| Work | modlane | Peer | Its time | Ratio (quartiles) |\n|---|--:|---|--:|--:|")
    ratio = power("`pow`, 2048 bits")
    power("The same, `vartime=True`", vartime=True)
    if "avx2" in modlane.backends():
        power('The same, `backend="avx2"`', backend="avx2")

    n = draw(256) | 1 << 255 | 1
    a, b = ([draw(256) % n for _ in range(100_000)] for _ in range(2))
    row(
        "`mul`, 256 bits",
        "`x * y % m`",
        lambda: modlane.mul(a, b, n, threads=1),
        lambda: [x * y % n for x, y in zip(a, b, strict=True)],
    )
    if "avx512ifma" not in modlane.backends():
        print("\nThe target is not judged: it assumes AVX-512 IFMA.")
    elif ratio < MUST:
        sys.exit(f"the first row is below its Must of {MUST}")


if __name__ == "__main__":
    main()
