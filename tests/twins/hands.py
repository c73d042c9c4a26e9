"""A small game with a hand of cards."""

import overworld as ow


class Card(ow.Item):
    rank = ow.Int(1, 13)
    owner = ow.Ref()
    worth = ow.Float(0, 10, step=0.5)


class Hand(ow.Node):
    cards = ow.List(Card, max_items=5)
    counts = ow.Map(ow.Int(0, 9), max_items=2, key=ow.Enum("wood", "iron", "gold"))
    numbers = ow.List(ow.Int(0, 10**6), max_items=2000)
    by_name = ow.Map(ow.Int(0, 10**6), max_items=2000)


class Player(ow.Entity):
    transform = ow.Transform()
    hand = Hand()


def cards(*ranks):
    return [Card(rank=rank) for rank in ranks]


def make_game(**options):
    return ow.Game("cards", entities=[Player], size_m=500, view_m=50, **options)


def table(**options):
    sim = ow.Simulation(make_game(), seed=1)
    ann = sim.join("ann", **options)
    ann.session.viewpoint = 0, 0
    player = sim.world.spawn(Player, hand={"cards": cards(1, 2, 3), "counts": {"gold": 1}})
    sim.step()
    return sim, ann, player
