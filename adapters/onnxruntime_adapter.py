"""ONNX Runtime, with its graph optimiser."""

from __future__ import annotations

import numpy as np
import onnxruntime

from lockstep import Array, Graph, Options
from lockstep.scope import load_source
from lockstep.timing import Timed

NAME = CONTRACT = "onnxruntime"
VERSION = onnxruntime.__version__
OPTIONS = {"opt": "all", "threads": "", "device": "cpu"}
TAKES = ("broadcast", "empty", "threads")
ONNX = "external"
OPS = "all"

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
session = onnxruntime.InferenceSession(MODEL, options, ["{provider}"], enable_fallback=0)
assert session.get_providers()[0] == "{provider}", "it fell back to another device"


def run(*inputs):
    return session.run(None, dict(zip({names}, inputs)))
"""


def start(options: Options) -> None:
    if options["opt"].lower() not in _LEVELS:
        raise ValueError(f"opt is one of: {', '.join(_LEVELS)}")
    if _PROVIDERS.get(options["device"].lower()) not in onnxruntime.get_available_providers():
        raise ValueError(f"this build has no device `{options['device']}`")
    if int(options["threads"] or 1) < 1:
        raise ValueError("threads is at least 1")
    onnxruntime.disable_telemetry_events()


def source(graph: Graph, options: Options, spins: bool = False) -> str:
    return _SOURCE.format(
        spins=spins,
        level=_LEVELS[options["opt"].lower()],
        threads=int(options["threads"] or graph.threads),
        provider=_PROVIDERS[options["device"].lower()],
        names=[node.name for node in graph.inputs],
    )


def timed(graph: Graph, options: Options, inputs: list[Array]) -> Timed:
    session = load_source(source(graph, options, spins=True), graph)["session"]
    outputs = [np.empty(node.shape, np.float32) for node in graph.outputs]
    binding = session.io_binding()
    for node, array in zip(graph.inputs, inputs):
        binding.bind_ortvalue_input(node.name, onnxruntime.OrtValue.ortvalue_from_numpy(array))
    for port, array in zip(session.get_outputs(), outputs):
        binding.bind_ortvalue_output(port.name, onnxruntime.OrtValue.ortvalue_from_numpy(array))
    return lambda: session.run_with_iobinding(binding) or outputs
