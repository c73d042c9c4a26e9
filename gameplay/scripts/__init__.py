"""Missions: coroutines that the tick drives. Their commands may import any other kit."""
