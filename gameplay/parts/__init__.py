"""What kits are built from: checks on their arguments, systems' names, ticks and drawing lots.

It is no kit, and imports only the engine.
"""
