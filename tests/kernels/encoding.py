"""encoding.py AVX512IFMA AVXIFMA [AVXIFMA_VL]: checks avxifma's machine code, given those objects.

A processor with AVX-IFMA may lack AVX-512, so avxifma may have no instruction of that. And the
tests of avxifma_vl speak for it only if the two have the same instructions.
"""

import re
import subprocess
import sys
from typing import NamedTuple

EVEX = 0x62
VEX3 = 0xC4
PRODUCTS = {"vpmadd52luq": 0xB4, "vpmadd52huq": 0xB5}


class Instruction(NamedTuple):
    code: bytes
    name: str
    operands: str


def disassemble(path):
    """The vector instructions, whose names start with v, or with k for those on masks."""
    text = subprocess.check_output(["objdump", "-d", "--insn-width=15", path], text=True)
    pattern = r"^ *\w+:\t([0-9a-f ]+)\t(?:\{\w+\} )?([vk]\w+) *([^#\n]*)"
    return [
        Instruction(bytes.fromhex(code), name, operands.strip())
        for code, name, operands in re.findall(pattern, text, re.MULTILINE)
    ]


def runs_without_avx512(each):
    if each.name in PRODUCTS:  # VEX.256.66.0F38.W1, and then the opcode.
        escape, opcode_map, flags, opcode = each.code[:4]
        return (escape, opcode_map & 0x1F, flags & 0x87, opcode) == (
            VEX3,
            2,
            0x85,
            PRODUCTS[each.name],
        )
    return each.code[0] != EVEX and not each.name.startswith("k")


def faults(wide, shipped, twin=None):
    if any(runs_without_avx512(each) for each in wide if each.name in PRODUCTS) or not wide:
        yield "this check passes products of AVX-512"
    for name in PRODUCTS:
        if not any(each.name == name for each in shipped):
            yield f"avxifma has no {name}"
    for each in shipped:
        if not runs_without_avx512(each):
            yield f"avxifma needs AVX-512 for {each.name} {each.operands}"
    if twin is not None and [each[1:] for each in shipped] != [each[1:] for each in twin]:
        yield "avxifma_vl has other vector instructions than avxifma"


def main():
    listings = [disassemble(path) for path in sys.argv[1:]]
    print(f"avxifma has {len(listings[1])} vector instructions")
    if len(listings) < 3:
        print("skipped: the comparison with avxifma_vl, which is not in this build")
    sys.exit("\n".join(list(faults(*listings))[:20]) or None)


if __name__ == "__main__":
    main()
