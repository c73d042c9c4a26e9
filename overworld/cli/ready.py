"""What a server says once it takes players."""

import dataclasses
import json


@dataclasses.dataclass(frozen=True)
class Ready:
    url: str
    game: str
    worlds: list[str]
    seed: int
    admin: str | None = None

    @property
    def page(self) -> str:
        return f"http{self.url.removeprefix('ws')}/"

    def line(self, *, as_json: bool) -> str:
        if as_json:
            return json.dumps({"url": self.url, "page": self.page} | dataclasses.asdict(self))
        many = f", {len(self.worlds)} worlds" if len(self.worlds) > 1 else ""
        return f"Serving {self.game} at {self.url} (seed {self.seed}{many}). Play it at {self.page}"
