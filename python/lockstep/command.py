"""The `oracle` that pip puts on the PATH. It becomes the real one, which lies in this package."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    if not os.environ.get("LOCKSTEP_PYTHON"):
        os.environ["LOCKSTEP_PYTHON"] = sys.executable
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / "oracle", ["oracle", *sys.argv[1:]])
