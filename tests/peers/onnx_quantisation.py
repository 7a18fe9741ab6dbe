"""ONNX's own reference for QuantizeLinear and DequantizeLinear: outside truth for the expansions.

It builds its nodes itself, so that nothing rests on Lockstep's exporter.
"""

from onnx import helper
from onnx.reference import ReferenceEvaluator

OPS = ["quantize", "dequantize"]
TYPES = "all"
OPTIONS = {"shift": "0"}


def evaluate(node, operands):
    attributes = {}
    if "axis" in node.attrs:
        attributes["axis"] = node.attrs["axis"] % len(node.shape)
    if "block" in node.attrs:
        attributes["block_size"] = node.attrs["block"]
    if node.op == "quantize":
        attributes["output_dtype"] = helper.np_dtype_to_tensor_dtype(node.dtype)
    names = ["x", "scale", "zero"][: len(operands)]
    op = helper.make_node(f"{node.op.capitalize()}Linear", names, ["y"], **attributes)
    return ReferenceEvaluator(op, opsets={"": 23}).run(None, dict(zip(names, operands)))[0]


def prepare(graph, options):
    def run(*inputs):
        values = {node.name: x for node, x in zip(graph.inputs, inputs)}
        for node in graph.nodes:
            operands = [values[parent.name] for parent in node.parents]
            if len(operands) == 3:  # The option makes the zero point wrong, to show that it counts.
                operands[2] = operands[2] + operands[2].dtype.type(int(options["shift"]))
            if operands:
                values[node.name] = evaluate(node, operands)
        return [values[node.name] for node in graph.outputs]

    return run
