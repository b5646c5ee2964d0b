"""The speed targets of the Python module, by this thread's CPU time."""

import importlib.util
import operator
import random
import time
from collections.abc import Callable
from typing import Any

import modlane
from trials import Row, Timer, report, require, run_on_one_core, unless


def optional(module: str) -> Any:
    return importlib.util.find_spec(module) and importlib.import_module(module)


def timer(work: Callable[[], Any], expected: Any, items: int | None = None) -> Timer:
    def seconds_each() -> float:
        start = time.thread_time()
        result = work()
        elapsed = time.thread_time() - start
        require(result == expected)
        return elapsed / (items or len(expected))

    return seconds_each


def power_rows(draw: Callable[[int], int]) -> list[Row]:
    m, e = draw(2048) | 1 << 2047 | 1, draw(2048) | 1 << 2047
    bases = [draw(2048) % m for _ in range(256)]
    gmpy2 = optional("gmpy2")
    powers = gmpy2.powmod_base_list(bases, e, m) if gmpy2 else []

    def row(name: str, backend: str, threshold: float = 0, vartime: bool = False) -> Row:
        return Row(
            f"{name} on lists, 2048 bits, {backend}",
            timer(
                lambda: modlane.pow(bases, e, m, vartime=vartime, backend=backend, threads=1),
                powers,
            ),
            "gmpy2",
            timer(lambda: gmpy2.powmod_base_list(bases, e, m), powers),
            threshold,
            unless(backend in modlane.backends(), backend) or unless(bool(gmpy2), "gmpy2"),
        )

    return [
        row("`pow`", "avx512ifma", threshold=5),
        row("`pow` with `vartime=True`", "avx512ifma", vartime=True),
        row("`pow`", "avx2"),
    ]


def dot_rows(draw: Callable[[int], int]) -> list[Row]:
    count, m = 100_000, draw(254) | 1 << 253 | 1
    a, b = ([draw(254) % m for _ in range(count)] for _ in range(2))
    expected = sum(map(operator.mul, a, b)) % m
    gmpy2, numpy = optional("gmpy2"), optional("numpy")
    x, y = (list(map(gmpy2.mpz, each)) if gmpy2 else [] for each in (a, b))
    u, v = (numpy and modlane.to_limbs(each) for each in (a, b))

    def row(backend: str, threshold: float) -> Row:
        return Row(
            f"`dot` on limb arrays, 254 bits, {backend}",
            timer(lambda: modlane.dot(u, v, m, backend=backend, threads=1), expected, count),
            "A gmpy2 loop",
            timer(lambda: sum(map(operator.mul, x, y)) % m, expected, count),
            threshold,
            unless(backend in modlane.backends(), backend)
            or unless(bool(gmpy2), "gmpy2")
            or unless(bool(numpy), "NumPy"),
        )

    return [row("avx512ifma", 8), row("avx2", 1)]


def many_powers_rows(draw: Callable[[int], int]) -> list[Row]:
    count, m = 10_000, draw(4096) | 1 << 4095 | 1
    bases, exponents = [draw(4096) % m for _ in range(count)], [draw(256) for _ in range(count)]
    same = [bases[0]] * count
    # The peer is slow, so it takes a tenth of the items.
    some = bases[: count // 10], exponents[: count // 10]
    each = timer(lambda: modlane.pow(*some, m, threads=1), modlane.pow(*some, m, vartime=True))
    powers = modlane.pow(same, exponents, m)
    product = modlane.prod(modlane.pow(bases, exponents, m), m)

    def row(name: str, work: Callable[[], Any], expected: Any, threshold: float) -> Row:
        return Row(
            f"{name}, 4096 bits",
            timer(work, expected, count),
            "`pow` with a base each",
            each,
            threshold if "avx512ifma" in modlane.backends() else 0,
        )

    def fixed(vartime: bool) -> Callable[[], Any]:
        return lambda: modlane.pow(bases[0], exponents, m, vartime=vartime, threads=1)

    def multi(vartime: bool) -> Callable[[], Any]:
        return lambda: modlane.multi_pow(bases, exponents, m, vartime=vartime, threads=1)

    return [
        row("`pow` of one base", fixed(False), powers, 3.5),
        row("`pow` of one base with `vartime=True`", fixed(True), powers, 6),
        row("`multi_pow`", multi(False), product, 2.2),
        row("`multi_pow` with `vartime=True`", multi(True), product, 5),
    ]


def main() -> bool:
    draw = random.Random(1).getrandbits
    rows = [*power_rows(draw), *dot_rows(draw), *many_powers_rows(draw)]
    return report(rows, rounds=15)


if __name__ == "__main__":
    run_on_one_core(main)
