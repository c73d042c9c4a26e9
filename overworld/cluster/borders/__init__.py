"""A shard's part of the world that is split: its cells, its neighbours' clones, and hand-offs."""
