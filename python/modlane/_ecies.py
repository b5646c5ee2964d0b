"""Messages to one recipient, in HPKE and in other libraries' ECIES formats."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _core
from ._curves import Bytes, PrivateKey, Strings, all_shared, file_name, one_string, strings
from ._engine import Options, engine
from ._errors import OK, Error, checked, choose, within
from ._limbs import ordered

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Scheme:
    """What senders and the recipient agree on, as in the options of `modlane decrypt`.

    `format` is hpke, eciespy, tink, apple or geth. The defaults are those of its makers, and an
    option that it does not have is refused.
    """

    format: str = "hpke"
    _: KW_ONLY
    kdf: str = "sha256"
    aead: str | None = None
    info: bytes = b""
    salt: bytes = b""
    key_id: int | None = None
    compressed: bool = False
    compressed_kdf: bool = False
    short_nonce: bool = False
    zero_iv: bool = False
    legacy_prefix: bool = False
    bare_point: bool = False


Keys: TypeAlias = PrivateKey | Iterable[PrivateKey | tuple[PrivateKey, Scheme | str]]
Infos: TypeAlias = Bytes | Iterable[Bytes | None] | None
_FLAGS = ("compressed", "compressed_kdf", "short_nonce", "zero_iv", "legacy_prefix", "bare_point")


def _scheme(given: Scheme | str, info: Infos = None) -> _core.Scheme:
    """An info that all items share takes the place of the scheme's."""
    scheme = given if isinstance(given, Scheme) else Scheme(given)
    if isinstance(info, Bytes):
        scheme = replace(scheme, info=bytes(info))
    return _core.Scheme.make(
        choose("format", scheme.format, _core.FORMATS),
        choose("kdf", scheme.kdf, _core.HASHES),
        None if scheme.aead is None else choose("aead", scheme.aead, _core.AEADS),
        one_string(scheme.info, "info: "),
        one_string(scheme.salt, "salt: "),
        None if scheme.key_id is None else within("key_id", scheme.key_id, 0, 2**32 - 1),
        [getattr(scheme, flag) for flag in _FLAGS],
    )


def _from_core(scheme: _core.Scheme) -> Scheme:
    form, kdf, aead, info, salt, key_id, flags = scheme.fields()
    return Scheme(
        _core.FORMATS[form],
        kdf=_core.HASHES[kdf],
        aead=None if aead is None else _core.AEADS[aead],
        info=info,
        salt=salt,
        key_id=key_id,
        **dict(zip(_FLAGS, flags, strict=True)),
    )


def _own_infos(info: Infos, messages: _core.Strings) -> tuple[bytes | None, ...]:
    if info is None or isinstance(info, Bytes):
        return ()
    items = ordered(info, "bytes")
    if not items and messages.size() != 0:
        raise Error(f"there are {messages.size()} messages, but info for 0")
    return tuple(None if each is None else one_string(each, "info: ") for each in items)


def _is_single(messages: Strings, aad: Strings, info: Infos) -> bool:
    return all_shared(messages, aad, b"" if info is None else info)


def _ecies_curve(name: str | None) -> _core.Curve | None:
    return None if name is None else _core.Curve(name)


def _checked(messages: list[Any], failure: str, single: bool) -> Any:
    return checked(messages, [failure if each is None else OK for each in messages], single)


def decrypt(
    key: Keys,
    messages: Strings,
    scheme: Scheme | str = "hpke",
    *,
    aad: Strings = b"",
    info: Infos = None,
    **options: Unpack[Options],
) -> Any:
    """The plaintext of each message. One that does not open fails its item, with no cause given.

    `key` may be a list of keys, newest first. Each may be a pair of a key and its own scheme, as
    `read_keys` gives them. An item's `info`, unless it is None, takes the place of the scheme's.
    """
    keys = []
    for each in key if isinstance(key, Iterable) and not isinstance(key, Bytes | str) else [key]:
        secret, own = each if isinstance(each, tuple) else (each, scheme)
        if not isinstance(secret, PrivateKey):
            raise TypeError(f"expected a modlane.PrivateKey, not {type(secret).__name__}")
        keys.append((secret._key, _scheme(own, info)))
    texts = strings(messages)
    opened = _core.decrypt(engine(options), keys, texts, strings(aad), _own_infos(info, texts))
    return _checked(opened, "decryption failed", _is_single(messages, aad, info))


def read_keys(
    path: str | os.PathLike[str], scheme: Scheme | str = "hpke", curve: str | None = None
) -> list[tuple[PrivateKey, Scheme]]:
    """Each private key in a file with its scheme, which `decrypt` takes as its first argument.

    The file is as for `modlane decrypt --key`. A Tink keyset gives its enabled keys, newest first,
    and takes only the info from `scheme`.
    """
    keys = _core.read_keys(file_name(path), _scheme(scheme), _ecies_curve(curve))
    return [(PrivateKey._of(key), _from_core(own)) for key, own in keys]


def read_recipient(
    path: str | os.PathLike[str], scheme: Scheme | str = "hpke", curve: str | None = None
) -> tuple[str, bytes, Scheme]:
    """The curve, the point and the scheme for `encrypt`, from a file as for `modlane encrypt --to`.

    A public Tink keyset gives its primary key, and takes only the info from `scheme`.
    """
    found, point, own = _core.read_public_key(file_name(path), _scheme(scheme), _ecies_curve(curve))
    return found.name(), point, _from_core(own)


def read_public_key(
    path: str | os.PathLike[str], scheme: Scheme | str = "hpke", curve: str | None = None
) -> tuple[str, bytes]:
    """The curve and the point in a file of PEM, DER, JWK or hex, for `encrypt`, `ecdh` or `verify`.

    Hex is taken to be on a curve of `scheme`, so give `curve` for a signer's key.
    A Tink keyset is refused, as messages to its key need the scheme that `read_recipient` gives.
    """
    found, point, own = read_recipient(path, scheme, curve)
    if own != _from_core(_scheme(scheme)):
        raise Error("a Tink keyset has a scheme of its own; use read_recipient")
    return found, point


def encrypt(
    curve: str,
    recipient: Bytes,
    plaintexts: Strings,
    scheme: Scheme | str = "hpke",
    *,
    aad: Strings = b"",
    info: Infos = None,
    **options: Unpack[Options],
) -> Any:
    """A message to the public key `recipient` for each plaintext, each with a new ephemeral key.

    An item's `info`, unless it is None, takes the place of the scheme's.
    """
    named = _core.Curve(curve)
    to = one_string(recipient, "recipient: ")
    texts = strings(plaintexts)
    own = _own_infos(info, texts)
    sealed = _core.encrypt(
        engine(options), _scheme(scheme, info), named, to, texts, strings(aad), own
    )
    failure = "too long, or AAD or info in a format that has none"
    return _checked(sealed, failure, _is_single(plaintexts, aad, info))
