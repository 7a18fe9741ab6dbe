"""Case files and ONNX models as references."""

import subprocess
import sys

import numpy as np
import onnx
import onnx.parser
import pytest

import lockstep
from lockstep.errors import Mismatch, Untraceable
from lockstep.references import Tensor, UnfitShapes
from lockstep.references.stored import Stored


def f32(*shape):
    return Tensor("f32", shape)


def shapes(body):
    return [result.tensor.shape for result in body.results]


@pytest.fixture
def case(tmp_path):
    def write(*lines):
        (tmp_path / "a.case").write_text("\n".join(["lockstep 5", *lines, ""]))
        return Stored(tmp_path / "a.case", tmp_path / "consts")

    return write


@pytest.fixture
def model(tmp_path):
    def write(graph, **initializers):
        made = onnx.parser.parse_model('<ir_version: 9, opset_import: ["": 18]>' + graph)
        for name, cells in initializers.items():
            made.graph.initializer.append(onnx.numpy_helper.from_array(cells, name))
        onnx.save(made, tmp_path / "a.onnx")
        return Stored(tmp_path / "a.onnx", tmp_path / "consts")

    return write


def check(candidate, path, inputs):
    return lockstep.check(candidate, path, inputs, seconds=0.5, seed=1, saves=False)


def test_named_dims_follow_the_inputs_within_their_limits(case):
    stored = case(
        "dim rows=3",
        "dim width=8 multiple=4",
        "x = input [rows,width,2] iota",
        "w = param [width,1] iota",
        "y = mul x w -> [3,8,2]",
        "z = reshape y shape=[rows,2,width]",
        "expect w [8,1] xxh3=0000000000000000",
    )
    assert shapes(stored.body([f32(5, 12, 2), f32(12, 1)])) == [(5, 2, 12)]
    with pytest.raises(UnfitShapes, match="the limits of `width` leave out 6"):
        stored.body([f32(5, 6, 2), f32(6, 1)])
    with pytest.raises(UnfitShapes, match=r"`w` is f32\[12,1\], which f32\[8,1\] does not fit"):
        stored.body([f32(5, 12, 2), f32(8, 1)])
    with pytest.raises(UnfitShapes, match="`x` is"):
        stored.body([f32(5, 12, 3), f32(12, 1)])


def test_without_dims_equal_extents_stay_equal_and_listed_consts_pin_theirs(case):
    stored = case("x = input [4,4,2] iota", "c = const [2] {1, 2}", "y = add x c")
    assert shapes(stored.body([f32(7, 7, 2)])) == [(7, 7, 2)]
    with pytest.raises(UnfitShapes, match="does not fit"):
        stored.body([f32(7, 6, 2)])
    with pytest.raises(UnfitShapes, match="its extent 2 cannot vary"):
        stored.body([f32(7, 7, 3)])


def test_a_dim_that_no_input_has_follows_the_one_it_is_tied_to(case):
    stored = case(
        "dim n=64", "dim blocks=2", "x = input [n] iota", "y = reshape x shape=[blocks,32]"
    )
    assert shapes(stored.body([f32(160)])) == [(5, 32)]
    with pytest.raises(UnfitShapes, match="at `y`, shape-mismatch"):
        stored.body([f32(33)])


def test_each_result_has_a_node_of_its_own(case):
    body = case("x = input [3] iota", "y = neg x", "output x y y").body([f32(5)])
    names = [result.node for result in body.results]
    assert len(set(names)) == 3
    assert all(f"{name} = " in body.statements for name in names)


@pytest.mark.parametrize(
    ("lines", "inputs", "message"),
    [
        (["x = input [3] iota"], [f32(3), f32(3)], "it takes 1 tensors, but `inputs` has 2"),
        (["x = input [3] iota"], [f32(3, 3)], "`x` is"),
        (["x = input f16[3] iota"], [f32(3)], r"`x` is f16\[3\]"),
        (["x = input [3] iota", "y = frob x"], [f32(3)], r"a\.case:3:5: "),
        (["x = input [3] iota", "y = swap x depth=4"], [f32(3)], "bad-axis"),
        (["x = input [3] iota", 'y = const [3] file "lost.npy"'], [f32(3)], "lost.npy"),
    ],
)
def test_a_case_that_no_extents_would_fit_says_why(case, lines, inputs, message):
    with pytest.raises(Untraceable, match=message):
        case(*lines).body(inputs)


def test_a_case_with_weights_in_a_file_tells_right_from_wrong(case, tmp_path):
    w = np.arange(4, dtype=np.float32)
    np.save(tmp_path / "w.npy", w)
    case("x = input [3,4] iota", 'w = const [4] file "w.npy"', "y = max x w")
    check(lambda x: np.maximum(x, w), tmp_path / "a.case", ["f32[n, 4]"])
    with pytest.raises(Mismatch):
        check(lambda x: np.maximum(x, w[::-1]), tmp_path / "a.case", ["f32[n, 4]"])


def test_dynamic_axes_follow_the_inputs(model):
    stored = model("g (float[n,?] x, float[n,1] b) => (float[?,?] y) { y = Add(x, b) }")
    assert shapes(stored.body([f32(5, 7), f32(5, 1)])) == [(5, 7)]
    for wrong in ([f32(5, 7), f32(1, 1)], [f32(5, 7), f32(5, 7)]):
        with pytest.raises(UnfitShapes, match="`b` is"):
            stored.body(wrong)
    for never in ([f32(5, 7)], [f32(5), f32(5, 1)], [Tensor("f16", (5, 7)), f32(5, 1)]):
        with pytest.raises(Untraceable):
            stored.body(never)


def test_an_op_that_is_not_imported_is_named(model):
    with pytest.raises(Untraceable, match="Det"):
        model("g (float[n,n] x) => (float y) { y = Det(x) }").body([f32(2, 2)])


def test_an_input_that_decides_a_shape_is_never_taken_for_a_const(model):
    stored = model("g (float[n] x, int64[1] s) => (float[?] y) { y = Expand(x, s) }")
    with pytest.raises((Untraceable, UnfitShapes)):
        stored.body([f32(1), Tensor("i64", (1,))])


def test_a_model_with_large_weights_tells_right_from_wrong(model, tmp_path):
    w = np.random.default_rng(0).standard_normal((4096,), np.float32)
    stored = model("g (float[n,1] x) => (float[n,4096] y) { y = Add(x, w) }", w=w)
    assert len(stored.body([f32(2, 1)]).statements) < 200
    check(lambda x: x + w, tmp_path / "a.onnx", ["f32[n, 1]"])
    with pytest.raises(Mismatch):
        check(lambda x: x - w, tmp_path / "a.onnx", ["f32[n, 1]"])


def test_it_needs_no_pytorch():
    script = "import sys, lockstep.references.stored; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
