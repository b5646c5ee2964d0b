"""ECDH, signatures and hashes to curves. All that meets a secret takes constant time.

Every argument is one byte string that all items share, or a sequence with one per item. If all are
shared, the result is one value and not a list. A scalar is big-endian and a point is SEC 1; for
x25519 and x448 both are the strings of RFC 7748, and for ristretto255 those of RFC 9496. For
ed25519 they are the keys of RFC 8032. A point may also be SPKI in DER, or x and y alone.
"""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeAlias

from . import _core
from ._engine import Options, engine
from ._errors import OK, Error, checked, choose, within
from ._limbs import ordered
from ._verdicts import Verdicts

if TYPE_CHECKING:
    from typing_extensions import Unpack

Bytes: TypeAlias = bytes | bytearray | memoryview
Strings: TypeAlias = Bytes | Iterable[Bytes]
Form: TypeAlias = Literal["x", "compressed", "uncompressed"]


def one_string(value: object, where: str = "") -> bytes:
    if not isinstance(value, Bytes):
        raise TypeError(f"{where}expected bytes, not {type(value).__name__}")
    return bytes(value)


def strings(value: Strings) -> _core.Strings:
    if isinstance(value, Bytes):
        return _core.Strings(bytes(value))
    items = ordered(value, "bytes")
    if set(map(type, items)) != {bytes}:
        items = tuple(one_string(each, f"item {index}: ") for index, each in enumerate(items))
    return _core.Strings(items)


def all_shared(*arguments: object) -> bool:
    return all(isinstance(each, Bytes | PrivateKey) for each in arguments)


class Curve:
    """y^2 = x^3 + a x + b modulo a prime p, with a generator (x, y) whose order is an odd prime.

    Points, keys, ECDH and ECDSA take it in place of a name. The numbers are checked, but a weak
    curve stays weak.

    >>> toy = Curve(p=17, a=2, b=2, x=5, y=1, order=19)
    >>> (2 * Points.generator(toy)).encode().hex()
    '040603'
    >>> Curve.named("secp256k1").b
    7
    """

    __module__ = "modlane"
    __slots__ = ("_curve",)

    def __init__(
        self,
        p: SupportsIndex,
        a: SupportsIndex,
        b: SupportsIndex,
        x: SupportsIndex,
        y: SupportsIndex,
        order: SupportsIndex,
        cofactor: SupportsIndex = 1,
    ) -> None:
        numbers = [operator.index(each) for each in (p, a, b, x, y, order, cofactor)]
        self._curve = _core.Curve.of_numbers(numbers)

    @classmethod
    def _of(cls, curve: _core.Curve) -> Curve:
        made = object.__new__(cls)
        made._curve = curve
        return made

    @classmethod
    def _describing(cls, curve: _core.Curve) -> str | Curve:
        return curve.name() or cls._of(curve)

    @classmethod
    def named(cls, name: str) -> Curve:
        """A named curve, for its numbers. Of these, ed25519 and ristretto255 have only `order`."""
        return cls._of(_core.Curve(name))

    p = property(lambda self: self._curve.numbers()[0])
    a = property(lambda self: self._curve.numbers()[1])
    b = property(lambda self: self._curve.numbers()[2])
    x = property(lambda self: self._curve.numbers()[3])
    y = property(lambda self: self._curve.numbers()[4])
    order = property(lambda self: self._curve.order())
    cofactor = property(lambda self: self._curve.numbers()[6])

    def __eq__(self, other: object) -> bool:
        return self._curve.equals(other._curve) if isinstance(other, Curve) else NotImplemented

    def __hash__(self) -> int:
        return 0 if self._curve.name() in ("x25519", "x448") else hash(self._curve.order())

    def __reduce__(self) -> tuple[Any, ...]:
        name = self._curve.name()
        return (Curve.named, (name,)) if name else (Curve, tuple(self._curve.numbers()))

    def __repr__(self) -> str:
        name = self._curve.name()
        return f"Curve.named({name!r})" if name else f"Curve{tuple(self._curve.numbers())}"


def core_curve(curve: str | Curve) -> _core.Curve:
    return curve._curve if isinstance(curve, Curve) else _core.Curve(curve)


def _curve(curve: str | Curve | None) -> _core.Curve | None:
    return None if curve is None else core_curve(curve)


def form_number(name: Form) -> int:
    return choose("form", name, ["x", "compressed", "uncompressed"])


def tag_bytes(dst: str | Bytes) -> bytes:
    return dst.encode() if isinstance(dst, str) else one_string(dst, "dst: ")


def file_name(path: str | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise Error("a path cannot hold a null byte")
    return name


class PrivateKey:
    """A scalar and its curve. The scalar stays outside Python, and is wiped when the key goes.

    On "ed25519", it is the private key of RFC 8032, whose hash gives the scalar.
    """

    __slots__ = ("_key",)

    def __init__(self, curve: str | Curve, scalar: Bytes) -> None:
        scalar = one_string(scalar)  # First, or a key in the curve's place would be shown.
        self._key = _core.PrivateKey.of_scalar(core_curve(curve), scalar)

    @classmethod
    def _of(cls, key: _core.PrivateKey) -> PrivateKey:
        made = object.__new__(cls)
        made._key = key
        return made

    @classmethod
    def generate(cls, curve: str | Curve) -> PrivateKey:
        """A new key, from OpenSSL's generator."""
        return cls._of(_core.PrivateKey.generate(core_curve(curve)))

    @classmethod
    def parse(cls, contents: Bytes, curve: str | Curve | None = None) -> PrivateKey:
        """From PEM, DER, base64 DER, a JWK, a Tink keyset's primary key, or hex with `curve`."""
        return cls._of(_core.PrivateKey.parse(one_string(contents), _curve(curve)))

    @classmethod
    def read(cls, path: str | os.PathLike[str], curve: str | Curve | None = None) -> PrivateKey:
        """As parse, from a file."""
        return cls._of(_core.PrivateKey.read(file_name(path), _curve(curve)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes PKCS #8 PEM to a new file that only its owner can read."""
        self._key.save(file_name(path))

    @property
    def curve(self) -> str | Curve:
        """The curve's name, if it has one."""
        return Curve._describing(self._key.curve())

    def public(self, form: Form = "uncompressed") -> bytes:
        """The public key."""
        point: bytes = public_keys(self.curve, self, form=form)
        return point

    def __repr__(self) -> str:
        return f"<modlane.PrivateKey on {self.curve}>"


def _keys(curve: str | Curve, keys: PrivateKey | Strings) -> tuple[_core.Curve, _core.Strings]:
    named = core_curve(curve)
    if not isinstance(keys, PrivateKey):
        return named, strings(keys)
    if not keys._key.curve().equals(named):
        raise Error(f"the key is on {keys.curve}, not on {Curve._describing(named)}")
    return named, _core.Strings(keys._key)


def random_scalars(curve: str | Curve, count: int) -> list[bytes]:
    """Uniform private keys, from OpenSSL's generator."""
    count = within("count", count, 0, 2**32)
    scalars: list[bytes] = checked(*_core.random_scalars(core_curve(curve), count))
    return scalars


def public_keys(
    curve: str | Curve,
    keys: PrivateKey | Strings,
    *,
    form: Form = "uncompressed",
    **options: Unpack[Options],
) -> Any:
    """Each scalar times the curve's generator."""
    items = _core.multiply_base(engine(options), *_keys(curve, keys), form_number(form))
    return checked(*items, all_shared(keys))


def ecdh(
    curve: str | Curve,
    keys: PrivateKey | Strings,
    points: Strings,
    *,
    form: Form = "x",
    **options: Unpack[Options],
) -> Any:
    """Each scalar times its point: by default the x coordinate, which is the shared secret.

    A point that is not in the curve's group fails its item, and never meets the scalar.
    """
    items = _core.multiply(engine(options), *_keys(curve, keys), strings(points), form_number(form))
    return checked(*items, all_shared(keys, points))


def sign(
    curve: str | Curve,
    keys: PrivateKey | Strings,
    digests: Strings,
    *,
    raw: bool = False,
    recoverable: bool = False,
    low_s: bool = False,
    **options: Unpack[Options],
) -> Any:
    """ECDSA with the nonces of RFC 6979: in DER, or if `raw`, r and s at full width.

    `recoverable` gives r, s and a byte for the recovery id, as `recover` takes them.
    `low_s` gives the smaller of s and order - s, as Bitcoin and Ethereum demand.
    """
    form = 2 if recoverable else int(bool(raw))
    items = _core.sign(engine(options), *_keys(curve, keys), strings(digests), form, low_s)
    return checked(*items, all_shared(keys, digests))


def _verdicts(statuses: list[str], single: bool, advice: str = "") -> Any:
    """Another encoding than the one asked for is a mistake of the caller's, and no verdict."""
    mistaken = (_core.SIGNATURE_IS_RAW, _core.SIGNATURE_IS_DER)
    values = Verdicts(None if each in mistaken else each == OK for each in statuses)
    return checked(values, [each + advice if each in mistaken else OK for each in statuses], single)


def verify(
    curve: str | Curve,
    points: Strings,
    digests: Strings,
    signatures: Strings,
    *,
    raw: bool = False,
    low_s: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Whether each ECDSA signature is valid. With `low_s`, the larger of s and order - s is not.

    A list of verdicts is true only if it has items and all are True. A malformed item is False, but
    a raw signature in place of DER, or the reverse, raises ItemError.
    """
    columns = strings(points), strings(digests), strings(signatures)
    _, statuses = _core.verify(engine(options), core_curve(curve), *columns, int(bool(raw)), low_s)
    return _verdicts(statuses, all_shared(points, digests, signatures), f"; pass raw={not raw}")


def _verify_messages(
    check: Callable[..., Any], arguments: tuple[Strings, ...], options: Options
) -> Any:
    columns = [strings(each) for each in arguments]
    _, statuses = check(engine(options), *columns)
    return _verdicts(statuses, all_shared(*arguments))


def verify_bip340(
    keys: Strings, messages: Strings, signatures: Strings, **options: Unpack[Options]
) -> Any:
    """As verify, for Schnorr signatures on secp256k1. A key is the 32 bytes of x."""
    return _verify_messages(_core.verify_bip340, (keys, messages, signatures), options)


def verify_ed25519(
    keys: Strings, messages: Strings, signatures: Strings, **options: Unpack[Options]
) -> Any:
    """As verify, for Ed25519, with the verdicts of libsodium 1.0.18."""
    return _verify_messages(_core.verify_ed25519, (keys, messages, signatures), options)


def recover(
    curve: str | Curve,
    digests: Strings,
    signatures: Strings,
    *,
    form: Form = "uncompressed",
    **options: Unpack[Options],
) -> Any:
    """The public key of each ECDSA signature, which is r, s and a v of 0 to 3, 27 or 28.

    Nearly every such string has some key, so compare it with the one that you expect.
    """
    columns = strings(digests), strings(signatures)
    items = _core.recover(engine(options), core_curve(curve), *columns, form_number(form))
    return checked(*items, all_shared(digests, signatures))


def hash_to_curve(
    suite: str,
    dst: str | Bytes,
    messages: Strings,
    *,
    form: Form = "uncompressed",
    **options: Unpack[Options],
) -> Any:
    """The point of each message, as in RFC 9380. `dst` is the domain separation tag.

    The suite is an ID such as "P256_XMD:SHA-256_SSWU_RO_", or for such a random oracle just p256,
    p384, p521, secp256k1, ed25519 or ristretto255.
    """
    tag, texts = tag_bytes(dst), strings(messages)
    items = _core.hash_to_curve(engine(options), suite, tag, texts, form_number(form))
    return checked(*items, all_shared(messages))
