"""Writes the small models of own-file.sh, with names that no case could have."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

random = np.random.default_rng(0)


def node(name, op, inputs, outputs, **attributes):
    return helper.make_node(op, inputs.split(), outputs.split(), name, **attributes)


def model_of(nodes, shape, outputs, **weights):
    ports = [helper.make_tensor_value_info(name, *how) for name, how in outputs.items()]
    x = helper.make_tensor_value_info("in:0", TensorProto.FLOAT, shape)
    tensors = [numpy_helper.from_array(value, name) for name, value in weights.items()]
    graph = helper.make_graph(nodes, "main", [x], ports, tensors)
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def weights(*shape):
    return random.normal(size=shape).astype(np.float32)


def layers(batch, middle, last="Tanh", width=24):
    nodes = [
        node("/fc1/Gemm", "Gemm", "in:0 w b", "/fc1/out", transB=1, alpha=0.5),
        node("/act/Op", middle[0], "/fc1/out", "/act/out", domain=middle[1]),
        node("/copy/Identity", "Identity", "/act/out", "/copy/out"),
        node("/fc2/MatMul", "MatMul", "/copy/out v", "/fc2/out"),
        node("/end/Op", last, "/fc2/out", "out:0", domain="" if last == "Tanh" else middle[1]),
    ]
    result = {"out:0": (TensorProto.FLOAT, [batch, 5])}
    w, b, v = weights(width, 8), weights(width), weights(width, 5) / width
    return model_of(nodes, [batch, 8], result, w=w, b=b, v=v)


def save_test_folder(model, folder):
    data = Path(folder, "test_data_set_0")
    data.mkdir(parents=True)
    onnx.save(model, Path(folder, "model.onnx"))
    x = weights(2, 8)
    (y,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"in:0": x})
    onnx.save_tensor(numpy_helper.from_array(x), data / "input_0.pb")
    onnx.save_tensor(numpy_helper.from_array(y), data / "output_0.pb")


KNOWN, UNKNOWN = ("Relu", ""), ("QuickGelu", "com.microsoft")
onnx.save(layers(2, KNOWN), "static.onnx")
onnx.save(layers("batch", KNOWN), "dynamic.onnx")
onnx.save(layers(2, KNOWN, width=4096), "external.onnx", save_as_external_data=True, location="w")
onnx.save(layers(2, UNKNOWN), "unknown.onnx")
onnx.save(layers("batch", UNKNOWN), "unknown-dynamic.onnx")
onnx.save(layers(2, UNKNOWN, last="QuickGelu"), "unknown-last.onnx")
onnx.save(layers(2, ("Nowhere", "com.microsoft")), "unknown-to-all.onnx")
save_test_folder(layers(2, UNKNOWN), "folder")

alone = [node("/only", "QuickGelu", "in:0", "y", domain="com.microsoft")]
onnx.save(model_of(alone, [4], {"y": (TensorProto.FLOAT, [4])}), "unknown-alone.onnx")

# No case holds a sequence, so the node that reads one is trusted too.
listed = [
    node("/first", "Exp", "in:0", "e"),
    node("/pack", "SequenceConstruct", "e in:0", "list"),
    node("/join", "ConcatFromSequence", "list", "both", axis=0),
    node("/last", "Neg", "both", "y"),
]
onnx.save(model_of(listed, [4], {"y": (TensorProto.FLOAT, [8])}), "sequence.onnx")

# It takes only an even count of rows.
paired = [node("/pair", "Reshape", "in:0 to", "pairs"), node("/last", "Exp", "pairs", "y")]
result = {"y": (TensorProto.FLOAT, [None, 6])}
onnx.save(model_of(paired, ["rows", 3], result, to=np.array([-1, 6])), "even.onnx")
