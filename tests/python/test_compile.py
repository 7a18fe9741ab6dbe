"""`check(torch.compile(f), f, ...)` finds wrong results of PyTorch 2.10's compiler."""

import pytest
import torch
from support import fails, passes


def times_zero(x):
    return x * 0


def move_down(x):
    x[1:] = x[:-1].clone()
    return x


def largest(x):
    return (x * 2).argmax()


@pytest.mark.parametrize(
    ("function", "spec", "need"),
    [
        (times_zero, "f32[n]", " in x"),
        (move_down, "f32[rows, d]", "rows > 2"),
        (largest, "f32[n, c, h, w]", "x with strides"),
    ],
)
def test_a_known_bug_is_found(function, spec, need):
    error = fails(torch.compile(function), function, [spec], seconds=10)
    assert any(need in each for each in error.needs), error


def test_the_compiled_function_is_what_runs_however_often_it_is_compiled():
    eager_calls = []

    def watched(x):
        if not torch.compiler.is_compiling():
            eager_calls.append(x.shape)
        return x + 1

    compiled = torch.compile(watched, backend="eager", dynamic=False)
    with torch._dynamo.config.patch(cache_size_limit=2):
        passes(compiled, lambda x: x + 1, ["f32[a, b]"], seconds=0.2)
    assert eager_calls == []
