"""Health, blows, death and respawning. It imports `terrain`, `senses` and `population`."""
