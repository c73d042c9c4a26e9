"""A bake's progress, on standard error."""

import sys


class Progress:
    """One line that updates on a terminal, and a line for each tenth anywhere else."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._is_live = sys.stderr.isatty()
        self._shown = 0

    def say(self, news: str, *, passing: bool = False) -> None:
        wipe, end = ("\r\x1b[K", "" if passing else "\n") if self._is_live else ("", "\n")
        print(f"{wipe}Baking {self._name}: {news}", end=end, file=sys.stderr, flush=True)

    def count(self, done: int, total: int) -> None:
        step = done * (100 if self._is_live else min(10, -(-total // 64))) // total
        if step > self._shown:
            self._shown = step
            self.say(f"{done:,} of {total:,} tiles", passing=done < total)

    def waiting(self) -> None:
        self.say("waiting for another bake of the same folder")
