"""The third stage: what to do next, and how."""
