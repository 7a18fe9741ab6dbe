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
        node("Erf", ["x"], ["a"]),
        node("Add", ["a", "half"], ["b"]),
        node("Conv", ["b", "b"], ["c"]),
        node("Erf", ["c"], ["d"]),
        node("Fused", ["d"], ["e"], domain="com.example"),
    ]
    inputs = [port("x", [2]), port("half", [2], TensorProto.FLOAT16)]
    onnx.save(model(nodes, inputs, opset=11), "unsupported.onnx")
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
