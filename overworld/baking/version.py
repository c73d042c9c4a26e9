"""Raise this with each change to what a source bakes to, so that earlier bakes are not reused."""

BAKER_VERSION = 4
