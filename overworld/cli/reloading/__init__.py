"""`overworld serve --reload`: a supervisor that watches files, and one process for each version.

Only `inside` runs the game. The rest stays free of numba, so that the supervisor starts at once.
"""
