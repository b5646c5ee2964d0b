"""Each command, on enough work to wake its threads. .ci/threads runs this under ThreadSanitizer."""

import math
import random

from command import P256, Failure, run, table
from logarithms import InFolder, planted, records
from service import KeyTest, b64

THREADS = "--threads 4"
PRIMES = [2**31 - 1, 2**32 - 5, 2**36 - 5, 2**40 - 87, 2**61 - 1]


class Threads(KeyTest):
    def answers(self, args, data, status=0):
        done = run(f"{args} {THREADS}", data)
        self.assertEqual((done.returncode, done.stderr.decode()), (status, ""))
        return done.stdout.decode().splitlines()

    def test_blocks_of_lines(self):
        rng = random.Random(1)
        # Threads take whole blocks once the first 16,384 lines have proved quick.
        rows = [(rng.getrandbits(40), rng.getrandbits(40)) for _ in range(50000)]
        self.check(f"add -m 1009 {THREADS}", table(rows), [(a + b) % 1009 for a, b in rows])
        self.check(f"dot -m 1009 {THREADS}", table(rows), [sum(a * b for a, b in rows) % 1009])
        moduli = [rng.getrandbits(rng.choice([30, 64, 130])) + 2 for _ in range(5000)]
        rows = [(rng.randrange(m), rng.randrange(m), m) for m in moduli]
        expected = [(a * b + a) % m for a, b, m in rows]
        self.check(f"eval a*b+a {THREADS}", table(rows), expected)

    def test_one_block_shared_by_tiles(self):
        rows = [(a, a**20) for a in range(2, 300)]
        self.check(f"pow -m p256 {THREADS}", table(rows), [pow(a, e, P256) for a, e in rows])
        m = 1009 * PRIMES[-1]
        inverses = [pow(a, -1, m) if a % 1009 else Failure("no inverse") for a in range(30000)]
        self.check(f"inv -m {m} {THREADS}", table(zip(range(30000), strict=True)), inverses)

    def test_primes_and_factors(self):
        pairs = [(p, q) for p in PRIMES[:3] for q in PRIMES if p <= q] * 3
        numbers = table([math.prod(pair)] for pair in pairs)
        expected = [f"{p * q}: {p} {q}" for p, q in pairs]
        self.assertEqual(self.answers(f"factor --checkpoint {self.folder}/c", numbers), expected)
        verdicts = self.answers("isprime", (table(zip(PRIMES, strict=True)) + numbers) * 100)
        self.assertEqual(verdicts, (["prime"] * len(PRIMES) + ["not prime"] * len(pairs)) * 100)

    def test_both_stages_of_ecm(self):
        n = (2**61 - 1) * (2**89 - 1)
        self.assertEqual(self.answers("ecm -q -sigma 1:9 -c 192 30 2000", str(n)), [str(n)])

    def test_keys_and_messages(self):
        key = self.keygen("p192")
        digests = [f"{i:064x}" for i in range(1, 130)]
        signatures = self.answers(f"sign --key {key}", "\n".join(digests))
        public = (self.folder / "key.pub").read_text().strip()
        rows = [(public, *pair) for pair in zip(digests, signatures, strict=True)]
        self.assertEqual(self.answers("verify --curve p192", table(rows)), ["valid"] * len(rows))

        key = self.keygen("x25519", "other")
        texts = [b64(b"%d" % i) for i in range(300)]
        sealed = self.answers(f"encrypt --format hpke --key {key}", "\n".join(texts))
        self.assertEqual(
            self.answers(f"decrypt --format hpke --key {key}", "\n".join(sealed)), texts
        )


class Walks(InFolder):
    def test_points_reach_the_checkpoint(self):
        self.write(planted(60)[0])
        child = self.start(f"dlog {THREADS} --checkpoint c i.json")
        self.wait_until(child, lambda: records("c"))
        child.terminate()
        self.assertNotIn("Sanitizer", child.communicate()[1])
