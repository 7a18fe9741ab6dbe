"""A case file or an ONNX model as a reference. It needs no PyTorch."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lockstep import _native
from lockstep.errors import Untraceable
from lockstep.references import Body, Result, Tensor, UnfitShapes


class Stored:
    """Reads the file at `path`, and copies any weights that lie in files to `folder`."""

    def __init__(self, path: Path, folder: Path) -> None:
        self._name = str(path)
        self._path = os.fsencode(path.absolute())
        self._folder = os.fsencode(folder.absolute())

    def body(self, inputs: Sequence[Tensor]) -> Body:
        shapes = tuple((x.type, x.shape) for x in inputs)
        outcome, raw_text, details = _native.stored_body(self._path, self._folder, shapes)
        text = raw_text.decode(errors="replace")
        if outcome == "fits":
            return Body(text, tuple(Result(f"n{id}", Tensor(*rest)) for id, *rest in details))
        line, column = details
        place = f"{self._name}:{line}:{column}" if line else self._name
        raise (UnfitShapes if outcome == "unfit" else Untraceable)(f"{place}: {text}")

    def run(self, *inputs: Any) -> Any:
        raise TypeError(f"{self._name} is a graph, and has no function to call")
