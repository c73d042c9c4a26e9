"""What the server remembers about props, beyond their entities."""

from typing import Any

from gameplay.engine import api as ow


class PropLedger(ow.SavedResource):
    """Most of it is by a prop's number."""

    def __init__(self) -> None:
        self.queue: dict[int, tuple[Any, ...]] = {}  # of dummies to promote, oldest first
        self.promoted: dict[int, tuple[float, float, int]] = {}  # its home, and its digest
        self.lifted: set[int] = set()  # the promoted whose dummies have been taken away
        self.kept: dict[int, dict[str, Any]] = {}  # the records of dummies whose fields changed
        self.tile_hashes: dict[int, str] = {}  # of the tiles whose props have been promoted
        self.is_behind = False  # more could be demoted than the last round had room for
        self.promotions = self.demotions = 0

    def to_save(self) -> Any:
        return {**super().to_save(), "queue": list(self.queue.values())}

    def from_save(self, saved: Any, world: Any) -> None:
        kept = {number: it for number, it in saved["kept"].items() if it.get("type", True)}
        queue = {it[0]: it for it in saved["queue"]}
        super().from_save({**saved, "queue": queue, "kept": kept}, world)

    @classmethod
    def _records_in(cls, saved: Any) -> list[dict[str, Any]]:
        return [record for record in saved["kept"].values() if "type" in record]
