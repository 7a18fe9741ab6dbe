"""OpenVINO's CPU plugin, with its ONNX front end."""

from __future__ import annotations

import ctypes
import inspect
import sys
from pathlib import Path

from lockstep import Declined, Graph, Options, Runner, Switch, openvino_c
from lockstep.dtypes import HALVES, INTEGERS

NAME = CONTRACT = "openvino"
VERSION = ""
OPTIONS = {"threads": "", "precision": "f32", "lib": ""}
TAKES = ("broadcast", "empty", "threads", "onnx_spellings")
ONNX = True
OPS = "all"

# Lockstep's export puts most other ops on 8-bit floats between Casts, which would test only those.
_NUMBERS = ["f32", *HALVES, *INTEGERS]
_MOVES = ("detach", "reshape", "flatten", "swap", "permute", "broadcast_to", "slice", "concat")
_INDEXING = ("windows", "pad", "gather", "scatter", "update", "keep_left", "where", "equal")
# Its front end makes several ops of each of these, and each of those would round to bf16.
_CHAINS = ("conv", "rope", "cross_entropy", "log_softmax", "silu", "rsqrt", "hard_swish")
# It rounds the float attributes of these to the type of their tensors.
_SCALED = ("linear", "attention", "hard_sigmoid", "elu")
_NORMS = ("layer_norm", "rms_norm", "group_norm", "batch_norm")
TYPES = {
    "*": _NUMBERS,
    **{op: [name for name in _NUMBERS if name != "bf16"] for op in _CHAINS},
    **{op: ["f32"] for op in (*_SCALED, *_NORMS)},
    **{op: [*_NUMBERS, "bool"] for op in (*_MOVES, *_INDEXING)},
    **dict.fromkeys(("cast", "quantize", "dequantize"), "all"),
}

# What it turns down on purpose, by a part of the message that says so.
_LIMITS = {
    "No conversion rule found": "OpenVINO's ONNX front end lacks that op",
    "Unsupported padding mode": "OpenVINO has no pad that wraps",
    "Doesn't support dynamic weights shape": "OpenVINO needs the shape of a conv's weights",
    "REFLECT padding mode requires": "OpenVINO reflects an axis only once",
    "must be divisible by the block size": "OpenVINO has no last block that is short",
    "cannot be divided by block_size": "OpenVINO has no last block that is short",
}

_OLDEST_YEAR = 2026  # Earlier releases number the element types in another way.
_PRECISIONS = ("f32", "bf16", "f16")
# The property and the value that switch each off.
_SWITCHES = {
    "Snippets": ("SNIPPETS_MODE", "DISABLE"),
    "low-precision transformations": ("LP_TRANSFORMS_MODE", "NO"),
}
_library = ""


def _find_library(folder: str) -> str:
    """conda-forge's package has no name for it without a version."""
    prefix = Path(sys.prefix)
    folders = [Path(folder)] if folder else [prefix / "lib", prefix / "openvino" / "lib"]
    for each in folders:
        for file in sorted(each.glob("libopenvino_c.so*")):
            return str(file.absolute())
    raise FileNotFoundError(f"no libopenvino_c is in {folders[0]}; openvino:lib=DIR names another")


def start(options: Options) -> None:
    global VERSION, _library
    if options["precision"].lower() not in _PRECISIONS:
        raise ValueError(f"precision is one of: {', '.join(_PRECISIONS)}")
    if int(options["threads"] or 1) < 1:
        raise ValueError("threads is at least 1")
    _library = _find_library(options["lib"])
    ov = openvino_c.runtime_in(_library)
    VERSION = ov.get((ctypes.c_char_p * 2)(), "get_openvino_version")[0].decode().partition("-")[0]
    if int(VERSION.partition(".")[0]) < _OLDEST_YEAR:
        raise ValueError(f"{_library} is OpenVINO {VERSION}, and it needs {_OLDEST_YEAR} or later")
    # The plugin and the front end are packages of their own.
    ov.get(ctypes.c_char_p(), "core_get_property", ov.core, b"CPU", b"FULL_DEVICE_NAME")
    if not any(Path(_library).parent.glob("libopenvino_onnx_frontend.so*")):
        raise FileNotFoundError(f"no libopenvino_onnx_frontend lies beside {_library}")


def switches(options: Options) -> list[Switch]:
    return [Switch(name, "=".join(setting)) for name, setting in _SWITCHES.items()]


def _config(graph: Graph, options: Options) -> dict[str, str]:
    return {
        # By default it takes bf16 where the CPU has that, and quantises a MatMul's activations.
        "EXECUTION_MODE_HINT": "ACCURACY",
        "INFERENCE_PRECISION_HINT": options["precision"].lower(),
        "NUM_STREAMS": "1",
        "INFERENCE_NUM_THREADS": options["threads"] or str(graph.threads),
        "ENABLE_CPU_PINNING": "NO",
        **dict(setting for name, setting in _SWITCHES.items() if name in graph.off),
    }


def _names(graph: Graph) -> list[str]:
    return [node.name for node in graph.inputs]


def prepare(graph: Graph, options: Options) -> Runner:
    try:
        return openvino_c.Model(_library, graph.onnx, _names(graph), _config(graph, options))
    except openvino_c.OpenVinoError as error:
        for sign, reason in _LIMITS.items():
            if sign in str(error):
                raise Declined(reason) from error
        raise


def source(graph: Graph, options: Options) -> str:
    binding = inspect.getsource(openvino_c).split('"""\n', 1)[1]
    arguments = f"{_library!r}, MODEL, {_names(graph)}, {_config(graph, options)}"
    return f"{binding}\n\nrun = Model({arguments})\n"
