"""64 clients on the service, through overload, reloads and shutdown, with every answer checked.

MODLANE_LOAD_SECONDS says for how long. From 20 seconds, memory must also stay flat, and batches
must form.
"""

import json
import os
import random
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from service import KeyTest, Service, b64

SECONDS = float(os.environ.get("MODLANE_LOAD_SECONDS", "2"))
CLIENTS = 64
KEYS = {"a": ("hpke", "x25519"), "b": ("hpke", "x25519"), "c": ("geth", "secp256k1")}


class Load(KeyTest):
    def make_cases(self):
        """By key, items with their results. Another key's messages are among the bad ones."""
        good = {}
        for name, (form, curve) in KEYS.items():
            texts = [b64(f"{name}{i}".encode() * (i % 20 + 1)) for i in range(100)]
            lines = [f"{text} {text}" for text in texts]
            sealed = self.encrypt(self.keygen(curve, name), lines, f"--format {form}")
            good[name] = [
                ({"ciphertext": c, "aad": p}, {"plaintext": p})
                for c, p in zip(sealed, texts, strict=True)
            ]
        failed = {"error": "decryption failed"}
        return {
            name: good[name]
            + [(item, failed) for other in KEYS if other != name for item, _ in good[other][:10]]
            + [({**item, "aad": "AA=="}, failed) for item, _ in good[name][:10]]
            + [({"ciphertext": "?"}, {"error": "ciphertext is not base64"})] * 5
            for name in KEYS
        }

    def client(self, number, service, cases, stopping):
        choose = random.Random(number)
        connection = service.connect()
        counts = Counter()
        while True:
            name = choose.choice(list(KEYS))
            chosen = choose.choices(cases[name], k=choose.choice([1, 1, 2, 10, 100, 400]))
            refs = [f"{number}.{counts[200]}.{i}" for i in range(len(chosen))]
            items = [{**item, "ref": ref} for (item, _), ref in zip(chosen, refs, strict=True)]
            try:
                status, answer = service.ask(items, f"/v1/keys/{name}/decrypt", connection)
            except ConnectionError:
                self.assertTrue(stopping.is_set())
                return counts
            counts[status] += 1
            if status == 503:
                self.assertTrue(stopping.is_set())
            if status != 200:
                self.assertIn(status, (429, 503))
                time.sleep(0.02)
            else:
                expected = [
                    {**result, "ref": ref} for (_, result), ref in zip(chosen, refs, strict=True)
                ]
                self.assertTrue(answer == {"results": expected}, "a result is wrong")
            if stopping.is_set() and (status == 503 or connection.sock is None):
                return counts

    def test_load(self):
        cases = self.make_cases()
        keys = {name: {"format": form, "key": name} for name, (form, _) in KEYS.items()}
        config = self.write("config", json.dumps({"keys": keys, "queue-bytes": 150000}))
        service = Service(self, f"--config {config} --threads 2")
        stopping = threading.Event()
        resident = []
        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [
                pool.submit(self.client, i, service, cases, stopping) for i in range(CLIENTS)
            ]
            try:
                end = time.monotonic() + SECONDS
                while time.monotonic() < end:
                    time.sleep(0.25)
                    service.process.send_signal(signal.SIGHUP)
                    pages = Path(f"/proc/{service.process.pid}/statm").read_text().split()[1]
                    resident.append(int(pages) * os.sysconf("SC_PAGESIZE") / 2**20)
                service.wait_for(lambda: service.metrics().get('requests_total{code="429"}'))
                metrics = service.metrics()
            finally:
                stopping.set()
                service.process.terminate()
        counts = sum((client.result() for client in clients), Counter())
        self.assertEqual(service.process.wait(60), 0)
        self.assertIn("reloaded", service.log())
        self.assertNotIn("failed", service.log())
        # A client cannot tell a lost request from one that came too late, but the service can.
        self.assertIn(f"stopped after accepting {counts[200]} requests", service.log())
        half = len(resident) // 2
        early, late = max(resident[: half + 1]), max(resident[half:])
        print(f"answers: {dict(counts)}; MiB in each half: {early:.1f}, {late:.1f}")
        if SECONDS >= 20:
            self.assertLess(late, early + 4)
            # No request waits, but those that come while the workers are busy share a batch.
            self.assertLess(metrics["batches_total"], metrics["request_seconds_count"])
