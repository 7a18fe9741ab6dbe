"""The messages between the host and oracle/backends/python/, which comes from the same build."""

from __future__ import annotations

import json
import math
import mmap
import os
import struct
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np

from lockstep import Array, Graph, Node
from lockstep.dtypes import dtype_of

_HEADER = struct.Struct("=QQ")


class Status(IntEnum):
    DONE = 0
    DECLINED = 1
    FAILED = 2
    WRONG_SHAPE = 3
    CHANGED_INPUT = 4


class Payload:
    """The bytes that follow a request's JSON, taken in order."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._taken = 0

    def take(self, size: int) -> bytes:
        self._taken += size
        return self._data[self._taken - size : self._taken]

    def taken(self) -> bytes:
        return self._data[: self._taken]

    def skip(self, start: bytes) -> bool:
        """Takes these bytes, if they come next."""
        comes_next = self._data.startswith(start, self._taken)
        self._taken += len(start) * comes_next
        return comes_next

    def array(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        """It is read-only, and need not be aligned."""
        count = math.prod(shape)
        start = self._taken
        self._taken += dtype.itemsize * count
        return np.frombuffer(self._data, dtype, count, start).reshape(shape)


class Channel:
    """A socket of its own, so nothing that a runtime prints can get into it."""

    def __init__(self, descriptor: int = 3) -> None:
        os.set_inheritable(descriptor, False)
        self._reader = os.fdopen(descriptor, "rb")
        self._writer = os.fdopen(os.dup(descriptor), "wb")

    def abandon(self) -> None:
        """In a forked child: lets go of the socket, and leaves the descriptors harmless."""
        with open(os.devnull, "r+b") as nothing:
            for stream in (self._reader, self._writer):
                os.dup2(nothing.fileno(), stream.fileno(), inheritable=False)

    def receive(self) -> tuple[dict[str, Any], Payload] | None:
        header = self._reader.read(_HEADER.size)
        if len(header) < _HEADER.size:
            return None
        text_size, payload_size = _HEADER.unpack(header)
        return json.loads(self._reader.read(text_size)), Payload(self._reader.read(payload_size))

    def send(self, status: Status, data: bytes) -> None:
        self._writer.write(_HEADER.pack(status, len(data)) + data)
        self._writer.flush()


def _attribute(value: Any) -> Any:
    if isinstance(value, dict):
        return np.uint32(value["word"]).view(np.float32)
    return tuple(value) if isinstance(value, list) else value


@cache
def _mapping(path: str) -> mmap.mmap:
    with open(path, "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _mapped(path: str, offset: int, node: Node, may_be_unread: bool) -> Array:
    """Runtimes need aligned cells, so others are copied unless the adapter has a model to run."""
    count = math.prod(node.shape)
    if count > 0 and (may_be_unread or offset % node.dtype.itemsize == 0):
        return np.frombuffer(_mapping(path), node.dtype, count, offset).reshape(node.shape)
    size = count * node.dtype.itemsize
    return np.fromfile(path, np.uint8, size, offset=offset).view(node.dtype).reshape(node.shape)


def _read_node(sent: list[Any], earlier: list[Node], payload: Payload, has_model: bool) -> Node:
    name, op, type_name, shape, parents, attrs, spelling, *in_file = sent
    attrs = {key: _attribute(value) for key, value in attrs.items()}
    node = Node(name, op, tuple(shape), [earlier[i] for i in parents], attrs, type=type_name)
    node.spelling = spelling
    if in_file:
        path = os.fsdecode(payload.take(in_file[0]))
        node.value = _mapped(path, in_file[1], node, may_be_unread=has_model)
    elif op == "const":
        node.value = payload.array(node.shape, node.dtype).copy()
    return node


def _skip_steps(steps: list[list[Any]], payload: Payload) -> None:
    for step in steps:
        if step[1] == "const":
            payload.take(dtype_of(step[2]).itemsize * math.prod(step[3]))


def read_graph(
    sent: dict[str, Any], payload: Payload, expands: Callable[[Node], bool] | None = None
) -> Graph:
    """A built-in adapter's `_expands` picks the composites that it gets as their steps.

    For such an adapter each composite is followed by a list of its steps, whose parents count
    through the composite's parents and then through the steps.
    """
    _mapping.cache_clear()  # A file may have changed since the last graph.
    nodes: list[Node] = []
    by_id: list[Node] = []
    for item in sent["nodes"]:
        if isinstance(item[0], str):
            by_id.append(_read_node(item, by_id, payload, has_model=sent["onnx"] > 0))
            nodes.append(by_id[-1])
            continue
        composite = by_id[-1]
        if not (expands and expands(composite)):
            _skip_steps(item, payload)
            continue
        values = list(composite.parents)
        for step in item:
            values.append(_read_node(step, values, payload, has_model=False))
        nodes[-1:] = values[len(composite.parents) :]
        by_id[-1] = values[-1]
        by_id[-1].name = composite.name
    inputs = [node for node in nodes if node.op in ("input", "param")]
    outputs = [by_id[output] for output in sent["outputs"]]
    model = payload.take(sent["onnx"])
    is_in_place = bool(sent["inplace"])
    return Graph(nodes, inputs, outputs, sent["threads"], is_in_place, model, sent["dynamic"])
