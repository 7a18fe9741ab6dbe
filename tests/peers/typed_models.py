"""Writes two small networks, half.onnx in f16 and qdq.onnx in quantised form."""

from __future__ import annotations

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WIDTH = 96
LAYERS = 4
rng = np.random.default_rng(1)


def save(name: str, kind: int, nodes: list[Any], weights: dict[str, Any]) -> None:
    x, y = (helper.make_tensor_value_info(port, kind, [8, WIDTH]) for port in ("x0", "y"))
    tensors = [numpy_helper.from_array(array, name) for name, array in weights.items()]
    graph = helper.make_graph(nodes, name, [x], [y], tensors)
    opsets = [helper.make_opsetid("", 19)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), f"{name}.onnx")


def half() -> None:
    nodes, weights = [], {}
    for i in range(LAYERS):
        weights[f"w{i}"] = rng.normal(0, (2 / WIDTH) ** 0.5, (WIDTH, WIDTH)).astype(np.float16)
        weights[f"b{i}"] = rng.normal(0, 0.1, WIDTH).astype(np.float16)
        nodes += [
            helper.make_node("Gemm", [f"x{i}", f"w{i}", f"b{i}"], [f"h{i}"], transB=1),
            helper.make_node("Relu", [f"h{i}"], [f"r{i}"]),
            helper.make_node("Add", [f"r{i}", f"x{i}"], [f"x{i + 1}"]),
        ]
    nodes.append(helper.make_node("Softmax", [f"x{LAYERS}"], ["y"]))
    save("half", TensorProto.FLOAT16, nodes, weights)


def qdq() -> None:
    nodes = []
    weights = {"s": np.array(0.02, np.float32), "z": np.array(128, np.uint8)}
    for i in range(LAYERS):
        # Weights of 7 bits keep a pair of products within 16, as ONNX Runtime advises for AVX2.
        weights[f"w{i}"] = rng.integers(-63, 64, (WIDTH, WIDTH), np.int8)
        weights[f"ws{i}"] = rng.uniform(0.002, 0.004, WIDTH).astype(np.float32)
        nodes += [
            helper.make_node("QuantizeLinear", [f"x{i}", "s", "z"], [f"q{i}"]),
            helper.make_node("DequantizeLinear", [f"q{i}", "s", "z"], [f"d{i}"]),
            helper.make_node("DequantizeLinear", [f"w{i}", f"ws{i}"], [f"f{i}"], axis=1),
            helper.make_node("MatMul", [f"d{i}", f"f{i}"], [f"x{i + 1}"]),
        ]
    nodes.append(helper.make_node("Relu", [f"x{LAYERS}"], ["y"]))
    save("qdq", TensorProto.FLOAT, nodes, weights)


half()
qdq()
