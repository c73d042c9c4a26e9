"""The second stage: what percepts and passing time do to a mind."""
