"""Every snapshot of a random world, byte for byte against the slow twins of the kernels."""

import math
from collections import Counter

import msgpack
import pytest
from twins import depot, reference, zoo
from twins.chaos import Chaos
from twins.published import Publisher
from twins.raw_client import RawClient
from twins.sender import Sender

import overworld as ow
from replication.netobjects.decoder import Decoder
from replication.netobjects.schema import Schema
from replication.netobjects.snapshot import read_snapshot
from replication.netobjects.store import Store

TICKS = 120
LIMITS = ow.Limits(unacked_bytes=300)
TIGHT = (20, 400, 900, 2500)
TIERS = {10: 10, 22: 4}

# The budgets, the rate tiers, the chance of a stall in a tick, and the cases that must come up
WEATHER = {
    "roomy": ((math.inf,), {}, 0, {"ref shown", "ref withheld"}),
    "tiers": ((math.inf,), TIERS, 0, {"held by tier"}),
    "tight": (TIGHT, {}, 0, {"held by budget", "debt", "long resync"}),
    "stalls": ((3000, math.inf), {}, 0.05, {"paced"}),
    "all": ((*TIGHT, math.inf), TIERS, 0.03, {"paced", "held by tier", "held by budget"}),
}


class Player:
    """A raw client, the twin of its sender, and the real decoder fed with the same bytes."""

    def __init__(self, sim, chaos, publisher, options):
        self.client = RawClient(sim, audit=True)
        self.client.session.budget_bytes_per_s = chaos.random.choice(chaos.budgets)
        sim.world.spawn(zoo.Animal, at=chaos.point(), controller=self.client.session)
        self.twin = Sender(self.client, publisher, options, LIMITS)
        self.store = Store(Schema.from_description(self.client.welcome["schema"]), is_mirror=True)
        self.decoder = Decoder(self.store)
        self.stalled_ticks = 0

    def check_decoder(self):
        for message in self.client.messages:
            if message[0] == 17:
                self.decoder.apply(read_snapshot(message))
                self.decoder.finish()
        self.client.messages.clear()
        if self.twin.is_synced and len(self.client.snapshots) % 4 == 0:
            assert reference.values_in(self.client.mirror) == values_in(self.store)


def values_in(store):
    values = {}
    for table in store.tables:
        for lane in table.layout.lanes:
            column = table.objects.get(lane.index, table.columns[lane.index])[: table.count]
            for entity_id, cell in zip(table.ids.tolist(), column.tolist(), strict=False):
                if lane.field.is_container:
                    sent = cell.as_sent()
                    listed = sorted(sent.items()) if isinstance(sent, dict) else sent
                    values[entity_id, lane.path] = reference.unpack(msgpack.packb(listed))
                    continue
                is_enum = isinstance(lane.field, ow.Enum)
                values[entity_id, lane.path] = lane.field.choices[cell] if is_enum else cell
    return values


def run(seed, weather, ticks=TICKS, make_game=zoo.make_game, chaos_class=Chaos):
    budgets, tiers, stall_chance, _ = WEATHER[weather]
    options = {"leave_ratio": 1.25, "rate_tiers": tiers}
    sim = ow.Simulation(make_game(**options), seed=seed, limits=LIMITS)
    chaos, publisher = chaos_class(sim.world, seed, budgets), Publisher(sim.world)
    players, seen, random = [], Counter(), chaos.random
    for _ in range(ticks):
        if len(players) < 2 or (len(players) < 5 and random.random() < 0.06):
            players.append(Player(sim, chaos, publisher, options))
        chaos.stir()
        if not chaos.cited and random.random() < 0.03:
            players.pop(random.randrange(len(players))).client.close()
        for player in players:
            player.stalled_ticks -= 1
            if player.stalled_ticks < 0 and random.random() < stall_chance:
                player.stalled_ticks = random.choice([5, 20, 50])
            is_stalled = player.stalled_ticks > 0
            player.client.acknowledge(player.client.acknowledged if is_stalled else None)
        sim.step()
        publisher.publish(chaos.cited)
        for player in players:
            player.twin.check(chaos.cited)
            player.check_decoder()
            assert all(player.client.audits)
            seen += player.twin.seen + Counter(audits=len(player.client.audits))
    return seen


@pytest.mark.parametrize("weather", WEATHER)
def test_the_kernels_send_and_decode_what_their_twins_do(weather):
    first_seed = 100 * list(WEATHER).index(weather)
    seen = sum((run(seed, weather) for seed in range(first_seed, first_seed + 3)), Counter())
    assert set(seen) >= {"audits", *WEATHER[weather][-1]}


@pytest.mark.parametrize("weather", ["roomy", "all"])
def test_containers_and_shown_nodes_are_sent_as_the_twins_send_them(weather):
    runs = (run(seed, weather, TICKS, depot.make_game, depot.DepotChaos) for seed in range(2))
    cases = {"audits", "node shown", "item's ref shown", "item's ref withheld"}
    assert set(sum(runs, Counter())) >= cases | WEATHER[weather][-1]
