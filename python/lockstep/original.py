"""A user's own ONNX model, or a cut of it, for an adapter that sets ONNX."""

from __future__ import annotations

import json
import os
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from lockstep import Array, Graph, Node, Runner
from lockstep.wire import Payload

_MOST_EARLIER_CALLS = 8

# By the names of the dtypes.
_SAFETENSORS_TYPES = {
    "float32": "F32",
    "float16": "F16",
    "bfloat16": "BF16",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    "int8": "I8",
    "uint8": "U8",
    "int32": "I32",
    "int64": "I64",
    "bool": "BOOL",
}


def _shapes(inputs: list[Array]) -> list[tuple[int, ...]]:
    return [x.shape for x in inputs]


@dataclass
class Session:
    """A whole model. Its runner serves every size, since a runtime may keep what it should not."""

    model: bytes = b""
    runner: Runner | None = None
    calls: list[list[Array]] = field(default_factory=list)
    """The first inputs of each size."""

    def note_call(self, inputs: list[Array]) -> None:
        if _shapes(inputs) not in map(_shapes, self.calls):
            self.calls = [*self.calls[-_MOST_EARLIER_CALLS:], inputs]

    def calls_before(self, graph: Graph) -> list[list[Array]]:
        sizes = [_shapes(inputs) for inputs in self.calls]
        size = [node.shape for node in graph.inputs]
        return self.calls[: sizes.index(size)] if size in sizes else self.calls


def read_original(sent: dict[str, Any], payload: Payload, graph: Graph) -> str:
    """Gives the graph the model's names. Returns the path of a file that holds just it, if any."""

    def renamed(node: Node, size: int) -> Node:
        return replace(node, name=payload.take(size).decode(errors="replace"))

    graph.inputs = [renamed(graph.nodes[number], size) for number, size in sent["inputs"]]
    graph.outputs = [renamed(node, size) for node, size in zip(graph.outputs, sent["outputs"])]
    return os.fsdecode(payload.take(sent["file"]))


def _fits_a_case(result: Any) -> bool:
    if result is None or isinstance(result, (list, tuple, dict)):
        return False
    array = np.asarray(result)
    if array.dtype == np.int64:
        return bool((np.abs(array) < 2**31).all() and (array > -(2**31)).all())
    return array.dtype.name in _SAFETENSORS_TYPES


def save_results(results: Sequence[Any], file: Path) -> None:
    """As .safetensors, by their numbers."""
    arrays = {str(i): np.asarray(x) for i, x in enumerate(results) if _fits_a_case(x)}
    header, used = {}, 0
    for name, array in arrays.items():
        dtype = _SAFETENSORS_TYPES[array.dtype.name]
        place = [used, used + array.nbytes]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": place}
        used += array.nbytes
    text = json.dumps(header).encode()
    with file.open("wb") as out:
        out.write(struct.pack("<Q", len(text)) + text)
        for array in arrays.values():
            out.write(array.tobytes())
