"""Describes this machine, and keeps the list of which machine each program last ran on."""

import importlib.metadata
import json
import os
import platform
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ALL = "All tables"


def usable_backends(modlane: str | Path) -> list[str]:
    info = json.loads(subprocess.check_output([modlane, "info", "--json"]))
    return [each["name"] for each in info["backends"] if each["usable"]]


def first_match(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    return found[1] if found else ""


def version_of(*command: str) -> str:
    """The first version number that it prints for the input 7. Empty if it is not installed."""
    try:
        output = subprocess.run(command, input="7", capture_output=True, text=True).stdout
    except FileNotFoundError:
        return ""
    return first_match(r"(\d+(\.\d+)+)", output)


def processor() -> str:
    info = Path("/proc/cpuinfo").read_text()

    def field(name: str) -> str:
        return first_match(rf"^{name}\s*: (.*)", info)

    name = field("model name") or f"{platform.machine()} processor, part {field('CPU part')}"
    if field("cpu family"):
        name += f" (family {field('cpu family')}, model {field('model')})"
    cpus = os.sched_getaffinity(0)
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    lists = [Path(topology.format(cpu)) for cpu in cpus]
    cores = len({each.read_text() if each.exists() else each for each in lists})
    virtual = ", in a virtual machine" if "hypervisor" in field("flags").split() else ""
    return f"{name}; cores: {cores}, hardware threads: {len(cpus)}{virtual}"


def software(build: Path) -> str:
    cache = (build / "CMakeCache.txt").read_text()

    def cached(name: str) -> str:
        return first_match(rf"^{name}:\w+=(.*)", cache)

    compiler = cached("CMAKE_CXX_COMPILER")
    is_clang = "clang" in subprocess.check_output([compiler, "--version"], text=True)
    header = Path(cached("MODLANE_CRYPTO_MB_INCLUDE"), "crypto_mb/version.h")
    defines = header.read_text("utf-8") if header.exists() else ""
    packages = {each.name: each.version for each in importlib.metadata.distributions()}
    its_gmp = version_of(sys.executable, "-c", "import gmpy2; print(gmpy2.mp_version())")
    versions = {
        "Clang" if is_clang else "GCC": version_of(compiler, "-dumpfullversion", "-dumpversion"),
        "GMP": version_of("pkg-config", "--modversion", "gmp"),
        "OpenSSL": version_of("pkg-config", "--modversion", "libcrypto"),
        "crypto_mb": ".".join(re.findall(r"define MBX_VER_(?:MAJOR|MINOR|PATCH) +(\d+)", defines)),
        "libsecp256k1": version_of("pkg-config", "--modversion", "libsecp256k1"),
        "libsodium": version_of("pkg-config", "--modversion", "libsodium"),
        "GMP-ECM": version_of("ecm", "10"),
        "PARI": version_of("gp", "--version-short"),
        "GNU factor": version_of("factor", "--version"),
        "Python": platform.python_version(),
        "pyca/cryptography": packages.get("cryptography"),
        "gmpy2": its_gmp and f"{packages.get('gmpy2')} on GMP {its_gmp}",
    }
    return ", ".join(f"{name} {version}" for name, version in versions.items() if version)


def describe(build: Path) -> str:
    return f"{processor()}; {software(build)}."


def read_list(text: str, programs: list[str]) -> dict[str, str]:
    """Each program's machine, from what write_list made."""
    return {
        program: description
        for names, description in re.findall(r"^- \*\*(.+?)\*\*: (.+)", text, re.MULTILINE)
        for program in programs
        if names == ALL or f"`{program}`" in names
    }


def write_list(machines: dict[str, str]) -> str:
    groups = defaultdict(list)
    for program, description in machines.items():
        groups[description].append(f"`{program}`")
    return "\n".join(
        f"- **{ALL if len(groups) == 1 else ', '.join(names)}**: {description}"
        for description, names in groups.items()
    )
