"""A game of tables and a lobby. It has no system, so its worlds sleep."""

import overworld as ow


class Table(ow.Options):
    stakes = ow.Int(1, 100, default=1)
    mode = ow.Enum("casual", "ranked")


class Purse(ow.Node):
    coins = ow.Int(0, 10**6)


class Guest(ow.Entity):
    transform = ow.Transform()
    purse = Purse()


class Lean(ow.Input):
    x = ow.Float(-1, 1, step=0.01)


class Earn(ow.Command):
    pass


class Peek(ow.Command):
    pass


class Go(ow.Command):
    to = ow.Text()
    spectate = ow.Bool()


class Remind(ow.Command):
    after_s = ow.Float(0, 1000)


class Rang(ow.Event):
    pass


def parlour(tick_hz=20, **rules):
    rules = {"options": Table, "clients_create": True, "seats": 2, "spectators": 1} | rules
    game = ow.Game(
        "parlour",
        entities=[Guest],
        events=[Rang],
        input=Lean,
        tick_hz=tick_hz,
        rooms=ow.Rooms(**rules),
    )

    @game.on_start
    def lay_out(world):
        if world.name == "default":
            world.seats, world.listed = None, False

    @game.on_join
    def enter(world, session):
        coins = session.data.get("coins", 0)
        world.spawn(Guest, at=(5, 5), controller=session, purse={"coins": coins})

    @game.on_command(Earn)
    def earn(world, session, command):
        session.avatar.purse.coins += 1
        session.data["coins"] = session.avatar.purse.coins
        return session.data["coins"]

    @game.on_command(Peek, spectators=True)
    def peek(world, session, command):
        return [world.tick, session.input.x]

    @game.on_command(Go, spectators=True)
    def go(world, session, command):
        to = command.to or world.open_room().name
        session.move_to(to, spectate=command.spectate)
        return to

    @game.on_command(Remind)
    def remind(world, session, command):
        world.set_timer(Rang(), after_s=command.after_s)
        return world.tick

    @game.on_event(Rang)
    def ring(world, event):
        for session in world.sessions:
            session.avatar.purse.coins = world.tick

    return game
