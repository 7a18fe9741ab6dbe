"""The built-in adapter that $PEER names. What it hands to its runtime is added to `calls.txt`."""

import importlib
import os

_peer = importlib.import_module(os.environ["PEER"].replace("-", "_") + "_adapter")
globals().update({name: value for name, value in vars(_peer).items() if not name.startswith("__")})


def source(graph, options):
    text = _peer.source(graph, options)
    with open("calls.txt", "a") as log:
        print(text, file=log)
        if graph.onnx:
            import onnx

            for node in onnx.load_from_string(graph.onnx).graph.node:
                print(f" {node.op_type}(", file=log)
    return text
