"""The last stage: plans become tasks, and finished actions change the world."""
