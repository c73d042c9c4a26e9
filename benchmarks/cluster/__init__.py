"""Benchmarks of one world on several shards. The tests of clusters use their parts too."""
