"""The README's table: a choice of the ratios that docs/performance.md holds."""

from decimal import ROUND_DOWN, Context

import pages

BLOCKS = ["products", "powers", "curves", "ecies", "ecm", "factor", "python"]
BACKENDS = ["avx512ifma", "avx2"]
# A title, a peer, and the rows' names without their back end.
LINES = [
    (
        "Constant-time `pow`, 256 / 2,048 bits",
        "GMP",
        ["`pow`, 256 bits", "`pow`, 2048 bits"],
    ),
    (
        "The same with a modulus per item, 1,024 / 2,048 / 4,096 bits",
        "crypto_mb",
        [f"`pow`, a modulus per item, {bits} bits" for bits in (1024, 2048, 4096)],
    ),
    ("`mul` from and to arrays, 256 bits", "GMP", ["`mul` from and to arrays, 256 bits"]),
    ("`inv`, 256 bits", "GMP", ["`inv`, shared modulus, 256 bits"]),
    (
        "ECM, expected time for 25 digits of a 512-bit number",
        "GMP-ECM",
        ["25-digit factor, 512 bits"],
    ),
    ("`factor`, 128 bits with a 32-bit factor", "PARI", ["`factor`, 128 bits"]),
    ("ECDH on P-256", "crypto_mb", ["ECDH, p256"]),
    ("`decrypt`, HPKE with X25519", "pyca/cryptography", ["`decrypt`"]),
    ("`pow` on Python lists, 2,048 bits", "gmpy2", ["`pow` on lists, 2048 bits"]),
]


def rounded_down(ratio: float) -> str:
    return f"{Context(prec=2, rounding=ROUND_DOWN).create_decimal(str(ratio)):f}x"


def table() -> str:
    text = "".join(map(pages.read, BLOCKS))
    ratios = {(row.work, row.peer): row.ratios for row in pages.read_rows(text)}

    def cell(peer: str, works: list[str], backend: str) -> str:
        if (peer, backend) == ("crypto_mb", "avx2"):
            return ""  # It needs IFMA.
        found = [ratios[f"{work}, {backend}", peer] for work in works]
        return " / ".join(rounded_down(each[0]) for each in found) if all(found) else "skipped"

    lines = ["| Work | Peer | AVX-512 IFMA | AVX2 |", "|---|---|--:|--:|"]
    for title, peer, works in LINES:
        cells = " | ".join(cell(peer, works, backend) for backend in BACKENDS)
        lines.append(f"| {title} | {peer} | {cells} |")
    return "\n".join(lines)
