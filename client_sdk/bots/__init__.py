"""Headless players: the default behaviour, swarms of bots in one process, and what they measure."""
