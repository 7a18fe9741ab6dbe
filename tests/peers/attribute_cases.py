"""Usage: attribute_cases.py COUNT [TYPE]

Writes OP.case for each composite and indexing op, with COUNT nodes of ordinary numbers that go
through the op's attributes. It shares nothing with Lockstep's generator or shape rules.
"""

import math
import random
import sys
from dataclasses import dataclass, field

import numpy as np

TYPES = {"float32": "f32", "int8": "i8", "int32": "i32", "int64": "i64", "bool": "bool"}


@dataclass
class Call:
    operands: list
    attrs: dict = field(default_factory=dict)


class Maker(random.Random):
    """Has a method for each op, which returns a Call."""

    def floats(self, *shape, low=-3.0, high=3.0):
        cells = [self.uniform(low, high) for _ in range(math.prod(shape))]
        return np.array(cells, np.float32).reshape(shape)

    def integers(self, shape, low, high):
        cells = [self.randint(low, high) for _ in range(math.prod(shape))]
        return np.array(cells, self.choice([np.int32, np.int64])).reshape(shape)

    def extents(self, rank, low=1, high=4):
        return [self.randint(low, high) for _ in range(rank)]

    def tensor(self, least_rank=1):
        return self.floats(*self.extents(self.randint(least_rank, 4)))

    def stretching_to(self, shape, **limits):
        kept = shape[self.randint(0, len(shape)) :]
        return self.floats(*(n if self.random() < 0.7 else 1 for n in kept), **limits)

    def axis(self, x):
        return self.randrange(-x.ndim, x.ndim)

    def some(self, **attrs):
        return {key: value for key, value in attrs.items() if self.random() < 0.6}

    def first_of(self, *operands):
        return list(operands[: self.randint(0, len(operands))])

    def word(self, low, high):
        return float(np.float32(self.uniform(low, high)))

    def activation(self, **attrs):
        return Call([self.floats(37, low=-6, high=6)], self.some(**attrs))

    erf = sin = cos = silu = softplus = hard_swish = activation

    def gelu(self):
        return self.activation(approximate=1)

    def elu(self):
        return self.activation(alpha=self.word(-2, 2))

    def hard_sigmoid(self):
        return self.activation(alpha=self.word(-1, 1), beta=self.word(0, 1))

    def rsqrt(self):
        return Call([self.floats(37, low=0.01, high=9)])

    def pow(self):
        x = abs(self.tensor())
        return Call([x, self.stretching_to(x.shape)])

    def clip(self):
        x = self.tensor()
        shape = self.choice([(), x.shape])
        return Call([x, self.stretching_to(shape, high=1), self.stretching_to(shape, low=-1)])

    def prelu(self):
        x = self.tensor()
        return Call([x, self.stretching_to(x.shape)])

    def linear(self):
        x, outputs = self.tensor(), self.randint(1, 5)
        attrs = self.some(alpha=self.word(-2, 2), beta=self.word(-2, 2), trans_w=1)
        weight = self.floats(outputs, x.shape[-1])
        bias = self.first_of(self.stretching_to((*x.shape[:-1], outputs)))
        if x.ndim == 2 and self.random() < 0.5:
            x, attrs["trans_x"] = x.T, 1
        return Call([x, weight.T if "trans_w" in attrs else weight, *bias], attrs)

    def argmax(self):
        x = self.tensor().round()  # so that there are ties
        x[x == 3] = np.nan
        return Call([x], {"axis": self.axis(x), **self.some(keep=1)})

    argmin = argmax

    def cumsum(self):
        x = self.tensor()
        return Call([x], {"axis": self.axis(x)})

    def element_indices(self, x, axis):
        shape = [self.randint(1, n) for n in x.shape]
        shape[axis] = self.randint(1, 6)
        return self.integers(shape, -x.shape[axis], x.shape[axis] - 1)

    def gather(self):
        x = self.tensor()
        axis = self.axis(x)
        if self.random() < 0.5:
            return Call([x, self.element_indices(x, axis)], {"axis": axis, "elements": 1})
        shape = self.extents(self.randint(0, 2))
        return Call([x, self.integers(shape, -x.shape[axis], x.shape[axis] - 1)], {"axis": axis})

    def scatter(self):
        x = self.tensor()
        axis = self.axis(x)
        indices = self.element_indices(x, axis)
        return Call([x, indices, self.floats(*indices.shape)], {"axis": axis, **self.some(add=1)})

    def update(self):
        x = self.tensor()
        axis = self.axis(x)
        step = self.choice([-2, -1, 2, 3])
        bounds = self.some(start=self.randint(-5, 2), stop=self.randint(-2, 5), step=step)
        part = list(x.shape)
        part[axis] = len(range(part[axis])[slice(*map(bounds.get, ("start", "stop", "step")))])
        return Call([x, self.stretching_to(part)], {"axis": axis, **bounds})

    def pad(self):
        x = self.tensor()
        mode = self.choice(["constant", "reflect", "edge", "wrap"])
        if mode == "constant":
            pads = [self.randint(-(n // 2), 2) for n in x.shape * 2]
            return Call([x, *self.first_of(self.floats())], {"pads": pads})
        reach, first = self.choice([1, 2, 7]), self.randrange(x.ndim)
        pads = [self.randint(0, reach) * (axis >= first) for axis in [*range(x.ndim)] * 2]
        return Call([x], {"pads": pads, "mode": mode})

    def sliding(self, window):
        """The attributes, and the span of the window on each axis."""
        axes = len(window)
        attrs = self.some(stride=self.extents(axes, 1, 3), dilation=self.extents(axes, 1, 2))
        if self.random() < 0.4:
            attrs.pop("dilation", None)
        gaps = attrs.get("dilation", [1] * axes)
        return attrs, [(size - 1) * gap + 1 for size, gap in zip(window, gaps)]

    def windows(self):
        window = self.extents(self.randint(1, 3), 1, 3)
        attrs, spans = self.sliding(window)
        shape = self.extents(self.randint(0, 2), 1, 2) + [n + self.randint(0, 3) for n in spans]
        return Call([self.floats(*shape)], {"window": window, **attrs})

    def conv(self):
        axes, groups = self.randint(1, 3), self.choice([1, 1, 2, 3])
        window = self.extents(axes, 1, 3)
        attrs, spans = self.sliding(window)
        inputs, outputs = self.extents(2, 1, 2)
        pads = self.extents(axes, 0, 2) * 2 if self.random() < 0.4 else self.extents(2 * axes, 0, 2)
        attrs.update(self.some(pads=pads), **{"groups": groups} if groups > 1 else {})
        pads = attrs.get("pads", [0] * 2 * axes)
        both = [before + after for before, after in zip(pads, pads[axes:])]
        if self.random() < 0.5:
            extents = [max(1, n - pad) + self.randint(0, 3) for n, pad in zip(spans, both)]
            weight = self.floats(groups * outputs, inputs, *window)
        else:
            extents = [max(1, pad - n + 2) + self.randint(0, 2) for n, pad in zip(spans, both)]
            weight = self.floats(groups * inputs, outputs, *window)
            extra = [self.randrange(step) for step in attrs.get("stride", [1] * axes)]
            attrs.update(self.some(output_pads=extra), transposed=1)
        x = self.floats(self.randint(1, 2), groups * inputs, *extents)
        return Call([x, weight, *self.first_of(self.floats(groups * outputs))], attrs)

    def max_pool(self):
        window = self.extents(self.randint(1, 3), 1, 4)
        attrs, spans = self.sliding(window)
        pads = [self.randint(0, size // 2) for size in window] * 2
        if self.random() < 0.5:
            pads = [self.randrange(size) for size in window * 2]
        attrs.update(self.some(pads=pads, ceil=1), window=window)
        extents = [n + self.randint(0, 3) for n in spans]
        if "ceil" in attrs and attrs.get("stride", [1])[0] > 1 and self.random() < 0.3:
            extents[0] = max(spans[0] - 1, 1)  # the only window may overhang
        # Mostly below zero, where padding with zeros would show.
        return Call([self.floats(*self.extents(2, 1, 2), *extents, high=0.5)], attrs)

    def avg_pool(self):
        call = self.max_pool()
        return Call(call.operands, {**call.attrs, **self.some(count_pads=1)})

    def resize(self):
        axes = self.randint(1, 3)
        attrs = self.some(linear=1, coordinates=self.choice(["asymmetric", "align_corners"]))
        x = self.floats(*self.extents(2, 1, 2), *self.extents(axes, 1, 6))
        return Call([x], {"sizes": self.extents(axes, 1, 7), **attrs})

    def layer_norm(self, most_parents=3):
        x = self.floats(*self.extents(self.randint(0, 3)), self.randint(3, 19))
        attrs = self.some(axis=self.axis(x), eps=self.word(0.01, 1))
        row = x.shape[attrs.get("axis", -1) :]
        is_plain = self.random() < 0.6
        affine = [self.floats(*row) if is_plain else self.stretching_to(x.shape) for _ in range(2)]
        return Call([x, *self.first_of(*affine)][:most_parents], attrs)

    def rms_norm(self):
        return self.layer_norm(most_parents=2)

    def group_norm(self):
        groups, rest = self.randint(1, 3), self.extents(self.randint(0, 2), 3, 5)
        channels = groups * (self.randint(1, 3) if rest else 4)
        x = self.floats(self.randint(1, 3), channels, *rest)
        affine = self.first_of(*self.floats(2, channels))
        return Call([x, *affine], {"groups": groups, **self.some(eps=self.word(0.01, 1))})

    def batch_norm(self):
        x = self.tensor(least_rank=2)
        mean, weight, bias = self.floats(3, x.shape[1])
        variance = self.floats(x.shape[1], low=0.1)
        operands = [x, mean, variance, *self.first_of(weight, bias)]
        return Call(operands, self.some(eps=self.word(0.01, 1)))

    def attention(self):
        lead = self.extents(self.choice([0, 1, 2, 2, 2, 3]), 1, 2)
        heads = [*lead[:-1], *(n * self.randint(1, 3) for n in lead[-1:])]
        queries, keys, width = self.extents(3, 1, 5)
        operands = [
            self.floats(*heads, queries, width, low=-1, high=1),
            self.floats(*lead, keys, width),
            self.floats(*lead, keys, self.choice([width, width, 3])),
        ]
        mask = self.stretching_to((*heads, queries, keys))
        # So many keys are shut that some rows may look nowhere.
        masks = [[], [np.asarray(mask > -1)], [np.where(mask > -1, mask, np.float32(-np.inf))]]
        attrs = self.some(scale=self.word(-0.3, 1.5), causal=1, safe=1)
        return Call(operands + self.choice(masks), attrs)

    def rope(self):
        half = self.tensor().shape
        x = self.floats(*half[:-1], 2 * half[-1])
        angles = self.stretching_to(half)
        return Call([x, np.cos(angles), np.sin(angles)], self.some(interleaved=1))

    def cross_entropy(self):
        x = self.tensor()
        classes = x.shape[x.ndim > 1]
        target = self.integers(x.shape[:1] * (x.ndim > 1) + x.shape[2:], -classes, classes - 1)
        attrs = self.some(ignore=self.choice([-100, 0, 1]))
        if attrs.get("ignore") == -100:
            target[target == 0] = -100
        return Call([x, target], attrs)


OPS = """erf sin cos pow argmax argmin cumsum gather scatter pad windows silu gelu clip prelu elu
softplus hard_sigmoid hard_swish rsqrt linear conv max_pool avg_pool resize layer_norm rms_norm
group_norm batch_norm attention rope cross_entropy update""".split()  # noqa: SIM905


def calls_of(op, count):
    maker = Maker(op)
    return [getattr(maker, op)() for _ in range(count)]


def param_line(name, x, float_type="f32"):
    type_name = TYPES[x.dtype.name].replace("f32", float_type)
    return f"{name} = param {type_name}{list(x.shape)} {{{', '.join(map(str, np.ravel(x + 0)))}}}"


def call_lines(op, i, call, float_type="f32"):
    """Call number i has the operands `x{i}_0` and so on, and the result `y{i}`."""
    names = [f"x{i}_{j}" for j in range(len(call.operands))]
    attrs = " ".join(f"{key}={value}" for key, value in call.attrs.items())
    params = [param_line(name, x, float_type) for name, x in zip(names, call.operands)]
    return [*params, f"y{i} = {op} {' '.join(names)} {attrs}"]


def case_text(op, calls, float_type="f32"):
    lines = ["lockstep 5", "unused = input [] {0}"]
    for i, call in enumerate(calls):
        lines += call_lines(op, i, call, float_type)
    return "\n".join([*lines, "output " + " ".join(f"y{i}" for i in range(len(calls))), ""])


if __name__ == "__main__":
    for op in OPS:
        with open(f"{op}.case", "w") as file:
            file.write(case_text(op, calls_of(op, int(sys.argv[1])), *sys.argv[2:]))
