"""Paths over the walkable land, and walking along them.

It imports the engine, `terrain` and `population`.
"""
