"""The game that the JavaScript client plays over real sockets."""

import overworld as ow


class Badge(ow.Node):
    name = ow.Text(max_chars=32)
    shots = ow.Int(0, 1000)


class Player(ow.Entity):
    transform = ow.Transform()
    badge = Badge()


class Pad(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)
    fire = ow.Bool()


class Say(ow.Command):
    to = ow.Ref()
    what = ow.Data()


class Said(ow.Event):
    to = ow.Ref()


class Knobs(ow.Tunables):
    speed_m_s = ow.Float(0, 50, default=4.321)


def make_game(**options):
    game = ow.Game(
        "yard", entities=[Player], events=[Said], input=Pad, tunables=Knobs, size_m=100, **options
    )

    @game.on_join
    def enter(world, session):
        world.spawn(Player, at=(1, 50), controller=session, badge={"name": session.name})

    @game.system(ow.Phase.PRE_PHYSICS, predicted=True)
    def walk(world, dt_s):
        players = world.owned(Player)
        players.transform.x += players.input.x * world.tunables.speed_m_s * dt_s
        players.transform.y += players.input.y * world.tunables.speed_m_s * dt_s
        players.badge.shots += players.input.fire

    @game.on_command(Say)
    def say(world, session, command):
        if command.what is None:
            raise ow.CommandError("say something")
        world.emit(Said(to=command.to))
        return command.what

    return game
