"""Forcing a reduction, naming a modulus's form, and searching for primes."""

import json

from command import CommandTest, Failure, run, table

GRANGER = "((3*2^59)^5-1)/(3*2^59-1)"


def value(expression):
    return eval(expression.replace("^", "**").replace("/", "//"))


def output(args):
    done = run(args)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


class Reductions(CommandTest):
    def test_each_method_gives_the_same_powers(self):
        for method, text in [
            ("classical", "10^70"),
            ("pseudo-mersenne", "2^256-2^32-977"),
            ("pseudo-mersenne", "2^1024+1"),
            ("solinas", "2^448-2^224-1"),
            ("solinas", "2^480-2^240-1"),
            ("solinas-generic", "2^448-2^224-1"),
            ("cyclotomic", GRANGER),
            ("incomplete", "3^164"),
            ("montgomery --complete", "3^164"),
        ]:
            with self.subTest(method=method, m=text):
                m = value(text)
                rows = [(m - 1, 3), (-(7**400), 2**70 + 1), (0, 0)]
                expected = [pow(a, e, m) for a, e in rows]
                self.check(f"pow -m {text} --reduction {method}", table(rows), expected)

    def test_a_method_that_does_not_fit_says_why(self):
        self.check_refused("mul -m p256 --reduction pseudo-mersenne", "2^n - c")
        self.check_refused("mul -m p256 --reduction cyclotomic", "1 + t")
        self.check_refused("mul -m 3^200 --reduction solinas", "powers of two")
        self.check("mul --reduction montgomery", "3 5 100\n3 5 7\n", [Failure("odd modulus"), 1])

    def test_info_names_the_form_and_the_method(self):
        text = output("info -m 2^256-189")
        self.assertIn("special form: pseudo-mersenne, 2^256-189", text)
        self.assertIn("pseudo-mersenne reduction", text)
        report = json.loads(output(f"info --json -m {GRANGER} --reduction cyclotomic"))
        form = {"name": "cyclotomic", "expression": GRANGER}
        self.assertIn(form, report["modulus"]["special_forms"])
        self.assertEqual(report["method"]["reduction"], "cyclotomic")


class Primes(CommandTest):
    def test_the_best_known_come_first(self):
        self.assertEqual(output("primes --form pseudo-mersenne --bits 255 --count 1"), "2^255-19\n")
        self.assertEqual(output("primes --form solinas --bits 448 --count 1"), "2^448-2^224-1\n")

    def test_each_is_a_modulus_of_its_form(self):
        for form in ["pseudo-mersenne", "solinas", "cyclotomic"]:
            primes = output(f"primes --form {form} --bits 192 --count 2").split()
            self.assertEqual(len(primes), 2)
            for text in primes:
                self.assertEqual(value(text).bit_length(), 192)
                self.check(f"pow -m {text} -e {text}-1 --reduction {form}", "2\n3\n", [1, 1])

    def test_all_forms_without_one(self):
        self.assertEqual(len(output("primes --bits 100").split()), 15)

    def test_none_and_bad_sizes(self):
        done = run("primes --form cyclotomic --bits 3")
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.check_refused("primes --bits 8193", "8192")
        self.check_refused("primes", "--bits")
        self.check_refused("primes --bits 64 --form barrett", "solinas")
