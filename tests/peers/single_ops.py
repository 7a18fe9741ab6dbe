"""Writes models of one op each, in the forms and at the sizes that ONNX's node tests leave out."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

random = np.random.default_rng(0)


class Input:
    """An input without data. Any other operand is an initializer, or None if it is left out."""

    def __init__(self, *shape, kind=TensorProto.FLOAT):
        self.shape, self.kind = shape, kind


def indices(*shape):
    return Input(*shape, kind=TensorProto.INT64)


def bytes_(*shape):
    return Input(*shape, kind=TensorProto.UINT8)


def weights(*shape):
    return (random.normal(size=shape) / 4).astype(np.float32)


def floats(*cells):
    return np.array(cells, np.float32)


def save(name, opset, op, *operands, outputs=1, **attributes):
    names = ["" if each is None else f"x{i}" for i, each in enumerate(operands)]
    ports, tensors = [], []
    for label, each in zip(names, operands):
        if isinstance(each, Input):
            ports.append(helper.make_tensor_value_info(label, each.kind, each.shape))
        elif each is not None:
            tensors.append(numpy_helper.from_array(np.asarray(each), label))
    results = [f"y{i}" for i in range(outputs)]
    nodes = [helper.make_node(op, names, results, **attributes)]
    graph = helper.make_graph(
        nodes, "g", ports, [onnx.ValueInfoProto(name=y) for y in results], tensors
    )
    opsets = [helper.make_opsetid("", opset)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), f"{name}.onnx")


image, rows = Input(2, 6, 13, 17), Input(40, 50)

# The forms of old opsets.
save("softmax-7", 7, "Softmax", image, axis=2)
save("log-softmax-11", 11, "LogSoftmax", image)
save("clip-7", 7, "Clip", rows, min=-0.25)
save("slice-9", 9, "Slice", image, starts=[1, -5], ends=[4, 99], axes=[1, 3])
save("pad-10", 10, "Pad", rows, pads=[1, 0, 2, -3], value=1.5)
save("split-11", 11, "Split", rows, outputs=2, axis=1, split=[20, 30])
save("squeeze-11", 11, "Squeeze", Input(1, 3, 1), axes=[-1])
save("unsqueeze-7", 7, "Unsqueeze", rows, axes=[0, 3])
save("reduce-11", 11, "ReduceSum", image, axes=[1, -1], keepdims=0)
save("top-9", 9, "TopK", rows, outputs=2, k=4)
save("upsample-7", 7, "Upsample", image, scales=[1.0, 1.0, 2.0, 3.0])
save("upsample-9", 9, "Upsample", image, floats(1, 1, 2, 3), mode="linear")
save("resize-10", 10, "Resize", image, floats(1, 1, 2, 2), mode="linear")
save("norm-7", 7, "BatchNormalization", image, *[Input(6)] * 4)

# Ops of several steps, which a kernel may order in its own way.
for op in [
    "Celu",
    "Selu",
    "Mish",
    "Softsign",
    "Tan",
    "LeakyRelu",
    "Shrink",
    "Sign",
    "Hardmax",
    "Softplus",
    "Elu",
    "HardSwish",
]:
    save(op, 18, op, rows)
for op in ["ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceSumSquare"]:
    save(op, 18, op, rows, [1])
save("lrn", 13, "LRN", image, size=5, alpha=0.5)
save("lp-norm", 13, "LpNormalization", rows)
save("lp-pool", 18, "LpPool", image, kernel_shape=[3, 2], p=3, pads=[1, 0, 1, 1])
save("global-lp-pool", 18, "GlobalLpPool", image)
save("mvn", 13, "MeanVarianceNormalization", image)
save("instance-norm", 13, "InstanceNormalization", image, weights(6), weights(6))
save("layer-norm", 17, "LayerNormalization", rows, weights(50), outputs=3)
save(
    "pool-indices",
    12,
    "MaxPool",
    image,
    outputs=2,
    kernel_shape=[3, 2],
    strides=[2, 2],
    ceil_mode=1,
)
save(
    "same-conv",
    11,
    "Conv",
    image,
    weights(4, 3, 2, 4),
    group=2,
    auto_pad="SAME_LOWER",
    strides=[2, 3],
)
save(
    "same-transposed",
    11,
    "ConvTranspose",
    image,
    weights(6, 2, 3, 3),
    auto_pad="SAME_UPPER",
    strides=[2, 2],
)
save("divide", 13, "Div", *[Input(2000, kind=TensorProto.INT32)] * 2)
wide = random.integers(-(2**31) + 1, 2**31, (2, 4000)) >> random.integers(0, 31, (2, 4000))
wide[1][wide[1] == 0] = 1
for fmod in (0, 1):
    save(f"modulus-{fmod}", 13, "Mod", *wide.astype(np.int32), fmod=fmod)
save("divide-wide", 13, "Div", *wide)

for op, gates, outputs, more in [
    ("RNN", 1, 2, {}),
    ("GRU", 3, 2, {}),
    ("GRU", 3, 2, {"linear_before_reset": 1}),
    ("LSTM", 4, 3, {"clip": 0.5}),
]:
    layer = [weights(2, gates * 8, 5), weights(2, gates * 8, 8), weights(2, gates * 16)]
    lengths = Input(3, kind=TensorProto.INT32)
    save(
        f"{op}-{len(more)}",
        14,
        op,
        Input(6, 3, 5),
        *layer,
        lengths,
        Input(2, 3, 8),
        outputs=outputs,
        hidden_size=8,
        direction="bidirectional",
        **more,
    )

save(
    "unpool",
    11,
    "MaxUnpool",
    Input(2, 3, 4),
    2 * np.arange(24).reshape(2, 3, 4),
    kernel_shape=[2],
    strides=[2],
)
for number, (equation, *shapes) in enumerate(
    [
        ("bhqd, bhkd -> bhqk", (2, 3, 4, 5), (2, 3, 6, 5)),
        ("...ji,...jk", (2, 1, 4, 5), (1, 3, 4, 6)),
        ("abc,cbd->da", (2, 3, 4), (4, 3, 5)),
        ("ab,cd->ca", (2, 3), (4, 5)),
        ("i,i", (9,), (9,)),
        ("a...b->b...", (2, 3, 4, 5)),
        ("ba", (2, 3)),
    ]
):
    save(f"einsum-{number}", 12, "Einsum", *[Input(*each) for each in shapes], equation=equation)

# Indices without data must be in range.
save("gather", 13, "Gather", weights(7, 3), indices(4, 9))
save("gather-nd", 13, "GatherND", image, indices(2, 30, 2), batch_dims=1)
save("scatter-nd", 16, "ScatterND", rows, indices(30, 1), Input(30, 50), reduction="add")
save("one-hot", 11, "OneHot", indices(5, 6), 7, floats(-1, 2), axis=1)
save("loss", 13, "SoftmaxCrossEntropyLoss", rows, indices(40), weights(50) ** 2, ignore_index=3)
save(
    "rotary",
    23,
    "RotaryEmbedding",
    Input(2, 9, 32),
    weights(20, 3),
    weights(20, 3),
    indices(2, 9),
    num_heads=4,
    rotary_embedding_dim=6,
)
q, k, past = Input(2, 9, 32), Input(2, 9, 16), Input(2, 2, 5, 8)
save(
    "cache",
    23,
    "Attention",
    q,
    k,
    k,
    None,
    past,
    past,
    outputs=3,
    q_num_heads=4,
    kv_num_heads=2,
    is_causal=1,
)
save("softcap", 23, "Attention", q, k, k, q_num_heads=4, kv_num_heads=2, softcap=2.0)

scale, zero = np.float32(0.02), np.uint8(120)
small = random.integers(90, 150, (6, 6, 3, 3), np.uint8)
save(
    "qlinear-conv",
    10,
    "QLinearConv",
    bytes_(2, 6, 13, 17),
    scale,
    zero,
    small,
    0.01 + weights(6) ** 2 / 9,
    np.full(6, zero),
    np.float32(0.07),
    zero,
    np.arange(6, dtype=np.int32) * 99,
    pads=[1] * 4,
)
save(
    "qlinear-matmul",
    10,
    "QLinearMatMul",
    bytes_(200, 18),
    scale,
    zero,
    small.reshape(18, 18),
    scale,
    zero,
    np.float32(0.07),
    zero,
)
save("dynamic-quantize", 11, "DynamicQuantizeLinear", rows, outputs=3)

for mode in ("nearest", "linear"):
    for how in ("half_pixel", "asymmetric", "align_corners"):
        for sizes in ([26, 34], [39, 10], [6, 51]):
            save(
                f"resize-{mode}-{how}-{sizes[0]}",
                18,
                "Resize",
                image,
                None,
                None,
                [2, 6, *sizes],
                mode=mode,
                coordinate_transformation_mode=how,
                nearest_mode="floor" if how == "asymmetric" else "round_prefer_ceil",
            )
save("resize-cubic", 18, "Resize", image, None, floats(1, 1, 2, 4), mode="cubic")
save("resize-channels", 18, "Resize", Input(2, 5, 7, 3), None, floats(1, 2, 2, 1), mode="linear")

# A kernel rounds the places of these in its own way.
save("rounded-cubic", 18, "Resize", image, None, None, [2, 6, 39, 10], mode="cubic")
save("rounded-nearest", 18, "Resize", image, None, floats(1, 1, 1.5, 0.7))
save("rounded-linear", 18, "Resize", image, None, floats(1, 1, 1.5, 0.7), mode="linear")
