import numpy as np

import overworld as ow
from overworld.kits.markers import Guide, Markers
from overworld.kits.terrain import Road, Terrain, sketch

LAND = sketch(512, roads=[Road([(50, 50), (450, 50)]), Road([(400, 20), (400, 450)])])


class Player(ow.Entity):
    transform = ow.Transform()
    guide = Guide()


def errand():
    game = ow.Game("errand", entities=[Player], size_m=512, view_m=50)
    game.use(Terrain(LAND))
    markers, sim = game.use(Markers()), ow.Simulation(game)
    ann = sim.join()
    return sim, markers, ann, sim.world.spawn(Player, at=(60, 50), controller=ann.session)


def test_a_line_is_shown_for_its_time_and_to_its_player_alone():
    sim, markers, ann, player = errand()
    bob = sim.join()
    bob.session.viewpoint = (60, 50)
    markers.say(sim.world, player, "first", seconds=1)
    markers.say(sim.world, player, "x" * 300, seconds=2)
    sim.run(1.5)
    assert (ann.me.guide.text, bob.world.get(player.id).guide) == ("x" * 240, None)
    sim.run(1)
    assert ann.me.guide.text == ""


def test_a_blip_follows_an_entity_that_is_out_of_scope_and_goes_with_it():
    sim, markers, ann, player = errand()
    thief = sim.world.spawn(Player, at=(400, 400))
    markers.mark(sim.world, player, "thief", thief, route=True)
    thief.transform.x = 300
    sim.run(1)
    assert (ann.world.get(thief.id), ann.me.guide.blips["thief"].x) == (None, 300)
    sim.world.despawn(thief)
    sim.run(1)
    assert (len(ann.me.guide.blips), ann.me.guide.route) == (0, None)


def test_the_route_keeps_to_the_roads_and_is_found_again_after_straying():
    sim, markers, ann, player = errand()
    markers.mark(sim.world, player, "goal", (402, 400), route=True)
    sim.run(1)
    x, y = np.reshape(ann.me.guide.route, (-1, 2)).T
    assert 3 <= len(x) < 12
    assert ((abs(y - 50) < 9) | (abs(x - 400) < 9)).all()
    assert (x[-1], y[-1]) == (402, 400)
    player.transform.x, player.transform.y = 300, 300
    sim.run(1)
    assert list(ann.me.guide.route[:2]) == [300, 300]


def test_the_route_to_what_is_a_few_steps_away_is_straight():
    sim, markers, ann, player = errand()
    player.transform.x, player.transform.y = 100, 60
    markers.mark(sim.world, player, "goal", (80, 60), route=True)
    sim.run(1)
    assert list(ann.me.guide.route) == [100, 60, 80, 60]
