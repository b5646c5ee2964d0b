"""The commands on curves, beside the openssl command where there is one."""

import base64
import contextlib
import hashlib
import os
import resource
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from command import MODLANE, Failure, heavy, run
from service import KeyTest

GX = "6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"
GY = "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"
G = "04" + GX + GY
ORDER = "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551"
SECRET = "0badc0de" * 8
DIGEST = hashlib.sha256(b"message").hexdigest()
CURVES = "p192 p224 p256 p384 p521 secp256k1 brainpoolP256r1 brainpoolP384r1 brainpoolP512r1"


def openssl(args, data=b""):
    return subprocess.run(
        ["openssl", *args.split()], input=data, capture_output=True, check=True
    ).stdout


def heap_of(pid, large_blocks=False):
    """malloc maps large blocks one by one, without a name. Empty under a sanitizer."""
    names = [["[heap]"], []] if large_blocks else [["[heap]"]]
    with contextlib.suppress(OSError), open(f"/proc/{pid}/mem", "rb") as memory:
        maps = [line.split() for line in Path(f"/proc/{pid}/maps").read_text().splitlines()]
        own = [each[0] for each in maps if each[1] == "rw-p" and each[5:] in names]
        spans = [[int(end, 16) for end in each.split("-")] for each in own]
        if sum(end - start for start, end in spans) < 2**30:
            return b"".join(os.pread(memory.fileno(), end - start, start) for start, end in spans)
    return b""


class CurveTest(KeyTest):
    def output(self, args, data=b""):
        done = run(args, data)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        return done.stdout.decode().strip()


class Items(CurveTest):
    def test_bad_lines_fail_alone_and_are_not_repeated(self):
        cases = [
            (f"1 {G}", GX),
            (f"0 {G}", Failure("out of range")),
            (f"{ORDER} {G}", Failure("out of range")),
            (f"{SECRET} {G[:-1]}6", Failure("not on the curve")),
            (f"{SECRET} 00", Failure("infinity")),
            (f"{SECRET} {GX}", Failure("wrong length")),
            (f"{SECRET} {G[1:]}", Failure("odd number")),
            (f"{SECRET}g {G}", Failure("column 1: not hex")),
            (f"1.23E+45 {G}", Failure("not hex")),
            (f"0x {G}", Failure("not hex")),
            (SECRET, Failure("expected 2 columns (scalar point), found 1")),
            (f"1 {G} {G}", Failure("found 3")),
            ("1" * 2**20 + f" {G}", Failure("longer than 1 MiB")),
            (f"0x0001 03{GX.upper()}", GX),
        ]
        data = "\n".join(line for line, _ in cases)
        errors = self.check("ecdh --curve P-256", data, [answer for _, answer in cases])
        self.assertNotIn(SECRET[:8], errors)
        self.check("ecdh --curve p256 --form uncompressed", f"1 03{GX}", [G])
        self.check("ecdh --curve x25519", f"{SECRET} {'00' * 32}", [Failure("low order")])

    def test_a_spreadsheet_with_a_header(self):
        data = f'\ufeffKeys of 2027\r\nPoint;Scalar;\r\n\r\n"{G}";1;  # one\r\n;;\r\n'
        self.check("ecdh --curve p256", data, [GX])
        self.check_refused("ecdh --curve p256", "each of the columns", "point\n")

    def test_lines_of_checksum_tools(self):
        run("keygen --curve p256 --out key")
        signature = self.output("sign --key key", DIGEST)
        lines = [f"{DIGEST}  -", f"{DIGEST} *my file, #2.txt", f"\\{DIGEST}  a\\\\"]
        lines += [f"SHA256 (a b) = {DIGEST}", f"SHA2-256(stdin)= {DIGEST}"]
        self.check("sign --key key", "\n".join(lines), [signature] * 5)
        self.check("sign --key key", f"file,SHA256\nmy file,{DIGEST}", [signature])
        self.check("sign --key key", f"{DIGEST}  {DIGEST}", [Failure("found 2")])

    def test_verifying_nothing_is_no_success(self):
        for text in ["", "# none\n", "point,digest,signature\n"]:
            self.check_refused("verify --curve p256", "nothing was verified", text)

    @heavy
    def test_many_blocks_keep_their_order(self):
        own, other = (self.output(f"keygen --curve x25519 --out {name}") for name in "ab")
        answers = self.output("ecdh --key a", f"{own}\n{other}").split()
        self.assertEqual(answers[1], self.output("ecdh --key b", own))
        rows = [(own, answers[0])] * 6 + [(other, answers[1])] * 94 + [("zz", Failure("hex"))]
        rows *= 200
        data = "point\n" + "\n".join(line for line, _ in rows)
        self.check("ecdh --key a --threads 2", data, [answer for _, answer in rows])

    def test_verdicts(self):
        point = self.output("keygen --curve secp256k1 --out key --form compressed")
        for flag in ("", "--raw"):
            signature = self.output(f"sign --key key --low-s {flag}", DIGEST)
            lines = [
                f"{point} {DIGEST} {signature}",
                f"{point} {DIGEST[::-1]} {signature}",
                f"{point} {DIGEST} {signature}0000",
                f"{G} {DIGEST} {signature}",
            ]
            command = f"verify --curve secp256k1 {flag}"
            self.check(command, lines[0], ["valid"])
            self.assertEqual(run(command, lines[1]).returncode, 1)
            self.assertEqual(
                run(command, "\n".join(lines)).stdout.decode().splitlines(),
                ["valid", "invalid", "invalid", "error: the point is not on the curve"],
            )
        self.check("sign --key key", DIGEST[2:], [Failure("20, 28, 32, 48 or 64")])

    def test_recovery_and_encodings(self):
        point = self.output("keygen --curve p256 --out key")
        der = self.output("sign --key key", DIGEST)
        signature = self.output("sign --key key --recoverable --low-s", DIGEST)
        raw, v = signature[:128], int(signature[128:], 16)
        high = f"{raw[:64]}{int(ORDER, 16) - int(raw[64:], 16):064x}"
        rows = [signature, f"0x{high}{28 - v:02x}", raw, der, "00" * 65]
        self.check(
            "recover --curve p256",
            "sig,hash\n" + "".join(f"{each},{DIGEST}\n" for each in rows),
            [point, point, Failure("recovery id"), Failure("is DER"), Failure("wrong")],
        )
        data = "".join(f"{point} {DIGEST} {each}\n" for each in (signature, high, der))
        self.check("verify --curve p256", data, [Failure("give --raw")] * 2 + ["valid"])
        self.check("verify --curve p256 --raw", data, ["valid"] * 2 + [Failure("leave out --raw")])
        strict = run("verify --curve p256 --raw --low-s", data)
        self.assertEqual(strict.stdout.split()[:2], [b"valid", b"invalid"])
        self.assertIn(b"above half", strict.stderr)

    def test_short_and_empty_messages(self):
        command = "hash-to-curve --suite p256 --dst tag --form x"
        first, empty = run(command, "ab\n-\n").stdout.decode().split()
        self.assertNotEqual(first, empty)
        self.check(command, "message\n0xAB\n0x\nabc\n", [first, empty, Failure("odd")])
        self.check_refused("hash-to-curve --suite p257 --dst tag", "no suite")
        self.check_refused(["hash-to-curve", "--suite", "p256", "--dst", ""], "not be empty")
        self.check_refused("verify --scheme bip340 --curve p256", "only on secp256k1")
        self.check_refused("verify --scheme ed25519 --low-s", "only for ECDSA")
        self.check_refused("verify --curve ed25519", "--scheme ed25519")
        self.check_refused("keygen --curve ristretto255 --out key", "no standard key file")

    def test_usage(self):
        self.check_refused("ecdh", "--curve or --key")
        self.check_refused("ecdh --curve p257", "choose from p192")
        self.check_refused("ecdh --curve p256 --form y", "choose from x")
        self.check_refused("verify --curve x448", "no ECDSA", b"")
        self.check_refused("sign", "--key is required")
        with open("/dev/full", "wb") as full:
            self.check_refused("ecdh --curve p256", "cannot write", f"1 {G}", stdout=full)


class Keys(CurveTest):
    def test_keygen_is_private_and_never_overwrites(self):
        point = self.output("keygen --curve p256 --out key")
        self.assertEqual(Path("key").stat().st_mode & 0o777, 0o600)
        self.check_refused("keygen --curve p256 --out key", "already exists")
        self.assertEqual(self.output("pubkey --key key"), point)
        self.assertNotEqual(self.output("keygen --curve p256 --out other"), point)
        Path("link").symlink_to("nowhere")
        self.check_refused("keygen --curve p256 --out link", "already exists")
        self.check_refused("keygen --curve p256 --out -", "never printed")
        self.check_refused(
            "keygen --curve p256 --out short",
            "cannot write",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
        )
        self.assertEqual(sorted(os.listdir()), ["key", "link", "other"])
        with open("/dev/full", "wb") as full:
            self.check_refused("keygen --curve p256 --out kept", "the key is saved", stdout=full)
        self.output("pubkey --key kept")

    def test_a_key_in_hex(self):
        expected = self.output("ecdh --curve p256", f"{SECRET} {G}")
        for text in (
            SECRET,
            f"\ufeff# ours\r\n\r\n 0x{SECRET[1:].upper()} \r\n",
            f'"# ours, in hex";\n"{SECRET}";\n;\n',
        ):
            Path("key").write_bytes(text.encode())
            self.check("ecdh --curve p256 --key key", G, [expected])
        self.check_refused("sign --key key", "name the curve")
        self.check_refused("ecdh --key key --curve x448", "has 56 bytes")
        for data, cause in (
            (b"", "empty"),
            (ORDER.encode(), "out of range"),
            (f"{SECRET[:32]}\n{SECRET[32:]}".encode(), "one line of hex"),
            (SECRET.encode("utf-16"), "UTF-16"),
            (b"1" * 70000, "64 KiB"),
        ):
            Path("key").write_bytes(data)
            self.check_refused("sign --curve p256 --key key", cause)
        self.check_refused("sign --key absent", "cannot read 'absent'")

    def test_a_key_among_the_arguments_is_not_repeated(self):
        self.output("keygen --curve p256 --out key")
        raw = hashlib.sha256(b"a key").digest()
        encoded = base64.b64encode(raw).decode()
        # The rule is one, so each spelling is tried in one place, and one in each place.
        for secret in (
            raw.hex(),
            f"0x{raw.hex()}\r",
            f'"{raw.hex()}"',
            f"./{raw.hex()}.pem",
            raw.hex(":"),
            raw.hex(" "),
            str(int.from_bytes(raw, "big")),
            f"/{encoded[:20]}/{encoded[20:-1]}/",
            f"{encoded[:14]}-{encoded[14:28]}_{encoded[28:-1]}",
            Path("key").read_text(),
            f'{{"kty": "OKP", "d": "{encoded[:-1]}"}}',
            "5d2f7c1e-93ab-4c60-8e17-b04a6f9d3c28",
            "our-token-of-2027",
            "correcthorsebattery",
        ):
            self.check_refused(["sign", "--key", secret], "a file whose name looks like a secret")
        self.write("hpke_private_key_v2", "damaged")
        for name in ("hpke_private_key_v2", "missing/secrets/production/hpke/default/key.pem"):
            self.check_refused(["sign", "--key", name], name)
        secret = f"{encoded[:20]}/{encoded[20:]}"
        self.write("config", f'{{"keys": {{"a": {{"format": "hpke", "key": "{secret}"}}}}}}')
        serve = "serve --port 0 --format hpke --key key"
        for args in (
            "keygen --curve p256 --out {}",
            "pubkey --key key {}",
            "ecdh --curve {}",
            "ecdh --curve p256 {}",
            f"ecdh --curve p256 {G} {{}}",
            "sign --key -----BEGIN PRIVATE KEY----- {}",
            "encrypt --format hpke --key {}",
            "encrypt --format hpke --key key {}",
            "decrypt --format hpke --key key - {}",
            "decrypt --format hpke --key key -k{}",
            "serve --config {}",
            f"serve --config {self.folder / 'config'}",
            f"{serve} --token-file {{}}",
            f"{serve} --token {{}}",
            f"{serve} --tls-cert key --tls-key {{}}",
        ):
            done = run(args.format(secret), timeout=60)
            self.assertEqual(done.returncode, 2, args)
            self.assertNotRegex(done.stderr.decode(), f"{encoded[:6]}|{encoded[20:26]}")
        for name in ("signing-key-of-January-2027-for-reports.pem", "no/such/key", "recipient_key"):
            self.check_refused(f"sign --key {self.folder / name}", name)
        self.check_refused(f"ecdh --curve p256 --scalar={SECRET}", "no option --scalar;")
        self.check("ecdh --curve p256 -- -", f"1 {G}", [GX])

    def test_the_key_does_not_swallow_the_items(self):
        self.output("keygen --curve p256 --out key")
        both = Path("key").read_text() + DIGEST
        for command in ("sign", "encrypt --format hpke", "decrypt --format hpke"):
            self.check_refused(f"{command} --key /dev/stdin", "same file or pipe", both)

    def test_the_heap_holds_a_key_only_once(self):
        point = self.output("keygen --curve x25519 --out key")
        scalar = base64.b64decode(Path("key").read_text().split("-----")[2])[-32:]
        # Freed blocks are then kept apart by size, so that fewer are soon overwritten.
        env = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=65535"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([MODLANE, "ecdh", "--key", "key"], env=env, **pipes) as child:
            child.stdin.write(f"{point}\n".encode())
            child.stdin.flush()
            self.assertEqual(len(child.stdout.readline()), 65)
            copies = heap_of(child.pid).count(scalar[16:])  # Freeing overwrites a block's start.
        if copies == 0:
            self.skipTest("the heap cannot be read, or another allocator is in use")
        self.assertEqual(copies, 1)

    def test_secret_text_is_wiped_once_it_is_answered(self):
        self.output("keygen --curve p256 --out key")
        plaintext = base64.b64encode(b"a plaintext that no buffer may keep for long").decode()
        sealed = self.output("encrypt --format hpke --key key", plaintext)
        for args, line in {
            "ecdh --curve p256": f"{SECRET} {G}",
            "decrypt --format hpke --key key": sealed,
        }.items():
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            with subprocess.Popen([MODLANE, *args.split()], **pipes) as child:
                child.stdin.write(f"#{' ' * 200}\n{line}\n".encode())
                child.stdin.flush()
                answer = child.stdout.readline().strip()
                limits = Path(f"/proc/{child.pid}/limits").read_text()
                self.assertRegex(limits, "core file size +0 +0 ")
                if not heap_of(child.pid, True):
                    self.skipTest("the heap cannot be read")
                # The wiping follows the answer.
                deadline = time.monotonic() + 30
                while any(
                    each in heap_of(child.pid, True) for each in (answer[-32:], SECRET.encode())
                ):
                    self.assertLess(time.monotonic(), deadline)


@unittest.skipUnless(shutil.which("openssl"), "the openssl command is not installed")
class BesideOpenssl(CurveTest):
    def test_it_reads_our_keys_and_signatures(self):
        for curve in [*CURVES.split(), "x25519", "x448"]:
            point = self.output(f"keygen --curve {curve} --out {curve}")
            self.assertIn(b"is valid", openssl(f"pkey -in {curve} -check -noout"))
            self.assertTrue(openssl(f"pkey -in {curve} -pubout -outform DER").hex().endswith(point))
            if curve in CURVES:
                Path("sig").write_bytes(bytes.fromhex(self.output(f"sign --key {curve}", DIGEST)))
                openssl(f"pkeyutl -verify -inkey {curve} -sigfile sig", bytes.fromhex(DIGEST))

    def test_a_signer_outside_the_subgroup(self):
        key = "feaf9d07b868cc52786305312c376563c622b0386a10d105e3c1501b28d65f7e"
        signature = (
            "b862409fb5c4c4123df2abf7462b88f041ad36dd6864ce872fd5472be363c5b1"
            "1444e7e8205389be0f5bcf3ae7160d92cf0050e8521fda229e7472b8d8d1640b"
        )
        Path("peer").write_text(key)
        self.check("verify --scheme ed25519 --peer peer", f"09 {signature}", ["valid"])
        lines = f"public key,message,signature\n{key},09,{signature}"
        self.check("verify --scheme ed25519", lines, ["valid"])

    def test_ed25519_and_sm2(self):
        Path("message").write_bytes(b"\xab")
        self.output("keygen --curve ed25519 --out key")
        Path("peer").write_bytes(openssl("pkey -in key -pubout"))
        signature = openssl("pkeyutl -sign -rawin -inkey key -in message").hex()
        self.check("verify --scheme ed25519 --peer peer", f"ab {signature}", ["valid"])

        ours = self.output("keygen --curve sm2 --out ours")
        self.assertEqual(openssl("pkey -in ours -pubout -outform DER")[-65:].hex(), ours)
        openssl("genpkey -algorithm SM2 -out theirs")
        theirs = openssl("pkey -in theirs -pubout -outform DER")
        self.assertEqual(self.output("pubkey --key theirs"), theirs[-65:].hex())
        self.check("ecdh --key ours", theirs.hex(), [self.output("ecdh --key theirs", ours)])

    def test_we_read_its_keys(self):
        pem = openssl("ecparam -name secp384r1 -genkey")
        point = openssl("pkey -pubout -outform DER", pem)[-97:].hex()
        der = openssl("ec -outform DER", pem)
        for data in (
            pem,
            b"\xef\xbb\xbf" + openssl("pkey", pem).replace(b"\n", b"\r\n"),
            openssl("pkey -text", pem),
            der,
            openssl("ec -no_public", pem),
            openssl("ec -param_enc explicit", pem),
            openssl("pkcs8 -topk8 -nocrypt -outform DER", pem),
        ):
            Path("key").write_bytes(data)
            self.assertEqual(self.output("pubkey --key key --curve P-384"), point)
        self.assertEqual(self.output("pubkey --key /dev/stdin", pem), point)
        self.check_refused("sign --key key --curve p256", "for p384, not for p256")
        for data, cause in (
            (openssl("pkey -pubout", pem), "public key"),
            (openssl("pkcs8 -topk8 -passout pass:word", pem), "passphrase"),
            (openssl("pkcs8 -topk8 -passout pass:word -outform DER", pem), "passphrase"),
            (openssl("ec -aes128 -passout pass:word", pem), "passphrase"),
            (openssl("genpkey -algorithm ed448"), "ED448"),
            (openssl("genpkey -algorithm ed25519"), "no ECDSA"),
            (openssl("genpkey -algorithm x25519"), "no ECDSA"),
            (openssl("ecparam -name sect163k1 -genkey"), "sect163k1"),
            (pem[:-60], "damaged"),
            (der[:20] + bytes([der[20] ^ 1]) + der[21:], "do not match"),
            (pem + openssl("ecparam -name secp384r1 -genkey"), "more than one"),
            (b"-----BEGIN OPENSSH PRIVATE KEY-----\n", "ssh-keygen"),
        ):
            Path("key").write_bytes(data)
            self.check_refused("sign --key key", cause)
