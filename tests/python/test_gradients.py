import jax.numpy as jnp
import pytest
import torch
from support import fails, passes, printed_by, rms_norm

INPUTS = ["{0}[rows, d]", "{0}[d]"]


def fused_rms_norm(weight_rows=None, scale=1.0):
    class Fused(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, w):
            rstd = torch.rsqrt(x.float().square().sum(-1, keepdim=True) / x.shape[-1] + 1e-6)
            ctx.save_for_backward(x, w, rstd)
            return (x.float() * rstd * w.float()).to(x.dtype)

        @staticmethod
        def backward(ctx, dy):
            x, w, rstd = ctx.saved_tensors
            unit, g = x.float() * rstd, dy.float() * w.float()
            dx = (g - scale * unit * (g * unit).mean(-1, keepdim=True)) * rstd
            return dx.to(x.dtype), (dy.float() * unit)[:weight_rows].sum(0).to(w.dtype)

    return lambda x, w: Fused.apply(x, w)


@pytest.mark.parametrize("kind", ["f32", "f16", "bf16"])
def test_a_hand_written_backward_pass_agrees(kind):
    inputs = [spec.format(kind) for spec in INPUTS]
    report = passes(fused_rms_norm(), rms_norm, inputs, gradients=True, seconds=1)
    assert report.gradient_resolution < (1e-3 if kind == "f32" else 0.2)


def test_a_bug_of_the_backward_pass_alone():
    candidate = fused_rms_norm(weight_rows=32)
    inputs = [spec.format("bf16") for spec in INPUTS]
    error = fails(candidate, rms_norm, inputs, gradients=True)
    assert "the gradient of w is wrong" in str(error)
    assert {"rows > 32", "gradients"} <= set(error.needs)
    printed = printed_by(error.code, candidate=candidate, rms_norm=rms_norm)
    assert printed["expected"] != printed["got"]
    passes(candidate, rms_norm, inputs, gradients=[0])
    passes(candidate, rms_norm, inputs)


def test_any_subgradient_is_right_and_nothing_else():
    def relu_with(slope_at_zero):
        def relu(x):
            slope = torch.where(x == 0, slope_at_zero, (x > 0).float())
            return torch.relu(x).detach() + (x - x.detach()) * slope

        return relu

    options = {"gradients": True, "exclude": ["nan", "inf"]}
    passes(relu_with(0.5), torch.relu, ["f32[n]"], **options)
    fails(relu_with(1.5), torch.relu, ["f32[n]"], **options)


def test_an_input_that_is_written_has_a_gradient():
    def scale_in_place(x, y):
        x.mul_(3)
        return x + y

    def detached(x, y):
        x.mul_(3)
        return x.detach() + y

    passes(scale_in_place, scale_in_place, ["f32[n]"] * 2, gradients=True)
    error = fails(detached, scale_in_place, ["f32[n]"] * 2, gradients=True)
    assert "the gradient of x" in str(error)


def test_jax_answers_with_its_own_autodiff():
    import jax

    options = {"arrays": "jax", "gradients": True, "dims": {"n": [3, 70]}}
    passes(lambda x: x * jnp.exp(x), lambda x: x * x.exp(), ["f32[n]"], **options)
    stopped = jax.lax.stop_gradient
    error = fails(lambda x: x * jnp.exp(stopped(x)), lambda x: x * x.exp(), ["f32[n]"], **options)
    assert error.needs == ("gradients",)
