"""Cheap operations on plain operands skip the general handling, and must not be told from it."""

import random
import sys
import types
import unittest
from unittest import mock

import modlane

try:
    import gmpy2
    import numpy
except ImportError:
    gmpy2 = numpy = None

STEPS = {
    modlane.add: lambda x, y: x + y,
    modlane.sub: lambda x, y: x - y,
    modlane.mul: lambda x, y: x * y,
    modlane.neg: lambda x: -x,
    modlane.sqr: lambda x: x * x,
    modlane.reduce: lambda x: x,
}


def arity(function):
    return STEPS[function].__code__.co_argcount


def expected(function, m, *columns):
    return [STEPS[function](*items) % m for items in zip(*columns[: arity(function)], strict=True)]


class Lists(unittest.TestCase):
    def test_every_length_of_int_comes_back(self):
        numbers = [2**bits + step for bits in range(400) for step in (-1, 0, 1)]
        self.assertEqual(modlane.reduce(numbers, 2**401), numbers)

    def test_chunks_of_different_kinds(self):
        draw = random.Random(1)
        a = [draw.getrandbits(64) for _ in range(4096)] + [-(2**70), 0, 2**300] * 1400
        b = [draw.getrandbits(60) for _ in a]
        for m in (2**61 - 1, 2**127 - 1):
            for function in STEPS:
                got = function(*(a, b)[: arity(function)], m)
                self.assertEqual(got, expected(function, m, a, b))

    def test_a_bad_item_in_a_later_chunk_is_named(self):
        with self.assertRaisesRegex(TypeError, "item 5000: expected an integer, not float"):
            modlane.sqr([1] * 5000 + [1.0], 7)
        with self.assertRaisesRegex(modlane.ItemError, "item 5000: an operand is longer"):
            modlane.sqr([1] * 5000 + [2**65536], 7)

    def test_a_stand_in_for_gmpy2_is_read_by_its_index(self):
        class mpz:  # noqa: N801
            def __index__(self):
                return 3

        with mock.patch.dict(sys.modules, gmpy2=types.SimpleNamespace(mpz=mpz)):
            self.assertEqual(modlane.add([mpz(), mpz()], 1, 100), [4, 4])

    def test_a_batch_is_an_operand(self):
        batch = modlane.Batch([3, 4, 200], 101)
        self.assertEqual(modlane.mul(batch, 2, 1000), [6, 8, 198])
        self.assertEqual(modlane.pow(2, batch, 1000), [8, 16, pow(2, 99, 1000)])
        self.assertEqual(list(modlane.is_prime(batch)), [True, False, False])
        self.assertEqual((batch / 2).read(), [52, 2, 100])
        self.assertEqual((batch / 101).statuses(), ["no inverse"] * 3)


@unittest.skipUnless(numpy, "needs NumPy and gmpy2")
class Arrays(unittest.TestCase):
    def test_lists_of_mpz(self):
        numbers = [0, -1, 2**64 - 1, 2**64, -(3**200), 5]
        mixed = [*map(gmpy2.mpz, numbers), True, numpy.int8(-3), gmpy2.xmpz(9)]
        self.assertEqual(modlane.sqr(mixed[:6], "p256"), modlane.sqr(numbers, "p256"))
        self.assertEqual(modlane.reduce(mixed, 1009), [int(x) % 1009 for x in mixed])
        self.assertEqual(modlane.from_limbs(modlane.to_limbs(mixed[2:4])), numbers[2:4])

    def test_words_of_any_value(self):
        draw = numpy.random.default_rng(1)
        for dtype, m in [
            ("uint32", 2**32 - 5),
            ("uint32", 6),
            ("uint64", 7),
            ("uint64", 2**64 - 1),
        ]:
            a, b = draw.integers(numpy.iinfo(dtype).max, size=(2, 101), dtype=dtype, endpoint=True)
            x, y = a.tolist(), b.tolist()
            for backend in modlane.backends():
                for function in STEPS:
                    got = function(*(a, b)[: arity(function)], m, backend=backend)
                    self.assertEqual(
                        (got.dtype, got.tolist()), (dtype, expected(function, m, x, y))
                    )
            self.assertEqual(modlane.sub(-(2**70), a, m).tolist(), [(-(2**70) - v) % m for v in x])
            self.assertEqual(modlane.dot(a, b, m), sum(expected(modlane.mul, m, x, y)) % m)
            self.assertEqual(modlane.dot(a, -3, m), -3 * sum(x) % m)

    def test_arrays_that_are_not_plain(self):
        a = numpy.arange(1, 9, dtype="uint64")
        unaligned = numpy.frombuffer(b"\0" + a.tobytes(), "uint64", offset=1)
        for odd in (a[::-1], a.repeat(2)[::2], unaligned, a.astype("uint32"), a.astype("int64")):
            wanted = [x * y % 11 for x, y in zip(a.tolist(), odd.tolist(), strict=True)]
            self.assertEqual(modlane.mul(a, odd, 11).tolist(), wanted)
        self.assertEqual(list(modlane.sqr(a.astype(">u8"), 11)), (a * a % 11).tolist())

    def test_out_may_overlap_an_operand(self):
        for dtype in ("uint32", "uint64"):
            a = numpy.arange(100, dtype=dtype)
            self.assertIs(modlane.add(a, 1, 1000, out=a), a)
            modlane.add(a[:-1], a[:-1], 1000, out=a[1:])
            self.assertEqual(a.tolist(), [1, *range(2, 200, 2)])
