"""What a Python user would write without modlane.

As a program, `plain.py OPERATION M` does the same for the lines of its input.
"""

import functools
import importlib
import itertools
import math
import operator
import sys
from collections.abc import Callable
from typing import Any

Operation = Callable[[Any, Any, int], Any]


@functools.cache
def gmpy2() -> Any:
    return importlib.import_module("gmpy2")


def powers(a: list[int], b: list[int], m: int) -> list[int]:
    powmod, modulus = gmpy2().powmod, gmpy2().mpz(m)
    return [powmod(x, e, modulus) for x, e in zip(a, b, strict=True)]


def roots(a: list[int], _: Any, m: int) -> list[int]:
    return [min(r, m - r) for r in gmpy2().powmod_base_list(a, (m + 1) // 4, m)]


def joined(a: list[int], b: list[int], m: int) -> list[int]:
    other = m - 2
    inverse = pow(m, -1, other)
    return [x + (y - x) * inverse % other * m for x, y in zip(a, b, strict=True)]


def product(a: list[int], _: Any, m: int) -> int:
    total = 1
    for x in a:
        total = total * x % m
    return total


ON_LISTS: dict[str, Operation] = {
    "add": lambda a, b, m: [(x + y) % m for x, y in zip(a, b, strict=True)],
    "sub": lambda a, b, m: [(x - y) % m for x, y in zip(a, b, strict=True)],
    "neg": lambda a, _, m: [-x % m for x in a],
    "reduce": lambda a, _, m: [x % m for x in a],
    "sum": lambda a, _, m: sum(a) % m,
    "mul": lambda a, b, m: [x * y % m for x, y in zip(a, b, strict=True)],
    "sqr": lambda a, _, m: [x * x % m for x in a],
    "inv": lambda a, _, m: list(map(gmpy2().invert, a, itertools.repeat(gmpy2().mpz(m)))),
    "pow": powers,
    "prod": product,
    "dot": lambda a, b, m: sum(map(operator.mul, a, b)) % m,
    "cumprod": lambda a, _, m: list(itertools.accumulate(a, lambda x, y: x * y % m)),
    "multi_pow": lambda a, b, m: product(powers(a, b, m), None, m),
    "sqrt": roots,
    "jacobi": lambda a, _, m: list(map(gmpy2().jacobi, a, itertools.repeat(gmpy2().mpz(m)))),
    "gcd": lambda a, b, _: list(map(math.gcd, a, b)),
    "crt": joined,
    "is_prime": lambda a, _, m: list(map(gmpy2().is_prime, a, itertools.repeat(24))),
    "next_prime": lambda a, _, m: list(map(gmpy2().next_prime, a)),
}

# For uint64 arrays and a modulus below 2^32.
ON_ARRAYS: dict[str, Operation] = {
    "add": lambda a, b, m: (a + b) % m,
    "sub": lambda a, b, m: (a + m - b) % m,
    "neg": lambda a, _, m: (m - a) % m,
    "reduce": lambda a, _, m: a % m,
    "sum": lambda a, _, m: a.sum() % m,
    "mul": lambda a, b, m: a * b % m,
    "sqr": lambda a, _, m: a * a % m,
    "dot": lambda a, b, m: (a * b % m).sum() % m,
}


def main(name: str, m: int) -> None:
    rows = [line.split() for line in sys.stdin]
    a, b = [int(row[0]) for row in rows], [int(row[1]) for row in rows if row[1:]]
    results = ON_LISTS[name](a, b, m)
    if name == "is_prime":
        results = ["prime" if each else "not prime" for each in results]
    print("\n".join(map(str, results)) if isinstance(results, list) else results)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
