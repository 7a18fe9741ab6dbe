"""ONNX Runtime, with the first result of the node called `node` too large by the share `by`."""

from __future__ import annotations

import onnxruntime_adapter as sound

from lockstep import Graph, Options

CONTRACT, ONNX, OPS, TYPES = sound.CONTRACT, sound.ONNX, sound.OPS, sound.TYPES
OPTIONS = {**sound.OPTIONS, "node": "", "by": "0.01"}

_PLANT = """
import onnx
from onnx import helper

model = onnx.load_from_string(MODEL)
for place, node in enumerate(model.graph.node):
    if node.name == {node!r}:
        result, node.output[0] = node.output[0], "planted/sound"
        added = [
            helper.make_node("Constant", [], ["planted/wide"], value_float={factor!r}),
            helper.make_node("CastLike", ["planted/wide", "planted/sound"], ["planted/factor"]),
            helper.make_node("Mul", ["planted/sound", "planted/factor"], [result]),
        ]
        for each in reversed(added):
            model.graph.node.insert(place + 1, each)
        MODEL = model.SerializeToString()
        break
del model
"""


def source(graph: Graph, options: Options) -> str:
    plant = _PLANT.format(node=options["node"], factor=1 + float(options["by"]))
    return plant + sound.source(graph, options)
