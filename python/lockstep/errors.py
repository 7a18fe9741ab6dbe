"""What `lockstep.check` raises."""


class Mismatch(AssertionError):
    """The candidate differs from the reference by more than the contract allows."""


class NotJudged(AssertionError):
    """Too few cases could be judged for a pass to mean anything."""


class Untraceable(TypeError):
    """The reference does something that Lockstep cannot express as a graph."""
