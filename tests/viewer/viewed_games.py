"""Games that the viewer knows nothing of."""

import numpy as np

import overworld as ow

WALL_X = 60


class Badge(ow.Node):
    name = ow.Text(max_chars=32)


class Purse(ow.Node, audience=ow.Audience.CONTROLLER):
    coins = ow.Int(0, 99, default=42)


class Player(ow.Entity):
    transform = ow.Transform()
    badge = Badge()
    purse = Purse()


class Cloth(ow.Node):
    side = ow.Enum("north", "south")
    width_m = ow.Float(0, 20, default=6)


class Flag(
    ow.Entity,
    look=ow.Look(
        shape="square", size_m="cloth.width_m", color_by="cloth.side", colors={"south": "#f80"}
    ),
):
    transform = ow.Transform()
    cloth = Cloth()


class Move(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


class Pad(Move):
    aim_x = ow.Float(0, 100, step=0.01)
    aim_y = ow.Float(0, 100, step=0.01)
    facing = ow.Angle()
    fire = ow.Bool()
    sprint = ow.Bool()
    weapon = ow.Enum("bow", "axe")


def field(input=Move, **options):
    game = ow.Game("field", entities=[Player, Flag], input=input, size_m=100, view_m=45, **options)

    @game.on_start
    def plant(world):
        world.spawn(Flag, at=(40, 60), cloth={"side": "south"})

    @game.on_join
    def enter(world, session):
        at = (50, 50 - 6 * len(world.all(Player)))
        world.spawn(Player, at=at, controller=session, badge={"name": session.name})

    @game.system(ow.Phase.PRE_PHYSICS, predicted=True)
    def walk(world, dt_s):
        players = world.owned(Player)
        players.transform.x = np.minimum(players.transform.x + players.input.x * 4 * dt_s, WALL_X)
        players.transform.y += players.input.y * 4 * dt_s

    return game


class Score(ow.Node):
    round = ow.Int(0, 9, default=3)


class Card(ow.Entity):
    badge = Badge()


def table():
    game = ow.Game("table", entities=[Card], state=Score)
    game.on_start(lambda world: world.spawn(Card, badge={"name": "<b>Ace</b>"}))
    return game
