"""The Python side of `lockstep.check`: its arguments, its calls and its reports."""
