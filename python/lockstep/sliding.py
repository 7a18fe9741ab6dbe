"""How the window of a `conv`, a pool or a `windows` slides along each of its axes."""

from __future__ import annotations

from dataclasses import dataclass

from lockstep import Node


@dataclass
class Sliding:
    """Each tuple has a number for each axis of the window, even if the node leaves its key out."""

    extents: tuple[int, ...]
    window: tuple[int, ...]
    stride: tuple[int, ...]
    dilation: tuple[int, ...]
    before: tuple[int, ...]
    after: tuple[int, ...]

    @classmethod
    def of(cls, node: Node) -> Sliding:
        window = node.attrs["window"] if "window" in node.attrs else node.parents[1].shape[2:]
        axes = len(window)
        shape = node.parents[0].shape
        stride, dilation = (node.attrs.get(key, (1,) * axes) for key in ("stride", "dilation"))
        pads = node.attrs.get("pads", (0,) * 2 * axes)
        return cls(shape[len(shape) - axes :], window, stride, dilation, pads[:axes], pads[axes:])

    @property
    def spans(self) -> tuple[int, ...]:
        """The cells from the first of a window to its last."""
        return tuple((size - 1) * gap + 1 for size, gap in zip(self.window, self.dilation))

    def after_with_overhang(self, places: tuple[int, ...]) -> tuple[int, ...]:
        """The padding after each axis that holds this many places, as `ceil=1` may ask for."""
        ends = ((n - 1) * step + span for n, step, span in zip(places, self.stride, self.spans))
        return tuple(
            max(after, end - before - extent)
            for end, before, extent, after in zip(ends, self.before, self.extents, self.after)
        )
