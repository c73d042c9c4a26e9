import pytest
from hamlet import HOME, IDLER, PLACES, Hamlet, written

import overworld as ow
from overworld.kits.damage import Damage, Health, hurt
from overworld.kits.minds import Minds, Persona, Place
from overworld.kits.navigation import Navigation, Walker
from overworld.kits.senses import disturb
from overworld.kits.terrain import Terrain, sketch
from overworld.trials.hashing import state_hash

KEEPER = IDLER + "secrets: [I cannot swim.]\nbelongings: {coins: 5}"


class Townsman(ow.Entity):
    transform = ow.Transform()
    persona = Persona()
    health = Health()
    walker = Walker()
    tasks = ow.Tasks()


def test_a_relationship_starts_at_zero_and_moves_with_deeds(tmp_path):
    hamlet = Hamlet(written(tmp_path, keeper=KEEPER))
    mind, ann = hamlet.mind, hamlet.guest("ann").session
    assert mind.relationship(ann).liking == 0
    mind.undergo("help", by=ann.avatar)
    assert mind.relationship(ann).liking == 0.3
    mind.undergo("drive_off", by=ann)
    assert mind.relationship(ann).liking == -0.2
    with pytest.raises(ValueError, match="Did you mean 'help'"):
        mind.undergo("halp", by=ann)


def test_closeness_unlocks_credit_and_a_secret_and_is_never_forgotten(tmp_path):
    hamlet = Hamlet(written(tmp_path, keeper=KEEPER), 2)
    mind, other = hamlet.society
    for _ in range(3):
        assert (mind.secret_for(other), mind.lend(other, "coins", 2)) == (None, False)
        mind.undergo("help", by=other)
    assert (mind.secret_for(other), mind.lend(other, "coins", 2)) == ("I cannot swim.", True)
    assert (mind["coins"], other.relationship(mind).debt) == (3, 2)
    assert "I cannot swim." in hamlet.minutes(1).society[1].recall(topic="secret")[0].text
    hamlet.sim.tune({"sky_speed": 86_400})
    hamlet.sim.run(seconds=60)
    assert [(it.topic, it.strength) for it in mind.recall(person=other)] == [("friendship", 1)]


def test_a_resident_borrows_only_from_one_who_is_close():
    hamlet = Hamlet(Minds.CHARACTERS / "villager.yaml", 2, places=[HOME, PLACES[2]])
    poor, rich = hamlet.society
    poor["coins"], poor["bread"], poor["hunger"], rich["coins"], rich["hunger"] = 0, 0, 0.65, 20, 0
    poor["aid"] = rich["aid"] = 0
    assert "borrow" not in hamlet.minutes(20).done
    for _ in range(3):
        rich.undergo("help", by=poor)
    assert hamlet.minutes(70).done[:3] == ["borrow", "buy_bread", "eat"]
    assert poor.relationship(rich).debt == 2


@pytest.mark.parametrize("are_friends", [True, False])
def test_rumour_and_trust_spread_through_friends(tmp_path, are_friends):
    hamlet = Hamlet(written(tmp_path, keeper=KEEPER), 2)
    victim, other = hamlet.society
    victim["extraversion"] = other["extraversion"] = 1
    for _ in range(2 * are_friends):
        other.undergo("help", by=victim)
    ann = hamlet.guest("ann", (120, 120)).session
    victim.undergo("drive_off", by=ann)
    heard = hamlet.minutes(50).society[1].recall(person=ann)
    rumour = [(f"ann drove {victim.name} off", True, 1)]
    assert [(it.text, it.is_hearsay, it.times) for it in heard] == (rumour if are_friends else [])
    assert (other.relationship(ann).trust < 0) == are_friends


def test_a_player_is_known_by_account_and_a_guest_for_one_session(tmp_path):
    hamlet = Hamlet(written(tmp_path, keeper=KEEPER))
    for login, is_known in ({"account": "ann"}, True), ({}, False):
        client = hamlet.guest("ann", **login)
        hamlet.mind.meet(client.session, "We spoke of the rain")
        client.close()
        again = hamlet.minutes(1).guest("ann", **login).session
        assert hamlet.mind.relationship(again).meetings == is_known
        assert bool(hamlet.mind.last_meeting(again)) == is_known


def test_a_crowd_of_strangers_does_not_displace_a_friend(tmp_path):
    mind = Hamlet(written(tmp_path, keeper=KEEPER)).mind
    mind.undergo("help", by=1000)
    for stranger in range(2000, 2200):
        mind.meet(stranger)
    assert len(mind.relationships()) == 64
    assert mind.relationship(1000).liking == 0.3


def test_nor_one_who_was_asked_in_vain(tmp_path):
    asker = "actions: {ask: {person: player, duration: 1min, utility: 1, asks: true}}"
    hamlet = Hamlet(written(tmp_path, asker=asker))
    miser = hamlet.guest("ann").session
    hope = hamlet.minutes(6).mind.relationship(miser).hope
    for stranger in range(2000, 2200):
        hamlet.mind.meet(stranger)
    assert hamlet.mind.relationship(miser).hope == hope < 0.5


def test_residents_move_in_and_out_and_die(tmp_path):
    kits = [Damage(), Navigation()]
    hamlet = Hamlet(written(tmp_path, keeper=KEEPER), 3, entity=Townsman, kits=kits).minutes(1)
    first, second, _ = society = hamlet.society
    hurt(hamlet.world, first.entity, 1000)
    hamlet.world.despawn(second.entity)
    assert len(hamlet.minutes(2).society) == 1
    assert society.mind(first.entity) is None
    hamlet.sim.tune({"residents": 4})
    assert society.add("keeper", name="Old Tom").entity.persona.name == "Old Tom"
    assert [mind.action for mind in hamlet.minutes(2).society] == ["idle"] * 5
    hamlet.sim.tune({"residents": 0})
    assert len(hamlet.minutes(2).society) == 0


def test_on_land_they_live_at_doors_and_walk_round_walls(tmp_path):
    doors, wall = [("door", 20.5, 50.5), ("door", 20.5, 60.5)], (40, 30, 44, 80)
    land = sketch(128, points=doors, places={"tavern": (70, 55)}, walls=[wall], height=3)
    drinker = "actions: {drink: {place: tavern, duration: 2hr, utility: 1}}"
    kits = [Terrain(land), Navigation()]
    hamlet = Hamlet(written(tmp_path, drinker=drinker), 2, entity=Townsman, kits=kits, places=None)
    at = hamlet.world.all(Townsman).transform
    assert sorted(zip(at.x, at.y, at.z, strict=True)) == [(20.5, 50.5, 3), (20.5, 60.5, 3)]
    hamlet.sim.tune({"sky_speed": 10})
    for _ in range(70):
        hamlet.sim.step()
        at = hamlet.world.all(Townsman).transform
        assert not ((at.x > 40) & (at.x < 44) & (at.y > 30) & (at.y < 80)).any()
    assert [mind.place for mind in hamlet.society] == ["the tavern"] * 2


def test_the_inspector_shows_a_mind():
    hamlet = Hamlet(Minds.CHARACTERS / "villager.yaml", 2).minutes(2)
    mind, other = hamlet.society
    mind.undergo("help", by=other)
    panel = dict(hamlet.game._panels)["Mind"](hamlet.world, mind.entity)
    assert panel["needs"] == mind.needs
    assert panel["plan"][-1].startswith(next(iter(panel["scores"])))
    assert "helped" in panel["memories"][0]
    assert other.name in panel["relationships"]


def lives(hamlet):
    return [
        (it.name, it.needs, it.customs, it.plan, it.relationships(), *memories(it))
        for it in hamlet.society
    ]


def memories(mind):
    return mind.recall(limit=1000), mind.working_memory, mind.short_term_memory


def test_a_world_that_is_saved_and_loaded_goes_on_like_one_that_never_stopped(tmp_path):
    def begun(save):
        hamlet = Hamlet(Minds.CHARACTERS, 8, decision=None, save=save)
        hamlet.mind.undergo("help", by=hamlet.society[1])
        hamlet.world.despawn(hamlet.society[7].entity)
        disturb(hamlet.world, "theft", (20, 50), heard_m=200)
        return hamlet.minutes(40)

    steady = begun(None).minutes(90)
    begun(tmp_path / "save.db").sim.stop()
    loaded = Hamlet(Minds.CHARACTERS, 8, decision=None, save=tmp_path / "save.db").minutes(90)
    assert lives(loaded) == lives(steady)
    assert loaded.society.measures() == steady.society.measures()
    assert state_hash(loaded.world) == state_hash(steady.world)
    loaded.sim.stop()


def test_a_save_keeps_every_kind_of_memory(tmp_path):
    def opened():
        return Hamlet(written(tmp_path, keeper=KEEPER), save=tmp_path / "save.db")

    hamlet = opened()
    for n in range(70):
        hamlet.mind.remember(f"day {n}", f"the wheel came off {n} times", feeling=0.3 + n / 100)
    hamlet.sim.tune({"sky_speed": 6 * 3600})
    hamlet.sim.run(seconds=3)
    assert hamlet.society._memories[0].episodes.words.cold_bytes
    hamlet.mind.remember("cat", "a cat went by", feeling=0)
    hamlet.society.knowledge.add("the cat", "belongs to", "nobody")
    hamlet.society.knowledge.remove("ale", "is served at", "the tavern")
    hamlet.society.knowledge.remove("the inn", "is in", "town")
    kept = memories(hamlet.mind), hamlet.society.knowledge.about()
    assert list(map(len, kept[0])) == [70, 7, 1]
    hamlet.sim.stop()
    loaded = opened()
    assert (memories(loaded.mind), loaded.society.knowledge.about()) == kept
    loaded.sim.stop()


def test_a_save_between_noticing_and_choosing_loses_no_choice(tmp_path):
    def opened(save):
        return Hamlet(Minds.CHARACTERS, 4, decision=None, hz=10, save=save)

    steady, stopped = opened(None), opened(tmp_path / "save.db")
    for hamlet in steady, stopped:
        while not hamlet.society._concerns:
            hamlet.sim.step()
    stopped.sim.stop()
    loaded = opened(tmp_path / "save.db")
    for hamlet in steady, loaded:
        hamlet.sim.step()
        assert all(mind.plan for mind in hamlet.society)
    assert lives(loaded.minutes(2)) == lives(steady.minutes(2))
    loaded.sim.stop()


def test_one_who_goes_between_noticing_and_choosing_is_left_out(tmp_path):
    hamlet = Hamlet(written(tmp_path, keeper=KEEPER), 2, hz=10)
    while not hamlet.society._concerns:
        hamlet.sim.step()
    hamlet.world.despawn(hamlet.mind.entity)
    assert [mind.action for mind in hamlet.minutes(1).society] == ["idle"]


def test_a_save_outlives_changes_to_the_files_and_the_places(tmp_path):
    hamlet = Hamlet(written(tmp_path, keeper=KEEPER), save=tmp_path / "save.db").minutes(3)
    hamlet.mind["coins"], name = 9, hamlet.mind.name
    hamlet.mind.remember("storm", "the great storm", feeling=-0.9)
    hamlet.society.set_stock("the inn", "glass_dirty", 7)
    hamlet.sim.stop()
    changed = "belongings: {hats: 2, coins: 1}\nactions: {doff: {duration: 5min, utility: 1}}"
    places = [Place("a barn", "home", (9, 9)), *PLACES]
    hamlet = Hamlet(written(tmp_path, hatter=changed), places=places, save=tmp_path / "save.db")
    mind = hamlet.minutes(10).mind
    assert (mind.name, mind.home, mind["coins"], mind["hats"]) == (name, "the hut", 9, 2)
    assert (mind.recall()[0].text, hamlet.done) == ("the great storm", ["doff"])
    assert hamlet.society.stocks("the inn")["glass_dirty"] == 7
    assert ("a barn", "is in", "town") in hamlet.society.knowledge
    hamlet.sim.stop()
