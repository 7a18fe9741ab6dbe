"""ONNX Runtime, with its graph optimiser."""

from __future__ import annotations

import numpy as np
import onnxruntime

from lockstep import Array, Declined, Graph, Node, Options
from lockstep.dtypes import INTEGERS, ML_TYPES, bits_of
from lockstep.features import onnxruntime as optimiser
from lockstep.indexing import pad_pairs
from lockstep.scope import load_source
from lockstep.scripts.with_onnxruntime import onnxruntime_idiom
from lockstep.switches import onnxruntime_passes
from lockstep.timing import Timed

NAME = CONTRACT = "onnxruntime"
VERSION = onnxruntime.__version__
OPTIONS = {"opt": "all", "threads": "", "device": "cpu"}
TAKES = ("broadcast", "empty", "threads", "onnx_spellings")
ONNX = "external"
OPS = "all"

# What the CPU provider runs. It does most f16 ops in F32, between casts that it adds itself. A type
# is left out where only the casts of Lockstep's export would make it run.
_NUMBERS = ["f32", "f16", *INTEGERS]
_WIDE = ["f32", "f16", "i32", "i64"]
_SCALED = ["f32", "f16", "i8", "u8", "f8e4m3", "f8e5m2"]
TYPES = {
    "*": _NUMBERS,
    "neg": [*_WIDE, "i8"],
    "relu": ["f32", "f16", "i8", "i32"],
    "reduce_sum": _WIDE,
    "cumsum": _WIDE,
    "conv": ["f32", "f16", "i8", "u8", "i32"],
    "resize": ["f32", "f16", "i8", "u8", "i32"],
    "where": [*_WIDE, "u8"],
    "quantize": _SCALED,
    "dequantize": [*_SCALED, "i32"],
    **{op: [*_NUMBERS, "bool"] for op in ("equal", "broadcast_to", "keep_left", "pad")},
    **{op: [*_NUMBERS, "bool", "bf16"] for op in ("slice", "concat", "windows")},
    **{op: [*_NUMBERS, "bool"] for op in ("gather", "scatter", "update")},
    **dict.fromkeys(("cast", "detach", "reshape", "flatten", "swap", "permute"), "all"),
}

# ONNX's numbers for the types that NumPy lacks.
_ELEMENT_TYPES = {"bf16": 16, "f8e4m3": 17, "f8e5m2": 19}

_LEVELS = {
    "none": "DISABLE_ALL",
    "basic": "ENABLE_BASIC",
    "extended": "ENABLE_EXTENDED",
    "all": "ENABLE_ALL",
}
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}

_SOURCE = """import onnxruntime

options = onnxruntime.SessionOptions()
options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_{level}
options.intra_op_num_threads = {threads}
options.log_severity_level = 4
options.add_session_config_entry("session.intra_op.allow_spinning", "{spins:d}")
options.add_session_config_entry("session.model_external_initializers_file_folder_path", "/")
{switches}session = onnxruntime.InferenceSession(MODEL, options, ["{provider}"], enable_fallback=0)
assert session.get_providers()[0] == "{provider}", "it fell back to another device"
"""

_RUN = """

def run(*inputs):
    return session.run(None, dict(zip({names}, inputs)))
"""

# session.run neither takes nor gives the arrays of ml_dtypes.
_RUN_ON_BITS = """
import ctypes

DTYPES = {{16: ml_dtypes.bfloat16, 17: ml_dtypes.float8_e4m3fn, 19: ml_dtypes.float8_e5m2}}


def to_value(x):
    for number, dtype in DTYPES.items():
        if x.dtype == dtype:
            bits = x.view(f"u{{x.itemsize}}")
            return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(bits, number)
    return onnxruntime.OrtValue.ortvalue_from_numpy(x)


def to_array(value):
    if value.element_type() not in DTYPES:
        return value.numpy().copy()
    cells = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
    return np.frombuffer(cells, DTYPES[value.element_type()]).reshape(value.shape())


def run(*inputs):
    values = dict(zip({names}, map(to_value, inputs)))
    return [to_array(value) for value in session.run_with_ort_values(None, values)]
"""

features = optimiser.features


switches = onnxruntime_passes.switches
_idiom = onnxruntime_idiom
# A whole model comes as its path, since passing its bytes keeps two more copies of the weights.
_OPENS_FILES = True


def start(options: Options) -> None:
    if options["opt"].lower() not in _LEVELS:
        raise ValueError(f"opt is one of: {', '.join(_LEVELS)}")
    if _PROVIDERS.get(options["device"].lower()) not in onnxruntime.get_available_providers():
        raise ValueError(f"this build has no device `{options['device']}`")
    if int(options["threads"] or 1) < 1:
        raise ValueError("threads is at least 1")
    onnxruntime.disable_telemetry_events()


def _check_limits(node: Node) -> None:
    """Declines what the CPU provider turns down on purpose, with a message that says so."""
    if node.op == "scatter" and node.attrs.get("add") and node.type == "f16":
        raise Declined("ONNX Runtime has no scatter that adds f16")
    if node.op == "pad" and node.attrs.get("mode") == "reflect":
        pairs = zip(node.parents[0].shape, pad_pairs(node))
        if any(0 < extent <= max(pair) for extent, pair in pairs):
            raise Declined("ONNX Runtime reflects an axis only once")


def source(graph: Graph, options: Options, spins: bool = False) -> str:
    for node in graph.nodes if options["device"].lower() == "cpu" else ():
        _check_limits(node)
    has_ml_types = any(node.type in ML_TYPES for node in [*graph.inputs, *graph.outputs])
    return (_SOURCE + (_RUN_ON_BITS if has_ml_types else _RUN)).format(
        spins=spins,
        switches=onnxruntime_passes.settings(graph.off),
        level=_LEVELS[options["opt"].lower()],
        threads=int(options["threads"] or graph.threads),
        provider=_PROVIDERS[options["device"].lower()],
        names=[node.name for node in graph.inputs],
    )


def _value_of(node: Node, array: Array) -> object:
    if node.type in ML_TYPES:
        number = _ELEMENT_TYPES[node.type]
        return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(bits_of(array), number)
    return onnxruntime.OrtValue.ortvalue_from_numpy(array)


def timed(graph: Graph, options: Options, inputs: list[Array]) -> Timed:
    session = load_source(source(graph, options, spins=True), graph)["session"]
    outputs = [np.empty(node.shape, node.dtype) for node in graph.outputs]
    binding = session.io_binding()
    for node, array in zip(graph.inputs, inputs):
        binding.bind_ortvalue_input(node.name, _value_of(node, array))
    for port, node, array in zip(session.get_outputs(), graph.outputs, outputs):
        binding.bind_ortvalue_output(port.name, _value_of(node, array))
    return lambda: session.run_with_iobinding(binding) or outputs
