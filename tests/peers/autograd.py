"""Usage: autograd.py ORACLE COUNT

PyTorch's autograd in float64 is outside truth for the gradient rules. For COUNT calls of each op of
the public header, it is compared with the reference's gradient for every float operand. Neither a
contract nor an adapter takes part.
"""

import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from attribute_cases import Call, Maker, call_lines, param_line
from float64 import TRUTH, distance, widened

TOLERANCE = 1e-5  # of the gradient's largest cell, or of 1
HEADER = Path(__file__).resolve().parents[2] / "lib/include/lockstep/lockstep.h"
# These give no float, or have no parents.
EXEMPT = {"input", "param", "const", "equal", "less", "less_equal", "argmax", "argmin", "gradient"}
FLAT = {"detach", "floor", "round", "matches"}


class PrimitiveMaker(Maker):
    """Adds the ops whose values are not compared with PyTorch's."""

    def unary(self):
        return Call([self.tensor(0)])

    detach = neg = relu = exp = abs = tanh = sigmoid = floor = round = flatten = sum = unary

    def log(self):
        return self.rsqrt()

    sqrt = log

    def cast(self):
        return Call([self.tensor()], {"type": "f32"})

    def binary(self, **attrs):
        shape = self.tensor().shape
        return Call([self.stretching_to(shape), self.stretching_to(shape)], attrs)

    add = sub = mul = div = max = min = keep_left = relu_backward = matches = binary

    def pow(self):
        if self.random() < 0.5:
            return super().pow()
        x = self.tensor().round()  # so that there are zeros
        return Call([x, abs(self.stretching_to(x.shape)).round()])

    def picking(self, **attrs):
        call = self.binary(**attrs)
        return Call([call.operands[0], np.float32(call.operands[1] > 0)], attrs)

    pick_negated = picking

    def one_hot_grad(self):
        return self.picking(count=self.word(1, 9))

    def mse_grad(self):
        return self.binary(scale=self.word(-2, 2))

    def softmax_grad(self):
        return self.binary(count=self.word(1, 9), single=self.randint(0, 1))

    def descend(self):
        return self.binary(lr=self.word(0, 1))

    def where(self):
        shape = self.tensor().shape
        condition, *branches = (self.stretching_to(shape) for _ in range(3))
        return Call([np.asarray(condition > 0), *branches])

    def reshape(self):
        x = self.tensor()
        return Call([x], {"shape": self.sample([*x.shape, 1], x.ndim + 1)})

    def broadcast_to(self):
        shape = self.tensor().shape
        return Call([self.stretching_to(shape)], {"shape": list(shape)})

    def swap(self):
        x = self.tensor(2)
        return Call([x], {"depth": self.randrange(x.ndim - 1)})

    def some_axes(self, x, count):
        return [axis - x.ndim * self.randint(0, 1) for axis in self.sample(range(x.ndim), count)]

    def permute(self):
        x = self.tensor()
        return Call([x], {"axes": self.some_axes(x, x.ndim)})

    def concat(self):
        x = self.tensor()
        axis = self.axis(x)
        cuts = sorted(self.randint(0, x.shape[axis]) for _ in range(self.randint(0, 3)))
        return Call(np.split(x, cuts, axis), {"axis": axis})

    def slice(self):
        x = self.floats(*self.extents(self.randint(1, 3), 1, 7))
        step = self.choice([-9, -3, -2, -1, 2, 3, 9])
        bounds = self.some(start=self.randint(-8, 8), stop=self.randint(-8, 8), step=step)
        return Call([x], {"axis": self.axis(x), **bounds})

    def reduce_sum(self):
        x = self.tensor()
        x = x.round() if self.random() < 0.3 else x  # PyTorch shares a tie evenly too.
        return Call([x], self.some(axes=self.some_axes(x, self.randint(1, x.ndim)), keep=1))

    reduce_mean = reduce_max = reduce_min = reduce_sum

    def softmax(self):
        return self.cumsum()

    log_softmax = softmax

    def matmul(self):
        batch = self.extents(self.randint(0, 2), 1, 3)
        rows, inner, columns = self.extents(3)
        shapes = [(*self.stretching_to(batch).shape, *m) for m in ((rows, inner), (inner, columns))]
        return Call([self.floats(*(s if self.random() < 0.8 else [inner])) for s in shapes])

    def scales(self, x):
        axis = self.axis(x)
        if self.random() < 0.4:
            return self.floats(low=0.1), {}
        if self.random() < 0.5:
            return self.floats(x.shape[axis], low=0.1), {"axis": axis}
        shape = list(x.shape)
        shape[axis] = math.ceil(shape[axis] / 2)
        return self.floats(*shape, low=0.1), {"axis": axis, "block": 2}

    def quantize(self):
        x = self.tensor()
        scale, attrs = self.scales(x)
        return Call([x, scale / 256], {"type": "f8e4m3", **attrs})

    def dequantize(self):
        x = np.int8(self.tensor() * 40)
        scale, attrs = self.scales(x)
        return Call([x, scale], attrs)


def spread_over(x, scale, axis=None, block=None):
    if block:
        return scale.repeat_interleave(block, axis).narrow(axis, 0, x.shape[axis])
    return scale if axis is None else scale.reshape([-1] + [1] * (x.ndim - 1 - axis % x.ndim))


def scatter(x, i, u, axis, add=0):
    """One index of each line at a time, since autograd gives a replaced update a gradient too."""
    for place in range(i.shape[axis]):
        x = TRUTH["scatter"](x, i.narrow(axis, place, 1), u.narrow(axis, place, 1), axis, add)
    return x


def sliced(x, axis, start=None, stop=None, step=None):
    places = range(x.shape[axis])[start:stop:step]
    return x.index_select(axis, torch.tensor(places, dtype=torch.int64))


def reduction(function):
    return lambda x, axes=None, keep=0: function(x, axes or list(range(x.ndim)), bool(keep))


NAMESAKES = """detach neg relu exp log abs sqrt tanh sigmoid floor round add sub mul div where
flatten sum matmul""".split()  # noqa: SIM905
FORWARD = {
    **TRUTH,
    **{op: getattr(torch, op) for op in NAMESAKES},
    "cast": lambda x, type: x,
    "max": torch.maximum,
    "min": torch.minimum,
    "keep_left": lambda a, b: torch.broadcast_tensors(a, b)[0],
    "relu_backward": lambda a, b: torch.where(a <= 0, 0, b),
    "matches": lambda a, b: (a == b).double(),
    "pick_negated": lambda a, b: torch.where(b == 1, -a, 0),
    "mse_grad": lambda a, b, scale: scale * a * b,
    "one_hot_grad": lambda a, b, count: torch.where(b == 1, -a / count, 0),
    "softmax_grad": lambda a, b, count, single: b.exp() * a / count,
    "descend": lambda a, b, lr: a - lr * b,
    "reshape": lambda x, shape: x.reshape(shape),
    "broadcast_to": lambda x, shape: x.expand(shape),
    "swap": lambda x, depth: x.transpose(depth, depth + 1),
    "permute": lambda x, axes: x.permute(axes),
    "concat": lambda *parts, axis: torch.cat(parts, axis),
    "slice": sliced,
    "reduce_sum": reduction(torch.sum),
    "reduce_mean": reduction(torch.mean),
    "reduce_max": reduction(torch.amax),
    "reduce_min": reduction(torch.amin),
    "softmax": lambda x, axis: x.softmax(axis),
    "log_softmax": lambda x, axis: x.log_softmax(axis),
    "scatter": scatter,
    # F.batch_norm has no gradient for its statistics.
    "batch_norm": lambda x, mean, variance, w=1, b=0, eps=1e-5: (
        (x.movedim(1, -1) - mean) * (variance + eps).rsqrt() * w + b
    ).movedim(-1, 1),
    # A cast to a float passes its gradient on, as PyTorch's does.
    "quantize": lambda x, scale, type, **how: (x / spread_over(x, scale, **how)).clamp(-448, 448),
    "dequantize": lambda x, scale, **how: x * spread_over(x, scale, **how),
}


def true_gradients(op, call, maker):
    """A cotangent, and the gradients by operand. There are none if the result has a NaN."""
    operands = [widened(x).requires_grad_(x.dtype.kind == "f") for x in call.operands]
    y = FORWARD[op](*operands, **call.attrs)
    dy = (maker.floats(*y.shape) * 4).round() / 4  # Every float type holds these.
    if y.requires_grad:
        y.backward(widened(dy))
    floats = [(j, x) for j, x in enumerate(operands) if x.requires_grad and not y.isnan().any()]
    return dy, {j: np.zeros(x.shape) if x.grad is None else x.grad.numpy() for j, x in floats}


def check(oracle, op, count):
    maker = PrimitiveMaker(op)
    lines, wanted = ["lockstep 6", "unused = input [] {0}"], {}
    for i in range(count):
        call = getattr(maker, op)()
        dy, gradients = true_gradients(op, call, maker)
        lines += call_lines(op, i, call)
        lines.append(param_line(f"dy{i}", np.asarray(dy), call.attrs.get("type", "f32")))
        for j, gradient in gradients.items():
            lines.append(f"d{i}_{j} = gradient x{i}_{j} y{i} dy{i}")
            wanted[f"d{i}_{j}"] = gradient
    Path("a.case").write_text("\n".join([*lines, "output " + " ".join(wanted), ""]))
    subprocess.run([oracle, "eval", "a.case", "--save", "."], check=True, stdout=subprocess.DEVNULL)
    distances = {name: distance(np.load(f"{name}.npy"), true) for name, true in wanted.items()}
    faults = [
        f"{op}: {name} is {far:.3g} off" for name, far in distances.items() if far > TOLERANCE
    ]
    if any(true.any() for true in wanted.values()) == (op in FLAT):
        faults.append(f"{op}: the gradients must be all zeros for just these: {FLAT}")
    print(f"{op}: {len(wanted)} gradients, at most {max(distances.values()):.2g} off")
    print(*faults, sep="\n", end="\n" * bool(faults))
    return not faults


if __name__ == "__main__":
    torch.set_num_threads(1)
    ops = [name.lower() for name in re.findall(r"^    LS_OP_(\w+),", HEADER.read_text(), re.M)]
    sys.exit(not all([check(sys.argv[1], op, int(sys.argv[2])) for op in ops if op not in EXEMPT]))
