"""Makes the models for importing.sh."""

import numpy as np
import onnx
from onnx import AttributeProto, TensorProto, helper, numpy_helper

FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64


def node(op, inputs, outputs="y", **attributes):
    return helper.make_node(op, inputs.split(), outputs.split(), **attributes)


def port(name, shape=None, kind=FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def graph(nodes, inputs=(), output=None, **weights):
    tensors = [numpy_helper.from_array(np.asarray(value), name) for name, value in weights.items()]
    output = output or onnx.ValueInfoProto(name=nodes[-1].output[0])
    return helper.make_graph(nodes, "g", inputs, [output], tensors)


OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("local", 1)]


def save(name, body, functions=(), opsets=OPSETS):
    onnx.save(helper.make_model(body, opset_imports=opsets, functions=functions), f"{name}.onnx")


def function(name, nodes, attributes=()):
    return helper.make_function("local", name, ["x"], ["y"], nodes, OPSETS, attributes)


def referring(made, name, to):
    made.attribute.add(name=name, ref_attr_name=to, type=AttributeProto.FLOAT)
    return made


x = np.array([-8, 2], np.float32)

leak = function("Leak", [referring(node("LeakyRelu", "x"), "alpha", "slope")], ["slope"])
calls = [
    referring(node("Leak", "x", "once", domain="local"), "slope", "first"),
    node("Leak", "once", domain="local", slope=0.25),
]
twice = function("Twice", calls, ["first"])
save("nested", graph([node("Twice", "x", domain="local", first=0.5)], x=x), [leak, twice])
again = [node("Again", "x", domain="local")]
save("endless", graph(again, x=x), [function("Again", again)])

relu = [node("Relu", "x")]
for name, declared in {
    "right": port("y", ["n", 3]),
    "other-name": port("y", ["m", None]),
    "extent": port("y", ["n", 4]),
    "symbol": port("y", ["n", "n"]),
    "rank": port("y", ["n"]),
    "type": port("y", ["n", 3], INT64),
}.items():
    save(f"declared-{name}", graph(relu, [port("x", ["n", 3])], declared))

lookup = [
    node("Reshape", "ids flat", "listed"),
    node("Add", "listed two", "shifted"),
    node("Gather", "table shifted", "rows"),
    node("Div", "rows scale", "scaled"),
    node("Cast", "attention_mask", "open", to=FLOAT),
    node("Mul", "scaled open"),
]
ports = [port("ids", [2, 4], INT64), port("scale", [8]), port("attention_mask", [8], INT64)]
save("lookup", graph(lookup, ports, flat=[-1], two=2, table=np.ones(7, np.float32)))

branches = {
    "then_branch": graph([node("Neg", "x", "negated")]),
    "else_branch": graph([node("Abs", "x", "size")]),
}
by_rows = [node("Size", "x", "n"), node("Equal", "n one", "c"), node("If", "c", **branches)]
save("if-on-shape", graph(by_rows, [port("x", ["n"])], one=1))
flag = port("c", [], TensorProto.BOOL)
save("if", graph([node("If", "c", **branches)], [flag], x=x))
save("loop", graph([node("Loop", "n c x", body=branches["then_branch"])], [flag], x=x, n=2))
listed = [node("SequenceConstruct", "x", "list"), node("SequenceAt", "list n")]
save("sequence", graph(listed, x=x, n=0))
save("string", graph([node("Identity", "x")], [port("x", [2], TensorProto.STRING)]))
save("no-opset", graph(relu, x=x), opsets=OPSETS[1:])
save("mixed-norm", graph([node("LayerNormalization", "x w")], x=x, w=x.astype(np.float16)))
save("open-shape", graph([node("Reshape", "x to")], [port("to", [2], INT64)], x=x))
