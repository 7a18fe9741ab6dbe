"""Saved cases, crashes, Ctrl-C and pytest's summary."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import double, fails, passes

import lockstep


def saved_files():
    return sorted(Path(".lockstep").glob("*.safetensors"))


def test_a_failure_is_tried_first_and_forgotten_once_it_passes():
    calls = []
    limit = 700

    def kernel(x):
        calls.append(len(x))
        return 2 * x * (len(x) <= limit)

    fails(kernel, double, ["f32[n]"])
    [path] = saved_files()
    assert lockstep.load(path)[0].shape == (701,)
    calls.clear()
    assert "was replayed" in str(fails(kernel, double, ["f32[n]"], seed=2))
    assert calls[0] == 701
    passes(kernel, double, ["f32[n]"], dims={"n": range(1, 701)})
    assert saved_files() == []


def test_a_failure_is_kept_until_it_has_been_seen_to_pass():
    def noise(x):
        return (x + 1e9) - 1e9

    def kernel(x):
        return x * (len(x) <= 20)

    def reference(x):
        return noise(x) if len(x) in noisy else x.clone()

    spec, noisy = ["f32[n] range=[1, 2]"], []
    fails(kernel, reference, spec)
    [path] = saved_files()

    def kernel(x):  # A check is known by its functions' names.
        return x.clone()

    noisy = [21]
    with pytest.raises(lockstep.NotJudged):
        passes(kernel, reference, spec, dims={"n": [21]})
    assert saved_files() == [path]
    assert str(path) in passes(kernel, reference, spec).notes[0]
    assert saved_files() == [path]
    noisy = []
    passes(kernel, reference, spec)
    assert saved_files() == []


def test_nothing_is_saved_on_request():
    fails(torch.neg, double, ["f32[n]"], saves=False)
    assert list(Path().iterdir()) == []


def test_a_case_of_format_1_loads_with_its_layout():
    x, i = lockstep.load(Path(__file__).parent.parent / "formats/example-1.safetensors")
    assert x.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert (x.dtype, x.stride(), x.storage_offset()) == (torch.bfloat16, (2, 7), 5)
    assert (i.tolist(), i.stride()) == ([9, 9], (0,))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[:-1], "is no example"),
        (lambda data: data.replace(b'format\\": 1', b'format\\": 9'), "needs a newer Lockstep"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_kept(damage, words):
    fails(torch.neg, double, ["f32[n]"])
    [path] = saved_files()
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=f"{path.name}.*{words}|{path.name} {words}"):
        passes(torch.neg, double, ["f32[n]"])
    assert path.exists()


def test_a_crash_leaves_its_case():
    script = """
import lockstep, os
kernel = lambda x: os.abort() if len(x) > 50 else 2 * x
lockstep.check(kernel, lambda x: 2 * x, ["f32[n]"], seconds=100)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGABRT
    [path] = saved_files()
    assert len(lockstep.load(path)[0]) > 50


def test_ctrl_c_ends_the_check_and_its_last_call_comes_first_next_time():
    calls = []

    def kernel(x):
        calls.append(x.clone())
        if len(calls) == 30:
            os.kill(os.getpid(), signal.SIGINT)
        return 2 * x

    with pytest.raises(KeyboardInterrupt):
        passes(kernel, double, ["i32[n]"], seconds=1000)
    assert len(calls) == 30
    passes(kernel, double, ["i32[n]"])
    assert torch.equal(calls[29], calls[30])


def test_pytest_prints_a_line_for_a_pass():
    Path("test_mine.py").write_text(
        "import lockstep\ndef test_it():\n    lockstep.check(abs, abs, ['f32[n]'], seconds=0.1)\n"
    )
    command = [sys.executable, "-m", "pytest", "-p", "lockstep.pytest_plugin", "test_mine.py"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "test_mine.py::test_it: " in printed
    assert "cases agree" in printed
