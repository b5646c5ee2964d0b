"""Fresh cases against libsecp256k1, which coincurve bundles, and Debian's libsodium.

.ci/ecies installs them. MODLANE_TEST_SEED repeats a run, whose seed a failure shows.
"""

import ctypes
import hashlib
import os
import random

import coincurve
from command import CommandTest, run, table

SODIUM = ctypes.CDLL("libsodium.so.23")
SEED = int(os.environ.get("MODLANE_TEST_SEED", random.getrandbits(32)))
P = 2**255 - 19
L = 2**252 + 0x14DEF9DEA2F79CD65812631A5CF5D3ED
ORDER_8 = bytes.fromhex("c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a")


def little(number):
    return number.to_bytes(32, "little")


def sodium(name, *arguments):
    """The 32 bytes that the function writes to its first argument, or None if it fails."""
    out = ctypes.create_string_buffer(32)
    return out.raw if getattr(SODIUM, f"crypto_{name}")(out, *arguments) == 0 else None


def sodium_signs(seed, message):
    secret, signature = ctypes.create_string_buffer(64), ctypes.create_string_buffer(64)
    key = sodium("sign_seed_keypair", secret, seed)
    SODIUM.crypto_sign_detached(signature, None, message, ctypes.c_ulonglong(len(message)), secret)
    return key, message, signature.raw


def sodium_accepts(key, message, signature):
    size = ctypes.c_ulonglong(len(message))
    return SODIUM.crypto_sign_verify_detached(signature, message, size, key) == 0


def secp256k1_accepts(key, message, signature):
    try:
        return coincurve.PublicKeyXOnly(key).verify(signature, message)
    except ValueError:
        return False


def secp256k1_recovers(digest, signature):
    try:
        key = coincurve.PublicKey.from_signature_and_message(signature, digest, hasher=None)
    except ValueError:
        return "error:"
    return key.format(compressed=False).hex()


class Peers(CommandTest):
    def setUp(self):
        self.random = random.Random(SEED)

    def compare(self, args, rows, wanted):
        lines = run(args, table(rows, lambda cell: cell.hex() or "-")).stdout.decode().splitlines()
        self.assertEqual([line.split()[0] for line in lines], wanted, f"seed {SEED}")

    def compare_verdicts(self, scheme, rows, accepts):
        wanted = ["valid" if accepts(*row) else "invalid" for row in rows]
        self.assertEqual(set(wanted), {"valid", "invalid"})
        self.compare(f"verify --threads 1 --scheme {scheme}", rows, wanted)

    def with_damaged(self, rows):
        """The rows, and each again with one bit changed."""
        for row in rows:
            cells = [bytearray(cell) for cell in row]
            cell = self.random.choice([each for each in cells if each])
            cell[self.random.randrange(len(cell))] ^= 1 << self.random.randrange(8)
            yield from (row, tuple(map(bytes, cells)))

    def test_recovery(self):
        rows = []
        for _ in range(500):
            digest = self.random.randbytes(32)
            key = coincurve.PrivateKey(self.random.randbytes(32))
            rows.append((digest, key.sign_recoverable(digest, hasher=None)))
            # Only so small an r has the ids 2 and 3.
            small = bytes(16) + self.random.randbytes(48) + bytes([self.random.randrange(4)])
            rows.append((digest, small))
        rows = [row for row in self.with_damaged(rows) if row[1][-1] < 4]
        self.compare("recover --curve secp256k1", rows, [secp256k1_recovers(*row) for row in rows])

    def test_recoverable_signatures(self):
        key = coincurve.PrivateKey(self.random.randbytes(32))
        digests = [self.random.randbytes(32) for _ in range(600)]
        wanted = [key.sign_recoverable(digest, hasher=None).hex() for digest in digests]
        read, write = os.pipe()
        os.write(write, key.secret.hex().encode())
        os.close(write)
        args = f"sign --curve secp256k1 --key /dev/fd/{read} --recoverable --low-s --threads 1"
        done = run(args, table([digest.hex()] for digest in digests), pass_fds=[read])
        os.close(read)
        self.assertEqual(done.stdout.decode().split(), wanted, f"seed {SEED}")

    def test_bip340(self):
        rows = []
        for _ in range(500):
            key = coincurve.PrivateKey(self.random.randbytes(32))
            message = self.random.randbytes(32)
            signature = key.sign_schnorr(message, self.random.randbytes(32))
            rows.append((key.public_key_xonly.format(), message, signature))
        self.compare_verdicts("bip340", list(self.with_damaged(rows)), secp256k1_accepts)

    def test_ed25519(self):
        draw = self.random.randbytes
        rows = [sodium_signs(draw(32), draw(size % 200)) for size in range(1100)]
        self.compare_verdicts("ed25519", list(self.with_damaged(rows)), sodium_accepts)

    def test_ristretto255(self):
        rows = []
        for _ in range(500):
            point = sodium("core_ristretto255_from_hash", self.random.randbytes(64))
            rows.append((little(self.random.randrange(1, L)), point))
        # Unlike RFC 9496, libsodium 1.0.18 ignores a point's top bit, and takes any scalar.
        rows = [
            (k, point)
            for k, point in self.with_damaged(rows)
            if point[-1] < 128 and int.from_bytes(k, "little") < L
        ]
        products = [sodium("scalarmult_ristretto255", *row) for row in rows]
        wanted = [each.hex() if each else "error:" for each in products]
        self.compare("ecdh --curve ristretto255", rows, wanted)

    def test_hash_to_ristretto255(self):
        def expanded(message):
            seed = hashlib.sha512(bytes(128) + message + b"\0\x40\0tag\3").digest()
            return hashlib.sha512(seed + b"\1tag\3").digest()

        messages = [self.random.randbytes(size) for size in range(300)]
        wanted = [sodium("core_ristretto255_from_hash", expanded(each)).hex() for each in messages]
        self.compare(
            "hash-to-curve --suite ristretto255 --dst tag", [[each] for each in messages], wanted
        )

    def test_ed25519_at_the_edges(self):
        """Keys and nonces of small and mixed order, in every encoding, and S + L for S."""
        torsion = [little(1)]
        while len(torsion) < 8:
            torsion.append(sodium("core_ed25519_add", torsion[-1], ORDER_8))
        odd_spellings = [little(y | sign << 255) for y in (P, P + 1) for sign in (0, 1)]
        odd_spellings += [little(y | 1 << 255) for y in (1, P - 1)]

        def points():
            """Each with the logarithm of its part in the subgroup."""
            for each in torsion:
                k = self.random.randrange(1, L)
                multiple = sodium("scalarmult_ed25519_base_noclamp", little(k))
                yield k, sodium("core_ed25519_add", multiple, each)
            yield from ((0, each) for each in torsion + odd_spellings)

        rows = []
        for a, key in points():
            for r, nonce in points():
                for excess in (0, 0, 0, 0, L):
                    message = self.random.randbytes(8)
                    h = int.from_bytes(hashlib.sha512(nonce + key + message).digest(), "little")
                    rows.append((key, message, nonce + little((r + h * a) % L + excess)))
        self.compare_verdicts("ed25519", rows, sodium_accepts)
