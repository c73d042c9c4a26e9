"""Whatever a game does, in whatever order, its clients end up with what the server has."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule
from smallgames import CENTRE, FAR, Bark, Dog, hero_game

import overworld as ow

picks = st.integers(0, 30)
places = st.sampled_from([CENTRE, (550, 500), FAR])
RULES = [{}, {"hidden": True}, {"always": True}, {"team": "red"}]


class RandomPlay(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.sim = ow.Simulation(hero_game(budget_bytes_per_s=400))
        self.world, self.records, self.emitted = self.sim.world, [], 0
        self.unheard = {}
        self.join()

    def entity(self, pick):
        everyone = [entity for group in self.world.having(ow.Transform) for entity in group]
        return everyone[pick % len(everyone)] if everyone else self.world.spawn(Dog)

    def client(self, pick):
        return list(self.unheard)[pick % len(self.unheard)]

    @rule()
    def join(self):
        self.unheard[self.sim.join()] = []

    @precondition(lambda self: len(self.unheard) > 1)
    @rule(pick=picks, is_kicked=st.booleans())
    def leave(self, pick, is_kicked):
        del self.unheard[client := self.client(pick)]
        (client.session.kick if is_kicked else client.close)()

    @rule(at=places, owner=picks, count=st.integers(1, 12))
    def spawn(self, at, owner, count):
        self.world.spawn_many(Dog, count, at=at, collar={"owner": self.entity(owner)})

    @rule(pick=picks)
    def despawn(self, pick):
        self.world.despawn(self.entity(pick))

    @rule(pick=picks)
    def store(self, pick):
        self.records.append(self.world.store(self.entity(pick)))

    @precondition(lambda self: self.records)
    @rule()
    def restore(self):
        self.world.restore(self.records.pop())

    @rule(pick=picks, to=places)
    def move(self, pick, to):
        transform = self.entity(pick).transform
        transform.x, transform.y = to

    @rule(pick=picks, options=st.sampled_from(RULES))
    def show(self, pick, options):
        self.entity(pick).visibility = ow.Visibility(**options)

    @rule(pick=picks, player=st.none() | picks)
    def hand_over(self, pick, player):
        self.entity(pick).controller = None if player is None else self.client(player).session

    @rule(player=picks, pick=st.none() | picks, team=st.sampled_from([None, "red"]))
    def look(self, player, pick, team):
        session = self.client(player).session
        session.avatar, session.team = None if pick is None else self.entity(pick), team

    @rule(pick=picks)
    def emit(self, pick):
        self.emitted += 1
        entity = self.entity(pick)
        self.world.emit(Bark(n=self.emitted, by=entity))
        for unheard in self.unheard.values():
            unheard.append((self.emitted, entity))

    @rule()
    def step(self):
        self.sim.step()
        for client, unheard in self.unheard.items():
            for event, (n, entity) in zip(client.take_events(), unheard, strict=True):
                assert event.n == n
                assert event.by is None or event.by.id == entity.id
            unheard.clear()
            avatar = client.session.avatar
            assert client.me is None or avatar is None or client.me.id == avatar.id

    def teardown(self):
        self.step()
        self.sim.assert_converged()
        for client in self.unheard:
            avatar = client.session.avatar
            assert (client.me and client.me.id) == (avatar and avatar.id)


TestRandomPlay = RandomPlay.TestCase
TestRandomPlay.settings = settings(max_examples=30, stateful_step_count=30, deadline=None)
