import asyncio

import pytest

import overworld as ow
from cards import bot
from cards.game import Card, Deal, Dealer, Draw, Play, Said, Say, Show, TimedOut, game


def table(*names, seed=1):
    """A room in which the first of these players has the turn."""
    sim = ow.Simulation(game, seed=seed)
    first = sim.join(names[0], create={"turn_seconds": 5})
    players = [first, *(sim.join(name, code=first.room.code) for name in names[1:])]
    sim.step()
    send(sim, first, Deal())
    return sim, sim.worlds[first.room.name], *players


def send(sim, client, *command):
    reply = client.command(*command)
    sim.step()
    return reply.result()


@pytest.mark.parametrize("seed", range(4))
def test_three_bots_play_a_round_to_its_end_and_no_card_is_lost(seed):
    sim, world, *players = table("ann", "bob", "cy", seed=seed)
    dealer = world.resource(Dealer)
    while world.state.turn is not None:
        (mover,) = (each for each in players if each.world.state.turn == each.me)
        send(sim, mover, *bot.choose(mover))
        held = [card for each in world.sessions for card in each.avatar.hand.cards]
        cards = [*held, *dealer.stock, *dealer.discards, *world.state.top]
        assert len(cards) == len({(card.rank, card.suit) for card in cards}) == 52
    assert (mover.me.seat.wins, len(mover.me.hand.cards)) == (1, 0)
    assert mover.world.state.status == f"{mover.me.seat.name} won. Deal again."
    sim.assert_converged()
    send(sim, mover, Deal())
    assert [each.me.seat.holds for each in players] == [5, 5, 5]


def test_only_a_held_card_that_fits_is_played_and_an_eight_calls_a_suit():
    sim, world, ann, bob = table("ann", "bob")
    world.state.top, world.state.suit = [Card(rank="2", suit="clubs")], "clubs"
    ann.session.avatar.hand.cards = [Card(rank=rank, suit="hearts") for rank in "38"]
    for client, command, why in [
        (bob, Draw(), "not your turn"),
        (ann, Play(rank="4", suit="clubs"), "do not hold"),
        (ann, Play(rank="3", suit="hearts"), "Play clubs"),
        (ann, Deal(), "Wait"),
    ]:
        with pytest.raises(ow.CommandError, match=why):
            send(sim, client, command)
    send(sim, ann, Play(rank="8", suit="hearts", wild_suit="spades"))
    assert (bob.world.state.suit, bob.world.state.turn) == ("spades", bob.me)


def test_a_slow_player_draws_and_loses_the_turn():
    sim, _, ann, bob = table("ann", "bob")
    sim.run(seconds=4)
    send(sim, ann, Draw())
    sim.run(seconds=4.5)
    assert bob.world.state.turn == bob.me
    sim.run(seconds=1)
    assert bob.take_events()[-1] == TimedOut(by=bob.me)
    assert (len(bob.me.hand.cards), ann.world.state.turn) == (6, ann.me)


def test_a_card_is_shown_to_one_partner_at_a_time():
    sim, _, ann, bob, cy = table("ann", "bob", "cy")

    def seen():
        reveals = [each.world.get(ann.me.id).reveal for each in (bob, cy)]
        return [reveal and list(reveal.shows) for reveal in reveals]

    one, two = ann.me.hand.cards[:2]
    send(sim, ann, Show(rank=one.rank, suit=one.suit, to=ann.world.get(bob.me.id)))
    assert seen() == [[one], None]
    send(sim, ann, Show(rank=two.rank, suit=two.suit, to=ann.world.get(cy.me.id)))
    assert seen() == [None, [two]]
    send(sim, ann, Show())
    assert seen() == [None, None]


def test_the_turn_passes_on_from_a_leaver_and_the_round_ends_with_one_player():
    sim, _, ann, bob, cy = table("ann", "bob", "cy")
    ann.close()
    sim.run(seconds=0.2)
    assert bob.world.state.turn == bob.me
    cy.close()
    sim.run(seconds=6)
    assert (bob.world.state.turn, bob.world.state.status) == (None, "cy left. Deal again.")


def test_a_spectator_chats_and_cannot_play():
    sim, _, ann, _ = table("ann", "bob")
    eve = sim.join("eve", code=ann.room.code, spectate=True)
    sim.step()
    send(sim, eve, Say(text="good luck"))
    assert ann.take_events() == [Said(by="eve (watching)", text="good luck")]
    with pytest.raises(ow.CommandError) as refusal:
        send(sim, eve, Draw())
    assert refusal.value.code == "spectator"


async def test_a_room_sleeps_while_a_player_thinks_and_bots_finish_a_round(monkeypatch):
    monkeypatch.setattr(bot, "THINK_S", 0)
    monkeypatch.setattr(bot, "DEAL_AFTER_S", 0)
    async with (
        asyncio.timeout(120),
        ow.serve(game, port=0, seed=1) as server,
        ow.connect(server.url, create={}) as ann,
        ow.connect(server.url, code=ann.room.code) as bob,
    ):
        await ann.command("Deal", {})
        ticks, quiet = ann.ticks(), 0
        while quiet < 10:  # ticks pass, and no snapshot comes
            before = ann.tick
            await anext(ticks)
            quiet = quiet + 1 if ann.tick == before else 0

        bots = [asyncio.create_task(bot.bot(client)) for client in (ann, bob)]
        while not ann.world.all("Player").seat.wins.any():
            await anext(ticks)
        for task in bots:
            task.cancel()
