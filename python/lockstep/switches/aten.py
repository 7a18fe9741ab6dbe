"""What chooses among the kernels of eager PyTorch on the CPU."""

from __future__ import annotations

import platform

from lockstep import Options, Switch

_MKLDNN = Switch("mkldnn", "torch.backends.mkldnn.enabled = False")
_THREADS = Switch("threads", "torch.set_num_threads(1)")

_WITHOUT_MKLDNN = "\nrun = torch.backends.mkldnn.flags(enabled=False)(run)\n"
# `run` sets the case's number of threads, and then calls `graph`.
_WITHOUT_THREADS = """

def graph(*inputs, threaded=graph):
    torch.set_num_threads(1)
    return threaded(*inputs)
"""


def _capability(name: str, lower: str, parts: list[Switch]) -> Switch:
    """PyTorch picks its kernels once, so this takes a new process."""
    variable = f"ATEN_CPU_CAPABILITY={lower}"
    return Switch(name, variable, parts, environment=variable)


def switches(options: Options) -> list[Switch]:
    """The list must be the same under each capability, so it does not ask PyTorch for that."""
    if options["device"] != "cpu":
        return []
    widest = _capability("the AVX-512 kernels", "avx2", [])
    vectors = _capability("the AVX kernels", "default", [widest])
    return [_MKLDNN, _THREADS, *([vectors] if platform.machine() == "x86_64" else [])]


def settings(off: frozenset[str]) -> str:
    """What follows the source of a case."""
    return _WITHOUT_MKLDNN * (_MKLDNN.name in off) + _WITHOUT_THREADS * (_THREADS.name in off)
