"""Seeded, random changes to a zoo: all that a game can do to its entities and sessions."""

import math
import random

import numpy as np
from twins.zoo import SIZE_M, TYPES, Animal, Bird, Board, Mood, Rock, Seen

import overworld as ow

TEAMS = [None, "red", "blue"]
MOST_ENTITIES = 90


class Chaos:
    def __init__(self, world, seed, budgets=(math.inf,)):
        self.world = world
        self.random = random.Random(seed)
        self.budgets = budgets
        self.cited = {}  # for each id in this tick's events, its visibility and whose it is
        self._stored = []

    def stir(self):
        self.cited = {}
        self.drift()
        acts = [self.spawn, self.swarm, self.despawn, self.cull, self.teleport, self.store]
        acts += [self.restore, self.hide, self.hand_over, self.adjust_session]
        acts += [self.write] * 8
        for act in self.random.choices(acts, k=self.random.choice([0, 2, 12])):
            act()
        if self.random.random() < 0.2 and (entity := self.pick()):
            self.world.emit(Seen(who=entity))
            owners = [
                s for s in self.world.sessions if s is entity.controller or s.avatar == entity
            ]
            self.cited[entity.id] = entity.visibility, owners
            if self.random.random() < 0.2:
                self.world.despawn(entity)

    def pick(self, *types):
        selection = self.world.all(self.random.choice(types or TYPES))
        return selection[self.random.randrange(len(selection))] if len(selection) else None

    def point(self):
        return self.random.uniform(0, SIZE_M), self.random.uniform(0, SIZE_M)

    def drift(self):
        for selection in self.world.having(ow.Transform):
            shape, reach_m = (2, len(selection)), self.random.choice([0, 0.3, 0.3, 4])
            moves = self.world.rng.uniform(-reach_m, reach_m, shape)
            moves *= self.world.rng.random(len(selection)) < 0.6
            selection.transform.x += moves[0]
            selection.transform.y += moves[1]

    def spawn(self):
        kind = self.random.choice([Animal, *TYPES])
        self.world.spawn(kind, at=None if kind is Board else self.point())

    def swarm(self):
        if self.world.entity_count < MOST_ENTITIES:
            points = np.array([self.point() for _ in range(self.random.choice([3, 10, 70]))])
            self.world.spawn_many(self.random.choice([Bird, Rock]), at=points)

    def despawn(self):
        if entity := self.pick():
            self.world.despawn(entity)

    def cull(self):
        self.world.despawn(self.world.all(self.random.choice([Bird, Rock]))[::5])

    def teleport(self):
        if entity := self.pick(Animal, Bird, Rock):
            entity.transform.x, entity.transform.y = self.point()

    def store(self):
        entity = self.pick()
        if entity and all(entity != session.avatar for session in self.world.sessions):
            self._stored.append(self.world.store(entity))
            if self.random.random() < 0.4:
                self.world.restore(self._stored.pop())

    def restore(self):
        if self._stored:
            self.world.restore(self._stored.pop(0))

    def hide(self):
        if entity := self.pick():
            entity.visibility = ow.Visibility(
                always=self.random.random() < 0.3,
                hidden=self.random.random() < 0.3,
                team=self.random.choice(TEAMS),
            )

    def hand_over(self):
        if entity := self.pick():
            entity.controller = self.random.choice([None, *self.world.sessions])

    def adjust_session(self):
        if sessions := self.world.sessions:
            choices = {
                "team": TEAMS,
                "view_m": [0, 15, 30, 45, math.inf],
                "avatar": [None, self.pick()],
                "viewpoint": [None, self.point()],
                "budget_bytes_per_s": self.budgets,
            }
            name = self.random.choice(list(choices))
            setattr(self.random.choice(sessions), name, self.random.choice(choices[name]))

    def write(self):
        entity, choice = self.pick(Animal, Animal, Board, Rock), self.random.choice
        if entity is None:
            return
        text = choice(
            ["", "untitled", "é😀" * self.random.randrange(60), str(self.random.random())]
        )
        target = choice([None, entity, self.pick(), self.pick()])
        writes = []
        if isinstance(entity, Animal | Board):
            items = choice([None, [1, 2], {"a": [b"\0", 1.5], 7: text}])
            writes += [(entity.notes, {"title": text, "items": items, "friend": target})]
        pouch = {"coins": self.random.randrange(10**6), "diary": text, "target": target}
        if isinstance(entity, Animal | Rock):
            writes += [(entity.gear, {"level": choice([0, 9])}), (entity.gear.pouch, pouch)]
            writes += [(entity.transform, {"z": choice([0, -3.5]), "heading": choice([0, 9.1])})]
        if isinstance(entity, Animal):
            stats = {
                "health": self.random.randrange(101),
                "score": choice([0, -(2**51), 2**51, 77]),
                "speed": self.random.uniform(-5, 5),
                "aim": choice([math.pi, -math.pi, -1e-20, self.random.uniform(-50, 50)]),
                "armed": choice([True, False]),
                "mood": choice(list(Mood)),
            }
            writes += [(entity.stats, stats), (entity.brain, pouch), (entity.plans, pouch)]
            writes += [(entity.gossip, pouch)] * 3
        node, values = choice(writes)
        for name in self.random.sample(list(values), self.random.randint(1, len(values))):
            setattr(node, name, values[name])
