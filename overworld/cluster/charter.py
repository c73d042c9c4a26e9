"""How a cluster is set up: what each shard is told, and what the first one settles for all."""

import hashlib
from dataclasses import asdict, dataclass

from gameplay.engine.game import Game
from overworld.cluster.brokers.broker import Broker, Conflict, Unavailable
from overworld.cluster.brokers.chores import RETRY_S, Chore, patiently
from overworld.cluster.brokers.packing import pack, unpack

FORMAT = 1
MAX_SHARDS = 62  # at one time; each is a bit of a 64-bit cell
ID_BITS = 36  # an entity's id is its shard's number, and then this many bits
MAX_STARTS = (1 << 53 - ID_BITS) - 1


class ClusterError(Exception):
    """This shard cannot go on in this cluster."""


@dataclass(frozen=True, kw_only=True)
class Terms:
    lease_s: float = 3.0
    checkpoint_s: float = 5.0
    balance_s: float = 10.0
    cells_per_side: int = 8
    is_whole: bool = False
    expected_shards: int = 1  # that the first one waits for, briefly, before it shares worlds out
    worlds: tuple[str, ...] = ("default",)


@dataclass(frozen=True)
class Charter:
    format: int
    game: str
    founder: int  # whoever stands for this shard is the lead
    seed: int
    code: str  # of the world that is split
    cells_per_side: int
    is_split: bool
    worlds: list[str]


def why_whole(game: Game, terms: Terms) -> str | None:
    """Why the default world is placed whole on one shard, or None if it is split."""
    if kits := [type(kit).__name__ for kit in game._kits if not kit.can_split]:
        return f"the kit{'s' * (len(kits) > 1)} {', '.join(kits)} cannot be split"
    if game.rooms.clients_create or game.rooms.seats is not None:
        return "it is a game of rooms"
    if not any(layout.is_placed for layout in game._blueprint().schema.layouts):
        return "none of its entities has a position"
    return "--whole was given" if terms.is_whole else None


def layout_of(game: Game) -> str:
    """A digest of all that shards must agree on. The schema alone leaves out the server's nodes."""
    schema = game._blueprint().schema
    lanes = [(lane.label, lane.field.describe()) for each in schema.layouts for lane in each.lanes]
    records = sorted(repr(cls._describe()) for cls in game._listeners)
    return hashlib.sha256(repr((schema.hash, lanes, records)).encode()).hexdigest()[:16]


def take_number(broker: Broker) -> Chore[int]:
    """One that no other start of any shard gets."""
    while True:
        found = yield from patiently(lambda: broker.get("starts"))
        number, revision = (1, 0) if found is None else (int(found.value) + 1, found.revision)
        if number > MAX_STARTS:
            raise ClusterError(f"a cluster's shards can be started {MAX_STARTS:,} times in all")
        try:
            yield broker.put("starts", b"%d" % number, revision)
        except Conflict:
            continue
        except Unavailable:
            yield RETRY_S
        else:
            return number


def agree(broker: Broker, proposal: Charter, why: str | None) -> Chore[Charter]:
    """The cluster's charter, which is `proposal` if it had none."""
    while (found := (yield from patiently(lambda: broker.get("charter")))) is None:
        try:
            yield broker.put("charter", pack(asdict(proposal)), 0)
        except (Conflict, Unavailable):
            yield RETRY_S
    charter = _read(found.value, proposal.game)
    if charter.is_split and why is not None:
        raise ClusterError(f"this cluster's world is split, and this shard's cannot be: {why}")
    return charter


def check_game(broker: Broker, game: str) -> Chore[None]:
    """So that a shard of another game is told so, before it has written anything."""
    if (found := (yield from patiently(lambda: broker.get("charter")))) is not None:
        _read(found.value, game)


def _read(packed: bytes, game: str) -> Charter:
    plain = unpack(packed)
    if plain["format"] != FORMAT:
        raise ClusterError("this cluster was made by another version of Overworld")
    charter = Charter(**plain)
    if charter.game != game:
        raise ClusterError(
            f"this cluster runs the game {charter.game!r}, not {game!r}; "
            "give each game its own --name"
        )
    return charter
