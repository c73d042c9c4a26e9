"""An open world with every kit: a town on a coast, with wilderness and caves round it."""

from pathlib import Path

import overworld as ow
from overworld.games.town import cast, missions, supplies
from overworld.games.town.players import Pad, Players, outside_the_hospital
from overworld.kits.combat import Combat
from overworld.kits.damage import Damage
from overworld.kits.law import Law
from overworld.kits.minds import Minds
from overworld.kits.navigation import Navigation
from overworld.kits.people import Pedestrians, Scenarios
from overworld.kits.physics import Knock, Physics
from overworld.kits.population import Population
from overworld.kits.props import Props
from overworld.kits.scripts import Scripts
from overworld.kits.sky import Sky
from overworld.kits.talk import LanguageModel, Talk
from overworld.kits.terrain import Terrain, baked
from overworld.kits.traffic import Traffic
from overworld.kits.wildlife import Wildlife

VIEW_M = 100
_BUILT_UP = ["downtown", "market", "homes", "harbour", "docks"]

game = ow.Game("town", input=Pad, size_m=4096, view_m=VIEW_M)
game.use(Terrain(baked("town")))
game.use(Sky(speed=24, hour=10))  # any faster, and residents could not walk to work in a day
game.use(Population())
game.use(Damage(respawn_at=outside_the_hospital))
game.use(Navigation())
game.use(Props(entity=cast.Furniture, fill=cast.body_of_prop, forget=["body"]))
game.use(Physics(knocks={"shot": Knock("clutch", 0.2, 1, least_points=35)}))
game.use(Scenarios())
pedestrians = game.use(
    Pedestrians(Path(__file__).with_name("streets.toml"), entity=cast.Passerby, pedestrians=2300)
)
game.use(
    Wildlife(
        entity=cast.Beast,
        clear_m=1.1 * VIEW_M,
        share=80,  # they are spread over eight times the usual area
        barren_grounds=["road", "pavement", "floor"],
        barren_districts=_BUILT_UP,
    )
)
game.use(Minds(100, entity=cast.Townsperson))
game.use(Talk())
game.use(LanguageModel())
game.use(Traffic(cars=800, driver=pedestrians.spawn))
game.use(Combat())
game.use(Law(turf=["docks"], jail="police_station"))
missions.declare(game.use(Scripts(commands={"town": missions.TownCommands})))
game.use(Players())
game.on_start(supplies.lay_out)


@game.metric
def people_and_animals(world: ow.World) -> int:
    return sum(len(world.all(kind)) for kind in (cast.Passerby, cast.Townsperson, cast.Beast))
