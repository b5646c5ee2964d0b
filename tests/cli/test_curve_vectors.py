"""Published vectors for signatures, hashes to curves and OpenSSL's curves, through the command."""

import base64
import csv
import hashlib
import json
import os
import re
import unittest
from pathlib import Path

from command import Failure, FolderTest, heavy, run, table

VECTORS = Path(os.environ.get("MODLANE_VECTORS", "")).resolve()


def load(name):
    return json.loads((VECTORS / name).read_text())


def little(number):
    return number.to_bytes(32, "little").hex()


@unittest.skipUnless(os.environ.get("MODLANE_VECTORS"), "MODLANE_VECTORS is not set")
class Vectors(FolderTest):
    def verdicts(self, scheme, rows):
        data = table((key, message or "-", signature) for key, message, signature in rows)
        return run(f"verify --scheme {scheme}", data).stdout.decode().split()

    def test_bip340(self):
        with open(VECTORS / "bip340/test-vectors.csv") as file:
            cases = list(csv.DictReader(file))
        self.assertEqual(len(cases), 19)
        rows = [(case["public key"], case["message"], case["signature"]) for case in cases]
        wanted = ["valid" if case["verification result"] == "TRUE" else "invalid" for case in cases]
        self.assertEqual(self.verdicts("bip340", rows), wanted)

    def test_ed25519(self):
        cases = load("ed25519/rfc8032.json")
        rows = [(case["public"], case["message"], case["signature"]) for case in cases]
        wanted = ["valid" if case["scheme"] == "Ed25519Pure" else "invalid" for case in cases]
        for line in (VECTORS / "ed25519/sign.input.txt").read_text().split():
            _, key, message, signed, _ = line.split(":")
            rows.append((key, message, signed[:128]))
        self.assertEqual(self.verdicts("ed25519", rows), wanted + ["valid"] * 304)
        pairs = table((case["secret"], "58" + "66" * 31) for case in cases)
        self.check("ecdh --curve ed25519", pairs, [case["public"] for case in cases])

    def test_recovery(self):
        cases = load("ecdsa-recovery/tiny_secp256k1_recover.json")
        generator = "0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798"
        pairs = table((case["d"], generator) for case in cases["valid"])
        keys = run("ecdh --curve secp256k1 --form uncompressed", pairs).stdout.decode().split()
        self.assertEqual(len(keys), 521)
        # A digest may have any length here.
        bad = [case for case in cases["invalid"] if case["exception"] != "Expected Hash"]
        rows = [
            (case["m"], f"{case['signature']}{case.get('recoveryId', 0):02x}")
            for case in cases["valid"] + bad
        ]
        wanted = keys + [Failure("signature")] * len(bad)
        for case in load("ecdsa-recovery/warta_cyon_publickey_recovery.json")["testGroups"][0][
            "tests"
        ]:
            # The file has r and s little-endian, as libsecp256k1 holds them.
            raw = bytes.fromhex(case["signature"])
            rows.append((case["hashMessage"], (raw[31::-1] + raw[63:31:-1] + raw[64:]).hex()))
            wanted.append(case["publicKeyUncompressed"])
        self.check("recover --curve secp256k1", table(rows), wanted)

    def test_hash_to_curve(self):
        files = sorted(VECTORS.glob("hash-to-curve/*_.json"))
        self.assertEqual(len(files), 10)
        for suite in map(load, files):
            wanted = []
            for case in suite["vectors"]:
                x, y = case["P"]["x"][2:], case["P"]["y"][2:]
                edwards = suite["curve"] == "edwards25519"
                wanted.append(
                    little(int(y, 16) | int(x, 16) % 2 << 255) if edwards else f"04{x}{y}"
                )
            messages = table([case["msg"].encode().hex() or "-"] for case in suite["vectors"])
            args = ["hash-to-curve", "--suite", suite["ciphersuite"], "--dst", suite["dst"]]
            self.check(args, messages, wanted)

    def test_a_long_tag_is_hashed(self):
        suite = load("hash-to-curve/expand_message_xmd_SHA256_256.json")
        short = hashlib.sha256(b"H2C-OVERSIZE-DST-" + suite["DST"].encode()).digest()
        self.assertEqual(short.hex() + "20", suite["tests"][0]["DST_prime"])
        wanted = run(["hash-to-curve", "--suite", "p256", "--dst", short], "ab\n").stdout.decode()
        self.check(
            ["hash-to-curve", "--suite", "p256", "--dst", suite["DST"]], "ab\n", [wanted[:130]]
        )

    def test_ristretto255(self):
        cases = load("ristretto255/rfc9496.json")
        multiples = cases["multiples"]
        rows = [(little(k), multiples[1]) for k in range(1, 16)]
        rows += [(little(1), case["encoding"]) for case in cases["invalid"]]
        self.check("ecdh --curve ristretto255", table(rows), multiples[1:] + [Failure("")] * 29)

    @heavy
    def test_openssl(self):
        done = set()
        for path in sorted(VECTORS.glob("openssl/evppkey_*.txt")):
            text = path.read_text()
            keys = dict(re.findall(r"Key ?= ?(\S+)\n(-----BEGIN.*?END [A-Z ]*-----\n)", text, re.S))
            pattern = r"Derive ?= ?(\S+)\nPeerKey ?= ?(\S+)\nSharedSecret ?= ?(\w+)"
            for own, peer, secret in re.findall(pattern, text):
                der = base64.b64decode("".join(keys[peer].splitlines()[1:-1]))
                if re.search("sect|c2[pt]nb|[BK]-|wtls(1|3|4|5|10|11)$", own):
                    continue
                Path("key.pem").write_text(keys[own])
                self.check("ecdh --key key.pem", der.hex() + "\n", [secret.lower()])
                done.add((path.name, own, peer))
        self.assertGreaterEqual(len(done), 140)
