"""What a pass says, and what is no pass."""

import numpy as np
import pytest
import torch
from support import double, fails, passes

import lockstep


def test_a_report_says_what_was_reached():
    seen = []
    report = passes(lambda x: (seen.append(len(x)), x + x)[1], double, ["f32[n]"])
    assert report.cases + report.unjudged == len(seen)
    assert min(seen) <= report.sizes["n"][0] <= report.sizes["n"][1] == report.most_cells
    assert report.notes == ()
    assert f"{report.cases:,} cases agree" in str(report)


def test_a_candidate_that_declines_everything_is_not_judged():
    def declines(x):
        raise lockstep.Declined("no such kernel")

    with pytest.raises(lockstep.NotJudged, match="no such kernel"):
        passes(declines, double, ["f32[n]"])


def test_a_result_that_cancels_to_noise_is_not_judged():
    def noise(x):
        return (x + 1e9) - 1e9

    with pytest.raises(lockstep.NotJudged, match="could not be judged"):
        passes(torch.clone, noise, ["f32[n] range=[1, 2]"])


def test_a_reference_that_takes_no_sizes_is_not_judged():
    with pytest.raises(lockstep.NotJudged, match="the reference refused"):
        passes(torch.matmul, torch.matmul, ["f32[n, 3]", "f32[4, n]"])


def test_a_case_that_the_reference_fails_too_is_only_a_note():
    def odd_when_run(x):
        is_real = type(x) is torch.Tensor and not torch._is_functional_tensor(x)
        return x * (3 if is_real and not x.is_contiguous() else 2)

    report = passes(odd_when_run, odd_when_run, ["f32[a, b]"], exclude=["nan", "inf", "huge"])
    assert "but so does the reference" in report.notes[0]


def test_example_tensors_vary_where_the_module_lets_them():
    module = torch.nn.Linear(6, 4)
    report = passes(module, module, [torch.zeros(5, 6)])
    assert report.sizes["n6"] == (6, 6)
    assert report.notes == ()
    error = fails(lambda x: module(x) * (len(x) < 40), module, [torch.zeros(5, 6)])
    assert error.needs == ("n5 > 39",)


def test_other_arguments_are_passed_as_they_are():
    def shifted(x, by, unused):
        return x + by

    passes(lambda x, by, unused: by + x, shifted, ["f32[n]", 0.25, None])
    error = fails(lambda x, by, unused: x - by, shifted, ["f32[n]", 0.25, None])
    assert "candidate(x, 0.25, None)" in error.code


def test_a_range_and_indices_are_kept_to():
    def checked(x, i, w):
        assert 0 <= i.min() <= i.max() < len(x)
        assert 2 <= w.min() <= w.max() <= len(x) + 2
        return x[i] * w

    passes(checked, lambda x, i, w: x[i] * w, ["f32[n]", "i64[m]", "f32[m] range=[2, n+2]"])


def test_an_ignored_class_is_tried():
    loss = torch.nn.functional.cross_entropy

    def reference(x, target):
        return loss(x, target, reduction="none")

    error = fails(lambda x, t: reference(x, t.clamp(min=0)), reference, ["f32[n, c]", "i64[n]"])
    assert "-100" in error.code


def test_a_numpy_candidate_gets_numpy_arrays():
    passes(lambda x: np.add(x, x), double, ["bf16[a, b]"], arrays="numpy")
    error = fails(lambda x: 2 * x.ravel("K").reshape(x.shape), double, [np.zeros((2, 3), "f4")])
    assert any("strides" in need for need in error.needs)


def test_the_callers_floating_point_mode_is_kept_and_does_no_harm():
    torch.set_flush_denormal(True)
    try:
        passes(lambda x: x + x, double, ["f32[n]"])
        assert torch.tensor(1e-40) * 1 == 0
    finally:
        torch.set_flush_denormal(False)


def test_a_tighter_contract_holds_for_large_cases_too():
    def one_ulp_off(x):
        return torch.nextafter(2 * x, x)

    options = {"dims": {"n": [1_100_001]}, "seconds": 0.01, "exclude": ["nan", "inf", "huge"]}
    error = fails(one_ulp_off, double, ["f32[n]"], contract="ieee", **options)
    assert "f32[1100001]" in str(error)
    assert passes(double, double, ["f32[n]"], contract="ieee").only_close == 0


def test_cases_that_were_only_screened_are_counted_apart():
    report = passes(double, double, ["f32[n]"], dims={"n": [5000]})
    assert 0 < report.only_close <= report.cases
    assert f"{report.only_close:,} large ones only by being close" in str(report)


def test_a_blunt_pass_says_so():
    def cancelling(x):
        return (x + 300) - 300

    [note] = passes(cancelling, cancelling, ["bf16[16] range=[1.1, 1.3]"], seconds=2).notes
    assert "could hide a large error in the results" in note


def test_the_parameters_that_were_not_differentiated_are_noted():
    module = torch.nn.Linear(6, 4)
    [note] = passes(module, module, ["f32[n, 6]"], gradients=True).notes
    assert "parameters were not checked" in note
    module.requires_grad_(False)
    assert passes(module, module, ["f32[n, 6]"], gradients=True).notes == ()
