"""The speed targets of a lone product from Python, by this thread's CPU time."""

import random
import time
from collections.abc import Callable
from typing import Any

import modlane
from python_targets import optional
from trials import Row, Timer, keep_freed_memory, report, require, run_on_one_core, unless

ITEMS = 100_000


def timer(work: Callable[[], Any], expected: list[int]) -> Timer:
    def seconds_each() -> float:
        work()  # As in a loop, the last result's memory is at hand.
        start = time.thread_time()
        result = work()
        elapsed = time.thread_time() - start
        require(list(result) == expected)
        return elapsed / ITEMS

    return seconds_each


def products(a: list[Any], b: list[Any], m: Any) -> list[Any]:
    return [x * y % m for x, y in zip(a, b, strict=True)]


def word_row(draw: random.Random, dtype: str) -> Row:
    numpy, p = optional("numpy"), 2**31 - 1
    x, y = ([draw.randrange(p) for _ in range(ITEMS)] for _ in range(2))
    a, b = (numpy and numpy.array(each, dtype) for each in (x, y))
    expected = products(x, y, p)
    return Row(
        f"`mul` on arrays of `{dtype}`, 31 bits",
        timer(lambda: modlane.mul(a, b, p, threads=1), expected),
        "NumPy's `a * b % p`",
        timer(lambda: a.astype("uint64", copy=False) * b % p, expected),
        1.5,
        unless(bool(numpy), "NumPy"),
    )


def list_row(draw: random.Random, kind: Any, name: str, threshold: float) -> Row:
    m = draw.getrandbits(256) | 1 << 255 | 1
    a, b = ([(kind or int)(draw.randrange(m)) for _ in range(ITEMS)] for _ in range(2))
    own, expected = (kind or int)(m), products(a, b, m)
    return Row(
        f"`mul` on lists of `{name}`, 256 bits",
        timer(lambda: modlane.mul(a, b, m, threads=1), expected),
        "`x * y % m`",
        timer(lambda: products(a, b, own), expected),
        threshold,
        unless(bool(kind), "gmpy2"),
    )


def main() -> bool:
    keep_freed_memory()
    draw, gmpy2 = random.Random(1), optional("gmpy2")
    rows = [
        word_row(draw, "uint64"),
        word_row(draw, "uint32"),
        list_row(draw, int, "int", 2.5),
        list_row(draw, gmpy2 and gmpy2.mpz, "mpz", 1),
    ]
    return report(rows, rounds=15)


if __name__ == "__main__":
    run_on_one_core(main)
