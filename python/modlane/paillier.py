"""Paillier's encryption on vectors: sums and multiples can be computed from the ciphertexts.

    >>> public, private = paillier.generate(1024)
    >>> total = (public.encrypt([1, 2, 3]) + public.encrypt([10, -20, 30])).dot([1, 1, 2])
    >>> private.decrypt(total)
    59

With g = n + 1, the ciphertexts are those of phe's raw_encrypt. A key takes the usual options, which
then hold for all its work.
"""

from __future__ import annotations

import operator
import os
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, SupportsIndex

from . import _core
from ._curves import Bytes, file_name, one_string
from ._engine import Options, engine
from ._errors import checked, within
from ._limbs import Numbers, integers, is_shared
from ._operands import operand

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["KeyPair", "PrivateKey", "PublicKey", "Vector", "generate"]


def _numbers(values: Numbers, sign: int = 1) -> _core.Operand:
    numbers = [sign * each for each in integers(values)]
    return operand(numbers[0] if is_shared(values) else numbers, exact=True).core


def _contents(text: str | Bytes) -> bytes:
    return text.encode(errors="replace") if isinstance(text, str) else one_string(text)


class PublicKey:
    """The key with the modulus n, of at most 4,096 bits. It can be compared and pickled."""

    __slots__ = ("_key",)

    def __init__(self, n: SupportsIndex, **options: Unpack[Options]) -> None:
        self._key = _core.PaillierPublicKey.make(engine(options), operator.index(n))

    @classmethod
    def _of(cls, key: _core.PaillierPublicKey) -> PublicKey:
        made = object.__new__(cls)
        made._key = key
        return made

    @classmethod
    def parse(cls, text: str | Bytes, **options: Unpack[Options]) -> PublicKey:
        """From what text() gave."""
        return cls._of(_core.PaillierPublicKey.parse(engine(options), _contents(text)))

    def text(self) -> str:
        """The key, to store or to send."""
        return self._key.text()

    @property
    def n(self) -> int:
        """The modulus."""
        return self._key.n()

    @property
    def max_value(self) -> int:
        """The largest magnitude of a signed plaintext, n // 3 - 1."""
        return self._key.max_value()

    def encrypt(
        self, values: Numbers, *, signed: bool = True, short_exponents: bool = False
    ) -> Vector:
        """Encrypts integers, each with fresh randomness from the system.

        A value is at most max_value in magnitude, or with signed=False from 0 to n - 1.
        `short_exponents` is several times as fast, by the scheme of Damgard, Jurik and Nielsen.
        """
        return Vector(
            self, self._key.encrypt(_numbers(values), bool(signed), bool(short_exponents))
        )

    def vector(self, ciphertexts: Numbers) -> Vector:
        """The vector of ciphertexts that come from elsewhere, as integers."""
        return Vector(self, self._key.vector(_numbers(ciphertexts)))

    def parse_vector(self, text: str | Bytes) -> Vector:
        """From what Vector.text() gave. A vector under another key is refused."""
        return Vector(self, self._key.parse_vector(_contents(text)))

    def __eq__(self, other: object) -> bool:
        return self.n == other.n if isinstance(other, PublicKey) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.n)

    def __reduce__(self) -> tuple[Any, ...]:
        return PublicKey.parse, (self.text(),)

    def __repr__(self) -> str:
        return f"<modlane.paillier.PublicKey of {self.n.bit_length()} bits>"


class Vector:
    """Ciphertexts under one key, from PublicKey.encrypt. It can be indexed, sliced and pickled.

    + and - take another vector or integers, and * takes integers. One integer goes with every item.
    So does a single ciphertext, which comes from sum(), dot(), an index, or encrypting one integer.
    """

    __slots__ = ("_public_key", "_vector")
    __array_ufunc__ = None

    def __init__(self, public_key: PublicKey, vector: _core.PaillierVector) -> None:
        self._public_key = public_key
        self._vector = vector

    def _like(self, vector: _core.PaillierVector) -> Vector:
        return Vector(self._public_key, vector)

    @property
    def public_key(self) -> PublicKey:
        """The key that it is under."""
        return self._public_key

    def __len__(self) -> int:
        return self._vector.size()

    def __getitem__(self, where: SupportsIndex | slice) -> Vector:
        if isinstance(where, slice):
            return self._like(self._vector.gather(list(range(len(self))[where])))
        return self._like(self._vector.item(range(len(self))[where]))

    def __add__(self, other: Vector | Numbers) -> Vector:
        if isinstance(other, Vector):
            return self._like(self._vector.add(other._vector))
        return self._like(self._vector.add_plain(_numbers(other)))

    __radd__ = __add__

    def __neg__(self) -> Vector:
        return self._like(self._vector.neg())

    def __sub__(self, other: Vector | Numbers) -> Vector:
        if isinstance(other, Vector):
            return self + -other
        return self._like(self._vector.add_plain(_numbers(other, -1)))

    def __rsub__(self, other: Numbers) -> Vector:
        return -self + other

    def __mul__(self, weights: Numbers) -> Vector:
        return self._like(self._vector.mul(_weights(weights)))

    __rmul__ = __mul__

    def sum(self) -> Vector:
        """A single ciphertext of the sum of all items."""
        return self._like(self._vector.sum())

    def dot(self, weights: Numbers, *, vartime: bool = False) -> Vector:
        """A single ciphertext of the weighted sum. `vartime` is faster, for public weights only."""
        method = self._vector.dot_vartime if vartime else self._vector.dot
        return self._like(method(_weights(weights)))

    def ciphertexts(self, *, raw: bool = False) -> list[int]:
        """The ciphertexts as integers.

        If plain integers went into them, they get fresh randomness first, once, at the cost of
        encrypting. Without that, as with raw=True, whoever saw the operands can find them.
        """
        return self._vector.raw_ciphertexts() if raw else self._vector.ciphertexts()

    def text(self) -> str:
        """The key and ciphertexts(), to store or to send. PublicKey.parse_vector reads them."""
        return self._vector.text()

    def __bool__(self) -> NoReturn:
        raise TypeError("a ciphertext cannot be tested or compared; decrypt it first")

    def __eq__(self, other: object) -> NoReturn:
        self.__bool__()

    def __reduce__(self) -> tuple[Any, ...]:
        return PublicKey.parse_vector, (self._public_key, self.text())

    def __repr__(self) -> str:
        return f"<modlane.paillier.Vector of {len(self)}>"


def _weights(weights: Numbers) -> _core.Operand:
    if isinstance(weights, Vector):
        raise TypeError("Paillier's scheme cannot multiply two ciphertexts")
    return _numbers(weights)


class PrivateKey:
    """The key with the primes p and q. They stay outside Python, and are wiped when it goes."""

    __slots__ = ("_key",)

    def __init__(self, p: SupportsIndex, q: SupportsIndex, **options: Unpack[Options]) -> None:
        lanes = engine(options)
        self._key = _core.PaillierPrivateKey.make(lanes, operator.index(p), operator.index(q))

    @classmethod
    def _of(cls, key: _core.PaillierPrivateKey) -> PrivateKey:
        made = object.__new__(cls)
        made._key = key
        return made

    @classmethod
    def read(cls, path: str | os.PathLike[str], **options: Unpack[Options]) -> PrivateKey:
        """From a file that save() wrote."""
        return cls._of(_core.PaillierPrivateKey.read(engine(options), file_name(path)))

    @classmethod
    def parse(cls, text: str | Bytes, **options: Unpack[Options]) -> PrivateKey:
        """From the contents of such a file."""
        return cls._of(_core.PaillierPrivateKey.parse(engine(options), _contents(text)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a new file that only its owner can read."""
        self._key.save(file_name(path))

    @property
    def public_key(self) -> PublicKey:
        """The key that encrypts to this one."""
        return PublicKey._of(self._key.public_key())

    @property
    def p(self) -> int:
        """The first prime."""
        return self._key.p()

    @property
    def q(self) -> int:
        """The second prime."""
        return self._key.q()

    def decrypt(self, ciphertexts: Vector | Numbers, *, signed: bool = True) -> Any:
        """The plaintexts of a vector or of integers: a list, or one value for a single ciphertext.

        An integer that is no ciphertext under this key fails its item. So does a plaintext that has
        overflowed max_value, unless signed=False, which gives residues from 0 to n - 1.
        """
        if isinstance(ciphertexts, Vector):
            vector = ciphertexts._vector
            return checked(*self._key.decrypt(vector, bool(signed)), vector.single())
        found = self._key.decrypt_numbers(_numbers(ciphertexts), bool(signed))
        return checked(*found, is_shared(ciphertexts))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a private key cannot be pickled; use save()")

    def __repr__(self) -> str:
        return f"<modlane.paillier.PrivateKey of {self.public_key.n.bit_length()} bits>"


class KeyPair(NamedTuple):
    """What generate gives."""

    public_key: PublicKey
    private_key: PrivateKey


def generate(bits: int = 3072, **options: Unpack[Options]) -> KeyPair:
    """A new public key and its private key. One of fewer than 2,048 bits is only fit for tests."""
    made = _core.PaillierPrivateKey.generate(engine(options), within("bits", bits, 64, 4096))
    key = PrivateKey._of(made)
    return KeyPair(key.public_key, key)
