import hashlib
import tempfile
import unittest
from pathlib import Path

import modlane

try:
    from cryptography.hazmat.primitives import hashes, hpke, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
except ImportError:
    ec = None
try:
    import tink
    from tink import hybrid, secret_key_access
except ImportError:
    tink = None


def key_pair(curve):
    """One key, as modlane and as cryptography hold it."""
    key = modlane.PrivateKey.generate(curve)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "key.pem")
        key.save(path)
        return modlane.PrivateKey.read(path), serialization.load_pem_private_key(
            path.read_bytes(), None
        )


@unittest.skipUnless(ec, "needs cryptography, with HPKE")
class AgainstCryptography(unittest.TestCase):
    def test_ecdh(self):
        key, theirs = key_pair("P-256")
        scalars = modlane.random_scalars("p256", 20)
        points = modlane.public_keys("p256", scalars, form="compressed")
        peers = [ec.EllipticCurvePublicKey.from_encoded_point(theirs.curve, p) for p in points]
        want = [theirs.exchange(ec.ECDH(), peer) for peer in peers]
        self.assertEqual(modlane.ecdh("p256", key, points), want)
        self.assertEqual(modlane.ecdh("p256", map(bytearray, scalars), key.public()), want)
        spki = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        self.assertEqual(modlane.ecdh("p256", key, [p.public_bytes(*spki) for p in peers]), want)

    def test_ecdsa(self):
        key, theirs = key_pair("secp256k1")
        digest, algorithm = hashlib.sha256(b"text").digest(), ec.ECDSA(hashes.SHA256())
        theirs.public_key().verify(modlane.sign(key.curve, key, digest), b"text", algorithm)
        signatures = [theirs.sign(b"text", algorithm), theirs.sign(b"other", algorithm), b""]
        verdicts = modlane.verify(key.curve, key.public(), digest, signatures)
        self.assertEqual(verdicts, [True, False, False])
        self.assertFalse(verdicts)
        raw = modlane.sign(key.curve, key, digest, raw=True, low_s=True)
        self.assertTrue(modlane.verify(key.curve, key.public(), digest, raw, raw=True))

    def test_hpke(self):
        key, theirs = key_pair("x25519")
        suite = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA512, hpke.AEAD.CHACHA20_POLY1305)
        scheme = modlane.Scheme(kdf="sha512", aead="chacha20poly1305", info=b"a\0b")
        sealed = [suite.encrypt(text, theirs.public_key(), b"a\0b") for text in (b"", b"two")]
        self.assertEqual(modlane.decrypt(key, sealed, scheme), [b"", b"two"])
        mine = modlane.encrypt("x25519", key.public(), b"three", scheme)
        self.assertEqual(suite.decrypt(mine, theirs, b"a\0b"), b"three")


class Curves(unittest.TestCase):
    def test_a_bad_point_fails_alone(self):
        key = modlane.PrivateKey("secp256k1", b"\1")
        off_curve = b"\4" + (5).to_bytes(32, "big") + bytes(32)
        values, statuses = modlane.attempt(modlane.ecdh, key.curve, key, [off_curve, key.public()])
        self.assertEqual(values, [None, key.public("x")])
        self.assertEqual(statuses, ["the point is not on the curve", "ok"])

    def test_each_format_and_its_overhead(self):
        for curve, scheme, overhead in (
            ("p256", modlane.Scheme("tink", key_id=7, compressed=True), 5 + 33 + 12 + 16),
            ("secp256k1", modlane.Scheme("eciespy", short_nonce=True), 65 + 12 + 16),
            ("p384", modlane.Scheme("apple", zero_iv=True), 97 + 16),
            ("secp256k1", "geth", 65 + 16 + 32),
        ):
            key = modlane.PrivateKey.generate(curve)
            (sealed,) = modlane.encrypt(curve, key.public(), [b"x"], scheme)
            self.assertEqual(len(sealed), 1 + overhead)
            got = modlane.attempt(modlane.decrypt, key, [sealed[:-1], sealed], scheme)
            self.assertEqual(got, ([None, b"x"], ["decryption failed", "ok"]))

    def test_single_values(self):
        key = modlane.PrivateKey.generate("p256")
        point, digest = key.public(), bytes(32)
        self.assertEqual(modlane.public_keys("p256", [b"\1"]), [modlane.public_keys("p256", b"\1")])
        self.assertEqual(modlane.ecdh("p256", b"\1", point), key.public("x"))
        signature = modlane.sign("p256", key, digest)
        self.assertEqual(modlane.sign("p256", key, [digest]), [signature])
        self.assertIs(modlane.verify("p256", point, digest, signature), True)
        self.assertIs(modlane.verify("p256", point, b"\1" * 32, signature), False)
        sealed = modlane.encrypt("p256", point, b"text")
        self.assertEqual(modlane.attempt(modlane.decrypt, key, sealed), (b"text", ["ok"]))
        self.assertEqual(modlane.decrypt(key, sealed, aad=[b""]), [b"text"])
        self.assertEqual(modlane.attempt(modlane.decrypt, key, b""), (None, ["decryption failed"]))

    def test_no_bad_signature_is_true(self):
        point = modlane.public_keys("p256", b"\1")
        bad = modlane.verify("p256", point, bytes(32), [b"", b"\0"])
        self.assertFalse(bad[:1])
        self.assertFalse(modlane.verify("p256", point, bytes(32), []))
        self.assertRaises(TypeError, bad.__eq__, False)

    def test_aad(self):
        key = modlane.PrivateKey.generate("x448")
        sealed = modlane.encrypt("x448", key.public(), [b"a", b"b"], aad=[b"1", b"2"])
        self.assertEqual(modlane.attempt(modlane.decrypt, key, sealed, aad=b"2")[0], [None, b"b"])

    def test_a_recipients_file(self):
        key = modlane.PrivateKey.generate("p384")
        with tempfile.TemporaryDirectory() as folder:
            public, private = Path(folder, "key.pub"), Path(folder, "key.pem")
            public.write_text(key.public().hex())
            key.save(private)
            self.assertEqual(modlane.read_public_key(public), ("p384", key.public()))
            with self.assertRaisesRegex(modlane.Error, "this is a private key"):
                modlane.read_public_key(private)

    def test_several_keys_and_an_info_for_each_item(self):
        old, new = modlane.PrivateKey.generate("x25519"), modlane.PrivateKey.generate("p256")
        prefixed = modlane.Scheme("tink", key_id=1, info=b"usual")
        sealed = modlane.encrypt("x25519", old.public(), [b"a"], info=b"own")
        sealed += modlane.encrypt("p256", new.public(), [b"b", b"c"], prefixed, info=[None, b""])
        keys = [(new, prefixed), old]
        self.assertEqual(
            modlane.decrypt(keys, sealed, info=[b"own", None, b""]), [b"a", b"b", b"c"]
        )
        self.assertEqual(modlane.attempt(modlane.decrypt, keys, sealed)[0], [None, b"b", None])
        self.assertEqual(modlane.decrypt([new, old], sealed[0], info=b"own"), b"a")
        for info in ([], [b""]):
            with self.assertRaisesRegex(modlane.Error, "3 messages, but info for"):
                modlane.decrypt(keys, sealed, info=info)
        self.assertRaisesRegex(modlane.Error, "no key", modlane.decrypt, [], sealed)
        self.assertRaisesRegex(TypeError, "not bytes", modlane.decrypt, bytes(32), sealed)

    @unittest.skipUnless(tink, "needs tink")
    def test_a_tink_keyset(self):
        hybrid.register()
        templates = hybrid.hybrid_key_templates
        handle = tink.new_keyset_handle(
            templates.ECIES_P256_COMPRESSED_HKDF_HMAC_SHA256_AES128_CTR_HMAC_SHA256
        )
        sender, as_json = handle.public_keyset_handle(), tink.json_proto_keyset_format
        with tempfile.TemporaryDirectory() as folder:
            public, private = Path(folder, "public.json"), Path(folder, "private.json")
            public.write_text(as_json.serialize_without_secret(sender))
            private.write_text(as_json.serialize(handle, secret_key_access.TOKEN))
            keys = modlane.read_keys(private)
            curve, point, scheme = modlane.read_recipient(public)
            self.assertEqual(modlane.PrivateKey.read(private).public(), point)
            self.assertRaisesRegex(modlane.Error, "read_recipient", modlane.read_public_key, public)
        theirs = sender.primitive(hybrid.HybridEncrypt).encrypt(b"one", b"context")
        self.assertEqual(modlane.decrypt(keys, [theirs], info=[b"context"]), [b"one"])
        ours = modlane.encrypt(curve, point, b"two", scheme, info=b"back")
        self.assertEqual(handle.primitive(hybrid.HybridDecrypt).decrypt(ours, b"back"), b"two")

    def test_ed25519(self):
        # The first key of RFC 8032, section 7.1.
        seed = bytes.fromhex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60")
        public = bytes.fromhex("d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a")
        sealed = modlane.encrypt("ed25519", public, b"x", "eciespy")
        key = modlane.PrivateKey("ed25519", seed)
        self.assertEqual(modlane.decrypt(key, sealed, "eciespy"), b"x")

    def test_misuse(self):
        key = modlane.PrivateKey.parse(b"01", "p256")
        self.assertRaisesRegex(modlane.Error, "is on p256", modlane.ecdh, "p384", key, [])
        self.assertRaisesRegex(TypeError, "item 0: .* str", modlane.ecdh, "p256", key, ["04"])
        self.assertRaisesRegex(TypeError, "^expected bytes", modlane.PrivateKey, "c0ffee", "p256")
        self.assertRaisesRegex(TypeError, "not int", modlane.public_keys, "p256", 5)
        self.assertRaisesRegex(modlane.Error, "choose from", modlane.decrypt, key, [], "pgp")
        self.assertRaises(modlane.Error, modlane.decrypt, key, [], modlane.Scheme(zero_iv=True))
