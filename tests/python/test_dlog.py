import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import modlane

COMMAND = os.environ.get("MODLANE") or shutil.which("modlane")


class Logarithms(unittest.TestCase):
    def test_a_multiple_of_the_order_and_bad_targets(self):
        group = modlane.Group(p=1000003, a=2, b=3, n=999708, base=(17175, 289954))
        outside = (1000002, 0)  # Of order 2, where the base's is odd.
        targets = [(372583, 960270), None, (1, 1), list(group.base), outside]
        values, statuses = modlane.attempt(modlane.dlog, group, targets)
        self.assertEqual(values, [54321, 0, None, 1, None])
        self.assertEqual([status == "ok" for status in statuses], [True, True, False, True, True])
        self.assertEqual(modlane.dlog(group, []), [])

    def test_single_values_and_truth(self):
        group = modlane.Group(p=1000003, a=2, b=3, n=999708, base=(17175, 289954))
        outside = (1000002, 0)
        self.assertEqual(modlane.dlog(group, (372583, 960270)), 54321)
        self.assertIsNone(modlane.dlog(group, outside))
        self.assertFalse(modlane.dlog(group, [group.base, outside]))
        self.assertTrue(modlane.dlog(group, [group.base, None]))  # A logarithm of 0 is one.

    def test_an_interval_on_a_named_curve(self):
        low, high = 2**100, 2**100 + 2**24
        scalars = [k.to_bytes(32, "big") for k in (low + 12345, high, 5)]
        points = modlane.public_keys("secp256k1", scalars, form="compressed")
        got = modlane.dlog("secp256k1", points, interval=(low, high))
        self.assertEqual(got, [low + 12345, high, None])

    def test_modulo_a_prime(self):
        group = modlane.MultiplicativeGroup(1000003, 4)
        self.assertEqual(modlane.dlog(group, 1024), 5)
        values, statuses = modlane.attempt(modlane.dlog, group, [16, 2, 0, 1])
        self.assertEqual(values, [2, None, None, 0])
        self.assertEqual(statuses, ["ok", "ok", "h is 0 modulo p", "ok"])

    def test_other_forms_of_curves(self):
        scalar = 2**254 + 8 * 777
        key = modlane.public_keys("x25519", scalar.to_bytes(32, "little"))
        near = (2**254, 2**254 + 10**4)
        self.assertEqual(modlane.dlog("x25519", key, interval=near), scalar)
        u = int.from_bytes(key, "little")
        group = modlane.MontgomeryGroup(2**255 - 19, 486662, 1, base=(9,))
        self.assertEqual(modlane.dlog(group, [(u,), (9,)], interval=near), [scalar, None])
        # On x^2 + y^2 = 1 + 2 x^2 y^2, the point (1, 0) has order 4.
        edwards = modlane.EdwardsGroup(13, 1, 2, base=(1, 0))
        self.assertEqual(modlane.dlog(edwards, [(0, 1), (0, 12), (12, 0)]), [0, 2, 3])
        self.assertEqual(modlane.dlog("ed25519", bytes.fromhex("58" + "66" * 31)), 1)

    def test_a_table_serves_many_calls_and_outlasts_an_interrupt(self):
        def stop(_line):
            raise KeyboardInterrupt

        table = modlane.DlogTable("secp256k1", interval=(0, 2**24), targets=50)
        ks = [1, 2**24, 2**24 + 1, 987654]
        points = modlane.public_keys("secp256k1", [k.to_bytes(32, "big") for k in ks])
        self.assertRaises(KeyboardInterrupt, table.dlog, points, progress=stop)
        self.assertEqual(table.dlog(points), [1, 2**24, None, 987654])
        self.assertEqual(table.dlog(points[3]), 987654)
        self.assertEqual(table.dlog([]), [])

    def test_misuse(self):
        with self.assertRaises(modlane.Error) as caught:
            modlane.dlog(modlane.Group(1000001, 2, 3, 5, None), None)
        self.assertNotIsInstance(caught.exception, modlane.ItemError)
        self.assertRaises(modlane.Error, modlane.dlog, "x25518", None)
        self.assertRaisesRegex(TypeError, "base", modlane.dlog, modlane.Group(7, 1, 1), None)
        self.assertRaisesRegex(modlane.Error, "Montgomery", modlane.dlog, "p256", (5,))
        self.assertRaises(TypeError, modlane.dlog, modlane.MultiplicativeGroup(7, 3), [(1, 2)])
        self.assertRaises(modlane.Error, modlane.dlog, "p256", None, interval=(5, 4))
        self.assertRaisesRegex(TypeError, "a range", modlane.dlog, "p256", None, interval=range(9))
        self.assertRaisesRegex(TypeError, "pair", modlane.dlog, "p256", (1, 2, 3))


class Checkpoints(unittest.TestCase):
    group = modlane.Group(259102376227, 29448411734, 0, 64775594057, (127520857081, 140205271859))
    target, k = (59578002765, 146752440237), 36784019049

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name) / "points"

    def solve(self, targets, **options):
        return modlane.dlog(self.group, targets, checkpoint=self.path, **options)

    def test_keyboard_interrupt_saves_and_unlocks(self):
        def stop_once_walking(line):
            if "steps/s" in line:
                raise KeyboardInterrupt

        point = modlane.public_keys("p192", b"1" * 20)
        texts = []
        for _ in range(2):
            with self.assertRaises(KeyboardInterrupt):
                modlane.dlog(
                    "p192",
                    point,
                    interval=(0, 2**56),
                    checkpoint=self.path,
                    progress=stop_once_walking,
                )
            texts.append(self.path.read_text())
            self.assertGreater(texts[-1].count("\n"), 3)  # The header, points and walks.
        self.assertNotEqual(*texts)

    def test_a_finished_search_takes_no_new_step(self):
        self.assertEqual(self.solve(self.target), self.k)
        saved = self.path.read_text()
        self.assertEqual(saved.count("\n"), 3)
        # A target that fails its checks is no part of the job.
        self.assertEqual(modlane.attempt(self.solve, [(1, 1), self.target])[0], [None, self.k])
        self.assertEqual(self.path.read_text(), saved)

    def test_damage_and_the_wrong_file(self):
        self.solve(self.target)
        saved = self.path.read_text() + "damage\n"
        self.path.write_text(saved)
        with self.assertWarnsRegex(RuntimeWarning, "1 damaged line"):
            self.assertEqual(self.solve(self.target), self.k)
        self.assertRaisesRegex(modlane.Error, "another instance", self.solve, self.group.base)
        self.assertEqual(self.path.read_text(), saved)
        self.path = self.path.parent / "absent" / "points"
        self.assertRaises(FileNotFoundError, self.solve, self.target)

    @unittest.skipUnless(COMMAND, "the command is neither on the PATH nor in MODLANE")
    def test_the_command_and_python_carry_on_from_each_other(self):
        p, a, b, n, base = self.group
        text = json.dumps({"p": p, "a": a, "b": b, "n": n, "P": base, "Q": self.target})

        def command():
            words = [COMMAND, "dlog", "--checkpoint", self.path]
            return int(subprocess.check_output(words, input=text, text=True, timeout=60))

        def python():
            return self.solve(self.target)

        for first, second in [(command, python), (python, command)]:
            self.assertEqual(first(), self.k)
            saved = self.path.read_text()
            self.assertEqual(second(), self.k)
            self.assertEqual(self.path.read_text(), saved)
            self.path.unlink()
