"""The same modular arithmetic on many operands at once.

    >>> import modlane
    >>> modlane.pow([2, 3, 5], 10, 1000)
    [24, 49, 625]

Each operand is one integer that all items share, or a sequence with an integer per item. If all
are shared, the result is one value. Speed comes from full lanes, so give each call hundreds of
items.

sum, prod, dot and cumprod combine the items. `from modlane import *` leaves out those four, sqrt
and gcd, as they would hide the functions of Python, math and NumPy.
"""

from . import _loading, paillier
from ._arithmetic import add, inv, mul, neg, pow, reduce, sqr, sub
from ._batch import Batch
from ._curves import (
    Curve,
    PrivateKey,
    ecdh,
    hash_to_curve,
    public_keys,
    random_scalars,
    recover,
    sign,
    verify,
    verify_bip340,
    verify_ed25519,
)
from ._dlog import DlogTable, EdwardsGroup, Group, MontgomeryGroup, MultiplicativeGroup, dlog
from ._ecies import Scheme, decrypt, encrypt, read_keys, read_public_key, read_recipient
from ._ecm import ecm
from ._engine import Options, backends
from ._errors import Error, ItemError, attempt
from ._factoring import factor, is_prime
from ._fixed_base import FixedBase
from ._folds import cumprod as cumprod
from ._folds import dot as dot
from ._folds import fold, multi_pow, scan
from ._folds import prod as prod
from ._folds import sum as sum
from ._fuse import Fused, fuse
from ._limbs import from_limbs, to_limbs
from ._loops import repeat, repeat_until_vartime
from ._number_theory import crt, jacobi, next_prime, random_primes
from ._number_theory import gcd as gcd
from ._number_theory import sqrt as sqrt
from ._operands import modulus
from ._plan import Plan, plan
from ._points import Points
from ._secret import Secret
from ._state import State
from ._tables import Arguments, Array, ItemState, Table
from ._values import (
    Emitted,
    Index,
    Mask,
    Residue,
    Scalar,
    Word,
    bits,
    declassify,
    emit_vartime,
    inv_where,
    select,
    swap_if,
    try_inv,
)
from ._verdicts import Verdicts

__version__ = _loading.version

__all__ = [
    "Arguments",
    "Array",
    "Batch",
    "Curve",
    "DlogTable",
    "EdwardsGroup",
    "Emitted",
    "Error",
    "FixedBase",
    "Fused",
    "Group",
    "Index",
    "ItemError",
    "ItemState",
    "Mask",
    "MontgomeryGroup",
    "MultiplicativeGroup",
    "Options",
    "Plan",
    "Points",
    "PrivateKey",
    "Residue",
    "Scalar",
    "Scheme",
    "Secret",
    "State",
    "Table",
    "Verdicts",
    "Word",
    "add",
    "attempt",
    "backends",
    "bits",
    "crt",
    "declassify",
    "decrypt",
    "dlog",
    "ecdh",
    "ecm",
    "emit_vartime",
    "encrypt",
    "factor",
    "fold",
    "from_limbs",
    "fuse",
    "hash_to_curve",
    "inv",
    "inv_where",
    "is_prime",
    "jacobi",
    "modulus",
    "mul",
    "multi_pow",
    "neg",
    "next_prime",
    "paillier",
    "plan",
    "pow",
    "public_keys",
    "random_primes",
    "random_scalars",
    "read_keys",
    "read_public_key",
    "read_recipient",
    "recover",
    "reduce",
    "repeat",
    "repeat_until_vartime",
    "scan",
    "select",
    "sign",
    "sqr",
    "sub",
    "swap_if",
    "to_limbs",
    "try_inv",
    "verify",
    "verify_bip340",
    "verify_ed25519",
]
