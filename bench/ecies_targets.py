"""ecies_targets.py MODLANE: the speed targets of decrypt and serve, and the service's latency.

The peer is a version of the package cryptography that has HPKE. Everything runs on one core, the
HTTP client too.
"""

import contextlib
import functools
import http.client
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator
from pathlib import Path

from machine import usable_backends
from trials import Row, Timer, duration, report, require, run_on_one_core, unless

ITEMS = 100_000
HPKE = "cryptography.hazmat.primitives.hpke"


class Workload:
    """Messages of 64 bytes in HPKE with X25519, HKDF-SHA256 and AES-128-GCM."""

    def __init__(self, modlane: str, folder: Path) -> None:
        self.modlane = modlane
        self.folder = folder
        self.key = ["--format", "hpke", "--key", str(folder / "key"), "--threads", "1"]
        subprocess.check_output([modlane, "keygen", "--curve", "x25519", "--out", folder / "key"])
        self.plaintexts = [b64encode(os.urandom(64)).decode() for _ in range(ITEMS)]
        lines = "\n".join(self.plaintexts)
        sealed = subprocess.check_output([modlane, "encrypt", *self.key], input=lines, text=True)
        (folder / "sealed").write_text(sealed)
        self.messages = sealed.split()

    def command(self, backend: str = "auto") -> float:
        arguments = [self.modlane, "decrypt", *self.key, "--backend", backend]
        with (self.folder / "opened").open("w") as out:
            start = time.perf_counter()
            subprocess.run([*arguments, self.folder / "sealed"], stdout=out, check=True)
            elapsed = time.perf_counter() - start
        require((self.folder / "opened").read_text().split() == self.plaintexts)
        return elapsed / ITEMS

    def cryptography(self) -> float:
        """Only the calls count: not its start, and no base64."""
        hpke = importlib.import_module(HPKE)
        pem = importlib.import_module("cryptography.hazmat.primitives.serialization")
        key = pem.load_pem_private_key((self.folder / "key").read_bytes(), None)
        suite = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_128_GCM)
        messages = [b64decode(each) for each in self.messages[:3000]]
        start = time.perf_counter()
        opened = [suite.decrypt(each, key) for each in messages]
        elapsed = time.perf_counter() - start
        require([b64encode(each).decode() for each in opened] == self.plaintexts[:3000])
        return elapsed / len(messages)

    def requests(self, port: int, size: int, count: int) -> list[float]:
        """Each request's seconds, from sending its first byte to reading the answer's last."""
        token = (self.folder / "token").read_text().strip()
        connection = http.client.HTTPConnection("127.0.0.1", port)
        times = []
        for number in range(count):
            part = slice(number * size % ITEMS, number * size % ITEMS + size)
            body = json.dumps({"items": [{"ciphertext": each} for each in self.messages[part]]})
            headers = {"Authorization": f"Bearer {token}"}
            start = time.perf_counter()
            connection.request("POST", "/v1/keys/default/decrypt", body.encode(), headers)
            answer = connection.getresponse().read()
            times.append(time.perf_counter() - start)
            results = json.loads(answer)["results"]
            require([each["plaintext"] for each in results] == self.plaintexts[part])
        connection.close()
        return times


@contextlib.contextmanager
def serving(work: Workload, *options: str) -> Iterator[int]:
    """Gives the service's port."""
    serve = [
        work.modlane,
        "serve",
        *work.key,
        "--port",
        "0",
        "--token-file",
        f"{work.folder}/token",
    ]
    with subprocess.Popen([*serve, *options], stderr=subprocess.PIPE, text=True) as service:
        try:
            ready = next(line for line in service.stderr or [] if "listening" in line)
            yield int(ready.rsplit(":", 1)[1])
        finally:
            service.terminate()


def measure(work: Workload, port: int, undelayed: int) -> bool:
    def lone(at: int) -> Timer:
        return lambda: statistics.median(work.requests(at, 1, 300))

    def served() -> float:
        return sum(work.requests(port, 1000, 100)) / 100_000

    has_peer = all(importlib.util.find_spec(name) for name in ("cryptography", HPKE))
    rows = [
        Row(
            f"`decrypt`, {backend}",
            functools.partial(work.command, backend),
            "pyca/cryptography",
            work.cryptography,
            threshold,
            unless(backend in usable_backends(work.modlane), backend)
            or unless(has_peer, "cryptography with HPKE"),
        )
        for backend, threshold in [("avx512ifma", 8), ("avx2", 1)]
    ]
    rows.append(Row("`serve`, 1,000 items a request", served, "`decrypt`", work.command, 0.7))
    # At most 1.5 times as long.
    rows.append(Row("`serve`, a lone request", lone(port), "`--delay-us 0`", lone(undelayed), 0.67))
    met = report(rows, rounds=7)
    print("\n| Items a request | p50 | p99 |\n|--:|--:|--:|")
    for size, count in [(1, 1000), (1000, 500)]:
        cuts = statistics.quantiles(work.requests(port, size, count), n=100)
        print(f"| {size:,} | {duration(cuts[49])} | {duration(cuts[98])} |")
    return met


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        work = Workload(sys.argv[1], Path(folder))
        with serving(work) as port, serving(work, "--delay-us", "0") as undelayed:
            return measure(work, port, undelayed)


if __name__ == "__main__":
    run_on_one_core(main)
