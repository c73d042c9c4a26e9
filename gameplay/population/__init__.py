"""Which entities exist, and how much attention each gets.

It imports the engine and `senses`.
"""
