"""ECDH and ECDSA, in constant time.

Every argument is one byte string that all items share, or a sequence with one per item. If all are
shared, the result is one value and not a list. A scalar is big-endian and a point is SEC 1; for
x25519 and x448 both are the strings of RFC 7748. A point may also be SPKI in DER, or x and y alone.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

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


def _curve(name: str | None) -> _core.Curve | None:
    return None if name is None else _core.Curve(name)


def _form(name: Form) -> int:
    return choose("form", name, ["x", "compressed", "uncompressed"])


def file_name(path: str | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise Error("a path cannot hold a null byte")
    return name


class PrivateKey:
    """A scalar and its curve. The scalar stays outside Python, and is wiped when the key goes.

    On "ed25519", which only the eciespy format has, the scalar is the 32 bytes of RFC 8032. Such a
    key can only decrypt: it is not generated, parsed or saved, and does not give its public key.
    """

    __slots__ = ("_key",)

    def __init__(self, curve: str, scalar: Bytes) -> None:
        scalar = one_string(scalar)  # First, or a key in the curve's place would be shown.
        if curve == "ed25519":
            self._key = _core.PrivateKey.of_ed25519_seed(scalar)
        else:
            self._key = _core.PrivateKey.of_scalar(_core.Curve(curve), scalar)

    @classmethod
    def _of(cls, key: _core.PrivateKey) -> PrivateKey:
        made = object.__new__(cls)
        made._key = key
        return made

    @classmethod
    def generate(cls, curve: str) -> PrivateKey:
        """A new key, from OpenSSL's generator."""
        return cls._of(_core.PrivateKey.generate(_core.Curve(curve)))

    @classmethod
    def parse(cls, contents: Bytes, curve: str | None = None) -> PrivateKey:
        """From PEM, DER, base64 DER, a JWK, a Tink keyset's primary key, or hex with `curve`."""
        return cls._of(_core.PrivateKey.parse(one_string(contents), _curve(curve)))

    @classmethod
    def read(cls, path: str | os.PathLike[str], curve: str | None = None) -> PrivateKey:
        """As parse, from a file."""
        return cls._of(_core.PrivateKey.read(file_name(path), _curve(curve)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes PKCS #8 PEM to a new file that only its owner can read."""
        self._key.save(file_name(path))

    @property
    def curve(self) -> str:
        """The curve's name."""
        return self._key.curve().name() or "ed25519"

    def public(self, form: Form = "uncompressed") -> bytes:
        """The public key."""
        point: bytes = public_keys(self.curve, self, form=form)
        return point

    def __repr__(self) -> str:
        return f"<modlane.PrivateKey on {self.curve}>"


def _keys(curve: str, keys: PrivateKey | Strings) -> tuple[_core.Curve, _core.Strings]:
    named = _core.Curve(curve)
    if not isinstance(keys, PrivateKey):
        return named, strings(keys)
    if keys.curve != named.name():
        raise Error(f"the key is on {keys.curve}, not on {named.name()}")
    return named, _core.Strings(keys._key)


def random_scalars(curve: str, count: int) -> list[bytes]:
    """Uniform private keys, from OpenSSL's generator."""
    count = within("count", count, 0, 2**32)
    scalars: list[bytes] = checked(*_core.random_scalars(_core.Curve(curve), count))
    return scalars


def public_keys(
    curve: str,
    keys: PrivateKey | Strings,
    *,
    form: Form = "uncompressed",
    **options: Unpack[Options],
) -> Any:
    """Each scalar times the curve's generator."""
    items = _core.multiply_base(engine(options), *_keys(curve, keys), _form(form))
    return checked(*items, all_shared(keys))


def ecdh(
    curve: str,
    keys: PrivateKey | Strings,
    points: Strings,
    *,
    form: Form = "x",
    **options: Unpack[Options],
) -> Any:
    """Each scalar times its point: by default the x coordinate, which is the shared secret.

    A point that is not in the curve's group fails its item, and never meets the scalar.
    """
    items = _core.multiply(engine(options), *_keys(curve, keys), strings(points), _form(form))
    return checked(*items, all_shared(keys, points))


def sign(
    curve: str,
    keys: PrivateKey | Strings,
    digests: Strings,
    *,
    raw: bool = False,
    low_s: bool = False,
    **options: Unpack[Options],
) -> Any:
    """ECDSA with the nonces of RFC 6979: in DER, or if `raw`, r and s at full width.

    `low_s` gives the smaller of s and order - s, as Bitcoin and Ethereum demand.
    """
    items = _core.sign(engine(options), *_keys(curve, keys), strings(digests), raw, low_s)
    return checked(*items, all_shared(keys, digests))


def verify(
    curve: str,
    points: Strings,
    digests: Strings,
    signatures: Strings,
    *,
    raw: bool = False,
    **options: Unpack[Options],
) -> Any:
    """Whether each ECDSA signature is valid. A malformed item is False, and raises nothing.

    A list of verdicts is true only if it has items and all are True.
    """
    columns = strings(points), strings(digests), strings(signatures)
    _, statuses = _core.verify(engine(options), _core.Curve(curve), *columns, raw)
    verdicts = Verdicts(status == OK for status in statuses)
    return verdicts[0] if all_shared(points, digests, signatures) else verdicts
