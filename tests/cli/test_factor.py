"""factor and isprime: input, limits, published numbers, checkpoints and signals."""

import json
import math
import os
import pty
import resource
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from command import MODLANE, CommandTest, Failure, run

M67 = "147573952589676412927: 193707721 761838257287"
HOPELESS = (2**521 - 1) * (2**607 - 1)
PIPE = subprocess.PIPE

# Version 1, with one number finished and one under way.
FIXTURE = """modlane checkpoint 1
job 82500367124953c47aca72ea3eb430992d037c58ee6625ab1b868cd6a9bec439
sum 69bb111701b9cfdd481f9a8993b7ef3dc952571b27e8c390ccd0b4d4600c152c
0
12: 2 2 3
open 10695372446055006204552919954184513853041730973145895240563757124579148059606418 \
1.5 2 2 1 170141183460469231731687303715884105727 1 0 1 \
31430874725695026845327406966627634528567 1 2 40 300
"""


def line(n, primes):
    return " ".join([f"{n}:", *map(str, primes)])


def trial(n):
    for p in range(2, math.isqrt(n) + 1):
        if n % p == 0:
            return [p, *trial(n // p)]
    return [n] if n > 1 else []


def vectors(name):
    if not os.environ.get("MODLANE_VECTORS"):
        raise unittest.SkipTest("MODLANE_VECTORS is not set")
    return json.loads(Path(os.environ["MODLANE_VECTORS"], "factoring", name).read_text())


class Answers(CommandTest):
    def test_small_numbers(self):
        numbers = [*range(3000), *range(4093**2 - 50, 4099**2 + 50, 97)]
        text = "\n".join(map(str, numbers))
        self.check("factor", text, [line(n, trial(n)) for n in numbers])
        self.check("isprime", text, ["prime" if trial(n) == [n] else "not prime" for n in numbers])

    def test_arguments(self):
        args = ["factor", "2^67 - 1", "-5", "0x0c", "", "2^8192", "9^9^9", "1"]
        causes = [Failure("empty"), Failure("8,192"), Failure("65,536")]
        errors = self.check(args, "7", [M67, Failure("negative"), "12: 2 2 3", *causes, "1:"])
        self.assertIn("argument 2:", errors)

    def test_lines_as_people_write_them(self):
        text = '\ufeffN\r\n"2^67 - 1";  # M67\r\n\r\n+013,\n1 234\n1.2E+9\n2^\n2^8192\n12 -5\n-7'
        causes = ["digit grouping", "scientific", "at the end", "8,192", "expected 1 column"]
        failures = [Failure(cause) for cause in causes]
        self.check("factor", text, [M67, "13: 13", *failures, Failure("negative")])
        self.check("isprime", text, ["not prime", "prime", *failures, "not prime"])

    def test_inputs_that_broke_other_programs(self):
        cases = [[68720146321, 137440292641], [10007, 10009], [], [2**61 - 1] * 2]
        text = "\n".join(str(math.prod(each)) for each in cases)
        self.check("factor", text, [line(math.prod(each), each) for each in cases])
        self.check("isprime", text, ["not prime"] * 4)

    def test_pseudoprimes(self):
        cases = vectors("pseudoprimes.json")
        primes = [p for each in cases for p in each["factors"]]
        text = "\n".join([each["n"] for each in cases] + primes)
        self.check("isprime", text, ["not prime"] * len(cases) + ["prime"] * len(primes))
        self.check_published([(each["n"], each["factors"]) for each in cases])

    def test_cunningham_numbers(self):
        cases = vectors("cunningham.json")
        self.check_published([(each["expr"], each["factors"]) for each in cases])

    def check_published(self, cases):
        """The quick ones, unless MODLANE_FACTOR_DIGITS allows a longer second largest factor."""
        most = int(os.environ.get("MODLANE_FACTOR_DIGITS", "15"))
        cases = [(text, primes) for text, primes in cases if len(primes[-2]) <= most]
        self.assertGreater(len(cases), 4)
        done = run(["factor", "--threads", "1", *(text for text, _ in cases)])
        expected = [line(math.prod(map(int, primes)), primes) for _, primes in cases]
        self.assertEqual(done.stdout.decode().splitlines(), expected)
        self.assertEqual(done.returncode, 0)

    def test_giving_up(self):
        for limit in ["--effort=5", "--time-limit=0.05"]:
            done = run(["factor", limit, str(6 * HOPELESS), "15"])
            expected = f"{6 * HOPELESS}: 2 3 composite({HOPELESS})\n15: 3 5\n"
            self.assertEqual((done.stdout.decode(), done.returncode), (expected, 1))
            self.assertIn(b"argument 1: gave up", done.stderr)

    def test_bad_usage(self):
        for value in ["0", "71", "x"]:
            self.check_refused(f"factor --effort {value}", "--effort")
        for value in ["0", "nan", "inf", "5m", "1,5"]:
            self.check_refused(f"factor --time-limit {value}", "--time-limit")
        self.check_refused("factor -i - 12", "not both")
        self.check_refused("factor -i absent.txt", "No such file")
        with open("/dev/full", "wb") as full:
            for command in ["factor", "isprime"]:
                self.check_refused(command, "cannot write", b"7", stdout=full)


class LongRuns(CommandTest):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.path = self.folder / "state"
        self.args = ["factor", "--checkpoint", self.path]

    def start(self, *args, **streams):
        streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, **streams}
        process = subprocess.Popen([MODLANE, "factor", "--threads=1", *map(str, args)], **streams)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def test_answers_come_before_the_input_ends(self):
        process = self.start()
        for text, answer in [(b"2^67-1\n1", M67), (b"5\n", "15: 3 5")]:
            process.stdin.write(text)
            process.stdin.flush()
            self.assertEqual(process.stdout.readline().decode(), answer + "\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), -signal.SIGINT)

    def test_factors_and_progress_show_while_the_search_goes_on(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start(12, 1000003 * HOPELESS, stderr=terminal)
        os.close(terminal)
        self.assertEqual(process.stdout.readline(), b"12: 2 2 3\n")
        shown = b""
        while b"found 1000003" not in shown or b"C340" not in shown or not shown.endswith(b"K"):
            shown += os.read(screen, 4096)
        self.assertRegex(shown, rb"C340, \d+-digit factors: \d+ of \d+ curves at B1=\d+, .* left")

    def test_version_1_carries_on(self):
        # No search could find the saved prime.
        n = 2 * (2**127 - 1) * (2**107 - 1) * 193707721
        self.path.write_text(FIXTURE)
        result = line(n, [2, 193707721, 2**107 - 1, 2**127 - 1])
        self.check(self.args, f"12\n?\n{n}\n15", ["12: 2 2 3", Failure("'?'"), result, "15: 3 5"])
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_other_files_are_refused_and_kept(self):
        for text, more, cause in [
            ("12\n15\n", ["12"], "not a checkpoint"),
            (FIXTURE.replace("checkpoint 1", "checkpoint 2"), ["12"], "another version"),
            (FIXTURE.replace("2 2 3", "2 6"), ["12"], "damaged"),
            (FIXTURE[:-9], ["12"], "damaged"),
            (FIXTURE, ["--effort=20", "12"], "another job"),
            (FIXTURE, ["121"], "other numbers"),
            (FIXTURE, ["12", "15"], "other numbers"),
            (FIXTURE, ["12"], "other numbers"),
        ]:
            self.path.write_text(text)
            self.check_refused(self.args + more, cause)
            self.assertEqual(self.path.read_text(), text)
        self.check_refused(["factor", "--checkpoint", self.folder, "6"], "not a regular file")
        self.check_refused(["factor", "--checkpoint", self.path / "x", "6"], "checkpoint")

    def test_a_file_has_one_run_and_one_use(self):
        process = self.start("--checkpoint", self.path)
        process.stdin.write(b"4\n")
        process.stdin.flush()
        self.assertEqual(process.stdout.readline(), b"4: 2 2\n")
        self.check_refused([*self.args, "6"], "in use")
        process.stdin.close()
        self.assertEqual(process.wait(), 0)
        self.assertEqual(list(self.folder.iterdir()), [])
        with open(self.path, "wb") as output:
            self.check_refused([*self.args, "6"], "also be the output", stdout=output)

    def test_work_survives_signals(self):
        found = f" 1 1000003 1 0 1 {HOPELESS} 1 "
        args = ["--checkpoint", self.path, "2^67-1", 1000003 * HOPELESS]
        process = self.start(*args)
        while not (self.path.exists() and found in self.path.read_text()):
            time.sleep(0.02)
        process.kill()
        process.wait()
        killed = self.path.read_text()

        process = self.start(*args)
        self.assertEqual(process.stdout.readline().decode(), M67 + "\n")
        process.terminate()
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertIn(found, self.path.read_text())
        self.assertGreaterEqual(int(self.path.read_text().split()[-1]), int(killed.split()[-1]))
        self.assertIn(b"saved in", process.stderr.read())

    def test_full_disk_keeps_the_last_checkpoint(self):
        self.path.touch()
        limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))}
        process = self.start("--checkpoint", self.path, HOPELESS, **limit)
        self.assertIn(b"the work goes on", process.stderr.readline())
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 2)
        self.assertIn(b"cannot write the checkpoint", process.stderr.read())
        self.assertEqual([each.read_text() for each in self.folder.iterdir()], [""])

    def test_long_list_moves_to_parts_and_comes_back_whole(self):
        text = "".join(f"2^4000*{i}\n" for i in range(1, 601))
        expected = [line(2**4000 * i, [2] * 4000 + trial(i)) for i in range(1, 601)]
        process = self.start("--checkpoint", self.path)
        process.stdin.write(text.encode())
        process.stdin.flush()
        for each in expected:
            self.assertEqual(process.stdout.readline().decode(), each + "\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), -signal.SIGINT)
        self.assertLess(self.path.stat().st_size, 2**21)

        part = self.folder / "state.1"
        part.rename(self.folder / "aside")
        self.check_refused(self.args, "lacks its part", text)
        (self.folder / "aside").rename(part)
        self.check(self.args, text + "15", [*expected, "15: 3 5"])
        self.assertEqual(list(self.folder.iterdir()), [])
