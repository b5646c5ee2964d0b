"""repair_wheel.py WHEEL NOTICES FOLDER [OPTION...]: writes WHEEL into FOLDER as a manylinux wheel.

NOTICES holds the licence notices of the system's libraries, each named as its library is, such as
libgmp. The options go to `auditwheel repair`. This runs with the packages of wheel-tools.txt.
"""

import importlib.metadata
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Installers put data one folder above the scripts, but site-packages in many different places.
COMMAND_LIBRARIES = "libexec/modlane"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def restore_command(tree: Path) -> Path:
    """auditwheel puts a Python script in front of the command, which would slow every start."""
    (data,) = tree.glob("*.data")
    command = data / "scripts/modlane"
    (tree / "modlane.scripts/modlane").replace(command)
    (tree / "modlane.scripts").rmdir()
    shutil.copytree(tree / "modlane.libs", data / "data" / COMMAND_LIBRARIES)
    run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/../{COMMAND_LIBRARIES}", command)
    return command


def require_cuda(tree: Path, command: Path) -> None:
    """CMake carries on without CUDA if nvcc does not work."""
    libraries = {"LD_LIBRARY_PATH": str(tree / "modlane.libs")}
    if b"without CUDA" in subprocess.check_output([command, "info"], env=libraries):
        sys.exit("this build has no CUDA back end; see CMake's messages about nvcc")


def installed_text(package: str, pattern: str) -> str:
    (file,) = (each for each in importlib.metadata.files(package) or [] if each.match(pattern))
    return file.read_text()


def add_notices(tree: Path, system: Path) -> None:
    (metadata,) = tree.glob("*.dist-info")
    notices = metadata / "licenses/third-party"
    shutil.copytree(system, notices)
    shutil.copy(Path(__file__).with_name("third-party.txt"), notices / "README.txt")
    (notices / "cuda-runtime").write_text(installed_text("nvidia-cuda-runtime", "License.txt"))
    (notices / "nanobind").write_text(installed_text("nanobind", "LICENSE"))
    header = installed_text("nanobind", "robin_map.h")
    (notices / "robin-map").write_text(header[: header.index("#ifndef")])
    for library in (tree / "modlane.libs").iterdir():
        name = library.name.rpartition("-")[0]
        if not (notices / name).exists():
            sys.exit(f"the wheel bundles {name}, but {system} has no notice of that name")


def main(wheel: str, notices: str, folder: str, *options: str) -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        run("auditwheel", "repair", "--zip-compression-level=0", "-w", work, *options, wheel)
        run("wheel", "unpack", "--dest", work / "unpacked", *work.glob("*.whl"))
        (tree,) = (work / "unpacked").iterdir()
        require_cuda(tree, restore_command(tree))
        add_notices(tree, Path(notices))
        Path(folder).mkdir(parents=True, exist_ok=True)
        run("wheel", "pack", "--dest-dir", folder, tree)


if __name__ == "__main__":
    main(*sys.argv[1:])
