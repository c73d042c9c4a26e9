"""A game with every kind of field and audience, which plays itself at random."""

import math

import overworld as ow

SIZE_M = 100
WORDS = ["", "apple", "=1+1", "naïve ☃", 'say "hi",\nthen', "@risk"]


class Ware(ow.Item):
    name = ow.Text(16)
    price = ow.Float(0, 100, step=0.5)
    maker = ow.Ref()


class Stats(ow.Node):
    health = ow.Int(0, 100, default=100)
    score = ow.Int(-(2**51), 2**51)
    aim = ow.Angle(bits=8)
    armed = ow.Bool()
    mood = ow.Enum("calm", "-angry", "asleep")


class Notes(ow.Node, rate_hz=2):
    title = ow.Text(32, default="untitled")
    extra = ow.Data(default=[1, 2])
    friend = ow.Ref()


class Stock(ow.Node):
    wares = ow.List(Ware, max_items=8)
    debts = ow.Map(ow.Int(0, 99), max_items=8, default={"tax": 1})


class Purse(ow.Node):
    coins = ow.Int(0, 10**6)
    diary = ow.Text(32)
    keys = ow.List(ow.Int(0, 9), max_items=4)


class Trader(
    ow.Entity, look=ow.Look(color="gold", size_m=2, label="notes.title", bar="purse.coins")
):
    transform = ow.Transform()
    stats = Stats()
    notes = Notes()
    stock = Stock()
    purse = Purse(audience=ow.Audience.CONTROLLER)
    hand = Purse(audience=ow.Audience.SHOWN)
    brain = Purse(audience=ow.Audience.SERVER)


class Goat(ow.Entity):
    transform = ow.Transform(step_m=0.1)
    tasks = ow.Tasks()


class Weather(ow.Node):
    day = ow.Int(0, 10**6)


class Shout(ow.Event):
    who = ow.Ref()
    text = ow.Text(32)


class Move(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


def quiet_game(**options):
    """Nothing happens in it but joining."""
    game = ow.Game(
        "bazaar",
        entities=[Trader, Goat],
        events=[Shout],
        input=Move,
        state=Weather,
        size_m=SIZE_M,
        view_m=30,
        **options,
    )

    @game.on_join
    def enter(world, session):
        world.spawn(Trader, at=(50, 50), controller=session, notes={"title": session.name})

    return game


def busy_game():
    game = quiet_game()

    @game.on_start
    def populate(world):
        world.spawn_many(Trader, at=world.rng.uniform(0, SIZE_M, (20, 2)))
        for goat in world.spawn_many(Goat, at=world.rng.uniform(0, SIZE_M, (3, 2))):
            goat.tasks.start(ow.Wander())

    @game.system(ow.Phase.PHYSICS)
    def live(world, dt_s):
        traders = world.owned(Trader)
        traders.transform.x = (traders.transform.x + traders.ids % 3 * dt_s * 4) % SIZE_M
        world.state.day = world.tick // 10
        for _ in range(4):
            _act(world, world.rng, world.resource(list))

    return game


def _act(world, rng, stored):
    traders = list(world.owned(Trader))
    one, other = (traders[n] for n in rng.integers(len(traders), size=2))
    word, number = WORDS[rng.integers(len(WORDS))], int(rng.integers(100))
    match rng.integers(13):
        case 0:
            world.spawn(Trader, at=rng.uniform(0, SIZE_M, 2), notes={"friend": other})
        case 1 if len(traders) > 10 and one.controller is None:
            stored.append(world.store(one))
        case 2 if stored:
            world.restore(stored.pop(rng.integers(len(stored))))
        case 3:
            rules = [{}, {}, {"always": True}, {"hidden": True}, {"team": "red"}]
            one.visibility = ow.Visibility(**rules[number % 5])
        case 4:
            one.stats.score = int(rng.integers(-(2**51), 2**51))
            one.stats.aim, one.stats.armed = rng.uniform(-9, 9), number > 50
        case 5:
            one.stats.health, one.stats.mood = number, ["calm", "-angry", "asleep"][number % 3]
        case 6:
            one.notes.title, one.notes.extra = word, {word: [number, 1.0, b"\0"]}
        case 7:
            one.notes.friend = other
        case 8 if len(one.stock.wares) < 8:
            one.stock.wares.insert(0, Ware(name=word, price=number / 3, maker=other))
        case 9:
            one.stock.debts[word] = number
            del one.stock.wares[:1]
        case 10:
            for node in (one.purse, one.hand, one.brain):
                node.coins, node.diary, node.keys = number, f"secret {number}", [number % 10]
        case 11:
            world.emit(Shout(who=other, text=word), near=one)
        case 12:
            one.transform.y, one.transform.heading = rng.uniform(0, SIZE_M), number


def seen(scene, *, private=False):
    """What a world or a mirror holds, to the wire's precision, by the public names alone."""

    def is_there(entity):
        if entity is None or not entity.alive:
            return False
        rule = None if isinstance(scene, ow.Mirror) or private else entity.visibility
        return rule is None or not (rule.hidden or rule.team)

    def ref(entity):
        return entity.id if is_there(entity) else None

    def steps(value, step):
        return math.floor(value * (1 / step) + 0.5)

    def turn(angle, bits):
        return steps(angle % math.tau, math.tau / 2**bits) % 2**bits

    found = {"day": scene.state.day}
    for each in filter(is_there, scene.all("Trader")):
        stats, notes, at = each.stats, each.notes, each.transform
        purses = (each.purse, each.hand, each.brain) if private else ()
        found[each.id] = [
            [steps(at.x, 0.02), steps(at.y, 0.02), turn(at.heading, 12), each.controller_id],
            [stats.health, stats.score, turn(stats.aim, 8), stats.armed, stats.mood],
            [notes.title, repr(notes.extra), ref(notes.friend)],
            [[ware.name, steps(ware.price, 0.5), ref(ware.maker)] for ware in each.stock.wares],
            dict(each.stock.debts),
            [[purse.coins, purse.diary, list(purse.keys)] for purse in purses],
        ]
    for goat in scene.all("Goat"):
        at = goat.transform
        found[goat.id] = [steps(at.x, 0.1), steps(at.y, 0.1), [t.type_name for t in goat.tasks]]
    return found


def record(path, ticks, *, seed=1, private=False):
    """Play with players who come and go. Returns what the world held at each tick."""
    sim = ow.Simulation(busy_game(), seed=seed, record=path, record_private=private)
    states, clients = [seen(sim.world, private=private)], []
    for tick in range(1, ticks):
        if tick % 30 == 5:
            clients.append(sim.join(f"player {tick}"))
        if tick % 50 == 0:
            clients.pop(0).close()
        if tick % 40 == 20:
            sim.world.mark(f"=round {tick // 40}")
        sim.step()
        states.append(seen(sim.world, private=private))
    sim.stop()
    return states
