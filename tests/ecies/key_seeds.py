"""key_seeds.py FOLDER: writes inputs from which fuzz_keys.cpp starts."""

import json
import sys
from base64 import b64decode
from pathlib import Path

from test_keys import GX, GY, PRIVATE, PUBLIC, TINK, X25519_SPKI, jwk, keyset, proto, tink_key

spki = bytes.fromhex(X25519_SPKI + PUBLIC)
body = proto(
    (TINK + "AesCtrHmacAeadKey").encode(), proto(proto(proto(16), 16), proto(proto(3, 16), 32))
)
parameters = proto(proto(5, 3), proto(0, body), 2)
public = proto(0, parameters, bytes.fromhex(PUBLIC))
config = {
    "port": 1,
    "keys": {"a": [{"key": ["b", "c"], "key_id": [1, 2], "format": "tink"}, {"key": "d"}]},
    "tokens": {"t": {"token-file": "e", "keys": ["a"]}},
}
seeds = [
    b"k" + json.dumps({"keys": [jwk("P-256", x=GX, y=GY)], "note": 'é"\\'}).encode(),
    b"k" + json.dumps(jwk("X25519", x=PUBLIC, d=PRIVATE)).encode(),
    b"k" + keyset(tink_key(7)).encode(),
    b"k" + spki.hex().encode(),
    b"h" + b64decode(tink_key(7)["keyData"]["value"]),
    b"E" + public,
    # Its length takes two bytes.
    b"e\x12" + bytes([len(public), 1]) + public + b"\x1a\x20" + bytes.fromhex(PRIVATE),
    b"s" + spki,
    b"c" + json.dumps(config).encode(),
]
for number, seed in enumerate(seeds):
    Path(sys.argv[1], f"seed{number}").write_bytes(seed)
