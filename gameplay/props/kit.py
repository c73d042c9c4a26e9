"""The kit that turns baked props into entities near players."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gameplay.damage.chain import Blow
from gameplay.damage.health import Died
from gameplay.damage.kit import Damage
from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.engine.declaring import positive
from gameplay.parts.arguments import subclass, whole_number
from gameplay.population.kit import Population
from gameplay.props.converting import Converter
from gameplay.props.entities import Prop, PropKinds, PropLook, PropPatch
from gameplay.props.kinds import read_kinds
from gameplay.props.ledger import PropLedger
from gameplay.props.likeness import Fill, Likeness
from gameplay.props.scenery import MAX_WITHIN_M, Scenery
from gameplay.senses.watchers import warm_up_watchers
from gameplay.terrain.kit import Terrain
from replication.naming import unknown


class _Held:
    scenery: Scenery | None = None
    converter: Converter | None = None
    atlas: object = None
    followed_tick = -1


class Props(ow.Kit):
    """Makes an `entity` of each baked prop that is `within_m` of a player, and a dummy again once
    nobody sees it, up to `conversions_per_tick`.

    `kinds` is a CSV file. `fill(kind)` gives more values for a new entity, by node and field.
    Changes to the nodes and fields whose paths are in `forget` are not kept.
    """

    is_sole = True
    KINDS = Path(__file__).with_name("data") / "props.csv"

    def __init__(
        self,
        kinds: DataFile = KINDS,
        *,
        entity: type[Prop] = Prop,
        within_m: float = 25,
        conversions_per_tick: int = 32,
        fill: Fill | None = None,
        forget: Iterable[str] = (),
    ) -> None:
        subclass(entity, Prop, "entity")
        self._per_tick = whole_number(conversions_per_tick, "conversions_per_tick", 1)
        paths = [forget] if isinstance(forget, str) else list(forget)
        for node in {path.partition(".")[0] for path in paths} - entity._roots.keys():
            raise ow.DeclarationError(unknown(entity.__name__, "node", node, entity._roots))
        self._path, self._kinds = kinds, read_kinds(kinds)
        self._likeness = Likeness(entity, self._kinds, fill, paths)
        self._within_m = positive(within_m, "within_m", MAX_WITHIN_M)

    @classmethod
    def of(cls, world: ow.World) -> Scenery:
        """A world's dummies, on the server or on a client. Without this kit there are none."""
        held, kit, ground = world.resource(_Held), world.kit(cls), Terrain.of(world)
        if is_new := held.scenery is None or held.atlas is not ground.atlas:
            held.atlas = ground.atlas  # a client's is a placeholder until it has fetched the land
            kinds = kit._kinds_of(ground.manifest.prop_kinds) if kit else {}
            held.scenery = Scenery(world, kinds, ground)
        assert held.scenery is not None
        held.scenery._follow_tiles()
        if kit and (is_new or (not world.is_server and held.followed_tick != world.tick)):
            held.followed_tick = world.tick
            held.scenery._follow_entities(world, kit._likeness.entity)
        return held.scenery

    def install(self, game: ow.Game) -> None:
        """Declare the types, and the system `convert_props`."""
        game.need(Population)
        damage, entity = game.need(Damage), self._likeness.entity
        damage.add_step("unbreakable props", self._spare, after=next(iter(damage.steps)))
        game.declare(entities=[entity, PropKinds, PropPatch], resources=[PropLedger])
        game.on_start(self._open)
        game.on_load(self._open)
        game.on_event(Died)(self._break)

        @game.system(ow.Phase.LATE, after="resolve_blows")
        def convert_props(world: ow.World, dt_s: float) -> None:
            self._converter(world).run(self._within_m, self._per_tick)

        @game.metric
        def props_promoted(world: ow.World) -> int:
            return world.resource(PropLedger).promotions

        @game.metric
        def props_demoted(world: ow.World) -> int:
            return world.resource(PropLedger).demotions

        @game.invariant
        def no_prop_is_doubled(world: ow.World) -> bool:
            numbers = [number for number in world.all(entity).fixture.number if number >= 0]
            return len(numbers) == len(set(numbers))

    def warm_up(self) -> None:
        """Compile the search for the nearest player."""
        warm_up_watchers()

    def _kinds_of(self, baked: Iterable[str]) -> dict[str, Any]:
        for name in baked:
            if name not in self._kinds:
                problem = unknown(os.fspath(self._path), "kind", name, self._kinds)
                raise ow.DeclarationError(f"the land has props that are not described: {problem}")
        return self._kinds

    def _converter(self, world: ow.World) -> Converter:
        held, scenery = world.resource(_Held), self.of(world)
        if held.converter is None:
            held.converter = Converter(world, scenery, self._likeness)
        return held.converter

    def _open(self, world: ow.World) -> None:
        self._converter(world).forget_rebaked()
        listed = world.all(PropKinds)
        (listed[0] if len(listed) else world.spawn(PropKinds)).catalogue.kinds = {
            name: PropLook(**kind.model_dump(include=set(PropLook._fields)))
            for name, kind in self._kinds.items()
        }

    def _spare(self, world: ow.World, blow: Blow) -> None:
        if isinstance(blow.victim, self._likeness.entity):
            kind = self._kinds.get(blow.victim.fixture.kind)
            blow.is_cancelled = blow.is_cancelled or (kind is not None and not kind.health)

    def _break(self, world: ow.World, event: Died) -> None:
        if isinstance(event.victim, self._likeness.entity):
            world.despawn(event.victim)
