"""What `lockstep.check` raises."""

from __future__ import annotations


class Mismatch(AssertionError):
    """The candidate differs from the reference by more than the contract allows."""

    needs: tuple[str, ...] = ()
    """What the failure needs, such as "d > 128"."""
    code: str = ""
    """Python that repeats it."""


class NotJudged(AssertionError):
    """Too few cases could be judged for a pass to mean anything."""


class Untraceable(TypeError):
    """The reference does something that Lockstep cannot express as a graph."""
