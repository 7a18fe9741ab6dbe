"""Writes the cells of consts: a few in the case itself, and more in files beside it."""

from __future__ import annotations

import hashlib
from pathlib import Path

import torch
from torch.utils.weak import WeakIdKeyDictionary

from lockstep.references.graph import word

MOST_INLINE_CELLS = 64


class Constants:
    """The data of each tensor, which is worked out once. Files are named after their contents."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known = WeakIdKeyDictionary()

    def data(self, tensor: torch.Tensor, type: str) -> str:
        if tensor not in self._known:
            self._known[tensor] = self._write(tensor, type)
        return str(self._known[tensor])

    def _write(self, tensor: torch.Tensor, type: str) -> str:
        cells = tensor.detach().cpu().reshape(-1)
        if cells.numel() <= MOST_INLINE_CELLS:
            return "{" + ", ".join(word(cell, type) for cell in cells.tolist()) + "}"
        packed = cells.float() if type == "f32" else cells
        contents = packed.contiguous().view(torch.uint8).numpy().tobytes()
        path = self._folder / f"{hashlib.sha256(contents).hexdigest()[:16]}.bin"
        if not path.exists() or path.stat().st_size != len(contents):
            self._folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
        return f'file "{path.name}" offset=0'
