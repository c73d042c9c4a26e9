"""Baked land: its format, the tiles that are in memory, and questions about them.

It imports the engine and no other kit.
"""
