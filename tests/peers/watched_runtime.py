"""ONNX Runtime, with a log of what it is given, and with planted faults."""

import hashlib
import json
import os
from pathlib import Path

import onnx
import onnxruntime_adapter as sound

CONTRACT, OPS, TYPES = sound.CONTRACT, sound.OPS, sound.TYPES
ONNX = True
OPTIONS = {**sound.OPTIONS, "fault": ""}

# Its importer forgets an attribute of one node.
_FORGETS_ALPHA = """
import onnx
model = onnx.load_from_string(MODEL)
for node in model.graph.node:
    for attribute in node.attribute:
        if (node.name, attribute.name) == ("/fc1/Gemm", "alpha"):
            attribute.f = 1
MODEL = model.SerializeToString()
"""

# Every export sets this one off.
_SIGMOID_FOR_TANH = """
import onnx
model = onnx.load_from_string(MODEL)
for node in model.graph.node:
    node.op_type = node.op_type.replace("Tanh", "Sigmoid")
MODEL = model.SerializeToString()
"""

# It computes only as many rows as its first call had.
_KEEPS_BATCH = """
sound_run, batches = run, []


def run(*inputs):
    results = sound_run(*inputs)
    batches.append(len(inputs[0]))
    results[0][batches[0] :] = 0
    return results
"""


def role_of(given, model):
    if given == Path("static.onnx").read_bytes():
        return "file"
    return "window" if len(model.graph.output) < len(model.graph.node) else "nodes"


def source(graph, options):
    model = onnx.load_from_string(graph.onnx)
    seen = {
        "sha256": hashlib.sha256(graph.onnx).hexdigest(),
        "nodes": [node.name for node in model.graph.node],
    }
    with open("sessions.json", "a") as log:
        print(json.dumps(seen), file=log)
    if options["fault"] == "raises" and "/fc2/MatMul" in seen["nodes"]:
        raise RuntimeError("no kernel")
    if options["fault"] == f"crashes-on-{role_of(graph.onnx, model)}":
        os.abort()
    before = _FORGETS_ALPHA if "alpha" in options["fault"] else ""
    before += _SIGMOID_FOR_TANH if "tanh" in options["fault"] else ""
    after = _KEEPS_BATCH if options["fault"] == "batch" else ""
    return before + sound.source(graph, options) + after
