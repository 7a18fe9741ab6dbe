"""Makes the typed arrays and models for typed-formats.sh, and judges what `oracle` writes.

The system's NumPy and ONNX may know nothing of bfloat16 and the 8-bit floats, so cells are given
as their bits.
"""

from __future__ import annotations

import json
import struct
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

node = helper.make_node

# For each type: the dtype that holds its bits, six cells, what numpy.save calls it with ml_dtypes,
# what safetensors calls it, and ONNX's number. typed-formats.sh has the cells' values.
TYPES: dict[str, tuple[str, list[int], str, str, int]] = {
    "f32": ("u4", [0, 0x3F800000, 0xC0000000, 1, 0x7F800000, 0x3F000000], "<f4", "F32", 1),
    "f16": ("u2", [0, 0x3C00, 0xC000, 0x7BFF, 0x7C00, 0x3800], "<f2", "F16", 10),
    "bf16": ("u2", [0, 0x3F80, 0xC000, 0x4380, 0x7F80, 0x3F00], "<V2", "BF16", 16),
    "f8e4m3": ("u1", [0, 0x38, 0xC0, 0x7E, 0x7F, 0x30], "<V1", "F8_E4M3", 17),
    "f8e5m2": ("u1", [0, 0x3C, 0xC0, 0x7B, 0x7C, 0x38], "<f1", "F8_E5M2", 19),
    "i8": ("i1", [0, 1, -2, 127, -128, 5], "|i1", "I8", 3),
    "u8": ("u1", [0, 1, 2, 255, 128, 5], "|u1", "U8", 2),
    "i32": ("i4", [0, 1, -2, 2**31 - 1, -(2**31), 5], "<i4", "I32", 6),
    "i64": ("i8", [0, 1, -2, 2**31 - 1, 1 - 2**31, 5], "<i8", "I64", 7),
    "bool": ("u1", [0, 1, 1, 0, 0, 1], "|b1", "BOOL", 9),
}


def bits_of(name: str) -> Any:
    return np.array(TYPES[name][1], TYPES[name][0]).reshape(2, 3)


def save_npy(path: str, descr: str, cells: bytes, fortran: bool = False) -> None:
    with Path(path).open("wb") as out:
        header = {"descr": descr, "fortran_order": fortran, "shape": (2, 3)}
        np.lib.format.write_array_header_1_0(out, header)
        out.write(cells)


def port(name: str, kind: int, shape: list[int] | None = None) -> Any:
    return helper.make_tensor_value_info(name, kind, shape)


def save_model(name: str, nodes: list[Any], inputs: list[Any], weights: list[Any]) -> None:
    graph = helper.make_graph(nodes, "g", inputs, [port(nodes[-1].output[0], 0)], weights)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)]), f"{name}.onnx")


def save_everywhere(stem: str, name: str, bits: Any) -> None:
    _, _, descr, dtype, number = TYPES[name]
    save_npy(f"{stem}.npy", descr, bits.tobytes())
    save_npy(f"{stem}-turned.npy", ">" + descr[1:], bits.byteswap().tobytes("F"), fortran=True)
    Path(f"{stem}.bin").write_bytes(b"abc" + bits.tobytes())
    entry = {"dtype": dtype, "shape": [2, 3], "data_offsets": [0, bits.nbytes]}
    header = json.dumps({"w": entry}).encode()
    Path(f"{stem}.safetensors").write_bytes(
        struct.pack("<Q", len(header)) + header + bits.tobytes()
    )
    copy = [node("Identity", ["w"], ["y"])]
    save_model(f"{stem}-input", copy, [port("w", number, [2, 3])], [])
    tensor = TensorProto(name="w", data_type=number, dims=[2, 3], raw_data=bits.tobytes())
    save_model(f"{stem}-raw", copy, [], [tensor])
    tensor.ClearField("raw_data")
    field = {"f32": tensor.float_data, "i64": tensor.int64_data}.get(name, tensor.int32_data)
    field.extend((bits.view("f4") if name == "f32" else bits).ravel().tolist())
    save_model(f"{stem}-listed", copy, [], [tensor])


def files() -> None:
    for name in TYPES:
        save_everywhere(name, name, bits_of(name))
    save_everywhere("wide", "i64", np.array([[0, 1, 2], [2**32 + 3, 4, 5]]))
    save_everywhere("two", "bool", np.array([[0, 1, 0], [2, 0, 0]], "u1"))
    np.save("i16.npy", np.zeros((2, 3), "i2"))
    tensor = TensorProto(name="w", data_type=TensorProto.INT8, dims=[1], int32_data=[200])
    save_model("no-i8", [node("Identity", ["w"], ["y"])], [], [tensor])


def loads(path: str, name: str) -> None:
    array = np.load(path)
    assert array.shape == (2, 3)
    assert array.view(TYPES[name][0]).tobytes() == bits_of(name).tobytes()
    assert array.dtype.kind == "V" if name[:2] in ("bf", "f8") else array.dtype == TYPES[name][2]


def weights(**arrays: tuple[Any, str]) -> list[Any]:
    return [numpy_helper.from_array(np.array(*array), name) for name, array in arrays.items()]


def ops() -> None:
    """Each model has its data as initializers."""
    floats = weights(x=([1.5, -2.5, 1000], "f4"), one=(1, "f4"), zero=(0, "f4"))
    scaled = weights(x=([[1, 2.5], [-300, 7]], "f4"), s=([0.5, 2], "f4"), z=([1, -1], "i1"))
    bytes_ = weights(a=([[200, 1], [3, 4]], "u1"), b=([[-100], [5]], "i1"), z=([100, 2], "u1"))
    halves = weights(a=([[2048, 1]], "f2"), b=([[1], [1]], "f2"), c=([1], "f2"))
    counts = weights(x=([[1, 2, 3], [4, 5, 6]], "i8"), n=([3, 2], "i8"))
    shape = node("Shape", ["x"], ["shape"])
    models = {
        "saturating": ([node("Cast", ["x"], ["y"], to=17)], floats),
        "overflowing": ([node("Cast", ["x"], ["y"], to=17, saturate=0)], floats),
        "like": ([node("CastLike", ["x", "z"], ["y"])], scaled),
        "greater": ([node("Greater", ["x", "one"], ["y"])], floats),
        "mask": ([node("LessOrEqual", ["x", "zero"], ["y"])], floats),
        "where": (
            [node("LessOrEqual", ["x", "zero"], ["m"]), node("Where", ["m", "one", "x"], ["y"])],
            floats,
        ),
        "columns": ([node("QuantizeLinear", list("xsz"), ["y"])], scaled),
        "rows": ([node("QuantizeLinear", list("xsz"), ["y"], axis=0)], scaled),
        "one-scale": (
            [node("DequantizeLinear", list("qsz"), ["y"])],
            weights(q=([3, 5], "u1"), s=([0.5], "f2"), z=([4], "u1")),
        ),
        "product": ([node("MatMulInteger", list("ab"), ["y"])], bytes_),
        "centred": ([node("MatMulInteger", list("abz"), ["y"])], bytes_),
        "gemm": ([node("Gemm", list("abc"), ["y"])], halves),
        "both-uses": (
            [node("Reshape", ["x", "n"], ["r"]), node("Mul", ["r", "n"], ["y"])],
            counts,
        ),
        "extents": (
            [shape, node("Div", ["shape", "n"], ["d"]), node("Cast", ["d"], ["y"], to=1)],
            counts,
        ),
        "no-pow": ([node("Pow", ["x", "x"], ["y"])], counts),
        "no-int4": ([node("Cast", ["x"], ["y"], to=22)], floats),
        "no-shape": ([shape], counts),
        "no-clamp": (
            [node("QuantizeLinear", list("xs"), ["y"], output_dtype=17, saturate=0)],
            scaled,
        ),
    }
    for name, (nodes, tensors) in models.items():
        save_model(name, nodes, [], tensors)


def large() -> None:
    rng = np.random.default_rng(1)
    a = rng.integers(0, 256, (1, 4100), "u1")
    b = rng.integers(-128, 128, (4100, 4100), "i1")
    product = [node("MatMulInteger", list("ab"), ["y"])]
    save_model("large", product, [], weights(a=(a, "u1"), b=(b, "i1")))
    np.save("wanted.npy", a.astype("i4") @ b.astype("i4"))


def same(first: str, second: str) -> None:
    a, b = np.load(first), np.load(second)
    assert (a.shape, a.dtype, a.tobytes()) == (b.shape, b.dtype, b.tobytes())


def record(path: str, value: str, dtype: str) -> None:
    onnx.save_tensor(numpy_helper.from_array(np.array([value]).astype(dtype)), path)


def describe(path: str) -> None:
    """Prints the opset and the ops, and checks the model if this ONNX is new enough."""
    model = onnx.load(path)
    opset = model.opset_import[0].version
    if opset <= onnx.defs.onnx_opset_version():
        onnx.checker.check_model(model, full_check=True)
    print(opset, *(each.op_type for each in model.graph.node))


globals()[sys.argv[1]](*sys.argv[2:])
