"""What a check that passed has shown."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass


def _error_of(resolution: float | None) -> str:
    if resolution is None:
        return "an error of unknown size"
    if resolution > 10:
        return "no error below 1000%"
    percent = float(f"{100 * resolution:.2g}")
    return f"an error of {percent:g}%" if percent > 0 else "any wrong number"


@dataclass(frozen=True)
class Report:
    cases: int
    """How many were judged, and agreed."""
    unjudged: int
    """How many more the candidate ran, which could not be judged."""
    resolution: float | None
    """The least error that would be noticed on ordinary data, as a share of the results' size."""
    gradient_resolution: float | None
    """The same in the cases with gradients."""
    sizes: dict[str, tuple[int, int]]
    """The least and the greatest value of each named extent, in the cases that were judged."""
    most_cells: int
    """Those of the largest input that was judged."""
    seed: int
    notes: tuple[str, ...]
    only_close: int = 0
    """How many of `cases` were accepted for lying within a few roundings of the reference."""

    def __str__(self) -> str:
        close = f" ({self.only_close:,} large ones only by being close)" * bool(self.only_close)
        parts = [f"{self.cases:,} cases agree{close}, and {self.unjudged:,} were not judged"]
        parts.append(f"would notice {_error_of(self.resolution)}")
        if self.gradient_resolution is not None:
            parts[-1] += f", and in gradients {_error_of(self.gradient_resolution)}"
        ranges = [f"{name} {a:,}" + f" to {b:,}" * (a < b) for name, (a, b) in self.sizes.items()]
        parts += [", ".join(ranges)] * bool(ranges)
        return "\n  note: ".join(["; ".join(parts), *self.notes])


listeners: list[Callable[[Report], None]] = []
"""Each is given every report."""
