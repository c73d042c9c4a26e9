"""A game with an entity type for each policy of migration, and ways to upload by hand."""

import overworld as ow
from netcore.messages import Kind, pack_message

SPEED_M_S = 10


class Body(ow.Node):
    pace_m_s = ow.Float(0, 100)
    bites = ow.Int(0, 1_000_000)
    log = ow.Data(8192, default=[])
    friend = ow.Ref()


class Memory(ow.Node, audience=ow.Audience.NEXT_AUTHORITY):
    bones = ow.Int(0, 1000)


class Secret(ow.Node, audience=ow.Audience.SERVER):
    word = ow.Text()


class Leash(ow.Node, audience=ow.Audience.CONTROLLER):
    word = ow.Text()


class Papers(ow.Node, portable=False):
    price = ow.Int(0, 1000)
    owner = ow.Text()


class Player(ow.Entity):
    transform = ow.Transform()


class Dog(ow.Entity, migration=ow.Migration.NEAREST):
    transform = ow.Transform(max_speed_m_s=SPEED_M_S)
    body = Body()
    memory = Memory()
    secret = Secret()
    leash = Leash()
    papers = Papers()
    tasks = ow.Tasks()


class Cart(Dog, migration=ow.Migration.ON_REQUEST):
    pass


class Drone(Dog, migration=ow.Migration.PINNED):
    pass


class Statue(Dog, migration=ow.Migration.SERVER):
    pass


class Bite(ow.Message):
    number = ow.Int(0, 1_000_000)
    by = ow.Ref()


class Brand(ow.Message):
    """Its handler is not portable."""

    number = ow.Int(0, 1_000_000)


class Whistle(ow.Message):
    """It has no handler, and only wakes tasks."""


class Thunder(ow.Event):
    pass


class Dig(ow.Task, priority=10, portable=True):
    holes = ow.Int(0, 60_000)

    def update_authority(self, dog, world):
        self.holes += 1
        return ow.Sleep(seconds=0.5)


class Listen(ow.Task, portable=True):
    heard = ow.Int(0, 1000)

    def update_authority(self, dog, world):
        self.heard += self.woken_by is not None
        return ow.Sleep(event=(Whistle, Thunder))


class Breed(ow.Task, priority=20):
    def update_authority(self, dog, world):
        world.spawn(Statue, at=(1, 1))


def note(world, dog, message):
    dog.body.bites += 1
    dog.body.log = [*dog.body.log, message.number]


def make_game(**options):
    game = ow.Game(
        "kennel",
        entities=[Player, Dog, Cart, Drone, Statue],
        events=[Thunder],
        tasks=[Dig, Listen, Breed],
        **options,
    )
    game.on_message(Bite, portable=True)(note)
    game.on_message(Brand)(note)

    @game.system(ow.Phase.PHYSICS, portable=True)
    def trot(world, dt_s):
        for dogs in world.having(Body):
            dogs.transform.x += dogs.body.pace_m_s * dt_s

    return game


def join(sim, name="ann", at=(500, 500), *, takes_authority=True, **faults):
    """A player, whose link has its faults from the moment that it is in."""
    client = sim.join(name, takes_authority=takes_authority, link=ow.Link())
    for fault, value in faults.items():
        setattr(client.link, fault, value)
    sim.world.spawn(Player, at=at, controller=client.session)
    return client


def lent_dog(game=None, *, latency_ms=0, limits=None, **nodes):
    """A simulation, a client, and the server's handle to a dog that the client holds."""
    sim = ow.Simulation(game or make_game(), limits=limits)
    ann = join(sim, latency_ms=latency_ms)
    dog = sim.world.spawn(Dog, at=(510, 500), **nodes)
    sim.run(1)
    assert holds(ann, dog)
    return sim, ann, dog


def holds(client, entity):
    """Whether both ends agree that the client is the entity's authority."""
    copy = client.world.get(entity.id)
    return entity.authority_id == client.session_id and copy is not None and copy.is_authority


def write(entity, fields, *, epoch=None, applied=0):
    """One write of an upload, from steps by path."""
    lanes = {lane.path: lane.index for lane in entity._table.layout.lanes}
    sent = {lanes.get(path, path): value for path, value in fields.items()}
    return [entity.id, entity.epoch if epoch is None else epoch, applied, sent]


def upload(client, *writes, accepted=(), requests=(), releases=()):
    client._uplink.link.send(pack_message(Kind.UPLOAD, [writes, accepted, requests, releases]))


def overhear(client):
    """A growing record of every byte of the snapshots that a client gets."""
    heard, on_snapshot = bytearray(), client._uplink.on_snapshot
    client._uplink.on_snapshot = lambda message: (heard.extend(message), on_snapshot(message))
    return heard
