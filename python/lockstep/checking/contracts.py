"""Which contracts the argument `contract` stands for."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from pathlib import Path

Contracts = tuple[tuple[str, bytes], ...]
"""Names and texts. A result may take the liberties of any."""

_FOLDER = Path(__file__).parent.parent / "contracts"
_FORMAT = 3
_LINES = re.compile(r"\s*(#|(allow|bound|exclude)\s)", re.IGNORECASE)

# For a function with an input of this type.
_OPERANDS = {"bf16": "bf16-operands", "f16": "tf32-operands"}


def _file(path: Path) -> Contracts:
    return ((str(path), path.read_bytes()),)


def _lines(name: str, text: str) -> Contracts:
    return ((name, f"contract {_FORMAT}\n{text}\n".encode()),)


def _default(types: Collection[str], is_backward: bool) -> Contracts:
    """A 16-bit kernel rounds the operands of its matrix products to that type, for the tensor
    cores. Its backward pass also multiplies by results that the forward pass stored in it."""
    ops = "matmul linear conv attention" + " mul" * is_backward
    lines = [f"allow {liberty} {ops}" for kind, liberty in _OPERANDS.items() if kind in types]
    return _file(_FOLDER / "function.contract") + _lines("the default", "\n".join(lines))


def contracts_for(
    given: str | os.PathLike[str] | None, types: Collection[str], is_backward: bool
) -> Contracts:
    if given is None:
        return _default(types, is_backward)
    if not isinstance(given, (str, os.PathLike)):
        raise TypeError('`contract` must be a name such as "ieee", a path, or lines to add')
    if isinstance(given, str) and _LINES.match(given):
        return _default(types, is_backward) + _lines("contract", given)
    named = {path.stem: path for path in _FOLDER.glob("*.contract")}
    path = named.get(str(given).lower(), Path(given))
    if not path.is_file():
        raise ValueError(
            f"there is no contract {str(given)!r}; write one of {', '.join(sorted(named))}, a "
            'path, or lines to add to the default, such as "bound exp ulp=64"'
        )
    return _file(path)
