"""targets.py MODLANE: the speed targets of decrypt and serve, as the tables of docs/ecies.md.

It needs a version of the package cryptography that has HPKE. Everything runs on one core, the HTTP
client too, and every result is checked. The exit status is 1 if a target is missed.
"""

import functools
import http.client
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from base64 import b64decode, b64encode
from collections.abc import Callable
from pathlib import Path

ITEMS = 100_000
ROUNDS = 7
Timer = Callable[[], float]
"""Does some work, and gives the seconds per item."""


def require(same: bool) -> None:
    if not same:
        sys.exit("the results differ")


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
        hpke = importlib.import_module("cryptography.hazmat.primitives.hpke")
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


def compare(work: str, ours: Timer, peer: str, theirs: Timer, must: float) -> bool:
    pairs = [(ours(), theirs()) for _ in range(ROUNDS)]
    own, other = (statistics.median(side) * 1e6 for side in zip(*pairs, strict=True))
    low, ratio, high = statistics.quantiles([b / a for a, b in pairs], n=4)
    print(
        f"| {work} | {own:.2f} µs | {peer} | {other:.2f} µs | {ratio:.2f} ({low:.2f}-{high:.2f}) "
        f"| {must}{'' if ratio >= must else ' MISSED'} |"
    )
    return ratio >= must


def report(work: Workload, port: int) -> bool:
    def served() -> float:
        return sum(work.requests(port, 1000, 100)) / 100_000

    print("| Work | modlane | Peer | Its time | Ratio (quartiles) | Must |")
    print("|---|--:|---|--:|--:|--:|")
    met = []
    info = json.loads(subprocess.check_output([work.modlane, "info", "--json"]))
    usable = [each["name"] for each in info["backends"] if each["usable"]]
    for backend, must in [("avx512ifma", 6), ("avx2", 1)]:
        name = f"`decrypt`, {backend}"
        if backend in usable:
            command = functools.partial(work.command, backend)
            met.append(compare(name, command, "pyca/cryptography", work.cryptography, must))
        else:
            print(f"| {name} | skipped: needs {backend} | | | | |")
    met.append(compare("`serve`, 1,000 items a request", served, "`decrypt`", work.command, 0.7))
    print("\n| Items a request | p50 | p99 |\n|--:|--:|--:|")
    for size, count in [(1, 1000), (1000, 500)]:
        cuts = statistics.quantiles(work.requests(port, size, count), n=100)
        print(f"| {size:,} | {cuts[49] * 1e3:.2f} ms | {cuts[98] * 1e3:.2f} ms |")
    return all(met)


def main() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as folder:
        work = Workload(sys.argv[1], Path(folder))
        serve = [work.modlane, "serve", *work.key, "--port", "0", "--token-file", f"{folder}/token"]
        with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as service:
            try:
                ready = next(line for line in service.stderr or [] if "listening" in line)
                met = report(work, int(ready.rsplit(":", 1)[1]))
            finally:
                service.terminate()
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
