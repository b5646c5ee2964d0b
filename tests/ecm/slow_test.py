"""`modlane ecm` on GMP-ECM's published cases, and against its own estimates."""

import json
import os
import random
import re
import unittest
from pathlib import Path

from command import run

VECTORS = os.environ.get("MODLANE_VECTORS")


class Slow(unittest.TestCase):
    @unittest.skipUnless(VECTORS, "MODLANE_VECTORS is not set")
    def test_published_cases(self):
        cases = json.loads((Path(VECTORS) / "factoring" / "gmp_ecm_cases.json").read_text())
        cases = [case for case in cases if case["within_bounds"] and case["param"] != 2]
        self.assertGreater(len(cases), 40)
        for case in cases:
            b2 = "-".join(str(case[key]) for key in ("B2_min", "B2") if case[key] is not None)
            args = f"ecm --threads 1 -sigma {case['param']}:{case['sigma']} {case['B1']} {b2}"
            with self.subTest(line=case["line"]):
                done = run(args, case["expr"] or case["N"])
                found = f"Factor found in step {case['stage']}: {case['factor']}\n"
                self.assertIn(found, done.stdout.decode())
                self.assertEqual(done.returncode, case["exit_status"])

    def test_planted_factors_fall_as_often_as_it_says(self):
        """Each prime is an input of its own, so a curve that succeeds finds the input."""
        numbers = random.Random(1)
        for digits, b1, options, count in [
            (15, 2000, "", 30000),
            (15, 2000, "-param 0", 20000),
            (15, 2000, "-param 1", 20000),
            (15, 2000, "-param 3", 20000),
            (20, 11000, "", 30000),
        ]:
            middle = int(10 ** (digits - 0.5))
            primes = set()
            while len(primes) < 500:
                n = numbers.randrange(middle * 9 // 10, middle * 11 // 10) | 1
                if pow(2, n - 1, n) == 1:
                    primes.add(n)
            data = "".join(f"{p}\n" for p in primes) * (count // 500)
            out = run(f"ecm --threads 1 -v {options} {b1}", data).stdout.decode()
            sizes, curves = re.search(r"exists\):\n(.*)\n(.*)\n", out).groups()
            expected = count / float(curves.split()[sizes.split().index(str(digits))])
            found = out.count("Factor found")
            print(f"{digits} digits {options}: {found} of {count}, {expected:.0f} expected")
            # The curves are random: five standard deviations, and 5% for the model.
            self.assertLess(abs(found - expected), 5 * expected**0.5 + 0.05 * expected)
