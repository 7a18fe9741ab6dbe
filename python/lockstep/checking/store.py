"""Keeping a check's failure, and the call that is under way, as .safetensors files."""

from __future__ import annotations

import hashlib
import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from lockstep.checking.examples import Example, Input, Layout

_FORMAT = 1
_MOST_CELLS = 1 << 32
_DTYPES = {
    "f32": "F32",
    "f16": "F16",
    "bf16": "BF16",
    "f8e4m3": "F8_E4M3",
    "f8e5m2": "F8_E5M2",
    "i8": "I8",
    "u8": "U8",
    "i32": "I32",
    "i64": "I64",
    "bool": "BOOL",
}


def _encode(example: Example) -> list[bytes]:
    about = {
        "format": _FORMAT,
        "sizes": example.sizes,
        "gradients": example.has_gradients,
        "seed": example.seed,
        "layouts": [given.layout._asdict() for given in example.inputs],
    }
    header: dict[str, object] = {"__metadata__": {"lockstep": json.dumps(about)}}
    end = 0
    for i, given in enumerate(example.inputs):
        offsets = [end, end := end + len(given.cells)]
        header[f"x{i}"] = {
            "dtype": _DTYPES[given.type],
            "shape": given.shape,
            "data_offsets": offsets,
        }
    text = json.dumps(header).encode()
    return [len(text).to_bytes(8, "little"), text, *(given.cells for given in example.inputs)]


def _checked(given: Input) -> Input:
    order, *numbers = given.layout
    is_order = not order or sorted(order) == list(range(len(given.shape)))
    if not is_order or any(type(n) is not int or n < 0 for n in (*numbers, *given.shape)):
        raise ValueError("a layout does not fit its tensor")
    if given.strides()[1] > _MOST_CELLS or given.array().shape != given.shape:
        raise ValueError("a tensor is too large")
    return given


def read_example(path: Path) -> Example:
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    types = {name: kind for kind, name in _DTYPES.items()}
    try:
        header = json.loads(data[8:start])
        about = json.loads(header["__metadata__"]["lockstep"])
        if about["format"] > _FORMAT:
            raise ValueError(f"it has format {about['format']}, and needs a newer Lockstep")
        inputs = []
        for i, fields in enumerate(about["layouts"]):
            entry = header[f"x{i}"]
            begin, end = entry["data_offsets"]
            layout = Layout(**{**fields, "order": tuple(fields["order"])})
            cells = data[start + begin : start + end]
            inputs.append(
                _checked(Input(types[entry["dtype"]], tuple(entry["shape"]), cells, layout))
            )
        sizes = tuple(map(int, about["sizes"]))
        return Example(sizes, bool(about["gradients"]), int(about["seed"]), tuple(inputs))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is no example that Lockstep can read ({error})") from None


class Store:
    """The files of one check, which `identity` tells from the others."""

    def __init__(self, folder: Path, name: str, identity: Sequence[str]) -> None:
        digest = hashlib.sha256(ascii(list(identity)).encode()).hexdigest()[:12]
        stem = f"{re.sub('[^A-Za-z0-9_]+', '', name)[:60]}-{digest}"
        self.path = folder / f"{stem}.safetensors"
        self._running = folder / f"{stem}.running.safetensors"
        self._file: int | None = None

    def adopt(self, other: Store) -> None:
        if other.path.exists() and not self.path.exists():
            other.path.replace(self.path)

    def saved(self) -> Example | None:
        """The last failure, or else the call in which the last run crashed or was stopped."""
        if self.path.exists():
            return read_example(self.path)
        try:
            example = read_example(self._running)
        except (FileNotFoundError, ValueError):  # The run may have been killed as it wrote.
            return None
        print(f"lockstep: the last run ended in the call of {self._running}", file=sys.stderr)
        return example

    def note_call(self, example: Example) -> None:
        if self._file is None:
            self._running.parent.mkdir(parents=True, exist_ok=True)
            self._file = os.open(self._running, os.O_WRONLY | os.O_CREAT, 0o666)
        os.ftruncate(self._file, os.pwritev(self._file, _encode(example), 0))

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
        self._file = None

    def keep_failure(self, failure: Example) -> None:
        self.note_call(failure)
        self._running.replace(self.path)
        self.close()

    def forget_call(self) -> None:
        self._running.unlink(missing_ok=True)
        self.close()

    def forget_failure(self) -> None:
        self.path.unlink(missing_ok=True)
