"""The zoo with chests in it, which have every kind of container, and random edits to those."""

from twins import zoo
from twins.chaos import Chaos

import overworld as ow


class Thing(ow.Item):
    aim = ow.Angle(bits=8)
    count = ow.Int(0, 999, default=1)
    extra = ow.Data(max_bytes=32)
    is_new = ow.Bool()
    label = ow.Text(max_chars=8)
    maker = ow.Ref()
    mood = ow.Enum(zoo.Mood)
    weight = ow.Float(0, 10, step=0.25)


class Shelf(ow.Node):
    digits = ow.List(ow.Int(0, 3), max_items=12, default=[1, 2])
    things = ow.List(Thing, max_items=12)
    friends = ow.List(ow.Ref(), max_items=12)
    by_name = ow.Map(Thing, max_items=4)
    by_number = ow.Map(ow.Text(4), max_items=4, key=ow.Int(-3, 3), default={0: "none"})
    coins = ow.Int(0, 99)


class Drawer(Shelf, audience=ow.Audience.SHOWN):
    tray = Shelf()


class Chest(ow.Entity):
    transform = ow.Transform()
    lid = Shelf()
    drawer = Drawer()
    pocket = Shelf(audience=ow.Audience.CONTROLLER)


CONTAINERS = ("digits", "things", "friends", "by_name", "by_number")


def make_game(**options):
    options = {"size_m": zoo.SIZE_M, "view_m": 30, **options}
    return ow.Game("depot", entities=[*zoo.TYPES, Chest], events=[zoo.Seen], **options)


def shelves(chest):
    """By path. On a clone, one that is not present is None."""
    tray = chest.drawer and chest.drawer.tray
    return {"lid": chest.lid, "drawer": chest.drawer, "drawer.tray": tray, "pocket": chest.pocket}


def random_item(random, name, target):
    choice = random.choice
    if name in ("things", "by_name"):
        return Thing(
            count=random.randrange(3),
            extra=choice([None, 1, True, {"a": [b"\0"]}]),
            is_new=choice([True, False]),
            label=choice(["", "é😀"]),
            maker=choice([None, target]),
            mood=choice(list(zoo.Mood)),
            weight=random.randrange(41) / 4,
        )
    return {"digits": random.randrange(4), "friends": target, "by_number": choice("xyz")}[name]


def random_edit(random, name, target):
    """A function that makes the same change to a container as to a plain list or dict."""
    items = [random_item(random, name, target) for _ in range(random.randint(1, 5))]
    if name.startswith("by_"):
        keys = random.sample(range(-3, 4) if name == "by_number" else "abcdé😀", len(items))
        edits = [
            lambda held: held.__setitem__(keys[0], items[0]),
            lambda held: held.__delitem__(keys[0]),
            lambda held: held.pop(keys[0], None),
            lambda held: held.setdefault(keys[0], items[0]),
            lambda held: held.update(zip(keys, items, strict=True)),
        ]
    else:
        at = random.randint(-6, 6)
        part = slice(at, random.choice([None, 3, -1]), random.choice([None, None, 2, -1]))
        edits = [
            lambda held: held.append(items[0]),
            lambda held: held.extend(items),
            lambda held: held.insert(at, items[0]),
            lambda held: held.__setitem__(at, items[0]),
            lambda held: held.__setitem__(part, items),
            lambda held: held.__delitem__(part),
            lambda held: held.pop(at),
            lambda held: held.reverse(),
            lambda held: held.sort(key=lambda item: getattr(item, "count", 0), reverse=at > 0),
        ]
    return random.choice([*edits * 4, lambda held: held.clear()])


class DepotChaos(Chaos):
    def stir(self):
        if len(self.world.all(Chest)) < 4:
            self.world.spawn(Chest, at=self.point())
        for _ in range(self.random.choice([0, 2, 9])):
            self.random.choice([self.edit] * 4 + [self.show])(self.pick(Chest))
        super().stir()

    def pick(self, *types):
        return super().pick(*types or [*zoo.TYPES, Chest])

    def edit(self, chest):
        shelf = self.random.choice(list(shelves(chest).values()))
        name, shelf.coins = self.random.choice(CONTAINERS), self.random.choice([0] * 9 + [7])
        try:
            random_edit(self.random, name, self.pick())(getattr(shelf, name))
        except (LookupError, ValueError):
            return

    def show(self, chest):
        node = self.random.choice([chest.drawer, chest.pocket])
        for session in self.random.sample(list(self.world.sessions), len(self.world.sessions) // 2):
            self.random.choice([node.show_to, node.show_to, node.hide_from])(session)
