"""The room picker, the forms and the events, in a real browser."""

import asyncio
import math
from collections import Counter

import pytest
import pytest_asyncio
from cards.game import Card, Dealer
from cards.game import game as cards
from parlour import Guest, parlour
from viewer.browsing import PATIENCE_S, PHONE, frames, holds, launched, visiting

import overworld as ow

pytestmark = pytest.mark.asyncio(loop_scope="module")
MARKUP = "<img src=x onerror=alert(1)>"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with launched() as browser:
        yield browser


def press(scope, name):
    return scope.get_by_role("button", name=name, exact=True).click()


async def send(page, command):
    """Press a command's button. Gives what its form then says."""
    form = page.get_by_role("form", name=command)
    await press(form, command)
    await form.and_(page.locator(":not([data-state=waiting])")).wait_for()
    return await form.locator(".ow-answer").inner_text()


async def code_of(page):
    return await holds(
        page, "window.viewer?.client.status === 'playing' && viewer.client.room.code"
    )


async def test_two_people_make_a_room_and_play_a_round_of_cards_through_the_forms(browser):
    async with visiting(browser, cards) as site:
        ann = await site.open(status=None)
        await ann.get_by_label("Your name").fill("ann")
        await ann.get_by_label("Label").fill(MARKUP)
        await ann.get_by_label("seats").fill("2")
        await ann.get_by_label("turn seconds").fill("600")
        await press(ann, "Create")
        code = await code_of(ann)
        assert "It takes two" in await send(ann, "Deal")

        bob = await site.open(status=None, device=PHONE)
        await bob.get_by_role("heading", name=MARKUP).wait_for()
        await bob.get_by_label("Your name").fill("bob")
        await bob.get_by_label("Code", exact=True).fill(code.lower())
        await bob.keyboard.press("Enter")
        assert await code_of(bob) == code
        await bob.get_by_role("form", name="Say").get_by_label("text").fill(MARKUP)
        await send(bob, "Say")
        await ann.get_by_role("log").get_by_text(MARKUP).wait_for()

        (world,) = (each for each in site.server.worlds.values() if each.code == code)
        table, pages, moves = world.state, {"ann": ann, "bob": bob}, Counter()
        assert await send(ann, "Deal") == ""
        assert await send(bob, "Draw") == "It is not your turn."
        for session in world.sessions:  # a short round, in which each must draw first
            suit = "hearts" if table.suit != "hearts" else "clubs"
            rank = "2" if table.top[0].rank != "2" else "3"
            session.avatar.hand.cards = [{"rank": rank, "suit": suit}]
        world.resource(Dealer).stock[-2:] = [Card(rank="8", suit=s) for s in ("clubs", "spades")]
        while (mover := table.turn) is not None:
            page = pages[mover.seat.name]
            fitting = [
                card
                for card in mover.hand.cards
                if card.rank in ("8", table.top[0].rank) or card.suit == table.suit
            ]
            if fitting:
                chip = page.get_by_role("button", name=f"{fitting[0].rank} {fitting[0].suit}")
                await chip.last.click()
                await page.get_by_label("wild suit").select_option(suit)
            moves[command := "Play" if fitting else "Draw"] += 1
            assert await send(page, command) == ""
        assert moves == {"Draw": 2, "Play": 3}
        await bob.get_by_text("ann won. Deal again.").wait_for()
        assert await bob.evaluate("document.querySelector('.ow-docks').scrollWidth") <= 390


async def test_the_address_follows_the_room_and_a_full_room_can_be_watched_and_left(browser):
    async with visiting(browser, parlour(seats=1)) as site:
        ann = await site.open("/?name=ann", status=None)
        await press(ann, "Quick match")
        code = await code_of(ann)
        link = await ann.get_by_label("Link to this room").input_value()
        assert link == f"http://127.0.0.1:{site.port}/?code={code}"
        assert ann.url == f"http://127.0.0.1:{site.port}/?name=ann&code={code}"
        await ann.reload()
        assert await code_of(ann) == code

        eve = await site.open(f"/?code={code}", status="closed")
        await press(eve, "Back to the rooms")
        room = eve.get_by_role("article")
        assert await room.get_by_role("button", name="Full").is_disabled()
        await press(room, "Watch")
        await eve.get_by_text("a spectator").wait_for()
        site.server.broadcast(MARKUP)
        await eve.get_by_role("alert").get_by_text(MARKUP).wait_for()
        await press(ann, "Leave")
        await ann.get_by_role("article").get_by_text("0 of 1").wait_for()
        await eve.get_by_text("0 of 1").wait_for()


class Walk(ow.Input):
    x = ow.Float(-1, 1)
    y = ow.Float(-1, 1)


class Order(ow.Command):
    count = ow.Int(1, 9, default=2)
    share = ow.Float(0, 1, step=0.25)
    turn = ow.Angle()
    rush = ow.Bool()
    size = ow.Enum("small", "extra_large")
    note = ow.Text()
    extra = ow.Data()
    to = ow.Ref()


async def test_a_form_sends_every_kind_of_field_and_typing_moves_nobody(browser):
    game, orders, inputs = ow.Game("shop", entities=[Guest], input=Walk), [], set()
    game.on_join(lambda world, session: world.spawn(Guest, controller=session))
    game.system(ow.Phase.LATE)(lambda world, _: inputs.update(s.input.x for s in world.sessions))

    @game.on_command(Order)
    def order(world, session, command):
        orders.append(command)
        return {"note": command.note}

    async with visiting(browser, game) as site:
        page = await site.open()
        await press(page, "Commands")
        other = site.world.spawn(Guest)
        await page.get_by_label("to", exact=True).select_option(label=f"Guest {other.id}")
        await page.get_by_label("note").press_sequentially("dad", delay=120)
        await page.get_by_label("share").fill("0.75")
        await page.get_by_label("turn").fill("90")
        await page.get_by_label("rush").check()
        await page.get_by_label("size").select_option(label="extra large")
        await page.get_by_label("extra", exact=True).fill("[1,")
        assert "extra takes JSON" in await send(page, "Order")
        await page.get_by_label("extra", exact=True).fill('{"a": 1}')
        assert await send(page, "Order") == '{"note":"dad"}'

        (got,) = orders
        assert (got.count, got.share, got.rush, got.size) == (2, 0.75, True, "extra_large")
        assert (got.extra, got.to, got.turn) == ({"a": 1}, other, pytest.approx(math.pi / 2))
        assert inputs == {0}
        await page.get_by_label("note").focus()
        await page.keyboard.press("Escape")
        await page.keyboard.down("d")
        async with asyncio.timeout(PATIENCE_S):
            while 1 not in inputs:
                await frames(page)
