"""What tracing refuses, keeps and leaves alone. agree_with_eager.py has the values."""

import copy
import functools
import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from lockstep.errors import Untraceable
from lockstep.references import Tensor, UnfitShapes
from lockstep.references.pytorch import Traced


def f32(*shape):
    return Tensor("f32", shape)


@pytest.fixture
def trace(tmp_path):
    return lambda function: Traced(function, tmp_path)


@torch.library.custom_op("users::twice", mutates_args=())
def twice(x: torch.Tensor) -> torch.Tensor:
    return x * 2


def swallows_errors(x):
    try:
        return x.sort().values
    except Exception:
        return x


@pytest.mark.parametrize(
    ("function", "named", "source"),
    [
        (lambda x: x if x.sum() > 0 else -x, "aten.is_nonzero", "if x.sum() > 0"),
        (lambda x: x * x.max().item(), "aten.item", ".item()"),
        (lambda x: x.sort().values, "aten.sort", "x.sort()"),
        (lambda x: x.topk(1).values, "aten.topk", "x.topk(1)"),
        (lambda x: x[x > 0], "depends on the cells", "x[x > 0]"),
        (lambda x: x.nonzero(), "aten.nonzero", "x.nonzero()"),
        (lambda x: x + torch.randn(3), "random", "torch.randn(3)"),
        (lambda x: x + torch.rand_like(x), "random", "rand_like"),
        (lambda x: x.uniform_(), "random", "uniform_"),
        (lambda x: F.dropout(x), "aten.dropout", "F.dropout(x)"),
        (lambda x: F.scaled_dot_product_attention(x, x, x, dropout_p=0.5), "random", "dropout_p"),
        (lambda x: torch.from_numpy(np.exp(x.numpy())), "Tensor.numpy", "x.numpy()"),
        (lambda x: torch.as_tensor(np.exp(x)), "Tensor.__array__", "np.exp(x)"),
        (lambda x: torch.tensor(x.tolist()), "Tensor.tolist", "x.tolist()"),
        (lambda x: torch.tensor([x[0, 0], x[0, 1]]), "torch.stack", "x[0, 0]"),
        (lambda x: torch.from_dlpack(torch.to_dlpack(x)), "from call to call", ""),
        (lambda x: x * np.random.rand(), "from call to call", ""),
        (lambda x: twice(x), "users.twice", "twice(x)"),
        (lambda x: x.view(torch.int32), "bits", "x.view(torch.int32)"),
        (lambda x: x.as_strided((2,), (2,)), "aten.as_strided", "as_strided"),
        (lambda x: x.short(), "int16", "x.short()"),
        (lambda x: x.long() * 2**40, "32 bits", "2**40"),
        (lambda x: x.t_(), "changes the shape", "x.t_()"),
        (lambda x: torch.autograd.grad(x.sum(), x), "gradients=True", "autograd.grad"),
        (swallows_errors, "aten.sort", "return x.sort().values"),
    ],
)
def test_what_cannot_be_traced_is_named_with_its_line(trace, function, named, source):
    with pytest.raises(Untraceable) as caught:
        trace(function).body([f32(2, 3)])
    assert named in str(caught.value)
    assert not source or f'File "{__file__}", line ' in str(caught.value)
    assert source in str(caught.value)


@pytest.mark.parametrize("function", [lambda x: None, lambda x: (x, 3), lambda x: x * 1j])
def test_results_must_be_real_tensors(trace, function):
    with pytest.raises(Untraceable):
        trace(function).body([f32(2)])


def test_rejected_shapes_get_the_references_own_message(trace):
    def product(x, w):
        assert x.shape[0] % 2 == 0, "rows come in pairs"
        return x @ w

    traced = trace(product)
    traced.body([f32(4, 3), f32(3, 5)])
    with pytest.raises(UnfitShapes, match="rows come in pairs"):
        traced.body([f32(5, 3), f32(3, 5)])
    with pytest.raises(UnfitShapes, match=r"\(4x3 and 6x5\)"):
        traced.body([f32(4, 3), f32(6, 5)])


def test_made_up_cells_do_not_make_shapes_unfit(trace):
    body = trace(lambda w, i: F.embedding(i - 1, w) * (7 // i)[:, None]).body(
        [f32(3, 2), Tensor("i64", (4,))]
    )
    assert body.results[0].tensor == f32(4, 2)


def branching(x, y):
    if x.shape[1] > 16:
        x = x.exp()
    if x.shape[0] == x.shape[1]:
        x = x.t()
    tiles = [tile.sum(-1, keepdim=True) for tile in x.split(8, -1)]
    return (sum(tiles) + x[:, -3:].mean() * y[:, None]).squeeze() / math.sqrt(x.shape[1])


def test_a_reused_trace_gives_what_a_new_one_would(trace):
    def outcome(traced, inputs):
        try:
            body = traced.body(inputs)
        except UnfitShapes:
            return None
        return body.results, [line.split()[2] for line in body.statements.splitlines()]

    def fresh(inputs):
        traced = trace(branching)
        traced._symbolic_template = None
        return outcome(traced, inputs)

    kept = trace(branching)
    for rows, width, other in [
        (5, 12, 5), (6, 13, 6), (12, 12, 12), (6, 20, 6), (7, 21, 7), (6, 13, 7), (6, 13, 1),
        (1, 13, 1), (6, 1, 6), (0, 13, 0), (6, 2, 6), (6, 9, 6), (6, 16, 6), (6, 17, 6), (2, 30, 2),
    ]:  # fmt: skip
        inputs = [f32(rows, width), f32(other)]
        assert outcome(kept, inputs) == fresh(inputs), inputs


def test_one_symbolic_trace_serves_all_sizes_even_if_the_first_are_equal(trace):
    calls = []

    def attention(q, k):
        calls.append(q.shape)
        return (q @ k.mT / math.sqrt(q.shape[-1])).softmax(-1) @ k

    traced = trace(attention)
    traced.body([f32(4, 4), f32(4, 4)])
    calls.clear()
    for n in range(2, 200):
        body = traced.body([f32(n + 1, n), f32(2 * n, n)])
        assert body.results[0].tensor == f32(n + 1, n)
    assert not calls


class Cached(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.BatchNorm1d(80)
        self.register_buffer("positions", torch.zeros(0))

    def forward(self, x):
        if len(self.positions) < x.shape[0]:
            self.positions = torch.arange(x.shape[0])
        self.last = self.norm(x + 1)
        return self.last * self.positions[: x.shape[0], None]


def test_a_module_is_not_changed(trace):
    module = Cached()
    before = copy.deepcopy(module.state_dict())
    trace(lambda x: module(x)).body([f32(3, 80)])
    assert not hasattr(module, "last")
    torch.testing.assert_close(module.state_dict(), before, rtol=0, atol=0)


def test_a_cache_of_the_functions_own_stays_usable(trace):
    @functools.cache
    def ramp(dtype):
        return torch.arange(3, dtype=dtype)

    traced = trace(lambda x: x * ramp(x.dtype))
    traced.body([f32(2, 3)])
    x = torch.ones(2, 3, requires_grad=True)
    traced.run(x).sum().backward()
    assert x.grad.tolist() == [[0, 1, 2]] * 2


def test_a_result_that_depends_on_earlier_calls_is_refused(trace):
    total = torch.ones(3)
    with pytest.raises(Untraceable, match="earlier calls"):
        trace(lambda x: total.add_(x + 1) * 2).body([f32(3)])
    with pytest.raises(Untraceable, match="earlier calls"):
        trace(lambda x: (x * total[:1], total[1:].zero_())[0]).body([f32(3)])
    assert total.tolist() == [1, 1, 1]


def test_large_consts_are_written_once(trace, tmp_path):
    layer = nn.Linear(30, 20)
    traced = trace(layer)
    bodies = [traced.body([f32(n, 30)]) for n in (1, 2, 3)]
    (file,) = tmp_path.iterdir()
    assert file.read_bytes() == layer.weight.detach().numpy().tobytes()
    assert all(f'file "{file.name}" offset=0' in body.statements for body in bodies)


def test_written_inputs_follow_the_returned_tensors(trace):
    body = trace(lambda x, y, z: z.copy_(x)).body([f32(2)] * 3)
    assert [result.written_input for result in body.results] == [None, 2]


class RoundsForwardOnly(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x.round()

    @staticmethod
    def backward(context, dy):
        return dy


class ReversesGradient(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x

    @staticmethod
    def backward(context, dy):
        return -dy


def scaled_without_gradient(x):
    with torch.no_grad():
        scale = x.abs().amax()
        scale.clamp_(min=1)
    return x / scale


def test_no_grad_detaches(trace):
    body = trace(scaled_without_gradient).body([f32(3)])
    assert "= detach x0" in body.statements
    assert body.no_gradients is None


@pytest.mark.parametrize(
    "function",
    [
        lambda x: RoundsForwardOnly.apply(x),
        lambda x: ReversesGradient.apply(x),
        lambda x: (x * 2).detach().mul_(3),
    ],
)
def test_gradients_that_the_graph_lacks_are_flagged(trace, function):
    assert __file__ in trace(function).body([f32(3)]).no_gradients
