"""The stages of torch.compile, and the passes and settings of Inductor."""

from __future__ import annotations

from dataclasses import replace

import torch._inductor

from lockstep import Options, Switch

DYNAMO = Switch("Dynamo", "calling graph without torch.compile")

# For each stage after Dynamo, the backend that stops just before it.
_STAGES = {
    "AOTAutograd": "eager",
    "the decompositions": "aot_eager",
    "Inductor": "aot_eager_decomp_partition",
}

_LOWERING = "Inductor's lowering"
# An option of torch.compile, and its value for "off". Those that rewrite the graph come first.
_PASSES: dict[str, tuple[str, object]] = {
    "joint_graph_constant_folding": ("joint_graph_constant_folding", False),
    "pattern_matcher": ("pattern_matcher", False),
    "the pre-grad passes": ("use_pre_grad_passes", False),
    "the joint graph passes": ("use_joint_graph_passes", False),
    "the post-grad passes": ("use_post_grad_passes", False),
}
_WITHIN_LOWERING: dict[str, tuple[str, object]] = {
    "constant_and_index_propagation": ("constant_and_index_propagation", False),
    "layout_optimization": ("layout_optimization", False),
    "comprehensive_padding": ("comprehensive_padding", False),
    "inplace_buffers": ("inplace_buffers", False),
    "allow_buffer_reuse": ("allow_buffer_reuse", False),
    "unrolled reductions": ("unroll_reductions_threshold", 1),
    "vectorised loop tails": ("cpp.enable_loop_tail_vec", False),
    "vectorisation": ("cpp.simdlen", 1),
    "threads": ("cpp.threads", 1),
    "kernel fusion": ("max_fusion_size", 1),
}
_SETTINGS = {**_PASSES, _LOWERING: ("fallback_by_default", True), **_WITHIN_LOWERING}


def _options(off: frozenset[str]) -> dict[str, object]:
    return dict(setting for name, setting in _SETTINGS.items() if name in off)


def _inductor_parts() -> list[Switch]:
    """Those that this release has an option for."""
    known = torch._inductor.list_options()
    had = {
        name: Switch(name, f"options={_options(frozenset([name]))}")
        for name, (option, _) in _SETTINGS.items()
        if option in known
    }
    passes, within = ([had[n] for n in names if n in had] for names in (_PASSES, _WITHIN_LOWERING))
    return passes + ([replace(had[_LOWERING], parts=within)] if _LOWERING in had else within)


def switches(options: Options) -> list[Switch]:
    """Each stage holds the next, since that goes off with it."""
    chosen, backends = options["backend"], [*_STAGES.values(), "inductor"]
    # Of any other backend it is only known that it comes after Dynamo.
    stages = [*_STAGES.items()][: backends.index(chosen) if chosen in backends else 1]
    parts = _inductor_parts() if chosen == "inductor" else []
    for name, backend in reversed(stages):
        parts = [Switch(name if chosen in backends else chosen, f"backend={backend!r}", parts)]
    return [replace(DYNAMO, parts=parts)]


def keywords(options: Options, off: frozenset[str]) -> str:
    """For torch.compile."""
    stages = {**_STAGES, options["backend"]: "eager"}
    if earlier := [backend for name, backend in stages.items() if name in off]:
        return f"backend={earlier[0]!r}"
    return f"backend={options['backend']!r}" + (f", options={_options(off)}" if off else "")
