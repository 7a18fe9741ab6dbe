"""The call for ONNX Runtime, with its model in the script."""

from __future__ import annotations

import importlib.util

from lockstep import Node
from lockstep.dtypes import DTYPE_SOURCES, ML_TYPES
from lockstep.scripts import Draft, FailingCall
from lockstep.scripts.statements import parts_of
from lockstep.scripts.with_numpy import input_lines

_IMPORTS = ["import onnx.parser", "import onnxruntime"]
_SESSION = (
    "session = onnxruntime.InferenceSession("
    'model.SerializeToString(), options, ["CPUExecutionProvider"])'
)
# Of the source's settings, only these change a result.
_SETTINGS = ("options = ", "options.intra_op_num_threads", "options.graph_optimization_level")


def _ort_value(name: str, node: Node) -> str:
    import onnx

    if node.type not in ML_TYPES:
        return f"onnxruntime.OrtValue.ortvalue_from_numpy({name})"
    bits = f"{name}.view(np.uint{8 * node.dtype.itemsize})"
    number = onnx.helper.np_dtype_to_tensor_dtype(node.dtype)
    return f"onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type({bits}, {number})"


def _reading_of_ort_value(node: Node) -> list[str]:
    if node.type not in ML_TYPES:
        return ["got = got.numpy().copy()"]
    return [
        "cells = ctypes.string_at(got.data_ptr(), got.tensor_size_in_bytes())",
        f"got = np.frombuffer(cells, {DTYPE_SOURCES[node.type]}).reshape(got.shape())",
    ]


def onnxruntime_idiom(call: FailingCall) -> Draft | None:
    """ONNX Runtime does not need the package onnx, and without it the model stays in its file."""
    if call.options["device"].lower() != "cpu" or not importlib.util.find_spec("onnx"):
        return None
    from lockstep.scripts.onnx_text import text_of

    if not (text := text_of(call.graph.onnx)):
        return None
    lines = ["\n    ".join(['model = onnx.parser.parse_model("""', *text.lines]) + '""")']
    for name, cells in text.unlisted.items():
        lines += call.literals.assign("const", cells)
        lines.append(
            f'model.graph.initializer.append(onnx.numpy_helper.from_array(const, "{name}"))'
        )
    settings = [line for line in parts_of(call.source).before_run if line.startswith(_SETTINGS)]
    lines += [line for line in settings if not line.endswith("ORT_ENABLE_ALL")]
    lines += [_SESSION, *input_lines(call)]

    # session.run neither takes nor gives the arrays of ml_dtypes.
    has_ml_types = any(node.type in ML_TYPES for node in [*call.graph.inputs, *call.graph.outputs])
    feeds = ", ".join(
        f'"{text.name(node.name)}": {_ort_value(x.variable, node) if has_ml_types else x.variable}'
        for node, x in zip(call.graph.inputs, call.inputs)
    )
    if has_ml_types:
        run = f"session.run_with_ort_values(None, {{{feeds}}})"
        return Draft(lines, run, _reading_of_ort_value, _IMPORTS)
    return Draft(lines, f"session.run(None, {{{feeds}}})", lambda node: [], _IMPORTS)
