"""Options, help, info and bench."""

import json
import os
import re
import shlex
import subprocess

from command import MODLANE, P256, CommandTest, run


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
        x86 = ["avx2", "avx512f", "avxifma", "avx512ifma"]
        self.assertEqual(list(listed), ["portable", *x86, "neon", "cuda", "spu"])
        self.assertFalse(listed["avx2"]["usable"] and listed["neon"]["usable"])
        for name, each in listed.items():
            with self.subTest(name):
                if each["usable"]:
                    self.check(f"mul -m 7 --backend {name}", "3 4", ["5"])
                else:
                    self.assertTrue(each["reason"])
                    self.check_refused(f"mul -m 7 --backend {name}", each["reason"])

    def test_bench_takes_no_more_threads_than_cores(self):
        args = [MODLANE, "bench", "--backend", "portable", "--threads", "1024", "-m", "7"]
        with subprocess.Popen(args, stdout=subprocess.PIPE) as process:
            first = process.stdout.readline().decode()
            process.kill()
        self.assertIn(f" on {len(os.sched_getaffinity(0))} thread", first)

    def test_srun_without_a_plugin_says_that_tasks_are_not_joined(self):
        for variables, says in [
            ({"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "4", "SLURM_NTASKS": "4"}, True),
            ({"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "1", "SLURM_NTASKS": "4"}, False),
            ({"SLURM_NTASKS": "4"}, False),
            ({"SLURM_STEP_NUM_TASKS": "4", "MODLANE_MPI": "0"}, False),
        ]:
            done = run("ecm -q 100", "1009", env=os.environ | variables)
            self.assertEqual(b"not joined" in done.stderr, says, variables)

    def test_bench_agrees_with_gmp(self):
        # The second is even, and most of its residues have no inverse.
        for modulus, bits, reduction in [("p256", 256, "solinas"), ("2*3^160", 255, "barrett")]:
            done = run(f"bench --json --backend portable --threads 1 -m {modulus}")
            self.assertEqual(done.returncode, 0)
            report = json.loads(done.stdout)
            results, methods = report["results"], report["methods"]
            self.assertEqual(
                [(row["operation"], row["data"], "share_of_ceiling" in row) for row in results],
                [
                    ("mul", "arrays", True),
                    ("mul", "resident", True),
                    ("pow", "arrays", False),
                    ("inv", "arrays", False),
                ],
            )
            self.assertEqual(
                {(row["bits"], row["backend"], row["correct"]) for row in results + methods},
                {(bits, "portable", True)},
            )
            tried = [(row["reduction"], row["multiplier"]) for row in methods]
            self.assertEqual(tried[:2], [(reduction, "schoolbook"), (reduction, "karatsuba")])
            self.assertIn(("classical", "schoolbook"), tried)
            self.assertEqual(len(tried), len(set(tried)))
