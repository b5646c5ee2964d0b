"""Loads the extension before any other module needs it."""

import os
import threading

_PACKAGES = {
    "libcrypto.": "libssl-dev",
    "libgmp": "libgmp-dev",
    "libgomp.": "libgomp1",
    "libprimesieve.": "libprimesieve-dev",
}

try:
    from . import _core
except ImportError as error:
    for library, package in _PACKAGES.items():
        if str(error).startswith(library):
            advice = f"On Debian and Ubuntu, run: sudo apt-get install {package}"
            raise ImportError(f"modlane needs a system library: {error}\n{advice}") from None
    raise

version = _core.version

_core.start_process(threading.main_thread().ident or 0)
os.register_at_fork(after_in_child=lambda: _core.start_process(threading.get_ident()))
