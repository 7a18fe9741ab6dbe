"""A script's literals give the same words, and its verdict allows just what the contract does."""

import contextlib
import io
import random

import ml_dtypes
import numpy as np

from lockstep.dtypes import DTYPE_SOURCES, FLOATS, bits_of, dtype_of
from lockstep.scripts.literals import Literals
from lockstep.scripts.verdict import Allowed, judging

chance = random.Random(1)
np.seterr(all="ignore")


def words_of(name):
    """In rising order, with -0 before +0, and then the NaNs."""
    dtype = dtype_of(name)
    if name == "bool":
        return np.array([False, True]), 2
    if name not in FLOATS:
        return np.array([-(2**31) if name == "i64" else 0, 1, 2, 100], dtype), 4
    tiny, most = ml_dtypes.finfo(dtype).smallest_subnormal, ml_dtypes.finfo(dtype).max
    numbers = np.array([-most, -1, -tiny, -0.0, 0.0, tiny, 0.1, most, np.nan], dtype)
    other_nan = np.array([-1], f"i{dtype.itemsize}").view(dtype)
    return np.concatenate([numbers, other_nan]), 8


def run(lines, literals, **scope):
    scope.update(np=np, ml_dtypes=ml_dtypes, DATA=literals.large)
    with contextlib.redirect_stdout(io.StringIO()):
        exec("\n".join(lines), scope)
    return scope


def draw_cell(count, numbers):
    """Places among the words: the expected one, a range of them, and a NaN or "any" or None."""
    expected = chance.randrange(count)
    low, high = sorted(chance.randrange(numbers) for _ in range(2))
    if chance.random() < 0.6:
        low, high = (expected, expected) if expected < numbers else (numbers - 1, 0)
    nan = chance.choice([None, None, "any", *range(numbers, count)]) if count > numbers else None
    return expected, low, high, nan


def check_verdicts(name):
    words, numbers = words_of(name)
    for _ in range(150):
        shape = chance.choice([(), (1,), (2,), (1, 3)])
        cells = [draw_cell(len(words), numbers) for _ in range(int(np.prod(shape)))]
        nans = [{None: 0, "any": 1}.get(c[3]) for c in cells]
        nans = [bits_of(words)[c[3]] if n is None else n for n, c in zip(nans, cells)]
        arrays = [words[[cell[k] for cell in cells]].reshape(shape) for k in range(3)]
        allowed = Allowed(*arrays, np.array(nans, np.uint32).view(np.int32).reshape(shape))
        is_widened = name == "bf16" and chance.random() < 0.5
        literals = Literals()
        lines = judging("y", allowed.widened() if is_widened else allowed, literals)
        for got in range(len(words)):
            result = words[[got] * len(cells)].reshape(shape)
            right = run(lines, literals, got=result.astype("f4") if is_widened else result)["right"]
            wanted = [
                got in (expected, nan) or low <= got <= high or (got >= numbers and nan == "any")
                for expected, low, high, nan in cells
            ]
            assert np.ravel(right).tolist() == wanted, (name, cells, words[got], lines)


def check_literals(name):
    words, _ = words_of(name)
    for shape in [(), (0, 2), (3,), (2, 1, 2, 3), (20, 30)]:
        size = int(np.prod(shape))
        for _ in range(4):
            first, other = (chance.randrange(len(words)) for _ in range(2))
            for flat, is_patterned in [
                (words[[chance.randrange(len(words)) for _ in range(size)]], False),
                (words[[other if i == size // 2 else first for i in range(size)]], first == other),
                (np.resize(words, size), True),
                (np.arange(size).astype(words.dtype), name in ("f32", "f16", "i32")),
            ]:
                literals = Literals()
                made = run(literals.assign("x", flat.reshape(shape)), literals)["x"]
                assert (made.shape, made.dtype) == (shape, words.dtype), (name, shape, made)
                assert made.tobytes() == flat.tobytes(), (name, flat, made)
                assert not (is_patterned and literals.large), (name, flat)


for name in DTYPE_SOURCES:
    check_verdicts(name)
    check_literals(name)
