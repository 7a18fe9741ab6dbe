"""Writes stem.onnx: the first layers of an image network, with random weights."""

import numpy as np
import onnx

model = onnx.parser.parse_model("""
    <ir_version: 8, opset_import: ["": 17]>
    stem (float[batch,3,16,16] image) => (float[batch,8,8,8] features)
    <int64[8] border = {0, 0, 1, 1, 0, 0, 1, 1}> {
        [conv] convolved = Conv<pads = [1, 1, 1, 1]>(image, weights)
        [act] activated = LeakyRelu<alpha = 0.1>(convolved)
        [pad] padded = Pad(activated, border)
        [pool] features = MaxPool<kernel_shape = [3, 3], strides = [2, 2]>(padded)
    }""")
weights = np.random.default_rng(0).normal(0, 0.2, (8, 3, 3, 3)).astype(np.float32)
model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
onnx.save(model, "stem.onnx")
