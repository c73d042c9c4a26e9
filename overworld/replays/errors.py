"""The one error for a recording that cannot be made or read."""


class ReplayError(Exception):
    """A recording cannot be made or read. The message names the file and the cause."""
