"""Long and slow input, memory, and reads and writes that fail."""

import random
import subprocess
import tempfile
from pathlib import Path

from command import MODLANE, CommandTest, Failure


def start(args):
    pipe = subprocess.PIPE
    return subprocess.Popen([MODLANE, *args.split()], stdin=pipe, stdout=pipe, stderr=pipe)


class Streaming(CommandTest):
    def test_order_and_line_numbers_across_blocks(self):
        rng = random.Random(4)
        lines, expected, bad = ["b,a"], [], []
        for number in range(2, 60000):
            a, b = rng.getrandbits(rng.randint(1, 200)), rng.getrandbits(20)
            kind = rng.randrange(100)
            lines.append(["# note", "?"][kind] if kind < 2 else f"{b},{a}")
            if kind == 1:
                bad.append(number)
            if kind > 0:
                expected.append(Failure("'?'") if kind == 1 else (a - b) % 2**127)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "numbers.csv")
            path.write_bytes("\r\n".join(lines).encode())
            for source, data in [(path, b""), ("-", path.read_bytes())]:
                args = ["sub", "-m", "2^127", "--threads", "3", source]
                errors = self.check(args, data, expected).splitlines()
                self.assertEqual([int(line.split()[2][:-1]) for line in errors], bad)

    def test_more_text_than_one_block_holds(self):
        text = "".join(f"{i:0{15000 + i}}\n" for i in range(3000))
        self.check("reduce -m 1009", text, [i % 1009 for i in range(3000)])

    def test_blocks_without_items(self):
        filler = "#\n" * 10000
        text = filler + "b a\n" + filler + "1 5\n" + filler + "2 5\n"
        self.check("sub -m 7 --threads 2", text, [4, 3])

    def test_answers_come_before_the_input_ends(self):
        with start("sqr -m 1009") as process:
            for text, square in [(b"3\r", b"9\n"), (b"\n4\n1", b"16\n"), (b"2\n", b"144\n")]:
                process.stdin.write(text)
                process.stdin.flush()
                self.assertEqual(process.stdout.readline(), square)
        self.assertEqual(process.returncode, 0)

    def test_endless_line_is_refused_and_not_held(self):
        def peak_kib(process):
            status = Path(f"/proc/{process.pid}/status").read_text()
            return int(status.split("VmHWM:")[1].split()[0])

        with start("reduce -m 7") as process:
            process.stdin.write(b"1" * 2**22)
            self.assertIn(b"1 MiB", process.stdout.readline())
            before = peak_kib(process)
            for _ in range(50):
                process.stdin.write(b"1" * 2**22)
            self.assertLess(peak_kib(process) - before, 50000)
            self.assertEqual(process.communicate(b"\n9\n")[0], b"2\n")

    def test_unreadable_input(self):
        self.check_refused("add -m 7 /", "directory")
        self.check_refused("add -m 7 absent.txt", "'absent.txt': No such file")

    def test_pipe_that_closes_midway(self):
        with tempfile.TemporaryFile() as file:
            file.write(b"2\n" * 1000000)
            file.seek(0)
            args, pipe = [MODLANE, "sqr", "-m", "7", "--threads", "3"], subprocess.PIPE
            with subprocess.Popen(args, stdin=file, stdout=pipe, stderr=pipe) as process:
                self.assertEqual(process.stdout.read(200000), b"4\n" * 100000)
                process.stdout.close()
                self.assertEqual(process.stderr.read().count(b"cannot write"), 1)
        self.assertEqual(process.returncode, 2)
