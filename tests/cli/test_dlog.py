import base64
import hashlib
import json
import os
import pty
import random
import re
import resource
import shutil
import signal
import unittest
from pathlib import Path

from command import Failure, heavy, run
from logarithms import InFolder, lines_of, planted, records, times

SMALL = {"p": 1000003, "a": 2, "b": 3, "n": 999708, "P": [17175, 289954], "Q": [372583, 960270]}
SAFE = 2**1024 - 1093337  # (SAFE - 1) / 2 is prime too.
K1 = 2**256 - 2**32 - 977
G = [
    0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
    0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,
]
FIXTURES = Path(__file__).resolve().parent.parent / "dlog"
VECTORS = Path(os.environ.get("MODLANE_VECTORS", "/none")) / "ecdlp" / "solved_instances.json"


def steps_of(done):
    return int(re.search(r"(\d+) steps of walks", done.stderr.decode())[1])


def compressed(k):
    x, y = times(k, G, 0, K1)
    return f"0{2 + y % 2}{x:064x}"


def modular(bits, seed=1):
    """An instance of prime order modulo a safe prime, with its answer as the note k."""
    rng = random.Random(seed)
    n = 1
    while n == 1 or any(pow(base, m - 1, m) != 1 for m in (n, 2 * n + 1) for base in (2, 3, 5)):
        n = rng.getrandbits(bits - 1) | 1 << (bits - 1) | 1
    k = rng.randrange(n)
    return {"p": 2 * n + 1, "g": 4, "h": pow(4, k, 2 * n + 1), "k": k}


def fixture_instances():
    """Those of points-1.txt, and their answers."""
    whole, k = planted(60)
    interval, j = planted(190, k=3**37)
    return [whole, {**interval, "interval": [0, 2**60]}], f"{k}\n{j}\n".encode()


class Instances(InFolder):
    def test_spellings_of_one_instance(self):
        plain = json.dumps(SMALL)
        for text in [
            plain,
            f"[{plain}]",
            "\ufeff" + json.dumps(SMALL, indent=2).replace("\n", "\r\n") + "\r\n\r\n",
            f"// a note\n{plain} // another",
            json.dumps({**SMALL, "n": None}),
            json.dumps({key: SMALL[key] for key in "pabPQ"}),
            json.dumps({**SMALL, "p": "10^6+3", "a": "0x2", "b": " 3 ", "n": "0999708"}),
            json.dumps({**SMALL, "a": -1000001, "k": "1", "name": {"p": 5}, "interval": None}),
            json.dumps({**SMALL, "comment": [], "note": "", "source": 1, "_range": {"low": 1}}),
        ]:
            self.check("dlog", text, [54321])
        self.write(SMALL)
        self.check("dlog --hex i.json", "", [hex(54321)])
        self.check("dlog", "[]", [])

    def test_long_numbers_keep_their_digits_without_quotes(self):
        instance, k = planted(200, k=2**150 + 77)
        self.check("dlog", json.dumps({**instance, "interval": [2**150, 2**150 + 999]}), [k])
        # These are past the range of a double.
        items = [{**SMALL, "n": SMALL["n"] << shift} for shift in (1080, 1081)]
        self.check("dlog", json.dumps(items), [54321, Failure("1100 bits")])
        self.check_refused("dlog", "without quotes is too large", f'{{"n": {"9" * 5000}}}')

    def test_named_curves(self):
        k = 2**33 + 123456789
        x, y = times(k, G, 0, K1)
        spellings = [[x, y], f"0{2 + y % 2}{x:064x}", f"0x04{x:064X}{y:064X}"]
        items = [{"curve": "secp256k1", "Q": q, "interval": ["2^33", "2^34-1"]} for q in spellings]
        items.append({"curve": "SECP256K1", "P": [x, y], "Q": [x, y], "interval": [0, 9]})
        items.append({"curve": "p256", "Q": None})
        self.check("dlog", json.dumps(items), [k, k, k, 1, 0])

    def test_inputs_as_people_have_them(self):
        exercise = {"p": 9223372036856010389, "a": 5, "b": 366}
        exercise["P"] = [6356709033692558658, 132016596985269051]
        exercise["Q"] = [4948167144279113033, 6811198367221606711]
        anomalous = {
            "p": 3486039150627884744544926831119,
            "a": 3486039150627884740150067991055,
            "b": 3486039150624246223331802485263,
            "P": [449783505320785295323543868305, 2167178102946896245536954868570],
            "Q": [303164263969683640128028747039, 2915601096702081580472524185004],
        }
        k = 132755187213722133017645259128
        items = [exercise, {"p": 1000003, "g": 2, "h": 1024}, anomalous]
        items.append({**anomalous, "n": anomalous["p"]})
        lines = "".join(json.dumps(item) + "\r\n" for item in items)
        self.check("dlog", lines, [537885615823569916, 10, k, k])

    def test_kangaroos_file(self):
        key = compressed(0x1234567ABC)
        self.check("dlog", f"1000000000\n1FFFFFFFFF\n{key}\n", [78187494076])
        x, y = times(0x1FF, G, 0, K1)
        keys = [compressed(0x100), "", f"04{x:064X}{y:064X} # a note", "02", "key", compressed(1)]
        text = "\ufeff0x100 \r\n\r\n1ff\r\n" + "\r\n".join(keys)
        self.check("dlog", text, [256, 511, Failure("the key: "), Failure("line 8"), "none"])

    def test_a_line_for_each_target(self):
        group = {"p": 1000003, "g": 4}
        items = [
            {**group, "targets": [16, "4^5", 2, 0, [], 1]},
            {**group, "targets": []},
            {**group, "h": 64},
            {**group, "p": 1000001, "targets": [1, 2]},
            {**group, "N": 5, "targets": [1, 2]},
            {"curve": "secp256k1", "interval": [5, 99], "targets": [compressed(99), G, None]},
        ]
        expected = [2, 5, "none", Failure("0 modulo"), Failure("a number"), 0, 3]
        expected += [Failure("not prime")] * 2 + [Failure("'N'")] * 2 + [99, "none", "none"]
        self.assertIn("item 4: h is 0", self.check("dlog", json.dumps(items), expected))

    def test_the_keys_of_rfc_7748(self):
        """The command's own ladder makes them, from scalars that it clamps to these."""
        for curve, bits in [("x25519", 255), ("x448", 448)]:
            low, size = 2 ** (bits - 1), (bits + 7) // 8
            base = (9 if bits == 255 else 5).to_bytes(size, "little").hex()
            scalars = [low + 8 * 1234, low + 8 * 99999]
            lines = "".join(f"{k.to_bytes(size, 'little').hex()} {base}\n" for k in scalars)
            keys = run(f"ecdh --curve {curve}", lines).stdout.decode().split()
            item = {"curve": curve, "interval": [low, low + 10**6], "targets": keys}
            self.check("dlog", json.dumps(item), scalars)
        spellings = [9, "9", "0x9", "3^2", "09" + "00" * 31]
        self.check("dlog", json.dumps({"curve": "x25519", "targets": spellings}), [1] * 5)

    def test_a_bad_instance_fails_alone(self):
        cases = [
            ({**SMALL, "p": 1000001}, "not prime"),
            ({**SMALL, "a": -3, "b": 2}, "singular"),
            ({**SMALL, "Q": [1, 2]}, "Q is not on the curve"),
            ({**SMALL, "n": 999709}, "wrong order"),
            ({**SMALL, "n": 9.99708e30}, "n: "),
            ({**SMALL, "n": True}, "n must be a number"),
            ({**SMALL, "P": [1, 2, 3]}, "P must be two numbers"),
            ({**SMALL, "P": [[17175], 289954]}, "P must be two numbers"),
            ({**SMALL, "range": [0, 5]}, '"interval"'),
            ({**SMALL, "Interval": [0, 5]}, '"interval"'),
            ({**SMALL, "start": 0, "end": 5}, '"interval"'),
            ({"curve": "secp256k1", "G": G, "Q": G}, "called P"),
            ({"curve": "secp256k1", "base_point": G, "Q": G}, "'base_point'"),
            ({**SMALL, "keyspace": "0:5"}, "'keyspace'"),
            ({**SMALL, "N": 5}, "'N'"),
            ({**SMALL, "\x1b": 5}, "unknown member"),
            ({**SMALL, "interval": {"low": 0, "high": 5}}, "'low' in interval"),
            ({**SMALL, "P": [17175, {"y": 289954}]}, "'y' in P"),
            ({"instances": [SMALL]}, "'instances'"),
            ({**SMALL, "curve": "p256"}, "not both"),
            ({"curve": "x25519", "Q": [1, 2]}, "not on the curve B y^2"),
            ({"curve": "x25519", "Q": 2}, "twist"),
            ({"curve": "x25519", "Q": "09"}, "32 bytes"),
            ({"curve": "x25519", "Q": f"0x{9:064x}"}, "bytes or a number"),
            ({"p": 23, "g": 5, "A": 8}, "give p, g and h"),
            ({"p": 23, "g": 5, "y": 8}, "h modulo a prime"),
            ({"curve": "ed25519", "Q": "02" + "00" * 31}, "no point"),
            ({"curve": "p256", "g": G, "Q": G}, "called P"),
            ({"p": 1000003, "A": 5, "B": 3, "P": SMALL["P"], "Q": None}, "not on the curve B y^2"),
            ({"p": 1000003, "A": 2, "P": 5, "Q": 5}, "singular"),
            ({"p": 1000003, "a": 2, "d": 2, "P": [0, 1], "Q": [0, 1]}, "singular"),
            ({**SMALL, "d": 5}, "an Edwards curve has no member 'b'"),
            ({**SMALL, "h": 5}, "has no member 'h'"),
            ({**SMALL, "targets": [None]}, "not both"),
            ({"p": 1000003, "g": 2, "targets": 8}, "must be an array"),
            ({"p": 1000003, "g": 2, "h": 1000003}, "h is 0 modulo p"),
            ({"p": 1000003, "g": 2, "h": [1, 2]}, "h must be a number"),
            ({"p": 1000003, "g": 2, "h": 4, "n": 1000}, "g^n is not 1"),
            ({"p": 1000001, "g": 2, "h": 4}, "not prime"),
            ({"p": 1000003}, "give a curve"),
            ({"curve": "p257\x1b[2J", "Q": [1, 2]}, "no curve called"),
            ({"curve": "secp256k1", "Q": "02" + "5".zfill(64)}, "not on the curve"),
            ({"curve": "p256"}, "Q is missing"),
            ([SMALL], "JSON object"),
        ]
        items = [item for bad, _ in cases for item in (bad, SMALL)]
        expected = [line for _, cause in cases for line in (Failure(cause), 54321)]
        self.assertIn(
            "item 3: the curve is singular", self.check("dlog", json.dumps(items), expected)
        )
        self.check("dlog", json.dumps(SMALL)[:-1] + ', "n": 5}', [Failure("n is given twice")])

    def test_bad_files_and_options(self):
        plain = json.dumps(SMALL)
        self.check_refused("dlog", "empty", " \n")
        self.check_refused("dlog", "line 3", f"\n{plain}\n{plain},\n{plain}")
        self.check_refused("dlog", "too soon, in the value at line 2", f"{plain}\n{plain[:-1]}")
        self.check_refused("dlog", "line 2: expected", f"10\nzz\n{compressed(5)}")
        self.check_refused("dlog", "ends too soon", f"[{plain},")
        self.check_refused("dlog", "object or array", "12")
        self.check_refused("dlog", "UTF-16", plain.encode("utf-16"))
        self.check_refused("dlog", "100000", "[" + "1," * 100000 + "1]")
        self.check_refused("dlog absent.json", "absent.json")
        self.check_refused("dlog --miss-chance 1", "between 0 and 1", plain)
        with open("/dev/full", "w") as full:
            self.check_refused("dlog", "No space", plain, stdout=full)

    def test_a_miss_is_stated(self):
        done = run("dlog --memory 1", json.dumps(modular(61) | {"interval": [0, 2**31]}))
        self.assertEqual((done.returncode, done.stdout), (0, b"none\n"))
        chance = re.search(r"not found in the interval.* about (\S+)\n", done.stderr.decode())[1]
        self.assertLessEqual(float(chance), 1e-9)

    @heavy
    def test_a_hopeless_size_gives_its_estimate(self):
        self.write({"curve": "secp256k1", "Q": times(3**150, G, 0, K1)})
        line = self.start("dlog i.json").stderr.readline()
        self.assertRegex(line, r"expect about 3e\+38 steps, an estimated \S+ years")

    @heavy
    def test_index_calculus_is_named_where_it_would_win(self):
        self.write(modular(80))
        self.assertIn("no index calculus", self.start("dlog i.json").stderr.readline())
        self.check("dlog", json.dumps({"p": SAFE, "g": 4, "h": 9}), [Failure("no index calculus")])

    @heavy
    def test_progress_on_a_terminal(self):
        self.write(planted(90)[0])
        ours, its = pty.openpty()
        self.addCleanup(os.close, ours)
        self.start("dlog i.json", stderr=its)
        os.close(its)
        text = b""
        while b"left" not in text:
            text += os.read(ours, 1000)
        self.assertRegex(text.decode(), r"steps/s, \S+% of the expected work, about .* left")

    @unittest.skipUnless(VECTORS.exists(), "MODLANE_VECTORS has no ecdlp")
    def test_published_instances_near_their_answers(self):
        items = json.loads(VECTORS.read_text())
        answers = [int(item.pop("k")) for item in items]
        for item, k in zip(items, answers, strict=True):
            item["interval"] = [k - 2**31, k + 2**33]
        self.check("dlog", json.dumps(items), answers)


class Checkpoints(InFolder):
    @heavy
    def test_a_killed_run_carries_on_in_another_radix(self):
        instance, k = planted(49)
        self.write(instance)
        before = self.stopped_early("dlog --backend portable --threads 1 --checkpoint c i.json")
        with open("c", "a") as file:
            file.write("0123456789abcdef torn")
        done = run("dlog -v --checkpoint c i.json")
        self.assertEqual(done.stdout, f"{k}\n".encode())
        self.assertNotIn(b"damaged", done.stderr)
        self.assertGreater(steps_of(done), sum(steps for steps, _ in before))
        # The points are gone, and the answer is there.
        self.assertEqual(records("c"), [])
        self.assertEqual(steps_of(run("dlog -v --checkpoint c i.json")), steps_of(done))

    @heavy
    def test_ctrl_c_saves_the_points_in_hand(self):
        """The estimate comes after the first walks, and so mostly before the first timed save."""
        self.write([SMALL, planted(78)[0], SMALL])
        child = self.start("dlog --backend portable --threads 1 --checkpoint c i.json")
        self.assertIn("expect about", child.stderr.readline())
        child.send_signal(signal.SIGINT)
        self.assertEqual(child.wait(60), -signal.SIGINT)
        self.assertEqual(child.stdout.read(), "54321\nunfinished\n")
        told = re.search(r"item 2: interrupted after (\d+) steps.* (\d+) dist", child.stderr.read())
        self.assertEqual(int(told[1]), sum(steps for steps, _ in records("c")))
        self.assertEqual(int(told[2]), len({key for _, marks in records("c") for key, _ in marks}))

    @heavy
    def test_a_killed_run_has_saved_its_walks(self):
        """A walk's seed is in its points, and a run draws seeds of its own for new walks."""
        self.write(planted(72)[0])
        args = "dlog --threads 1 --checkpoint c i.json"
        child = self.start(args)
        self.wait_until(child, lambda: len(lines_of("c")) > len(records("c")) > 0)
        child.kill()
        child.wait(60)
        before = records("c")
        child = self.start(args)
        self.wait_until(child, lambda: len(records("c")) > len(before))
        first, second = (records("c")[i][1][0][1] >> 38 for i in (0, len(before)))
        self.assertEqual(first, second)

    def test_a_merge_that_fails_leaves_all_as_it_was(self):
        version, job, *lines = (FIXTURES / "points-1.txt").read_text().splitlines(keepends=True)
        for name, line in zip("ab", lines, strict=True):
            Path(name).write_text(version + job + line)
        before = Path("a").read_bytes()
        size = len(before) + 10

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        for args in ["-o new a b", "-o a b"]:
            self.check_refused(f"dlog merge {args}", "cannot write", preexec_fn=limit)
        self.assertEqual(Path("a").read_bytes(), before)
        self.assertCountEqual(os.listdir(), ["a", "b"])
        Path("link").symlink_to("a")
        self.check("dlog merge -o link b", "", [])
        self.assertEqual(lines_of("a"), lines_of(FIXTURES / "points-1.txt"))

    @heavy
    def test_files_that_never_met_hold_a_collision_together(self):
        self.write(fixture_instances()[0])
        version, job, *lines = (FIXTURES / "points-1.txt").read_text().splitlines()
        for name, half in [("a", slice(8, 24)), ("b", slice(24, 40))]:
            text = f"{version}\n{job}\n"
            for _, search, record in map(str.split, lines):
                points = base64.b64decode(record)
                rest = f" {search} {base64.b64encode(points[:8] + points[half]).decode()}"
                text += hashlib.sha256((job[4:] + rest).encode()).hexdigest()[:16] + rest + "\n"
            Path(name).write_text(text)
        self.check("dlog merge -o all a b a", "", [])
        self.check("dlog merge -o all b all", "", [])
        self.assertEqual(len(lines_of("all")), 4)
        done = run("dlog -v --checkpoint all i.json")
        self.assertEqual((done.stdout, steps_of(done)), (fixture_instances()[1], 2))

    def test_version_1_is_read(self):
        """It holds the two points that ended each search, and no run would find them again."""
        shutil.copy(FIXTURES / "points-1.txt", "c")
        instances, answers = fixture_instances()
        self.write(instances)
        done = run("dlog -v --checkpoint c i.json")
        self.assertEqual(done.stdout, answers)
        self.assertEqual(re.findall(rb"(\d+) steps of walks", done.stderr), [b"1", b"1"])
        self.assertTrue(Path("c").read_text().startswith("modlane dlog 2\n"))

    @heavy
    def test_version_1_counts_where_targets_would_share_their_walks(self):
        """The fixture's first line goes under the job of a list, whose later targets are easy."""
        whole, k = planted(60)
        self.write([whole, {**whole, "Q": None}, {**whole, "Q": whole["P"]}])
        child = self.start("dlog --checkpoint c i.json")
        self.wait_until(child, lambda: lines_of("c"))
        child.kill()
        child.wait(60)
        job = Path("c").read_text().splitlines()[1]
        rest = lines_of(FIXTURES / "points-1.txt")[0][16:]
        line = hashlib.sha256((job[4:] + rest).encode()).hexdigest()[:16] + rest
        Path("c").write_text(f"modlane dlog 1\n{job}\n{line}\n")
        done = run("dlog -v --checkpoint c i.json", timeout=60)
        self.assertEqual((done.stdout.split(), steps_of(done)), ([b"%d" % k, b"0", b"1"], 1))

    @heavy
    def test_a_merged_answer_drops_the_points_of_another_run(self):
        self.write(fixture_instances()[0])
        shutil.copy(FIXTURES / "points-1.txt", "a")
        shutil.copy(FIXTURES / "points-1.txt", "b")
        run("dlog --checkpoint a i.json")
        self.check("dlog merge -o all a b", "", [])
        self.assertEqual(run("dlog --checkpoint all i.json").stdout, fixture_instances()[1])
        self.check("dlog merge -o live all", "", [])
        self.assertEqual(records("live"), [])

    @heavy
    def test_version_2_is_read(self):
        """It has two walks that are about to meet, an answer, and the result of a Hasse search."""
        shutil.copy(FIXTURES / "points-2.txt", "c")
        instances = (FIXTURES / "points-2.json").read_text()
        done = run("dlog -v --threads 1 --checkpoint c", instances, timeout=60)
        self.assertLess(steps_of(done), 2**31)  # A new search would take about 2^33.
        answers = [json.loads(line)["k"] for line in instances.splitlines()]
        self.assertEqual(done.stdout.decode().split(), [str(k) for k in answers])

    def test_a_file_belongs_to_the_sound_instances_however_spelt(self):
        self.write(SMALL)
        self.check("dlog --checkpoint c i.json", "", [54321])
        self.write([{**SMALL, "p": 1000001}, {**SMALL, "a": SMALL["a"] - SMALL["p"]}])
        self.check("dlog --checkpoint c i.json", "", [Failure("not prime"), 54321])

    def test_damage_loses_only_its_line(self):
        instances, answers = zip(planted(30, 1), planted(30, 2), strict=True)
        self.write(instances)
        self.check("dlog --checkpoint c i.json", "", answers)
        version, job, first, second = Path("c").read_text().splitlines()
        text = "\r\n".join([version, job, first[:40] + "!" + first[41:], second])
        Path("c").write_bytes(text.encode())
        done = run("dlog -v --checkpoint c i.json")
        self.assertEqual(done.stdout.split(), [str(k).encode() for k in answers])
        self.assertIn(b"1 damaged line", done.stderr)
        self.assertEqual(Path("c").read_bytes(), f"{text}\n{first}\n".encode())

    def test_a_file_has_one_instance_and_one_run(self):
        self.write(planted(90)[0])
        self.write(SMALL, "small.json")
        child = self.start("dlog --checkpoint c i.json")
        self.wait_until(child, lambda: Path("c").exists() and Path("c").stat().st_size)
        self.check_refused("dlog --checkpoint c i.json", "in use")
        self.check("dlog merge -o copy c", "", [])
        self.check_refused("dlog --checkpoint copy small.json", "another instance")
        self.check("dlog --checkpoint small small.json", "", [54321])
        self.check_refused("dlog merge -o new copy small", "different instances")
        self.check_refused("dlog merge -o small copy", "another instance")
        self.check_refused("dlog merge -o new absent", "absent")
        self.check_refused("dlog --checkpoint small.json small.json", "not a checkpoint")
        self.check_refused("dlog --checkpoint /dev/null small.json", "not a regular file")
        Path("later").write_text("modlane dlog 3\n")
        self.check_refused("dlog --checkpoint later small.json", "another version")
        self.assertEqual(json.loads(Path("small.json").read_text()), SMALL)
        self.assertFalse(Path("new").exists())

    @heavy
    def test_points_are_written_once_there_is_room(self):
        self.write(planted(64)[0])
        hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        child = self.start(
            "dlog --backend portable --threads 1 --checkpoint c i.json",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, hard)),
        )
        while "the work goes on" not in child.stderr.readline():
            self.assertIsNone(child.poll())
        self.assertEqual(records("c"), [])
        resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (hard, hard))
        self.wait_until(child, lambda: records("c"))
        # The line that had to wait holds the first walks' first points.
        self.assertLessEqual(min(origin % 64 for _, origin in records("c")[0][1]), 7)

    def test_a_full_disk_does_not_end_the_run(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        instance, k = planted(20)
        self.write(instance)
        done = run("dlog --checkpoint c i.json", preexec_fn=limit)
        self.assertEqual(done.stdout, f"{k}\n".encode())
        self.assertIn(b"the work goes on", done.stderr)
        self.assertEqual(Path("c").read_text().count("\n"), 2)
        self.check("dlog --checkpoint c i.json", "", [k])
        self.check_refused("dlog merge -o all c", "cannot write", preexec_fn=limit)
