"""Weapons, shots, projectiles and pickups. It imports `damage`, `physics` and what they import."""
