import asyncio
import importlib
import sys
import time

import pygame
import pytest

import campfire.game
import overworld as ow
from campfire.game import CHEST_AT, FIRE_AT, FUEL_S, PACK_HOLDS, Find, Put, Take, game


def stand(sim, client, place):
    client.session.avatar.transform.x, client.session.avatar.transform.y = place
    sim.step()


def test_what_one_camper_stores_another_can_burn():
    sim = ow.Simulation(game)
    ann, bob = sim.join("ann"), sim.join("bob")
    sim.world.spawn_many(Find, PACK_HOLDS + 1, at=(20, 14), stuff={"kind": "wood"})
    stand(sim, ann, (20, 14))
    assert ann.me.pack.counts == {"wood": PACK_HOLDS}

    stand(sim, ann, CHEST_AT)
    ann.command(Put())
    sim.step()
    assert ann.world.all("Chest")[0].pack.counts == {"wood": PACK_HOLDS}
    assert bob.world.all("Chest")[0].pack is None

    too_far = bob.command(Take())
    sim.step()
    with pytest.raises(ow.CommandError, match="beside the chest"):
        too_far.result()
    stand(sim, bob, CHEST_AT)
    bob.command(Take())
    sim.step()
    stand(sim, bob, FIRE_AT)
    left_s = sim.world.state.left_s
    bob.command(Put())
    sim.step()
    assert ann.world.state.left_s == left_s + FUEL_S["wood"]
    assert bob.me.pack.counts == {"wood": PACK_HOLDS - 1}
    sim.assert_converged()


def play_until(window, is_done, key=None):
    deadline_s = time.monotonic() + 60
    if key is not None:
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
    while window.frame() and not is_done():
        assert time.monotonic() < deadline_s
        time.sleep(0.01)
    if key is not None:
        pygame.event.post(pygame.event.Event(pygame.KEYUP, key=key))


def fetch_wood(play, url):
    with ow.connect_sync(url, name="ann", game=game, predict=True) as ann:
        window = play.Window(ann)
        play_until(window, lambda: "empty" in window.message, pygame.K_SPACE)
        play_until(window, lambda: ann.me.pack.counts, pygame.K_s)
    return window


async def test_the_window_walks_picks_up_and_draws_with_no_screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setitem(sys.modules, "game", campfire.game)
    play = importlib.import_module("campfire.play")
    async with ow.serve(game, port=0, seed=1) as server, ow.connect(server.url, name="bob") as bob:
        server.world.spawn(Find, at=(20, 14), stuff={"kind": "wood"})
        window = await asyncio.to_thread(fetch_wood, play, server.url)
        at = play.on_screen(bob.me.transform.x, bob.me.transform.y)
        assert window.screen.get_at(at) == pygame.Color(play.FRIEND)
        assert window.screen.get_at(play.on_screen(*FIRE_AT)) == pygame.Color(play.FLAME)
    pygame.quit()
