"""The forms of keys and the spellings of messages. Tink's own keysets are in tests/ecies."""

import json
import os
import subprocess
from base64 import b64decode, urlsafe_b64encode

from command import MODLANE, Failure, heavy, run
from service import KeyTest, b64
from test_curves import DIGEST, GX, GY, SECRET, G, heap_of
from test_ecies import FAILED, PRIVATE, PUBLIC

# What stands before the point in SPKI.
P256_SPKI = "3059301306072a8648ce3d020106082a8648ce3d030107034200"
X25519_SPKI = "302a300506032b656e032100"
TINK = "type.googleapis.com/google.crypto.tink."


def url(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def jwk(crv, **members):
    members = {name: url(bytes.fromhex(digits)) for name, digits in members.items()}
    return {"kty": "OKP" if crv == "X25519" else "EC", "crv": crv, **members}


def proto(*fields):
    """The fields from 1 on. Numbers and lengths are below 128."""
    return b"".join(
        bytes([8 * n, each]) if isinstance(each, int) else bytes([8 * n + 2, len(each)]) + each
        for n, each in enumerate(fields, 1)
    )


def tink_key(number, prefix="TINK", status="ENABLED", kem=1, public=PUBLIC, private=PRIVATE):
    """An entry of a keyset, for HPKE with AES-256-GCM."""
    value = proto(0, proto(kem, 1, 2), bytes.fromhex(public))
    data = {"typeUrl": TINK + "HpkePublicKey", "value": b64(value)}
    if private:
        value = proto(0, value, bytes.fromhex(private))
        data = {"typeUrl": TINK + "HpkePrivateKey", "value": b64(value)}
    return {"keyData": data, "status": status, "keyId": number, "outputPrefixType": prefix}


def keyset(*keys):
    return json.dumps({"primaryKeyId": 7, "key": keys}, indent=1)


class Forms(KeyTest):
    def test_private_keys(self):
        der = bytes.fromhex("302e020100300506032b656e04220420" + PRIVATE)
        own = jwk("X25519", x=PUBLIC, d=PRIVATE)
        # Some JSON libraries write escapes where none is needed.
        escaped = keyset(tink_key(7)).replace("=", "\\u003d").replace("/", "\\/")
        for text in [
            b64(der),
            f"{url(der)[:40]}\r\n{url(der)[40:]}\r\n",
            der.hex(),
            "\ufeff\r\n" + json.dumps({**own, "kid": 'é"\\', "key_ops": ["deriveBits"]}),
            json.dumps({"keys": [own]}),
            escaped,
        ]:
            with self.subTest(text):
                self.check(f"pubkey --key {self.write('key', text)}", "", [PUBLIC])
        self.write("key", json.dumps(jwk("P-256", x=GX, y=GY, d="01")))
        self.check("ecdh --key key", G, [GX])

    @heavy
    def test_public_keys(self):
        self.write("key", PRIVATE)
        spki = bytes.fromhex(X25519_SPKI + PUBLIC)
        pem = f"-----BEGIN PUBLIC KEY-----\n{b64(spki)}\n-----END PUBLIC KEY-----\n"
        shared = run("ecdh --curve x25519 --key key", PUBLIC).stdout.decode().strip()
        sealed = []
        for text in [spki, pem, b64(spki), spki.hex(), json.dumps(jwk("X25519", x=PUBLIC))]:
            self.write("key.pub", text)
            sealed += self.encrypt("key", ["aGk="])
            self.check("ecdh --curve x25519 --key key key.pub", "", [shared])
        self.check(
            "decrypt --format hpke --curve x25519 --key key", "\n".join(sealed), ["aGk="] * 5
        )
        self.check("ecdh --curve x25519 --key key --peer /dev/stdin", pem, [shared])
        self.check("ecdh --curve x25519 --key key", f"{spki.hex()}\n{b64(spki)}", [shared] * 2)
        self.check_refused("ecdh --curve p256 --key key key.pub", "for x25519, not for p256")

    def test_a_point_may_be_spki_or_lack_its_first_byte(self):
        compressed = "3039301306072a8648ce3d020106082a8648ce3d03010703220003" + GX
        good = [P256_SPKI + G, b64(bytes.fromhex(P256_SPKI + G)), compressed, GX + GY]
        # Another curve's name, unused bits, and a byte too many.
        bad = [P256_SPKI.replace("0107", "0106") + G, f"{P256_SPKI[:-1]}1{G}", f"{P256_SPKI}{G}00"]
        lines = "".join(f"1 {each}\n" for each in good + bad)
        self.check("ecdh --curve p256", lines, [GX] * 4 + [Failure("wrong length")] * 3)
        point = self.keygen("secp256k1").with_suffix(".pub").read_text().strip()
        signed = f"{DIGEST} " + run("sign --key key", DIGEST).stdout.decode()
        self.check("verify --curve secp256k1", f"0x{point[2:]} {signed}", ["valid"])
        self.write("peer", json.dumps(jwk("secp256k1", x=point[2:66], y=point[66:])))
        self.check("verify --peer peer", signed, ["valid"])
        self.check_refused("verify --peer key", "this is a private key")

    def test_the_curve_of_a_signer_in_hex_is_not_guessed(self):
        # This x has a point on secp256k1 and one on p256.
        self.write("peer", f"02{6:064}")
        self.check_refused("verify --peer peer", "a key in hex needs --curve")

    def test_a_keyset_chooses_by_prefix(self):
        self.write("key.pub", PUBLIC)
        options = ["--key-id 7", "--key-id 4294967295 --legacy-prefix", "--key-id 9", ""]
        sealed = [
            self.encrypt("key", ["aGk="], f"--format hpke --aead aes256gcm {each}")[0]
            for each in options
        ]
        gone = {"status": "DESTROYED", "keyId": 3}
        keys = [tink_key(7), tink_key(-1, "CRUNCHY"), tink_key(9, status="DISABLED", kem=5), gone]
        self.write("keyset", keyset(*keys))
        self.write("public.pub", keyset(tink_key(8, private=""), tink_key(7, private="")))
        sealed += self.encrypt("public", ["aGk="], "")
        self.assertEqual(b64decode(sealed[-1])[:5], b"\1\0\0\0\7")
        expected = ["aGk=", "aGk=", FAILED, FAILED, "aGk="]
        self.check("decrypt --key keyset", "\n".join(sealed), expected)
        self.write("keyset", keyset(*keys, tink_key(1, "RAW")))
        expected[3] = "aGk="
        self.check("decrypt --format tink --key keyset", "\n".join(sealed), expected)
        self.check_refused("decrypt --key keyset --kdf sha512", "its own format and options")
        self.check_refused("encrypt --to keyset", "this is a private key")

    def test_damaged_keys_are_refused_and_not_repeated(self):
        own = jwk("X25519", x=PUBLIC, d=PRIVATE)
        short = tink_key(7)
        short["keyData"]["value"] = short["keyData"]["value"][:-8]
        for text, cause in [
            (json.dumps({**own, "x": url(bytes(32))}), "do not match"),
            (json.dumps({**own, "d": own["d"] + "!"}), '"d" is not base64'),
            (json.dumps({**own, "d": None}), "this is a public key"),
            (json.dumps({**own, "kty": "RSA"}), "neither EC nor OKP"),
            (json.dumps(own)[:-1] + ', "d": "AA"}', "given twice"),
            (json.dumps(own)[:-2], "ends too soon"),
            (json.dumps({"keys": [own, own]}), "one key is needed"),
            (keyset(tink_key(8)), "primary"),
            (keyset(tink_key(7, status="DISABLED")), "no enabled key"),
            (keyset(tink_key(7), tink_key(8, kem=5)), "Tink key 8: modlane does not have its KEM"),
            (keyset(tink_key(7, public=PRIVATE)), "do not match"),
            (keyset(tink_key(2**32)), "no id of 32 bits"),
            (keyset(short), "damaged"),
            ('{"encryptedKeyset": "AAAA"}', "encrypted"),
            ("{}", "no JWK and no Tink keyset"),
        ]:
            with self.subTest(cause):
                done = run(f"pubkey --key {self.write('key', text)}")
                self.assertEqual((done.returncode, done.stdout), (2, b""))
                self.assertIn(cause, done.stderr.decode())
                self.assertNotIn(own["d"][:8], done.stderr.decode())

    @heavy
    def test_the_heap_keeps_no_text_of_a_key_in_json(self):
        own = jwk("X25519", x=PUBLIC, d=PRIVATE)
        env = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=65535"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = [MODLANE, "ecdh", "--key", self.write("key", json.dumps(own))]
        with subprocess.Popen(command, env=env, **pipes) as child:
            child.stdin.write(f"{PUBLIC}\n".encode())
            child.stdin.flush()
            self.assertEqual(len(child.stdout.readline()), 65)
            heap = heap_of(child.pid)
        if bytes.fromhex(PRIVATE)[16:] not in heap:
            self.skipTest("the heap cannot be read, or another allocator is in use")
        self.assertEqual(heap.count(bytes.fromhex(PRIVATE)[16:]), 1)
        self.assertFalse(own["d"][20:].encode() in heap)


class Messages(KeyTest):
    def setUp(self):
        super().setUp()
        self.key = self.keygen("x25519")
        self.decrypt = "decrypt --format hpke --key key"

    def test_several_keys(self):
        other = self.keygen("p256", "other")
        sealed = [self.encrypt(key, ["aGk="])[0] for key in (self.key, other)]
        sealed += self.encrypt(other, ["aGk="], "--format hpke --key-id 2")
        both = f"{self.decrypt} --key other"
        self.check(both, "\n".join(sealed), ["aGk=", "aGk=", FAILED])
        self.check(f"{both} --key-id 1 --key-id 2", "\n".join(sealed), [FAILED, FAILED, "aGk="])
        self.check_refused(f"{both} --key-id 2", "one key-id for each key")
        self.check_refused("encrypt --format hpke --key key --key other", "--key")

    def test_an_info_for_each_item(self):
        table = ["plaintext,info", "aGk=,YQ==", "aGk=,", "aGk=,-"]
        own, usual, empty = self.encrypt(self.key, table, "--format hpke --info b")
        self.check(f"{self.decrypt} --info a", f"{own}\n{usual}\n{empty}", ["aGk=", FAILED, FAILED])
        table = f"Context;Ciphertext\nYQ==;{own}\nYg;{usual}\n;{empty}\nYg==;{own}"
        self.check(self.decrypt, table, ["aGk=", "aGk=", "aGk=", FAILED])
        apple = "decrypt --format apple --key key"
        self.check(apple, f"message,info\n{own},YQ==", [Failure("no info")])

    def test_the_first_message_settles_the_spelling(self):
        # Enough of them that some have _ or - early on.
        sealed = [b64decode(each) for each in self.encrypt(self.key, ["aGk= q80="] * 20)]
        sealed.sort(key=lambda each: "_" not in url(each)[:32])
        in_hex = [f"{each.hex()} abcd" for each in sealed]
        in_url = [f"{url(each)} q80" for each in sealed]
        unpadded = f"{b64(sealed[0]).rstrip('=')} q80"
        lines = ["AAAA", *in_hex, f"0x{in_hex[0].upper()}", in_url[0]]
        self.check(self.decrypt, "\n".join(lines), [FAILED, *["aGk="] * 21, Failure("is in hex")])
        # A line that is no message settles nothing.
        lines = ["0" * 33, *in_url, unpadded, in_hex[0]]
        expected = [Failure("not pairs"), *["aGk="] * 21, Failure("is in base64")]
        self.check(self.decrypt, "\n".join(lines), expected)
        given = f"{self.decrypt} --encoding hex --output-encoding hex"
        self.check(given, f"{b64(sealed[0])}\n{in_hex[0]}", [Failure("is in hex"), "6869"])

    @heavy
    def test_the_spelling_holds_in_later_blocks(self):
        (sealed,) = self.encrypt(self.key, ["aGk="])
        lines = ["AAAA"] * 20000 + [b64decode(sealed).hex()] + ["AAAA"] * 20000 + [sealed]
        expected = [FAILED] * 20000 + ["aGk="] + [FAILED] * 20000 + [Failure("is in hex")]
        self.check(f"{self.decrypt} --threads 2", "\n".join(lines), expected)

    def test_a_plaintext_does_not_show_its_spelling(self):
        self.check("encrypt --format hpke --to key.pub", SECRET, [Failure("say which")])
        options = "--format hpke --output-encoding base64url --encoding"
        sealed = self.encrypt(self.key, ["cafe beef", SECRET], f"{options} hex")
        sealed += self.encrypt(self.key, ["-_8"], f"{options} base64url")
        self.assertRegex("".join(sealed), "^[A-Za-z0-9_-]+$")
        sealed += self.encrypt(self.key, [b64(b"w" * 30), b64(bytes(30))])
        sealed[0] += " vu8"
        expected = ["cafe", SECRET, "fbff", "77" * 30, "00" * 30]
        self.check(f"{self.decrypt} --output-encoding hex", "\n".join(sealed), expected)
