import asyncio
import time

import pytest

import overworld as ow
from overworld.kits.markers import Guide
from overworld.kits.population import Presence
from overworld.kits.scripts import Commands, MissionEnded, Scripts


class Player(ow.Entity):
    transform = ow.Transform()
    guide = Guide()


class Crate(ow.Entity):
    transform = ow.Transform()


class Guard(ow.Entity, migration=ow.Migration.NEAREST):
    transform = ow.Transform()
    presence = Presence()
    tasks = ow.Tasks()


class Bell(ow.Event):
    strokes = ow.Int(0, 12)


def stage(*missions, offer=None, **settings):
    game = ow.Game("stage", entities=[Player, Crate, Guard], events=[Bell])
    scripts, endings = game.use(Scripts(**settings)), []
    for mission in missions:
        scripts.mission(**offer or {})(mission)
    game.on_join(lambda world, session: world.spawn(Player, at=(9, 9), controller=session))
    game.on_event(MissionEnded)(lambda world, it: endings.append((it.outcome, it.text)))
    return game, scripts, endings


def test_a_script_awaits_game_time_a_condition_and_an_event():
    log = []

    async def nap(mission):
        await mission.wait(2)
        return mission.time_s

    async def errand(mission):
        began_s = mission.time_s
        log.append(await nap(mission) - began_s)
        log.append(await mission.until(lambda: mission.time_s > 3 and "late"))
        log.append(await mission.until(lambda: False, timeout_s=1))
        log.append((await mission.event(Bell, lambda bell: bell.strokes > 1)).strokes)
        log.append(await mission.event(Bell, timeout_s=1))
        return "done"

    game, scripts, endings = stage(errand)
    sim = ow.Simulation(game)
    scripts.start(sim.world, "errand")
    sim.run(1)
    sim.world.stage = ow.Stage.PAUSED
    sim.run(5)
    assert log == []
    sim.world.stage = ow.Stage.RUNNING
    sim.run(5)
    for strokes in (1, 7, 9):
        sim.world.emit(Bell(strokes=strokes))
    sim.run(2)
    assert log == [pytest.approx(2), "late", None, 7, None]
    assert endings == [("passed", "done")]


@pytest.mark.parametrize("ending", ["returns", "fails", "is guarded", "raises", "is cancelled"])
def test_what_a_script_made_is_released_however_it_ends(ending):
    made, tidied = [], []

    class Bank(Commands):
        def lock(self):
            self.on_release("vault", lambda: tidied.append("vault"))

    async def heist(mission):
        made.extend(mission.entities.spawn(it, (12, 9)) for it in (Crate, Crate, Guard))
        mission.entities.keep(made[1])
        mission.entities.start(made[2], ow.Wander())
        mission.hud.say("Go!")
        mission.hud.mark("loot", made[0], route=True)
        mission.bank.lock()
        mission.fail_if(lambda: ending == "is guarded" and mission.time_s > 1.5, "caught")
        try:
            await mission.wait(2 if ending in ("returns", "fails", "raises") else 99)
            if ending == "fails":
                mission.fail("caught")
            assert ending == "returns"
        finally:
            tidied.append("finally")

    game, scripts, endings = stage(heist, commands={"bank": Bank})
    sim = ow.Simulation(game)
    ann = sim.join(takes_authority=True)
    mission = scripts.start(sim.world, "heist", [ann.session])
    sim.run(1)
    crate, kept, guard = made
    assert (ann.me.guide.text, list(ann.me.guide.blips)) == ("Go!", ["loot"])
    assert (guard.presence.origin, guard.is_authority) == ("script", False)
    if ending == "is cancelled":
        scripts.cancel(sim.world, mission)
    if ending == "raises":
        with pytest.raises(AssertionError, match="in the script 'heist'"):
            sim.run(2)
    sim.run(2)
    outcome = {"returns": "passed", "is cancelled": "cancelled"}.get(ending, "failed")
    assert [it[0] for it in endings] == [it.outcome for it in ann.take_events()] == [outcome]
    assert (crate.alive, kept.alive, guard.presence.origin) == (False, True, "ambient")
    assert (list(guard.tasks), tidied) == ([], ["finally", "vault"])
    assert (ann.me.guide.text, len(ann.me.guide.blips), ann.me.guide.route) == ("", 0, None)


def test_a_script_that_awaits_the_event_loop_is_told_so_and_others_go_on():
    async def wrong(mission):
        await asyncio.sleep(0)

    async def right(mission):
        pass

    game, scripts, endings = stage(wrong, right)
    sim = ow.Simulation(game)
    for name in ("wrong", "right"):
        scripts.start(sim.world, name)
    with pytest.raises(TypeError, match="can await only"):
        sim.step()
    assert [outcome for outcome, _ in endings] == ["failed", "passed"]


async def test_a_slow_script_is_reported_by_name(caplog):
    async def dawdler(mission):
        time.sleep(0.02)  # noqa: ASYNC251

    game, scripts, endings = stage(dawdler)
    async with ow.serve(game, port=0) as server, ow.connect(server.url) as client:
        scripts.start(server.world, "dawdler")
        async for _ in client.ticks():
            if endings:
                break
    assert "The script 'dawdler'" in caplog.text


def journey(starts):
    async def quest(mission):
        starts.append((mission.checkpoint, mission.data["gold"], len(mission.players)))
        if not mission.checkpoint:
            mission.reach("met", gold=[5], guard=mission.entities.spawn(Guard, (20, 20)))
        mission.data["gold"].append(99)
        mission.entities.spawn(Crate, (30, 30))
        await mission.event(Bell)

    return stage(quest, resume_s=10)


def test_after_a_load_a_mission_restarts_from_its_checkpoint_when_its_player_is_back(tmp_path):
    game, scripts, endings = journey(starts := [])
    sim = ow.Simulation(game, save=tmp_path / "quest.db")
    scripts.start(sim.world, "quest", [sim.join("ann").session], gold=0)
    sim.run(1)
    sim.stop()

    sim = ow.Simulation(game, save=tmp_path / "quest.db")
    sim.join("bob")
    sim.run(1)
    assert (len(starts), len(sim.world.all(Crate)), len(sim.world.all(Guard))) == (1, 0, 1)
    sim.join("ann")
    sim.run(1)
    assert starts == [("", 0, 1), ("met", [5, 99], 1)]
    assert (len(sim.world.all(Crate)), len(sim.world.all(Guard))) == (1, 1)
    sim.world.emit(Bell())
    sim.run(1)
    assert (endings, sim.world.all(Guard)[0].presence.origin) == ([("passed", "")], "ambient")
    sim.stop()


def test_a_mission_whose_players_never_come_back_is_cancelled():
    game, scripts, endings = journey([])
    sim = ow.Simulation(game)
    scripts.start(sim.world, "quest", [(ann := sim.join("ann")).session], gold=0)
    sim.run(1)
    ann.close()
    sim.run(9)
    assert endings == []
    sim.run(2)
    assert endings == [("cancelled", "")]


def test_a_shared_mission_starts_when_two_stand_at_its_place_and_one_can_rejoin():
    async def raid(mission):
        mission.hud.say("Ring the bell.")
        for key in ("bell", "door"):
            mission.hud.mark(key, (90, 9), route=key == "bell")
        mission.hud.mark("crate", crate := mission.entities.spawn(Crate, (70, 9)))
        mission.hud.mark("secret", (80, 9), to=mission.players[0])
        mission.hud.unmark("door")
        mission.entities.remove(crate)
        await mission.event(Bell)

    game, scripts, endings = stage(raid, offer={"at": (50, 9), "players": 2, "label": "Raid"})
    sim = ow.Simulation(game)
    ann, bob = sim.join("ann"), sim.join("bob")
    ann.session.avatar.transform.x = 50
    sim.run(1)
    assert (ann.me.guide.text, scripts.running(sim.world)) == ("Raid: waiting for 1 more.", [])
    assert bob.me.guide.blips["start raid"].label == "Raid"
    bob.session.avatar.transform.x = 51
    sim.run(1.5)
    (mission,) = scripts.running(sim.world, bob.session)
    assert (len(mission.players), list(bob.me.guide.blips)) == (2, ["bell"])
    bob.close()
    sim.run(1)
    assert len(mission.players) == 1
    (bob := sim.join("bob")).session.avatar.transform.x = 51
    sim.run(1)
    assert (len(mission.players), bob.me.guide.text) == (2, "Ring the bell.")
    assert (list(bob.me.guide.blips), list(bob.me.guide.route)) == (["bell"], [51, 9, 90, 9])
    sim.world.emit(Bell())
    sim.run(2)
    assert (endings, scripts.running(sim.world)) == ([("passed", "")], [])


def test_mistakes_are_named():
    async def lost(mission):
        mission.hood.say("Hello")

    game, scripts, _ = stage(lost)
    with pytest.raises(ow.DeclarationError, match="must be an `async def`"):
        scripts.mission()(lambda mission: None)
    sim = ow.Simulation(game)
    with pytest.raises(ValueError, match="Did you mean 'lost'"):
        scripts.start(sim.world, "lots")
    with pytest.raises(TypeError, match="a save cannot hold"):
        scripts.start(sim.world, "lost", key=object())
    scripts.start(sim.world, "lost")
    with pytest.raises(AttributeError, match="no subject 'hood'"):
        sim.step()
    with pytest.raises(ow.DeclarationError, match="with brackets"):
        scripts.mission(lost)
    for at, cause in (("bank", "no place 'bank'"), ((-5, 9), "outside the world"), (7, "a place")):
        with pytest.raises(ow.DeclarationError, match=f"the mission lost: .*{cause}"):
            ow.Simulation(stage(lost, offer={"at": at})[0])
