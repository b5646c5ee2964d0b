import json
import struct
import tempfile
from pathlib import Path

from command import CommandTest, Failure, run


class SpuTest(CommandTest):
    def test_a_long_modulus_fails_alone(self):
        rows = f"2 3 {2**521 + 1}\n2 3 {2**521 - 1}\n"
        too_long = Failure("at most 521 bits")
        self.assertNotIn("reduction", self.check("mul --backend spu", rows, [too_long, 6]))
        self.check("isprime --backend spu", "2^607-1\n2^61-1\n", [too_long, "prime"])
        self.check("factor --backend spu 2^607-1 15", "", [too_long, "15: 3 5"])
        self.check("factor --backend spu", "2^607-1\n15\n", [too_long, "15: 3 5"])
        done = run("ecm --backend spu -q -sigma 0:9 100 20000", "2^607-1\n1000000007*(2^89-1)\n")
        self.assertIn(b"at most 521 bits", done.stderr)
        self.assertRegex(done.stdout, b"(?m)^1000000007 ")

    def test_ecm_takes_a_divisor_of_a_mersenne_number_that_is_too_long(self):
        n = "(2^541-1)/4312790327"
        done = run("ecm --backend spu -q -sigma 0:9 10 10", n)
        self.assertEqual((done.returncode, done.stdout.decode().strip()), (0, n), done.stderr)

    def test_factor_takes_the_longest_numbers(self):
        p = 2**499 - 151
        done = run(f"factor --backend spu {1000003 * p}")
        self.assertEqual(done.stdout.decode(), f"{1000003 * p}: 1000003 {p}\n", done.stderr)

    def test_info_says_that_it_is_simulated(self):
        self.assertRegex(run("info").stdout.decode(), "spu +usable, on a slow simulator")

    def test_ecm_runs_both_stages(self):
        # Modulo the smaller factor, this curve's order has one prime between B1 and B2.
        n = 1000000007 * (2**89 - 1)
        for bounds, found in [("100 100", False), ("100 20000", True)]:
            done = run(f"ecm --backend spu -sigma 0:9 {bounds}", f"{n}\n")
            self.assertEqual(b"found in step 2: 1000000007" in done.stdout, found, done.stderr)

    def test_ecdh_is_as_on_the_cpu(self):
        lines = "".join(f"{k:02x}" * 32 + " 09" + "00" * 31 + "\n" for k in range(1, 4))
        secrets = run("ecdh --curve x25519 --backend portable", lines).stdout.decode().split()
        self.assertEqual([len(each) for each in secrets], [64] * 3)
        self.check("ecdh --curve x25519 --backend spu", lines, secrets)

    def test_dlog_takes_baby_steps(self):
        # The point is 2G.
        x = 0x7CF27B188D034F7E8A52380304B51AC3C08969E277F21B35A60B48FC47669978
        y = 0x07775510DB8ED040293D9AC69F7430DBBA7DADE63CE982299E04B79D227873D1
        problem = {"curve": "p256", "Q": [str(x), str(y)], "interval": ["0", str(2**20)]}
        self.check("dlog --backend spu -", json.dumps(problem), [2])

    def test_the_image_is_an_executable_for_the_spu(self):
        image = run("spu emit -m p256 --elf").stdout
        self.assertEqual(image[:7], b"\x7fELF\x01\x02\x01")
        kind, machine, _, entry, headers = struct.unpack_from(">HHIII", image, 16)
        load, offset, address, _, size = struct.unpack_from(">5I", image, headers)
        self.assertEqual((kind, machine, load, address), (2, 23, 1, 0))
        self.assertEqual(offset + size, len(image))
        self.assertTrue(entry < size < 256 * 1024)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "mul.elf")
            self.assertEqual(run(f"spu emit a*b -m p256 --elf -o {path}").returncode, 0)
            self.assertEqual(path.read_bytes(), image)

    def test_the_listing_gives_the_layout_of_a_pack(self):
        listing = run("spu emit a*b+c -m p384").stdout.decode()
        self.assertIn("operand 2: at 416, signs and 12 words", listing)
        self.assertIn("result 0: at 16, 12 words", listing)
        self.assertIn("\tmpyhhau\t", listing)

    def test_refusals(self):
        self.check_refused("spu emit", "modulus")
        self.check_refused("spu run -m 7", "expected emit")
        self.check_refused("spu emit -m 2^521+1", "at most 521 bits")
        self.check_refused("spu emit a^(b+1) -m 7", "exponent")
        self.check_refused("spu emit -m 7 -o /dev/full", "cannot write")
        self.check_refused("bench --backend spu", "simulated")
