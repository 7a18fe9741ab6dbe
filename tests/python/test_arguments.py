"""A bad argument raises an error that says what to write."""

import re

import pytest
import torch
from support import double, passes

import lockstep


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"inputs": "f32[n]"}, "must be a list"),
        ({"inputs": [3]}, "has no tensor"),
        ({"inputs": ["f32(n)"]}, 'write one like "f32[rows, 64]"'),
        ({"inputs": ["f64[n]"]}, "the type must be one of f32, f16"),
        ({"inputs": [torch.zeros(2, dtype=torch.float64)]}, "an example has type float64"),
        ({"inputs": ["f32[a b]"]}, "put commas between"),
        ({"inputs": ["f32[exit(1)]"]}, "write each extent as"),
        ({"inputs": ["f32[1.5]"]}, "write each extent as"),
        ({"inputs": ["f32[1,1,1,1,1,1,1,1,1]"]}, "at most 8 axes"),
        ({"inputs": ["f32[n] range=[1, 0]"]}, "the lesser comes first"),
        ({"inputs": ["f32[n] range=[0, inf]"]}, "two finite numbers"),
        ({"inputs": ["i32[n] range=[0, 0.5]"]}, "two integers"),
        ({"inputs": ["i8[n] range=[0, 300]"]}, "300"),
        ({"inputs": ["i32[n] range=[0, m]"]}, "no input has an extent 'm'"),
        ({"dims": {"N": 3}}, "no input has an extent 'N'; their extents are named n"),
        ({"dims": {"n": []}}, "needs some values"),
        ({"dims": {"n": (1.5, 2)}}, "must hold integers"),
        ({"gradients": [1]}, "some of the places [0]"),
        ({"gradients": True, "arrays": "numpy"}, "NumPy has no gradients"),
        ({"arrays": "cupy"}, 'write "torch", "numpy" or "jax"'),
        ({"exclude": ["nans"]}, "write some of ['nan', 'inf'"),
        ({"seconds": 0}, "a number above 0"),
        ({"seed": -1}, "an integer from 0"),
        ({"contract": "fast"}, "write one of"),
        ({"contract": "allow anything"}, "`any-nan`"),
        ({"reference": 3}, "a PyTorch function or module"),
        ({"candidate": torch.zeros(1)}, "the function to test"),
    ],
)
def test_a_bad_argument(arguments, words):
    usual = {"candidate": double, "reference": double, "inputs": ["f32[n]"]}
    with pytest.raises((TypeError, ValueError), match=re.escape(words)):
        lockstep.check(**{**usual, **arguments})


def test_a_spec_as_people_type_it():
    report = passes(double, double, [" BFloat16 [ n,\t2*m + 1, ]  Range = [-1, 1] "], dims={"m": 2})
    assert report.sizes["m"] == (2, 2)
