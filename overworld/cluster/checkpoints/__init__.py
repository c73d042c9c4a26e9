"""Worlds, entities and sessions as bytes, for a checkpoint or a hand-off, and back again."""
