"""The benchmarks behind `scripts/bench`. They are not part of the wheel."""
