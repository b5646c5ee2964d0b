import hashlib
import itertools
import pickle
import unittest

import modlane
from modlane import Curve, Points

try:
    import numpy
except ImportError:
    numpy = None

TOY = Curve(p=17, a=2, b=2, x=5, y=1, order=19)
DIGEST = hashlib.sha256(b"message").digest()


def toy_sum(p, q):
    if b"\0" in (p, q):
        return q if p == b"\0" else p
    (_, x, y), (_, u, v) = p, q
    if x == u and (y + v) % 17 == 0:
        return b"\0"
    slope = (3 * x * x + 2) * pow(2 * y, -1, 17) if p == q else (v - y) * pow(u - x, -1, 17)
    w = (slope * slope - x - u) % 17
    return bytes([4, w, (slope * (x - w) - y) % 17])


class Group(unittest.TestCase):
    def test_every_pair_on_a_custom_curve(self):
        multiples = list(itertools.accumulate([b"\4\5\1"] * 18, toy_sum, initial=b"\0"))
        a, b = zip(*itertools.product(range(19), repeat=2), strict=True)
        p, q = (Points(TOY, [multiples[k] for k in each]) for each in (a, b))
        self.assertEqual((p + q).encode(), list(map(toy_sum, p.encode(), q.encode())))
        wanted = [multiples[(i + i * j) % 19] for i, j in zip(a, b, strict=True)]
        self.assertEqual((a * Points.generator(TOY) + b * p).encode(), wanted)
        self.assertEqual(p == q, [i == j for i, j in zip(a, b, strict=True)])
        self.assertIs(p != q, True)
        self.assertEqual((-q[:3]).sum().encode(), multiples[16])
        self.assertEqual({pickle.loads(pickle.dumps(p.curve))}, {TOY})
        self.assertEqual(modlane.ecdh(TOY, b"\2", multiples[3]), multiples[6][1:2])
        key = modlane.PrivateKey(TOY, b"\7")
        self.assertTrue(modlane.verify(TOY, key.public(), DIGEST, modlane.sign(TOY, key, DIGEST)))

    def test_kinds_of_scalar(self):
        for name in ("p256", "ristretto255"):
            g, order = Points.generator(name), Curve.named(name).order
            for point in (g, Points(name, g.encode())):
                wanted = [(point + point).encode(), (point + point + point).encode()]
                kinds = [[2, 3], [2 - order, 3 + order**2], modlane.Secret([2, 3], bits=256)]
                if numpy:
                    kinds += [numpy.array([2, 3], kind) for kind in ("uint32", "int64")]
                    kinds.append(modlane.to_limbs([2, 3], 4))
                for scalars in kinds:
                    self.assertEqual((scalars * point).encode(), wanted)
                self.assertEqual((point * 2).encode(), wanted[0])
                self.assertIs((point * order).is_identity(), True)

    def test_a_long_batch_on_threads(self):
        g = Points.generator("secp256k1", threads=3)
        p = range(9001) * g
        again = Points("secp256k1", p.encode("compressed"), threads=3)
        self.assertTrue(again + g == range(1, 9002) * g)
        self.assertIs(again.sum() == 9000 * 9001 // 2 * g, True)

    def test_a_bad_point_fails_alone(self):
        good = Points.generator("p256").encode()
        points = Points("p256", [good, good[:-1] + b"\0"]) * 1
        self.assertEqual(points.statuses(), ["ok", "the point is not on the curve"])
        self.assertEqual(modlane.attempt(points.encode)[0], [good, None])
        self.assertIn(None, modlane.attempt(points.is_identity)[0])
        self.assertEqual(
            modlane.hash_to_curve("P-256", "a", b""), modlane.hash_to_curve("p256", "a", b"")
        )
        for call in (points.sum().encode, points.is_identity, lambda: points == points):
            self.assertRaisesRegex(modlane.ItemError, "not on the curve", call)

    def test_misuse(self):
        g = Points.generator("p256")
        for call in (lambda: g + 1, lambda: g * g, lambda: g * 1.5, lambda: g * b"1", g.__bool__):
            self.assertRaises(TypeError, call)
        self.assertRaises(IndexError, lambda: g[1])
        self.assertRaisesRegex(modlane.Error, "different curves", g.__add__, Points.generator(TOY))
        self.assertRaisesRegex(modlane.Error, "stated order", Curve, 17, 2, 2, 5, 1, 17)

    def test_hashes(self):
        for suite in ("P384_XMD:SHA-384_SSWU_NU_", "ed25519"):
            points = Points.hash_to_curve(suite, "tag", [b"", b"a"])
            self.assertEqual(points.encode(), modlane.hash_to_curve(suite, b"tag", [b"", b"a"]))
            self.assertNotEqual(points.encode()[1], modlane.hash_to_curve(suite, "gat", b"a"))
        self.assertEqual(Points.from_uniform_bytes(bytes(64)).encode(), bytes(32))


class Signatures(unittest.TestCase):
    def test_recovery_and_encodings(self):
        key = modlane.PrivateKey.generate("secp256k1")
        signature = modlane.sign("secp256k1", key, DIGEST, recoverable=True, low_s=True)
        self.assertEqual(modlane.recover("secp256k1", DIGEST, signature), key.public())
        s = Curve.named("secp256k1").order - int.from_bytes(signature[32:64], "big")
        both = [signature, signature[:32] + s.to_bytes(32, "big")]

        def verify(signatures, **options):
            return modlane.verify("secp256k1", key.public(), DIGEST, signatures, **options)

        self.assertEqual(verify(both, raw=True), [True, True])
        self.assertEqual(verify(both, raw=True, low_s=True), [True, False])
        self.assertRaisesRegex(modlane.ItemError, "raw=True", verify, both)
        der = modlane.sign("secp256k1", key, DIGEST)
        self.assertRaisesRegex(modlane.ItemError, "raw=False", verify, der, raw=True)
        self.assertEqual(modlane.attempt(verify, [der, signature, b""])[0], [True, None, False])

    def test_schnorr_signatures_made_with_points(self):
        g, order = Points.generator("secp256k1"), Curve.named("secp256k1").order
        key, nonce = g.encode("x"), (2 * g).encode("x")  # Both have an even y.
        tag = hashlib.sha256(b"BIP0340/challenge").digest()
        e = int.from_bytes(hashlib.sha256(2 * tag + nonce + key + b"yes").digest(), "big")
        signature = nonce + ((2 + e) % order).to_bytes(32, "big")
        self.assertEqual(modlane.verify_bip340(key, [b"yes", b"no"], signature), [True, False])

        g, order = Points.generator("ed25519"), Curve.named("ed25519").order
        key, nonce = ([3, 5] * g).encode()
        e = int.from_bytes(hashlib.sha512(nonce + key + b"yes").digest(), "little")
        signature = nonce + ((5 + 3 * e) % order).to_bytes(32, "little")
        self.assertEqual(modlane.verify_ed25519(key, [b"yes", b"no"], signature), [True, False])
        self.assertIs(modlane.verify_ed25519(key[1:], b"yes", signature), False)
