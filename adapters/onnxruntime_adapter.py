"""ONNX Runtime, with its graph optimiser."""

from __future__ import annotations

import onnxruntime

from lockstep import Graph, Options

NAME = CONTRACT = "onnxruntime"
VERSION = onnxruntime.__version__
OPTIONS = {"opt": "all", "threads": "", "device": "cpu"}
TAKES = ("broadcast", "empty", "threads")
ONNX = True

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
options.add_session_config_entry("session.intra_op.allow_spinning", "0")
session = onnxruntime.InferenceSession(MODEL, options, providers=["{provider}"])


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


def source(graph: Graph, options: Options) -> str:
    return _SOURCE.format(
        level=_LEVELS[options["opt"].lower()],
        threads=int(options["threads"] or graph.threads),
        provider=_PROVIDERS[options["device"].lower()],
        names=[node.name for node in graph.inputs],
    )
