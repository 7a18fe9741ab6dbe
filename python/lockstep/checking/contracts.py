"""Which contracts the argument `contract` stands for."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from pathlib import Path

from lockstep.dtypes import HALVES

Contracts = tuple[tuple[str, bytes], ...]
"""Names and texts. A result may take the liberties of any."""

_FOLDER = Path(__file__).parent.parent / "contracts"
_FORMAT = 4
_LINES = re.compile(r"\s*(#|(allow|bound|exclude)\s)", re.IGNORECASE)


def _file(path: Path) -> Contracts:
    return ((str(path), path.read_bytes()),)


def _lines(name: str, text: str) -> Contracts:
    return ((name, f"contract {_FORMAT}\n{text}\n".encode()),)


def _default(types: Collection[str]) -> Contracts:
    # No one who compares tensors sees a NaN's payload or a zero's sign. A kernel may change them
    # even in a move, as when it masks with x * 0.
    lines = ["allow any-nan", "allow zero-sign"]
    # A 16-bit kernel rounds to that type what it hands to a matrix unit, and what it keeps for its
    # backward pass.
    lines += [f"allow {kind}-factors" for kind in HALVES if kind in types]
    return _file(_FOLDER / "function.contract") + _lines("the default", "\n".join(lines))


def includes_default(given: object) -> bool:
    """Lines only widen the default. A contract in its place may be tighter."""
    return given is None or (isinstance(given, str) and bool(_LINES.match(given)))


def contracts_for(given: str | os.PathLike[str] | None, types: Collection[str]) -> Contracts:
    if given is None:
        return _default(types)
    if not isinstance(given, (str, os.PathLike)):
        raise TypeError('`contract` must be a name such as "ieee", a path, or lines to add')
    if includes_default(given):
        return _default(types) + _lines("contract", str(given))
    named = {path.stem: path for path in _FOLDER.glob("*.contract")}
    path = named.get(str(given).lower(), Path(given))
    if not path.is_file():
        raise ValueError(
            f"there is no contract {str(given)!r}; write one of {', '.join(sorted(named))}, a "
            'path, or lines to add to the default, such as "bound exp ulp=64"'
        )
    return _file(path)
