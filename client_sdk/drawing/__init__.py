"""Where to draw each entity between snapshots. Time is always an argument."""
