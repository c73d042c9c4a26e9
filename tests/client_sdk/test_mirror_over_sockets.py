"""What a connected client sees, with none of the game's code."""

import numpy as np
import pytest
from socket_arena import Rock, Walker, on_both_loops, serving, until

import overworld as ow


@on_both_loops
async def test_on_entry_the_mirror_holds_all_that_is_in_scope_and_no_more():
    async with serving() as server:
        xs = np.linspace(450, 550, 300)
        near = server.world.spawn_many(Rock, at=np.c_[xs, xs], weight={"kg": 7})
        ids = near.ids.tolist()
        server.world.spawn(Rock, at=(10, 10))
        async with ow.connect(server.url) as client:
            rocks = client.world.all("Rock")
            order = np.argsort(rocks.ids)
            assert rocks.ids[order].tolist() == ids
            assert np.allclose(rocks.transform.x[order], xs, atol=0.1)
            assert rocks.weight.kg.sum() == 7 * 300
            assert client.me.type_name == "Walker"
            assert not isinstance(client.me, Walker)
            with pytest.raises(AttributeError):
                _ = rocks[0].secret.code
            with pytest.raises(ow.NotAuthority):
                rocks[0].weight.kg = 1


async def test_callbacks_follow_an_entity_from_entering_to_leaving():
    async with serving() as server, ow.connect(server.url) as client:
        calls = []
        client.on_enter("Rock")(lambda rock: calls.append(("enter", rock.weight.kg)))
        client.on_change("Rock")(lambda rock, nodes: calls.append((nodes, rock.weight.kg)))
        client.on_leave("Rock")(lambda rock: calls.append(("leave", rock.weight.kg)))
        rock = server.world.spawn(Rock, at=(505, 500), weight={"kg": 1})
        await until(lambda: len(calls) == 1)
        rock.weight.kg = 2
        await until(lambda: len(calls) == 2)
        rock.transform.x = 10
        await until(lambda: len(calls) == 3)
        assert calls == [("enter", 1), ({"weight"}, 2), ("leave", 2)]
        assert client.world.get(rock.id) is None


async def test_on_enter_sees_each_entity_once_whenever_it_is_registered():
    async with serving() as server:
        server.world.spawn(Rock, at=(505, 500))
        client, early, late = ow.connect(server.url), [], []
        client.on_enter(lambda entity: early.append(entity.type_name))
        async with client:
            client.on_enter(lambda entity: late.append(entity.type_name))
            assert sorted(early) == sorted(late) == ["Rock", "Walker"]


async def test_a_misspelt_name_in_a_callback_is_raised():
    async with serving() as server:
        client = ow.connect(server.url)
        client.on_event("Landde")(print)
        with pytest.raises(LookupError, match="Did you mean 'Landed'"):
            await client.__aenter__()
        await until(lambda: not server.world.sessions)


async def test_an_error_in_a_callback_is_logged_and_the_link_stays_up(caplog):
    async with serving() as server, ow.connect(server.url) as client:
        client.on_event(lambda event: 1 / 0)
        await client.command("Drop")
        assert await client.command("Double", {"value": 1}) == 2
    [record] = caplog.records
    assert record.exc_info[0] is ZeroDivisionError


async def test_events_come_in_order_with_the_entities_that_they_name():
    async with serving() as server, ow.connect(server.url) as client:
        heard, taken = [], []
        client.on_event("Landed")(lambda event: heard.append(event.rock.weight.kg))
        for kg in (1, 2, 3):
            await client.command("Drop", {"kg": kg})
        async for event in client.events():
            taken.append(event.kg)
            if len(taken) == 3:
                await client.close()
        assert heard == taken == [1, 2, 3]
        assert client.take_events() == []


async def test_a_slow_loop_over_ticks_skips_to_the_latest_and_ends_on_close():
    async with serving() as server, ow.connect(server.url) as client:
        seen = []
        async for tick in client.ticks():
            seen.append(tick)
            if len(seen) == 1:
                await until(lambda tick=tick: client.tick >= tick + 5)
            else:
                await client.close()
        assert len(seen) == 2
        assert seen[1] >= seen[0] + 5
