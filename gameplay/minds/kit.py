"""The kit that gives a world residents."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.engine.declaring import several
from gameplay.minds import panel, pulse
from gameplay.minds.authoring.cast import Cast
from gameplay.minds.authoring.reading import DATA
from gameplay.minds.cognition.stage import Cognition
from gameplay.minds.decision.stage import Decision
from gameplay.minds.entities import Persona, Resident
from gameplay.minds.execution.errand import Errand
from gameplay.minds.execution.stage import Execution
from gameplay.minds.messages import Step
from gameplay.minds.mind import Mind
from gameplay.minds.perception import hearing
from gameplay.minds.perception.stage import Perception
from gameplay.minds.social.measures import MEASURES
from gameplay.minds.society import Society
from gameplay.minds.state import settling, siting
from gameplay.minds.state.places import Place, check_places
from gameplay.parts.arguments import number, whole_number
from gameplay.parts.systems import named_system
from gameplay.senses.disturbances import Disturbance
from gameplay.senses.watchers import warm_up_watchers
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain

Hook = TypeVar("Hook", bound=Callable[[ow.World, Mind, Step], object])
_FASTEST_M_S = 10_000  # that a task can be asked to move


class Minds(ow.Kit):
    """Gives each world `residents` of the type `entity`, who live by their characters' rules.

    `characters` is YAML files or folders of them, and `setting` the file that they share. With no
    `places`, they come from the land, or else form a hamlet. Residents walk at `walk_m_s`, by the
    calendar's seconds if `walks_by_calendar`. Each keeps at most `memories` episodes. The last
    four arguments replace a stage.
    """

    is_sole = True
    CHARACTERS = DATA / "characters"
    SETTING = DATA / "setting.yaml"

    def __init__(
        self,
        residents: int = 100,
        *,
        characters: DataFile | Iterable[DataFile] = CHARACTERS,
        setting: DataFile = SETTING,
        places: Iterable[Place] | None = None,
        entity: type[ow.Entity] = Resident,
        walk_m_s: float = 1.4,
        walks_by_calendar: bool = False,
        memories: int = 512,
        perception: Perception | None = None,
        cognition: Cognition | None = None,
        decision: Decision | None = None,
        execution: Execution | None = None,
    ) -> None:
        self._residents = whole_number(residents, "residents", 0, settling.MAX_RESIDENTS)
        self._walk_m_s = number(walk_m_s, "walk_m_s", 0.001, 100)
        self._memories = whole_number(memories, "memories", 1, 100_000)
        _check_entity(entity)
        self._cast = Cast(several(characters), setting)
        self._entity = entity
        self._perception, self._cognition = perception or Perception(), cognition or Cognition()
        self._decision, self._execution = decision or Decision(), execution or Execution()
        self._action_hooks: list[Callable[[ow.World, Mind, Step], object]] = []
        self._places = None if places is None else list(places)
        self._walks_by_calendar = walks_by_calendar

    @classmethod
    def of(cls, world: ow.World) -> Society:
        """A world's minds. They exist only on the server."""
        if not getattr(world, "is_server", False):
            raise ow.NotAuthority("minds exist only on the server, and this is a client")
        if (kit := world.kit(cls)) is None:
            raise ow.DeclarationError("this game has no minds; add game.use(Minds())")
        if not (society := world.resource(Society))._is_open:
            society._open(world, kit)
        return society

    def on_action(self, function: Hook) -> Hook:
        """Call `function(world, mind, step)` whenever a resident has finished an action."""
        self._action_hooks.append(function)
        return function

    def install(self, game: ow.Game) -> None:
        """Declare the residents, the tunables `residents` and `imitation`, and the metrics."""

        class MindsTunables(ow.Tunables):
            residents = ow.Int(0, settling.MAX_RESIDENTS, default=self._residents)
            imitation = ow.Float(0, 10, default=1)

        if self._places is not None:
            check_places(self._places, self._cast, game.size_m)
        game.need(Sky)
        game.declare(
            entities=[self._entity],
            events=[Disturbance],
            tasks=[Errand],
            tunables=MindsTunables,
            resources=[Society],
        )
        game.on_start(self._begin)
        game.on_load(self._begin)
        game.on_tune(self._resize)
        game.on_event(Disturbance)(self._hear)
        game.system(ow.Phase.DECIDE, before="wake_tasks")(self._run_minds)
        game.inspector_panel("Mind")(self._panel)
        for name in MEASURES:
            game.metric(self._metric(name))

    def warm_up(self) -> None:
        """Compile the search for the nearest player."""
        warm_up_watchers()

    def _places_in(self, world: ow.World) -> list[Place]:
        if self._places is None and world.kit(Terrain) is not None:
            self._places = siting.on_land(self._cast.setting, Terrain.of(world).atlas)
        return self._places or siting.hamlet(self._cast.setting, world.size_m)

    def _pace_m_s(self, society: Society) -> float:
        speed = society._speed if self._walks_by_calendar else 1
        return min(self._walk_m_s * speed, _FASTEST_M_S)

    def _begin(self, world: ow.World) -> None:
        self.of(world)

    def _resize(self, world: ow.World, old: dict[str, Any]) -> None:
        if old.get("residents", world.tunables.residents) != world.tunables.residents:
            settling.resize(self.of(world), world.tunables.residents)

    def _hear(self, world: ow.World, event: Disturbance) -> None:
        hearing.note(self.of(world), event)

    @named_system
    def _run_minds(self, world: ow.World, dt_s: float) -> None:
        pulse.beat(self.of(world), dt_s)

    def _panel(self, world: ow.World, entity: ow.Entity) -> dict[str, Any] | None:
        mind = (society := self.of(world)).mind(entity)
        return None if mind is None else panel.describe(society, mind)

    def _metric(self, name: str) -> Callable[[ow.World], float]:
        def metric(world: ow.World) -> float:
            return round(self.of(world).measures()[name], 4)

        metric.__name__ = metric.__qualname__ = name
        return metric


def _check_entity(entity: Any) -> None:
    if not (isinstance(entity, type) and issubclass(entity, ow.Entity)):
        raise ow.DeclarationError(f"Minds: entity takes a subclass of ow.Entity, not {entity!r}")
    nodes = entity._roots
    for name, kind in ("transform", ow.Transform), ("tasks", ow.Tasks), ("persona", Persona):
        if not isinstance(nodes.get(name), kind):
            raise ow.DeclarationError(f"{entity.__name__} needs `{name} = {kind.__name__}()`")
    if entity._migration is not ow.Migration.SERVER:
        raise ow.DeclarationError(f"a mind is never lent, so {entity.__name__} cannot migrate")
