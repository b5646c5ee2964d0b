"""Instances for `modlane dlog`, with planted answers."""

import base64
import json
import random
import struct
import subprocess
import time
from pathlib import Path

from command import MODLANE, FolderTest


def times(k, point, a, p):
    def add(one, other):
        if one is None or other is None:
            return one or other
        (x, y), (u, v) = one, other
        if x == u and (y + v) % p == 0:
            return None
        slope = (3 * x * x + a) * pow(2 * y, -1, p) if x == u else (v - y) * pow(u - x, -1, p)
        third = (slope * slope - x - u) % p
        return [third, (slope * (x - third) - y) % p]

    total = None
    for bit in bin(k)[2:]:
        total = add(total, total)
        total = add(total, point) if bit == "1" else total
    return total


def planted(bits, seed=1, k=None):
    """An instance of prime order on y^2 = x^3 + a x, which has p + 1 points, and its answer."""
    rng = random.Random(seed)
    n = 1
    while n == 1 or any(pow(base, m - 1, m) != 1 for m in (n, 4 * n - 1) for base in (2, 3, 5)):
        n = rng.getrandbits(bits - 1) | 1 << (bits - 1) | 1
    p = 4 * n - 1
    x, y = rng.randrange(1, p), rng.randrange(p)
    a = (y * y * pow(x, -1, p) - x * x) % p
    base = times(4, [x, y], a, p)
    k = rng.randrange(n) if k is None else k
    return {"p": p, "a": a, "b": 0, "n": n, "P": base, "Q": times(k, base, a, p)}, k


def lines_of(path):
    return Path(path).read_text().split("\n")[2:-1] if Path(path).exists() else []


def is_points(record):
    """Points come before their search's walks, and the other records are text."""
    return record != "-" and b"\0" in base64.b64decode(record)


def records(path):
    """The steps and the (key, origin) pairs of each whole line of the first search's points."""
    rows = [line.split() for line in lines_of(path)]
    searches = [search for _, search, record in rows if is_points(record)]
    raw = [base64.b64decode(record) for _, search, record in rows if [search] == searches[:1]]
    return [(struct.unpack("<Q", r[:8])[0], list(struct.iter_unpack("<QQ", r[8:]))) for r in raw]


class InFolder(FolderTest):
    def write(self, instance, name="i.json"):
        Path(name).write_text(json.dumps(instance))

    def start(self, args, before=(), **options):
        child = subprocess.Popen(
            [*before, MODLANE, *args.split()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=options.pop("stderr", subprocess.PIPE),
            text=True,
            **options,
        )
        self.addCleanup(child.communicate)
        self.addCleanup(child.kill)
        return child

    def stopped_early(self, args, before=(), kill=subprocess.Popen.kill):
        """The records in "c" of a run that was killed before any two of its walks had met."""
        while True:
            Path("c").unlink(missing_ok=True)
            child = self.start(args, before)
            self.wait_until(child, lambda: lines_of("c"))
            kill(child)
            child.wait(60)
            seeds = {}
            marks = [mark for _, some in records("c") for mark in some]
            apart = all(seeds.setdefault(key, tag // 64) == tag // 64 for key, tag in marks)
            if marks and apart:
                return records("c")

    def wait_until(self, child, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertTrue(child.poll() is None or condition())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
