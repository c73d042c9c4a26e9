"""The kits that say that they can be split."""

import pytest

import overworld as ow
from overworld.kits.damage import Damage, Health, hurt
from overworld.kits.navigation import Navigation, Walker
from overworld.kits.sky import Sky
from overworld.kits.terrain import Terrain, sketch


class Person(ow.Entity):
    transform = ow.Transform()
    tasks = ow.Tasks()
    walker = Walker()
    health = Health()


def split(*kits, shards=2):
    game = ow.Game("split", entities=[Person], size_m=128, view_m=30, tick_hz=10)
    for kit in kits:
        game.use(kit)
    game.on_join(lambda world, session: world.spawn(Person, at=(120, 120), controller=session))
    sim = ow.Simulation(game, shards=shards)
    assert all(shard.worlds for shard in sim.shards)
    return sim


def owned(sim, entity_id):
    (found,) = [e for s in sim.shards if (e := s.world.get(entity_id)) and e.is_authority]
    return found


def test_every_shard_has_the_leads_time_and_weather_even_after_its_death():
    sim = split(Sky(speed=60), shards=3)
    Sky.of(sim.world).set_weather("rain", hours=100)
    sim.run(seconds=6)
    lead, follower = sorted(sim.shards, key=lambda shard: not shard.world.is_lead)[:2]
    with pytest.raises(ow.NotAuthority):
        Sky.of(follower.world).set_weather("clear")
    began_s = Sky.of(follower.world).time_s
    lead.kill()
    sim.run(seconds=5)
    assert Sky.of(sim.world).time_s == pytest.approx(began_s + 5 * 60, abs=12)
    sim.tune({"sky_speed": 0})
    sim.run(seconds=2)
    skies = [Sky.of(shard.world) for shard in sim.shards]
    assert {(sky.weather, sky.speed, sky.time_s) for sky in skies} == {("rain", 0, skies[0].time_s)}
    assert [len(shard.world.all("Calendar")) for shard in sim.shards] == [1, 1]


@pytest.mark.parametrize("mishap", [None, "drain", "kill"])
def test_a_walker_finds_its_way_round_a_wall_and_over_a_border(mishap):
    land = Terrain(sketch(128, walls=[(70, 0, 71, 40)]), preload_mb=0)
    sim = split(land, Navigation())
    sim.join("ann")
    walker_id = sim.world.spawn(Person, at=(50, 20)).id
    sim.run(seconds=1)
    assert all(Terrain.of(shard.world).things for shard in sim.shards if shard.world.sessions)
    owned(sim, walker_id).tasks.start(ow.GoTo((80, 20), speed_m_s=6))
    first = next(s for s in sim.shards if walker_id in s.world.owned(Person).ids)
    first.world.save()
    sim.run(seconds=1)
    if mishap:
        getattr(first, mishap)()
    sim.run(seconds=16)
    walker = owned(sim, walker_id)
    assert (walker.transform.x, walker.transform.y) == pytest.approx((80, 20), abs=1)
    assert walker.epoch > 0


def test_a_blow_over_a_border_lands_once_and_its_victim_comes_back():
    sim = split(Damage(respawn_s=2, respawn_at=lambda world, entity: (5, 5)))
    ann = sim.join("ann")
    sim.run(seconds=1)
    at = ann.session.avatar.transform
    at.x, at.y = 70, 70
    sim.run(seconds=1)
    (abroad,) = [shard.world for shard in sim.shards if not shard.world.sessions]
    for points in (40, 0):
        hurt(abroad, abroad.get(ann.me.id), 60)
        sim.run(seconds=0.5)
        assert ann.me.health.points == points
    sim.run(seconds=4)
    assert (ann.me.health.points, ann.session.avatar.transform.x) == (100, 5)
    assert abroad.sessions == [ann.session]
