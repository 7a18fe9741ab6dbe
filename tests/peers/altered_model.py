"""ONNX Runtime on a model in which one fault is planted."""

from __future__ import annotations

import onnx
import onnxruntime_adapter as sound
from onnx import TensorProto, helper

from lockstep import Graph, Options, Runner
from lockstep.scope import load_source

CONTRACT = sound.CONTRACT
OPTIONS = {**sound.OPTIONS, "fault": ""}
ONNX = True
OPS = sound.OPS
TYPES = sound.TYPES


def narrow_products(model: onnx.ModelProto) -> None:
    """Each product of f16 matrices is rounded to bf16."""
    nodes = []
    for node in model.graph.node:
        nodes.append(node)
        if node.op_type in ("MatMul", "Gemm"):
            name = node.output[0]
            node.output[0] = f"{name}/wide"
            nodes += [
                helper.make_node("Cast", node.output, [f"{name}/bf16"], to=TensorProto.BFLOAT16),
                helper.make_node("Cast", [f"{name}/bf16"], [name], to=TensorProto.FLOAT16),
            ]
    del model.graph.node[:]
    model.graph.node.extend(nodes)


def lose_zero_points(model: onnx.ModelProto) -> None:
    for node in model.graph.node:
        if node.op_type == "DequantizeLinear":
            del node.input[2:]


def prepare(graph: Graph, options: Options) -> Runner:
    model = onnx.load_from_string(graph.onnx)
    {"bf16": narrow_products, "zero-point": lose_zero_points}[options["fault"]](model)
    graph.onnx = model.SerializeToString()
    runner: Runner = load_source(sound.source(graph, options), graph)["run"]
    return runner
