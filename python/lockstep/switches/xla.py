"""`jax.jit`, and the passes and settings of XLA that a program can do without."""

from __future__ import annotations

from lockstep import Options, Switch

_JIT = "jit"

# The passes that only prepare another's pattern come last.
_PASSES = (
    "tree_reduction_rewriter",
    "transpose-folding",
    "batch-dot-simplification",
    "reshape-mover",
    "cpu-parallel-task-assigner",
    "algsimp",
    "constant_folding",
    "cse",
    "fusion",
)
_CPU_SETTINGS: dict[str, dict[str, object]] = {
    "YNNPACK": {"xla_cpu_experimental_ynn_fusion_type": ""},
    "the fusion emitters": {"xla_cpu_use_fusion_emitters": False},
    "AVX and FMA": {"xla_cpu_max_isa": "SSE4_2"},
    "LLVM's optimisations": {"xla_backend_optimization_level": 0},
}


def _compiler_options(off: frozenset[str]) -> dict[str, object]:
    chosen: dict[str, object] = {}
    for name in sorted(off & _CPU_SETTINGS.keys()):
        chosen.update(_CPU_SETTINGS[name])
    if passes := [name for name in _PASSES if name in off]:
        chosen["xla_disable_hlo_passes"] = ",".join(passes)
    return chosen


def switches(options: Options) -> list[Switch]:
    library, *code_generation = _CPU_SETTINGS
    names = [library, *_PASSES, *code_generation] if options["device"] == "cpu" else _PASSES
    parts = [Switch(name, compiled(frozenset([name]))) for name in names]
    return [Switch(_JIT, "calling graph without jax.jit", parts)]


def compiled(off: frozenset[str]) -> str:
    """An expression for what runs the function `graph`."""
    if _JIT in off:
        return "graph"
    return f"jax.jit(graph, compiler_options={_compiler_options(off)})" if off else "jax.jit(graph)"
