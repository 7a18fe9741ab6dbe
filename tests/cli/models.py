"""Makes the models and arrays for models.sh, and judges what `oracle` writes."""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

node = helper.make_node


def port(name, shape, kind=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, kind, shape)


def model(nodes, inputs, weights=(), opset=17):
    graph = helper.make_graph(nodes, "g", inputs, [port(nodes[-1].output[0], None)], list(weights))
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])


def integers(name, values):
    return numpy_helper.from_array(np.array(values, np.int64), name)


def network():
    rng = np.random.default_rng(1)
    weight = rng.standard_normal((5, 3)).astype(np.float32)
    x = rng.standard_normal((4, 3)).astype(np.float32)
    nodes = [
        node("Gemm", ["input.1", "fc/weight"], ["7"], transB=1),
        node("Relu", ["7"], ["../out put"]),
    ]
    made = model(
        nodes, [port("input.1", ["batch", 3])], [numpy_helper.from_array(weight, "fc/weight")]
    )
    onnx.save(made, "net.onnx")
    np.save("x.npy", x)
    np.save("wanted.npy", np.maximum(x @ weight.T, 0))

    Path("set/test_data_set_0").mkdir(parents=True)
    Path("set/test_data_set_1").mkdir()
    onnx.save(made, "set/model.onnx")
    for number, error in enumerate([1.0009, 1.0012]):
        recorded = np.maximum(x @ weight.T, 0) * np.float32(error)
        onnx.save_tensor(numpy_helper.from_array(x), f"set/test_data_set_{number}/input_0.pb")
        onnx.save_tensor(
            numpy_helper.from_array(recorded), f"set/test_data_set_{number}/output_0.pb"
        )

    Path("inner").mkdir()
    for path in ["weights", "inner/weights"]:
        Path(path).write_bytes(b"12345678" + weight.tobytes())
    Path("inner/link").symlink_to("../weights")
    tensor = made.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="offset", value="8")
    location = tensor.external_data.add(key="location")
    places = {"inside": "weights", "up": "../weights", "link": "link", "gone": "none"}
    for name, location.value in {**places, "absolute": str(Path("weights").resolve())}.items():
        Path(f"inner/{name}.onnx").write_bytes(made.SerializeToString())


def oddities():
    nodes = [
        node("Atan", ["x"], ["a"]),
        node("Add", ["a", "wide"], ["b"]),
        node("Det", ["b"], ["c"]),
        node("Atan", ["c"], ["d"]),
        node("Fused", ["d"], ["e"], domain="com.example"),
    ]
    inputs = [port("x", [2]), port("wide", [2], TensorProto.DOUBLE)]
    onnx.save(model(nodes, inputs, opset=6), "unsupported.onnx")
    bounds = [integers(n, [v]) for n, v in [("a", -9), ("b", -99), ("c", 0), ("d", -1)]]
    weights = [numpy_helper.from_array(np.arange(5, 8, dtype=np.float32), "x"), *bounds]
    onnx.save(model([node("Slice", list("xabcd"), ["y"])], [], weights), "clamped.onnx")

    nodes = [
        node("Shape", ["x"], ["shape"]),
        node("Gather", ["shape", "c"], ["batch"]),
        node("Mul", ["batch", "two"], ["rows"]),
        node("Concat", ["rows", "d"], ["wanted"], axis=0),
        node("Reshape", ["x", "wanted"], ["y"]),
    ]
    weights = [*bounds[2:], integers("two", [2])]
    onnx.save(model(nodes, [port("x", ["n", 2, 3])], weights), "view.onnx")

    nested = b""
    for _ in range(5000):
        for tag in (b"\x32", b"\x2a", b"\x0a"):  # a graph in an attribute in a node in a graph
            size = len(nested)
            nested = tag + bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + nested
    size = len(nested)
    header = bytes([8, 8, 0x3A, size & 127 | 128, size >> 7 & 127 | 128, size >> 14])
    Path("nested.onnx").write_bytes(header + nested)


def save_integer_model(name, steps):
    """Each step is an op, its further inputs and its attributes. The first is the data.

    The integers of the last step become the extents of an empty output, after a 0.
    """
    weights = [integers("v0", steps[0]), integers("flat", [-1]), integers("zero", [0])]
    weights.append(numpy_helper.from_array(np.ones((), np.float32), "one"))
    nodes = []
    for i, (op, operands, attributes) in enumerate(steps[1:]):
        names = [f"operand{i}_{k}" for k in range(len(operands))]
        weights += map(integers, names, operands)
        nodes.append(node(op, [f"v{i}", *names], [f"v{i + 1}"], **attributes))
    nodes += [
        node("Reshape", [f"v{len(nodes)}", "flat"], ["cells"]),
        node("Concat", ["zero", "cells"], ["extents"], axis=0),
        node("Expand", ["one", "extents"], ["y"]),
    ]
    onnx.save(model(nodes, [], weights), f"{name}.onnx")


def integer_ops():
    a = np.array([[1, 2, 3], [4, 5, 6]])
    first = ("Gather", [0], {})
    right = {
        "gather-row": ([a, first], a[0]),
        "gather-columns": ([a, ("Gather", [[-1, 0]], {"axis": -1})], a[:, [-1, 0]]),
        "gather-by-matrix": ([a[0], ("Gather", [[[2, 0], [1, 1]]], {}), first], a[0][[2, 0]]),
        "gather-middle": ([a[:, :, None], ("Gather", [[[2], [0]]], {"axis": 1})], a[:, [2, 0]]),
        "slice-rows": ([a, ("Slice", [[1], [2]], {})], a[1:]),
        "slice-columns": ([a, ("Slice", [[1], [9], [1]], {})], a[:, 1:]),
        "slice-back": ([a, ("Slice", [[-1, 0], [-9, 1], [1, 0], [-2, 1]], {})], a[:1, ::-2]),
        "concat": ([a[:, :2], ("Concat", [[[7], [8]]], {"axis": 1})], [[1, 2, 7], [4, 5, 8]]),
        "add-outer": ([[[10], [20]], ("Add", [[1, 2]], {})], np.add([[10], [20]], [1, 2])),
        "mul-row": ([a, ("Mul", [[1, 2, 3]], {})], a * [1, 2, 3]),
        "reshape": ([a, ("Reshape", [[-1, 2]], {}), first], a.reshape(-1, 2)[0]),
        "unsqueeze": ([a[0], ("Unsqueeze", [[0]], {}), first], a[0]),
        "squeeze": ([a[None], ("Squeeze", [], {}), first], a[0]),
        "shape": ([a, ("Shape", [], {"start": -1})], a.shape[-1:]),
        "cast": ([[2**32 + 5], ("Cast", [], {"to": TensorProto.INT32})], [5]),
    }
    right["cast"][0].append(("Cast", [], {"to": TensorProto.INT64}))
    for name, (steps, wanted) in right.items():
        save_integer_model(f"right-{name}", steps)
        print(f"right-{name}", ",".join(map(str, np.ravel(wanted))))

    wrong = {
        "axis": [a[0], ("Gather", [0], {"axis": 1})],
        "index": [a, ("Gather", [2], {})],
        "slice": [a[0], ("Slice", [[0], [1], [1]], {})],
        "concat": [a, ("Concat", [[7]], {"axis": 0})],
        "broadcast": [a, ("Add", [a.T], {})],
        "reshape": [a, ("Reshape", [[4]], {})],
        "squeeze": [a, ("Squeeze", [[0]], {})],
        "list": [a, ("Reshape", [[[3, 2]]], {})],
    }
    for name, steps in wrong.items():
        save_integer_model(f"wrong-{name}", steps)

    nodes = [node("Gather", ["table", "row"], ["shape"]), node("Reshape", ["x", "shape"], ["y"])]
    weights = [integers("table", [[6, 1], [2, 3]]), integers("row", 0)]
    onnx.save(model(nodes, [port("x", [2, 3])], weights), "row.onnx")


def opsets():
    for opset in [26, 27]:
        onnx.save(
            model([node("Relu", ["x"], ["y"])], [port("x", [2])], opset=opset), f"{opset}.onnx"
        )


def arrays():
    words = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    words.view(np.uint32)[0, 0, 1] = 0x7FA00001
    np.save("c.npy", words)
    np.save("fortran.npy", np.asfortranarray(words))
    np.save("big-endian.npy", np.asfortranarray(words.byteswap().view(">f4")))
    with Path("version-2.npy").open("wb") as out:
        np.lib.format.write_array(out, words, version=(2, 0))
    np.save("doubles.npy", np.zeros((2, 3, 4)))
    np.savez("archive.npz", words)


def same(first, second):
    a, b = np.load(first), np.load(second)
    assert (a.shape, a.dtype, a.tobytes()) == (b.shape, b.dtype, b.tobytes())


def close(first, second):
    np.testing.assert_allclose(np.load(first), np.load(second), rtol=1e-5)


def check(*paths):
    assert paths
    for path in paths:
        onnx.checker.check_model(onnx.load(path), full_check=True)


globals()[sys.argv[1]](*sys.argv[2:])
