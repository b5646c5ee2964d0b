"""encoding.py AVX512IFMA AVXIFMA [AVXIFMA_VL]: checks avxifma's machine code, given those objects.

A processor with AVX-IFMA may lack AVX-512, so avxifma may have no instruction of that. The tests
of avxifma_vl speak for it only if that has the same products, and takes nothing else of AVX-512.
"""

import re
import subprocess
import sys
from collections import Counter
from typing import NamedTuple

EVEX = 0x62
VEX3 = 0xC4
PRODUCTS = {"vpmadd52luq": 0xB4, "vpmadd52huq": 0xB5}


class Instruction(NamedTuple):
    code: bytes
    name: str

    def needs_avx512(self):
        if self.name not in PRODUCTS:
            return self.code[0] == EVEX or self.name.startswith("k")
        # VEX.256.66.0F38.W1, and then the opcode.
        escape, table, flags, opcode = self.code[:4]
        return (escape, table & 0x1F, flags & 0x87, opcode) != (VEX3, 2, 0x85, PRODUCTS[self.name])


def disassemble(path):
    """The vector instructions, whose names start with v, or with k for those on masks."""
    text = subprocess.check_output(["objdump", "-d", "--insn-width=15", path], text=True)
    found = re.findall(r"^ *\w+:\t([0-9a-f ]+)\t(?:\{\w+\} )?([vk]\w+)", text, re.MULTILINE)
    return [Instruction(bytes.fromhex(code), name) for code, name in found]


def of_avx512(listing):
    return Counter(each.name for each in listing if each.needs_avx512())


def main():
    wide, shipped, *twin = map(disassemble, sys.argv[1:])
    if not set(PRODUCTS) < set(of_avx512(wide)):
        sys.exit("this check does not see the instructions of AVX-512 in avx512ifma")
    products = Counter(each.name for each in shipped if each.name in PRODUCTS)
    if len(products) != len(PRODUCTS) or of_avx512(shipped):
        sys.exit(f"avxifma has the products {products}, and of AVX-512 {of_avx512(shipped)}")
    print(f"none of avxifma's {len(shipped)} vector instructions needs AVX-512")
    if not twin:
        print("skipped: the comparison with avxifma_vl, which is not in this build")
    elif of_avx512(twin[0]) != products:
        sys.exit(f"avxifma has {products}, but avxifma_vl takes {of_avx512(twin[0])} of AVX-512")


if __name__ == "__main__":
    main()
