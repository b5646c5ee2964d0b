"""Options, help, info and bench."""

import json
import re
import shlex

from command import P256, CommandTest, run


class Usage(CommandTest):
    def test_examples_in_help_are_right(self):
        for command in ["add", "sub", "mul", "sqr", "inv", "reduce", "pow", "eval"]:
            text = run([command, "--help"]).stdout.decode()
            data, args, result = re.search(r"echo (.*) \| modlane (.*) # (.*)", text).groups()
            self.assertEqual(shlex.split(args)[0], command)
            self.check(shlex.split(args), data.strip("'"), [result])

    def test_version(self):
        self.assertRegex(run("--version").stdout, rb"^modlane \d+\.\d+\.\d+\n$")

    def test_bad_usage(self):
        for args, cause in {
            "": "--help",
            "multiply": "unknown command 'multiply'",
            "mul --vartime": "--vartime",
            "mul -m": "--help",
            "mul -m 7 -m 11": "--help",
            "mul -m 7 one two": "two",
            "mul -m 0": "-m: ",
            "mul -m -5": "-m: ",
            "mul -m 2^8192": "-m: ",
            "mul -m 9^9^9": "65,536 bits",
            "mul -m p257": "p257",
            "mul -m 8 --reduction montgomery": "odd",
            "mul -m 7 --reduction abacus": "'abacus' is not available",
            "mul -m 7 --multiplier fft": "karatsuba",
            "mul -m 7 --backend abacus": "abacus",
            "mul -m 7 --threads -1": "--threads",
            "mul -m 7 --threads 99999999999999999999": "--threads",
            "pow -m 7 -e 1/2": "-e: inexact",
            "eval -m 7": "FORMULA",
            "eval -a+ -m 7": "formula: ",
            "eval -a$ -m 7": "position 3",
        }.items():
            with self.subTest(args):
                self.check_refused(args, cause)

    def test_empty_values_are_not_absent_ones(self):
        self.check_refused(["mul", "-m", ""], "-m")
        self.check_refused(["pow", "-m", "7", "-e", ""], "-e")
        self.check_refused(["mul", "-m", "7", ""], "cannot read")

    def test_echoed_text_is_one_short_line(self):
        text = "\n\x1b" + "x" * 5000
        for args in [[text], ["mul", text], ["mul", "-", text], ["mul", "--backend", text]]:
            self.check_refused(args, "\\x0a\\x1b")

    def test_info(self):
        report = json.loads(run(f"info --json --threads 3 -m {P256}").stdout)
        self.assertIn({"name": "portable", "usable": True, "reason": ""}, report["backends"])
        self.assertEqual(report["threads"], 3)
        self.assertEqual(len(report["modulus"].pop("special_forms")), 1)
        self.assertEqual(report["modulus"], {"value": str(P256), "bits": 256, "form": "p256"})
        self.assertIn(b"barrett reduction", run("info -m 2^100").stdout)

    def test_every_back_end_is_listed_and_runs_or_says_why_not(self):
        listed = {each["name"]: each for each in json.loads(run("info --json").stdout)["backends"]}
        self.assertEqual(list(listed), ["portable", "avx2", "avx512ifma", "neon", "cuda", "spu"])
        self.assertFalse(listed["avx2"]["usable"] and listed["neon"]["usable"])
        for name, each in listed.items():
            with self.subTest(name):
                if each["usable"]:
                    self.check(f"mul -m 7 --backend {name}", "3 4", ["5"])
                else:
                    self.assertTrue(each["reason"])
                    self.check_refused(f"mul -m 7 --backend {name}", each["reason"])

    def test_bench_agrees_with_gmp(self):
        done = run("bench --json --backend portable --threads 1")
        self.assertEqual(done.returncode, 0)
        results = json.loads(done.stdout)["results"]
        kinds = {(row["operation"], row["data"], row["backend"], row["correct"]) for row in results}
        expected = [("mul", "arrays"), ("mul", "resident"), ("pow", "arrays")]
        self.assertEqual(kinds, {(*kind, "portable", True) for kind in expected})
