"""Each kind of bug is found, made small, and told for what it is."""

import pytest
import torch
from support import double, fails, passes, printed_by, row_sums

import lockstep


def test_a_threshold_is_found_exactly_and_its_code_repeats_it():
    def short(x):
        return x[:, :128].sum(-1)

    error = fails(short, row_sums, ["f32[rows, d]"])
    assert error.needs == ("d > 128",)
    assert "x is f32[1, 129]" in str(error)
    printed = printed_by(error.code, short=short, row_sums=row_sums)
    assert printed["expected"] != printed["got"]


def test_a_dropped_tail_needs_a_size_that_is_no_multiple():
    def blocked(x):
        return x[:, : x.shape[1] // 64 * 64 or None].sum(-1)

    needs = fails(blocked, row_sums, ["f32[rows, d]"]).needs
    assert needs == ("d > 64", "d that is no multiple of 64")


def test_a_bug_of_large_sizes_is_reached():
    error = fails(lambda x: x[:, :5000].sum(-1), row_sums, ["bf16[rows, d]"])
    assert "d > 5000" in error.needs


def test_dims_keep_the_search_from_sizes():
    def by_eights(x):
        return x.reshape(len(x), -1, 8).sum((1, 2))

    report = passes(by_eights, row_sums, ["f32[r, d]"], dims={"d": range(8, 65, 8), "r": [2, 5]})
    assert report.sizes["r"] in {(2, 2), (5, 5), (2, 5)}
    assert 8 <= report.sizes["d"][0] <= report.sizes["d"][1] <= 64
    error = fails(by_eights, row_sums, ["f32[r, d]"])
    assert "raises RuntimeError" in str(error)
    assert isinstance(error.__cause__, RuntimeError)


@pytest.mark.parametrize(
    ("word", "need", "candidate"),
    [
        ("strides", "x with strides", lambda x: 2 * x if x.is_contiguous() else x),
        ("offsets", "x at a storage offset of 1", lambda x: x if x.storage_offset() else 2 * x),
        ("nan", "a NaN in x", lambda x: torch.where(x.isnan(), 0, 2 * x)),
        ("inf", "an infinity in x", lambda x: torch.where(x.isinf(), 0, 2 * x)),
        ("huge", "a huge value", lambda x: torch.where(x.isfinite(), x.clamp(-1e5, 1e5), x) * 2),
    ],
)
def test_a_hazard_is_told_apart_with_the_argument_that_leaves_it_out(word, need, candidate):
    for seconds in (0.5, 4, 30):  # A failure of special values uses up the whole time.
        try:
            passes(candidate, double, ["f32[a, b]"], seconds=seconds)
        except lockstep.Mismatch as caught:
            error = caught
            break
    assert any(each.startswith(need) for each in error.needs)
    assert f'exclude=["{word}"]' in str(error)
    printed = printed_by(error.code, candidate=candidate, double=double)
    assert printed["expected"] != printed["got"]
    passes(candidate, double, ["f32[a, b]"], exclude=[word])


def test_an_ordinary_failure_goes_before_one_of_nan():
    def both(x):
        return torch.nan_to_num(x[:, :300], 0, torch.inf, -torch.inf).sum(-1)

    assert fails(both, row_sums, ["f32[rows, d]"]).needs == ("d > 300",)


def test_a_changed_input():
    assert "changes its input x" in str(fails(lambda x: x.mul_(2), double, ["f32[n]"]))


def test_a_write_past_the_end():
    def overruns(x):
        x.as_strided((1,), (1,), x.storage_offset() + len(x)).zero_()
        return 2 * x

    error = fails(overruns, double, ["f32[n]"], exclude=["strides"])
    assert "writes outside the cells of x" in str(error)


def test_a_write_that_the_reference_makes_is_a_result():
    def add_into(x, y):
        x += y

    passes(lambda x, y: (x.copy_(y + x), None)[1], add_into, ["f32[n]", "f32[n]"])
    error = fails(lambda x, y: None, add_into, ["f32[n]", "f32[n]"])
    assert "x after the call is wrong" in str(error)


def test_an_unwritten_cell():
    def skips_last(x):
        y = torch.empty(x.shape, dtype=x.dtype)
        y[:1000] = 2 * x[:1000]
        return y

    assert "never written" in str(fails(skips_last, double, ["f16[n]"]))


def test_stale_state_is_told_and_its_code_has_the_earlier_call():
    def scale(x, w):
        return x * w

    def caching():
        weights = {}
        return lambda x, w: x * weights.setdefault(len(w), w.clone())

    error = fails(caching(), scale, ["f32[rows, d]", "f32[d]"])
    assert any("an earlier call" in need for need in error.needs)
    printed = printed_by(error.code, candidate=caching(), scale=scale)
    assert printed["expected"] != printed["got"]
    assert "was replayed" in str(fails(caching(), scale, ["f32[rows, d]", "f32[d]"]))


@pytest.mark.parametrize(
    ("candidate", "message"),
    [
        (lambda x: 2 * x.float(), "the result is f32[1], but should be f16[1]"),
        (lambda x: 2 * x[None], "the result is f16[1, 1], but should be f16[1]"),
        (lambda x: (2 * x, x), "it returns 2 tensors, and the reference 1"),
        (lambda x: 2.0, "is of type float, and no tensor"),
    ],
)
def test_a_result_of_the_wrong_form(candidate, message):
    assert message in str(fails(candidate, double, ["f16[n]"]))


def test_a_narrow_accumulator_fails_unless_the_contract_allows_it():
    def narrow(x):
        total = x.new_zeros(len(x))
        for column in x.unbind(1):
            total += column
        return total

    options = {"dims": {"d": range(1, 40)}, "exclude": ["nan", "inf", "huge"]}
    error = fails(narrow, row_sums, ["bf16[rows, d]"], **options)
    assert "the result is wrong" in str(error)
    passes(narrow, row_sums, ["bf16[rows, d]"], contract="allow bf16-accumulator", **options)


def test_an_error_just_past_the_resolution_is_found():
    report = passes(torch.exp, torch.exp, ["f32[n] range=[-1, 1]"])
    factor = 1 + 2 * report.resolution
    fails(lambda x: torch.exp(x) * factor, torch.exp, ["f32[n] range=[-1, 1]"])
    assert report.resolution < 1e-5
