"""No command reports success, or spoils a file, when it cannot write or runs out of memory."""

import json
import os
import re
import resource
from pathlib import Path

from command import FolderTest, run

INSTANCE = '{"p": 1000003, "a": 2, "b": 3, "n": 999708, "P": [17175, 289954], "Q": null}'
POINTS = Path(__file__).parents[1] / "dlog" / "points-1.txt"
HARD = "(2^89-1)*(2^107-1)"


def limited(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


def closed(*descriptors):
    return {"preexec_fn": lambda: [os.close(each) for each in descriptors]}


class Failures(FolderTest):
    def check_trouble(self, args, data, cause, **streams):
        done = run(args, data, **streams)
        self.assertIn(cause, done.stderr.decode())
        self.assertEqual(done.returncode, 1 if args.startswith("ecm") else 2)

    def test_output_that_cannot_be_written(self):
        point = run("keygen --curve p256 --out key").stdout.decode().strip()
        signature = run("sign --key key", "00" * 32).stdout.decode()
        recoverable = run("sign --key key --recoverable", "00" * 32).stdout.decode()
        commands = {
            **dict.fromkeys(["add", "sub", "mul", "pow", "eval a*b", "dot"], "3 4 7"),
            **dict.fromkeys(["sqr", "inv", "reduce", "sum", "prod"], "3 7"),
            **dict.fromkeys(["--help", "--version", "info", "bench", "ecm --help"], ""),
            "primes --bits 64": "",
            "spu emit -m 7": "",
            **dict.fromkeys(["isprime", "nextprime"], "7"),
            **dict.fromkeys(["sqrt", "jacobi", "gcd"], "2 7"),
            "randprime --bits 64": "",
            "factor --checkpoint state": "12",
            "ecm -savea residues 100": HARD,
            "dlog --checkpoint points": INSTANCE,
            "keygen --curve p256 --out other": "",
            "pubkey --key key": "",
            "ecdh --key key": point,
            "sign --key key": "00" * 32,
            "verify --curve p256": f"{point} {'00' * 32} {signature}",
            "recover --curve p256": f"{'00' * 32} {recoverable}",
            "hash-to-curve --suite p256 --dst tag": "00",
            "encrypt --format hpke --key key": "aGk=",
            "decrypt --format hpke --key key": run(
                "encrypt --format hpke --key key", "aGk="
            ).stdout,
        }
        listed = re.findall(r"(?m)^  ([a-z]+) ", run("--help").stdout.decode())
        self.assertEqual(set(listed) - {args.split()[0] for args in commands}, {"serve"})

        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe, open("/dev/full", "wb") as full, open("out", "wb") as file:
            file.seek(4096)
            for cause, streams in {
                "No space": {"stdout": full},
                "Broken pipe": {"stdout": pipe},
                "Bad file": closed(1),
                "File too large": {"stdout": file, **limited(resource.RLIMIT_FSIZE, 4096)},
            }.items():
                for args, data in commands.items():
                    with self.subTest(args, cause=cause):
                        self.check_trouble(
                            args, data, f"cannot write the output: {cause}", **streams
                        )
                    for name in ["state", "other"]:
                        Path(name).unlink(missing_ok=True)

    def test_a_file_never_takes_the_place_of_a_closed_stream(self):
        Path("numbers").write_text(f"?\n{HARD}\n")
        for descriptors in [(1, 2), (0, 2), (0, 1, 2)]:
            run("ecm -inp numbers -savea residues 100", **closed(*descriptors))
        self.assertRegex(Path("residues").read_text(), r"\A(METHOD=ECM.*\n)+\Z")
        self.check_refused("factor --checkpoint state", "cannot read standard input", **closed(0))
        self.check_refused("sqr /dev/stdin", "cannot read", **closed(0))

    def test_a_full_file_keeps_what_it_held(self):
        for first, second, data in [
            ("spu emit -m 7 -o file", "spu emit -m 11 -o file", ""),
            ("ecm -save file 100", "ecm -savea file 100", HARD),
            ("dlog merge -o file start", f"dlog merge -o file {POINTS}", ""),
        ]:
            with self.subTest(second):
                Path("file").unlink(missing_ok=True)
                Path("start").write_text("".join(POINTS.read_text().splitlines(True)[:2]))
                self.assertEqual(run(first, data).returncode, 0)
                held = Path("file").read_bytes()
                self.check_trouble(second, data, "too large", **limited(resource.RLIMIT_FSIZE, 100))
                self.assertEqual(Path("file").read_bytes(), held)
                self.assertEqual(sorted(os.listdir()), ["file", "start"])

    def test_a_replaced_image_keeps_its_mode_and_its_link(self):
        Path("image").write_text("old" * 100000)
        Path("image").chmod(0o751)
        Path("link").symlink_to("image")
        self.assertEqual(run("spu emit -m 7 -o link").returncode, 0)
        self.assertEqual(Path("image").read_bytes(), run("spu emit -m 7").stdout)
        self.assertEqual(Path("image").stat().st_mode & 0o777, 0o751)

    def little_memory(self):
        limit = limited(resource.RLIMIT_DATA, 24 << 20)
        if run("--version", **limit).returncode != 0:
            self.skipTest("a sanitizer or an emulator needs more memory")
        return limit

    def test_lack_of_memory_or_threads(self):
        limit = self.little_memory()
        # The first fails in GMP, and the second in C++.
        self.check_trouble("isprime --threads 1", "2^65000\n" * 4000, "out of memory", **limit)
        self.check_trouble("dlog", " " * (30 << 20), "out of memory", **limit)
        done = run("sqr -m 7 --threads 1000", "2\n" * 200000, **limit)
        self.assertIn(b"hread", done.stderr)
        self.assertNotIn(done.returncode, (0, 1))

    def test_ecm_holds_few_long_lines(self):
        limit = self.little_memory()
        Path("numbers").write_text(("0" * 500000 + "+1000003*1000033\n") * 60)
        self.assertEqual(run("ecm -q --threads 1 -inp numbers 2 0", **limit).stderr, b"")

    def test_dlog_holds_one_instance_at_a_time(self):
        instance = {**dict.fromkeys("pabn", "2^65535"), "P": None, "Q": None}
        done = run("dlog --threads 1", json.dumps([instance] * 2000), **self.little_memory())
        self.assertEqual(done.stdout.count(b"error: p is longer"), 2000)
