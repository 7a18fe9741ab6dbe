"""Bugs at the least sizes, in integers, in what is returned, and in backward passes."""

import pytest
import torch
from support import double, fails, passes, printed_by

import lockstep

ORDINARY = {"exclude": ["nan", "inf", "huge"]}


@pytest.mark.parametrize("size", [1, 3, 7])
def test_small_sizes_are_tried(size):
    assert f"f32[{size}]" in str(fails(lambda x: 2 * x + (len(x) == size), double, ["f32[n]"]))


def test_a_batch_of_one_is_tried_beside_a_long_fixed_extent():
    error = fails(lambda x: (2 * x).squeeze(), double, ["f32[n, 4096]"], seconds=0.01)
    assert "should be f32[1, 4096]" in str(error)


def test_a_listed_value_that_was_not_reached_is_noted():
    report = passes(double, double, ["f32[k, k]"], dims={"k": [4, 30000]})
    assert "k 4" in str(report)
    assert "no case with k = 30,000" in report.notes[-1]


def test_a_large_fixed_shape_is_judged_in_full():
    def truncated(x):
        return (x.contiguous().view(torch.int32) & -65536).view(torch.float32).bfloat16()

    fails(truncated, torch.Tensor.bfloat16, ["f32[1024, 1100]"], seconds=0.01, **ORDINARY)


def test_results_are_matched_by_their_keys():
    def ends(x):
        return {"min": x.amin(-1), "max": x.amax(-1)}

    passes(lambda x: {"max": x.amax(-1), "min": x.amin(-1)}, ends, ["f32[r, d]"])
    error = fails(lambda x: {"max": x.amin(-1), "min": x.amax(-1)}, ends, ["f32[r, d]"])
    assert "result['min'] is wrong" in str(error)
    assert "['low']" in str(fails(lambda x: {"low": x, "max": x}, ends, ["f32[r, d]"]))


def test_a_result_in_float64_is_judged_and_only_if_the_reference_has_one():
    def total(x):
        return x.double().sum(-1)

    passes(total, total, ["f32[r, d]"], **ORDINARY)
    fails(lambda x: total(x[:, :40]), total, ["f32[r, d]"])
    assert "float64" in str(fails(total, lambda x: x.sum(-1), ["f32[r, d]"]))


def test_integers_go_below_a_comparison_and_up_to_real_positions():
    error = fails(lambda x, s: x.clone(), lambda x, s: x * (s >= 0), ["f32[n]", "i64[n]"])
    assert "give its spec a range" in str(error)
    fails(lambda p: p.bfloat16().float(), lambda p: p.float(), ["i64[n]"])

    def rows(x, i):
        return x[i.clamp(min=0)]

    fails(rows, lambda x, i: rows(x, i) * (i >= 0), ["f32[n]", "i64[m]"], **ORDINARY)


def test_a_view_in_the_reference_excuses_only_a_refusal():
    def viewed(x):
        return (x.view(-1) * 2).view(x.shape)

    def ignores_strides(x):
        is_transposed = x.stride() == (1, len(x))
        return 2 * (x.as_strided(x.shape, (8, 1)) if is_transposed else x)

    assert "strides" in str(fails(ignores_strides, viewed, ["f32[r, 8]"]))
    assert "so does the reference" in passes(viewed, viewed, ["f32[r, 8]"]).notes[0]


def test_a_result_that_is_overwritten_and_an_input_that_is_reshaped():
    buffers = {}

    def candidate(x):
        return torch.mul(x, 2, out=buffers.setdefault(x.shape, torch.empty(x.shape)))

    error = fails(candidate, double, ["f32[n]"])
    printed = printed_by(error.code, candidate=candidate, double=double)
    assert printed["earlier"] != printed["earlier, now"]
    assert "shape or strides" in str(fails(lambda x: 2 * x.unsqueeze_(0)[0], double, ["f32[n]"]))


def test_a_nan_that_the_reference_makes_can_be_left_out():
    def safe(x):
        return torch.sqrt(x.clamp(min=0))

    error = fails(safe, torch.sqrt, ["f32[n] range=[-1, 4]"])
    assert 'exclude=["nan"]' in str(error)
    passes(safe, torch.sqrt, ["f32[n] range=[-1, 4]"], exclude=["nan"])
    with pytest.raises(lockstep.NotJudged, match="all NaN"):
        passes(safe, torch.sqrt, ["f32[n] range=[-2, -1]"], exclude=["nan"])


def product_with(bug):
    class Product(torch.autograd.Function):
        @staticmethod
        def forward(ctx, a, b):
            ctx.save_for_backward(a, b)
            Product.last = a
            return a * b

        @staticmethod
        def backward(ctx, dy):
            a, b = ctx.saved_tensors
            wants_b = ctx.needs_input_grad[0 if bug == "index" else 1]
            return dy * b, dy * (Product.last if bug == "state" else a) if wants_b else None

    return lambda a, b: Product.apply(a, b)


@pytest.mark.parametrize(("bug", "words"), [("index", "alone requires"), ("state", "share what")])
def test_a_backward_pass_meets_frozen_inputs_and_a_second_call(bug, words):
    def product(a, b):
        return a * b

    passes(product_with(None), product, ["f32[n]"] * 2, gradients=True)
    error = fails(product_with(bug), product, ["f32[n]"] * 2, gradients=True)
    assert words in str(error)
    printed = printed_by(error.code, candidate=product_with(bug), product=product)
    suffix = " for b" if bug == "index" else ""
    got, expected = (printed[label + suffix].split("], ", 1) for label in ("got", "expected"))
    assert got[1].rpartition(">)")[2] != expected[1].rpartition(">)")[2]


def test_the_code_runs_without_autograd_and_with_any_number():
    def floored(x, least):
        return x.clamp(min=least)

    def candidate(x, least):
        return floored(x, least).detach()

    error = fails(candidate, floored, ["f32[n]", -float("inf")], gradients=True)
    assert "None" in printed_by(error.code, candidate=candidate, floored=floored)["got"]


def test_checks_that_differ_in_a_number_keep_their_own_failures():
    def shifted(x, by):
        return 2 * x + by

    def unshifted(x, by):
        return 2 * x

    fails(shifted, unshifted, ["f32[n]", 1])
    passes(shifted, unshifted, ["f32[n]", 0])
    assert "was replayed" in str(fails(shifted, unshifted, ["f32[n]", 1]))


def test_flash_attention_passes_against_its_formula():
    def formula(q, k, v):
        return (q @ k.mT / q.shape[-1] ** 0.5).softmax(-1) @ v

    specs = [
        "f32[1, 1, s, 1] range=[1, 1]",
        "f32[1, 1, s, 1] range=[8180, 8200]",
        "f32[1, 1, s, 1]",
    ]
    flash = torch.nn.functional.scaled_dot_product_attention
    passes(flash, formula, specs, dims={"s": [2, 3]}, gradients=[2], **ORDINARY)


def test_an_exact_sum_passes_where_the_references_drifts():
    # Terms of two values cancel, and yet a sum in order rounds them all the same way.
    signs = torch.rand(19148, generator=torch.Generator().manual_seed(1)) < 0.5
    terms = torch.where(signs, 127.0, -128.0) * 0.0324

    def reference(x):
        return x.expand(1, len(terms)) @ terms[:, None]

    def exact(x, off=0.0):
        return (x.double() * terms.double().sum() * (1 + off)).float()

    specs = ["f32[1, 1] range=[1, 16]"]
    passes(exact, reference, specs, **ORDINARY)
    fails(lambda x: exact(x, 0.01), reference, specs, **ORDINARY)
