"""Messages go both ways between modlane and other people's packages, which .ci/ecies installs.

Apple's and go-ethereum's code cannot be installed, so models here follow their sources.
"""

import hashlib
import hmac
import itertools
import os
import subprocess
import sys
from base64 import b64decode

import coincurve
import ecies
import pyhpke
import tink
from command import run
from cryptography.hazmat.primitives import hashes, hpke, serialization
from cryptography.hazmat.primitives.asymmetric import ec, x448, x25519
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.concatkdf import ConcatKDFHash
from cryptography.hazmat.primitives.kdf.x963kdf import X963KDF
from service import KeyTest, b64
from tink import aead as tink_aead
from tink import hybrid, secret_key_access
from tink.proto import common_pb2, ecies_aead_hkdf_pb2, hpke_pb2, tink_pb2

CURVES = {
    "p256": ec.SECP256R1(),
    "p384": ec.SECP384R1(),
    "p521": ec.SECP521R1(),
    "secp256k1": ec.SECP256K1(),
}
HASHES = ["sha256", "sha384", "sha512"]
AEADS = ["aes128gcm", "aes256gcm", "chacha20poly1305"]
PLAINTEXTS = [os.urandom(size) for size in (0, 1, 64, 1000)]


def generate(curve):
    if curve in CURVES:
        return ec.generate_private_key(CURVES[curve])
    return {"x25519": x25519.X25519PrivateKey, "x448": x448.X448PrivateKey}[curve].generate()


def encoded(public):
    if isinstance(public, ec.EllipticCurvePublicKey):
        forms = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        return public.public_bytes(*forms)
    return public.public_bytes_raw()


def agree(key, message):
    """The shared secret of a message that starts with an uncompressed point."""
    point = message[: len(encoded(key.public_key()))]
    if isinstance(key, ec.EllipticCurvePrivateKey):
        return key.exchange(
            ec.ECDH(), ec.EllipticCurvePublicKey.from_encoded_point(key.curve, point)
        )
    kind = x25519.X25519PublicKey if len(point) == 32 else x448.X448PublicKey
    return key.exchange(kind.from_public_bytes(point))


class Interop(KeyTest):
    def pem(self, key):
        """The files of the private key and of the public one."""
        pem = serialization.Encoding.PEM
        plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
        return self.write("key", key.private_bytes(pem, *plain)), self.write("public", public)

    def both_ways(self, options, files, seal, unseal, aad=b"", shared=None):
        """With `shared`, also for a secret with a leading zero byte in each direction."""
        extra = f" {b64(aad)}" if aad else ""
        theirs = [(each, seal(each)) for each in PLAINTEXTS]
        if shared:
            tries = (seal(b"zero") for _ in range(10000))
            theirs.append((b"zero", next(each for each in tries if shared(each)[0] == 0)))
        lines = "".join(f"{b64(message)}{extra}\n" for _, message in theirs)
        self.check(f"decrypt --key {files[0]} {options}", lines, [b64(p) for p, _ in theirs])

        plaintexts = PLAINTEXTS + [b"zero"] * (6000 if shared else 0)
        lines = "".join(f"{b64(each) or '-'}{extra}\n" for each in plaintexts)
        done = run(f"encrypt --to {files[1]} {options}", lines)
        self.assertEqual(done.returncode, 0, done.stderr)
        ours = [b64decode(line) for line in done.stdout.splitlines()]
        self.assertEqual([unseal(each) for each in ours[: len(PLAINTEXTS)]], PLAINTEXTS)
        if shared:
            zero = next(each for each in ours[len(PLAINTEXTS) :] if shared(each)[0] == 0)
            self.assertEqual(unseal(zero), b"zero")

    def test_cryptography(self):
        def check(curve, kdf, aead):
            key = generate(curve)
            suite = hpke.Suite(
                getattr(hpke.KEM, curve.upper()),
                getattr(hpke.KDF, f"HKDF_{HASHES[kdf].upper()}"),
                getattr(hpke.AEAD, ["AES_128_GCM", "AES_256_GCM", "CHACHA20_POLY1305"][aead]),
            )
            self.both_ways(
                f"--format hpke --kdf {HASHES[kdf]} --aead {AEADS[aead]} --info-hex 00ff",
                self.pem(key),
                lambda plaintext: suite.encrypt(plaintext, key.public_key(), b"\0\xff"),
                lambda message: suite.decrypt(message, key, b"\0\xff"),
                shared=(lambda message: agree(key, message)) if kdf == aead == 0 else None,
            )

        for case in itertools.product(["x25519", "p256", "p384", "p521"], range(3), range(3)):
            with self.subTest(case):
                check(*case)

    def test_pyhpke(self):
        def check(curve, kem, kdf, aead):
            key = generate(curve)
            ids = pyhpke.KEMId(kem), pyhpke.KDFId(kdf + 1), pyhpke.AEADId(aead + 1)
            suite = pyhpke.CipherSuite.new(*ids)
            wrap = pyhpke.KEMKey.from_pyca_cryptography_key
            size = len(encoded(key.public_key()))

            def seal(plaintext):
                enc, context = suite.create_sender_context(wrap(key.public_key()), b"info")
                return enc + context.seal(plaintext, b"aad")

            def unseal(message):
                context = suite.create_recipient_context(message[:size], wrap(key), b"info")
                return context.open(message[size:], b"aad")

            options = f"--format hpke --kdf {HASHES[kdf]} --aead {AEADS[aead]} --info info"
            shared = (lambda message: agree(key, message)) if (kem, kdf) == (33, 0) else None
            self.both_ways(options, self.pem(key), seal, unseal, b"aad", shared)

        kems = {"p256": 16, "p384": 17, "p521": 18, "x25519": 32, "x448": 33}
        for (curve, kem), kdf in itertools.product(kems.items(), range(3)):
            with self.subTest((curve, kdf)):
                check(curve, kem, kdf, (kem + kdf) % 3)

    def test_eciespy(self):
        def check(curve, compressed, compressed_kdf, cipher, nonce):
            config = ecies.config.Config(curve, compressed, compressed_kdf, cipher, nonce)
            key = ecies.keys.PrivateKey(curve)
            public = key.public_key.to_hex(compressed)
            flags = {
                f"--curve {curve}": curve != "secp256k1",
                "--compressed": compressed,
                "--compressed-kdf": compressed_kdf,
                "--aead xchacha20poly1305": cipher == "xchacha20",
                "--short-nonce": nonce == 12,
            }

            def shared(message):
                return coincurve.PublicKey(message[:65]).multiply(key.secret).format()[1:]

            self.both_ways(
                " ".join(["--format eciespy", *(flag for flag in flags if flags[flag])]),
                (self.write("key", "0x" + key.to_hex()), self.write("public", public)),
                lambda plaintext: ecies.encrypt(public, plaintext, config),
                lambda message: ecies.decrypt(key.secret, message, config),
                shared=None if any(flags.values()) else shared,
            )

        ciphers = [("aes-256-gcm", 16), ("aes-256-gcm", 12), ("xchacha20", 16)]
        forms = [("secp256k1", a, b) for a in (False, True) for b in (False, True)]
        forms += [("x25519", False, False), ("ed25519", False, False), ("ed25519", True, False)]
        for form, cipher in itertools.product(forms, ciphers):
            with self.subTest((form, cipher)):
                check(*form, *cipher)

    def test_the_hex_of_eciespys_command(self):
        key = ecies.keys.PrivateKey("secp256k1")
        self.write("key", "0x" + key.to_hex())
        self.write("public", "0x" + key.public_key.to_hex()[2:])
        command = [sys.executable, "-m", "ecies", "-e", "-k", "public"]
        sealed = subprocess.check_output(command, input=b"hi")
        self.check("decrypt --format eciespy --key key", sealed, ["aGk="])

    def check_tink(self, template, options, curve, zeros=False):
        handle = tink.new_keyset_handle(template)
        blob = tink.proto_keyset_format.serialize(handle, secret_key_access.TOKEN)
        entry = tink_pb2.Keyset.FromString(blob).key[0]
        if "--format hpke" in options:
            scalar = hpke_pb2.HpkePrivateKey.FromString(entry.key_data.value).private_key
        else:
            kind = ecies_aead_hkdf_pb2.EciesAeadHkdfPrivateKey
            scalar = kind.FromString(entry.key_data.value).key_value
        prefix = 5 if entry.output_prefix_type == tink_pb2.TINK else 0
        private = self.write("key", scalar.hex())
        public = self.write("public", run(f"pubkey --curve {curve} --key {private}").stdout)
        sender = handle.public_keyset_handle().primitive(hybrid.HybridEncrypt)
        recipient = handle.primitive(hybrid.HybridDecrypt)

        def shared(message):
            key = ec.derive_private_key(int.from_bytes(scalar, "big"), CURVES[curve])
            return agree(key, message[prefix:])

        self.both_ways(
            f"{options} --curve {curve} --info context"
            + f" --key-id {entry.key_id}" * bool(prefix),
            (private, public),
            lambda plaintext: sender.encrypt(plaintext, b"context"),
            lambda message: recipient.decrypt(message, b"context"),
            shared=shared if zeros else None,
        )

    def test_tink(self):
        hybrid.register()
        made = hybrid.hybrid_key_templates
        usual = made.ECIES_P256_HKDF_HMAC_SHA256_AES128_GCM
        self.check_tink(usual, "--format tink", "p256", zeros=True)
        compressed = made.ECIES_P256_COMPRESSED_HKDF_HMAC_SHA256_AES128_GCM
        self.check_tink(compressed, "--format tink --compressed", "p256")
        chacha = made.DHKEM_X25519_HKDF_SHA256_HKDF_SHA256_CHACHA20_POLY1305
        self.check_tink(chacha, "--format hpke --aead chacha20poly1305", "x25519")
        for curve, name, kdf in [
            ("p256", "NIST_P256", "sha1"),
            ("p384", "NIST_P384", "sha384"),
            ("p521", "NIST_P521", "sha512"),
            ("x25519", "CURVE25519", "sha224"),
        ]:
            with self.subTest(curve):
                shape = ecies_aead_hkdf_pb2.EciesAeadHkdfKeyFormat.FromString(usual.value)
                kem = shape.params.kem_params
                kem.curve_type = getattr(common_pb2, name)
                kem.hkdf_hash_type = getattr(common_pb2, kdf.upper())
                kem.hkdf_salt = bytes(range(150))
                if curve == "x25519":
                    shape.params.ec_point_format = common_pb2.COMPRESSED
                shape.params.dem_params.aead_dem.CopyFrom(tink_aead.aead_key_templates.AES256_GCM)
                template = tink_pb2.KeyTemplate(
                    type_url=usual.type_url,
                    value=shape.SerializeToString(),
                    output_prefix_type=tink_pb2.RAW,
                )
                options = f"--kdf {kdf} --aead aes256gcm --salt-hex {kem.hkdf_salt.hex()}"
                self.check_tink(template, f"--format tink {options}", curve)

    def check_model(self, options, curve, seal, unseal, zeros):
        """`seal` and `unseal` take the shared secret, the ephemeral point and the data."""
        key = generate(curve)
        size = len(encoded(key.public_key()))

        def seal_message(plaintext):
            point = encoded(generate(curve).public_key())
            return point + seal(agree(key, point), point, plaintext)

        self.both_ways(
            options,
            self.pem(key),
            seal_message,
            lambda message: unseal(agree(key, message), message[:size], message[size:]),
            b"aad",
            (lambda message: agree(key, message)) if zeros else None,
        )

    def test_model_of_apple(self):
        def check(curve, kdf, zero_iv):
            size = 32 if curve == "p521" else 16

            def through(method):
                def apply(shared, point, data):
                    keys = X963KDF(getattr(hashes, kdf.upper())(), size + 16, point).derive(shared)
                    iv = bytes(16) if zero_iv else keys[size:]
                    return getattr(AESGCM(keys[:size]), method)(iv, data, b"aad")

                return apply

            options = f"--format apple --kdf {kdf}" + " --zero-iv" * zero_iv
            zeros = (curve, kdf, zero_iv) == ("p256", "sha256", False)
            self.check_model(options, curve, through("encrypt"), through("decrypt"), zeros)

        cases = [*itertools.product(["p256", "p521"], ["sha1", "sha224", *HASHES], [False, True])]
        for case in [*cases, *itertools.product(["x25519", "x448"], ["sha256"], [False, True])]:
            with self.subTest(case):
                check(*case)

    def test_model_of_geth(self):
        def parts(shared, iv):
            keys = ConcatKDFHash(hashes.SHA256(), 32, b"s1").derive(shared)
            stream = Cipher(algorithms.AES(keys[:16]), modes.CTR(iv)).encryptor()
            mac_key = hashlib.sha256(keys[16:]).digest()
            return stream.update, lambda body: hmac.digest(mac_key, iv + body + b"aad", "sha256")

        def seal(shared, _, plaintext):
            iv = os.urandom(16)
            crypt, tag = parts(shared, iv)
            body = crypt(plaintext)
            return iv + body + tag(body)

        def unseal(shared, _, data):
            crypt, tag = parts(shared, data[:16])
            self.assertEqual(tag(data[16:-32]), data[-32:])
            return crypt(data[16:-32])

        for curve in ["secp256k1", "p256"]:
            self.check_model("--format geth --info s1", curve, seal, unseal, True)
