"""The ops that ONNX Runtime's optimiser leaves, adds and removes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile

import onnxruntime
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from lockstep import Graph, Options, Runner
from lockstep.scope import scope_of

# Field numbers of onnx.proto, since ONNX Runtime does not bring the package `onnx`.
_MODEL_GRAPH, _GRAPH_NODE, _NODE_OP_TYPE, _NODE_DOMAIN = 7, 1, 4, 7


def _fields(message: bytes, number: int) -> list[bytes]:
    fields = UnknownFieldSet(Empty.FromString(message))
    return [field.data for field in fields if field.field_number == number]


def _op_of(node: bytes) -> str:
    parts = [*_fields(node, _NODE_DOMAIN), *_fields(node, _NODE_OP_TYPE)]
    return b".".join(filter(None, parts)).decode()


def _ops(model: bytes) -> Counter[str]:
    (graph,) = _fields(model, _MODEL_GRAPH)
    return Counter(map(_op_of, _fields(graph, _GRAPH_NODE)))


def _optimised(model: bytes, runner: Runner) -> bytes:
    """By a second session, since one that saves its model is not set up as users' are."""
    scope = scope_of(runner)
    with NamedTemporaryFile(suffix=".onnx") as file:
        scope["options"].optimized_model_filepath = file.name
        onnxruntime.InferenceSession(model, scope["options"], scope["session"].get_providers())
        return Path(file.name).read_bytes()


def features(graph: Graph, options: Options, runner: Runner) -> Iterator[str]:
    before, after = _ops(graph.onnx), _ops(_optimised(graph.onnx, runner))
    yield from (f"left: {op}" for op in after)
    yield from (f"added: {op}" for op in after - before)
    yield from (f"removed: {op}" for op in before - after)
