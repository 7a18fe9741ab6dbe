"""Running a script as its reader will, to see that it shows the failure."""

from __future__ import annotations

import ctypes
import os
import re
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

_PR_SET_PDEATHSIG = 1
_MOST_LINES = 24
_MOST_COLUMNS = 1000
_FAULT_OF_THE_SCRIPT = re.compile(r"^(Import|ModuleNotFound|Name|Syntax)Error\b", re.MULTILINE)


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


@dataclass
class Ending:
    status: int
    """Minus the signal, if one ended it."""
    printed: str

    def fails(self) -> bool:
        return self.status not in (0, -signal.SIGKILL) and not _FAULT_OF_THE_SCRIPT.search(
            self.printed
        )

    def fails_as(self, symptom: str) -> bool:
        """`symptom` is the name of a kind of failure, or an exception's type and message."""
        if symptom == "crash" or self.status != 1:
            return symptom == "crash" and self.fails() and self.status != 1
        raised, is_exception, _ = symptom.partition(":")
        if is_exception and re.search(
            rf"^[\w.]*\b{re.escape(raised)}\b", self.printed, re.MULTILINE
        ):
            return True
        # The host has its own words for a result of a wrong shape or type.
        if symptom == "wrong-shape" or raised == "TypeError":
            return "\nAssertionError" in self.printed
        return not is_exception and "wrong" in self.printed.splitlines()

    def log(self) -> str:
        """A traceback keeps only the script's own frames, since the others have local paths."""
        printed = re.sub(r'(?m)^  File "(?!repro\.py").*\n(?:    .*\n)*', "", self.printed)
        plain = re.sub(r"\x1b\[[\d;]*m", "", printed)
        lines = [line[:_MOST_COLUMNS] for line in plain.splitlines() if line.strip(" \t^~")]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES - 4 : -4] = ["..."]
        if self.status < 0:
            lines.append(signal.strsignal(-self.status) or f"Signal {-self.status}")
        return "".join(f"{line}\n" for line in lines)


def run_script(script: Path, seconds: float) -> Ending:
    environment = {name: value for name, value in os.environ.items() if name != "MALLOC_PERTURB_"}
    try:
        ended = subprocess.run(
            [sys.executable, "-B", "-u", script.resolve()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            timeout=seconds,
            preexec_fn=die_with_parent,
        )
    except subprocess.TimeoutExpired:
        return Ending(-signal.SIGKILL, "")
    printed = ended.stdout.decode(errors="replace")
    return Ending(ended.returncode, printed.replace(str(script.resolve()), "repro.py"))
