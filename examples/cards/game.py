"""Crazy eights. Play a card of the same suit or rank as the last, or draw; an eight is wild.

It has no system, only commands and timers, so a room sleeps while its players think.
"""

import overworld as ow

RANKS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")
SUITS = ("clubs", "diamonds", "hearts", "spades")
WILD, HAND_SIZE = "8", 5


class Rules(ow.Options):
    seats = ow.Int(2, 5, default=4)
    turn_seconds = ow.Int(5, 600, default=60)


class Card(ow.Item):
    rank = ow.Enum(*RANKS)
    suit = ow.Enum(*SUITS)


class Seat(ow.Node):
    name = ow.Text(max_chars=32)
    holds = ow.Int(0, 52)
    wins = ow.Int(0, 1_000_000)


class Hand(ow.Node, audience=ow.Audience.CONTROLLER):
    cards = ow.List(Card, max_items=52)


class Reveal(ow.Node, audience=ow.Audience.SHOWN):
    shows = ow.List(Card, max_items=1)


class Player(ow.Entity):
    seat = Seat()
    hand = Hand()
    reveal = Reveal()


class Table(ow.Node):
    status = ow.Text(max_chars=100, default="Deal when two or more are seated.")
    turn = ow.Ref()  # nobody between rounds
    top = ow.List(Card, max_items=1)
    suit = ow.Enum(*SUITS)  # the one to follow
    stock = ow.Int(0, 52)


class Played(ow.Event):
    by = ow.Ref()
    card = ow.Text(max_chars=16)


class Drew(ow.Event):
    by = ow.Ref()


class TimedOut(ow.Event):
    by = ow.Ref()


class Won(ow.Event):
    by = ow.Ref()


class Said(ow.Event):
    by = ow.Text(max_chars=48)  # a spectator has no entity to refer to
    text = ow.Text(max_chars=200)


class Alarm(ow.Event):
    """The turn's time is up. Only the server hears a timer."""


class Play(ow.Command):
    rank = ow.Enum(*RANKS)
    suit = ow.Enum(*SUITS)
    wild_suit = ow.Enum("same", *SUITS)


class Draw(ow.Command):
    pass


class Deal(ow.Command):
    pass


class Show(ow.Command):
    rank = ow.Enum(*RANKS)
    suit = ow.Enum(*SUITS)
    to = ow.Ref()


class Say(ow.Command):
    text = ow.Text(max_chars=200)


class Dealer:
    """What no client is sent."""

    def __init__(self) -> None:
        self.stock: list[Card] = []
        self.discards: list[Card] = []
        self.order: list[Player] = []  # those who were dealt in, from the one whose turn it is
        self.timer: int | None = None


game = ow.Game(
    "Crazy eights",
    entities=[Player],
    events=[Played, Drew, TimedOut, Won, Said],
    state=Table,
    rooms=ow.Rooms(options=Rules, clients_create=True, spectators=8),
)


@game.on_start
def lay_table(world: ow.World) -> None:
    world.seats = world.options.seats
    if world.name == "default":
        world.label = "House table"


@game.on_join
def sit(world: ow.World, session: ow.Session) -> None:
    world.spawn(Player, controller=session, seat={"name": session.name})


@game.on_leave
def stand(world: ow.World, session: ow.Session) -> None:
    dealer, player = world.resource(Dealer), session.avatar
    if player not in dealer.order:
        return
    dealer.stock[:0] = player.hand.cards
    world.state.stock = len(dealer.stock)
    had_turn = player == world.state.turn
    dealer.order.remove(player)
    if len(dealer.order) < 2:
        end_round(world, f"{session.name} left.")
    elif had_turn:
        begin_turn(world)


@game.on_command(Play)
def play(world: ow.World, session: ow.Session, command: Play) -> None:
    player, table = whose_turn(world, session), world.state
    card, top = held_card(player, command), table.top[0]
    if card.rank not in (WILD, top.rank) and card.suit != table.suit:
        raise ow.CommandError(f"Play {table.suit}, another {top.rank} or an eight, or draw.")
    player.hand.cards.remove(card)
    player.seat.holds -= 1
    if card in player.reveal.shows:
        put_away(player)
    world.resource(Dealer).discards.append(top)
    calls = card.rank == WILD and command.wild_suit in SUITS
    table.top, table.suit = [card], command.wild_suit if calls else card.suit
    world.emit(Played(by=player, card=f"{card.rank} {card.suit}"))
    if player.hand.cards:
        pass_turn(world)
    else:
        player.seat.wins += 1
        world.emit(Won(by=player))
        end_round(world, f"{session.name} won.")


@game.on_command(Draw)
def draw(world: ow.World, session: ow.Session, command: Draw) -> None:
    player = whose_turn(world, session)
    give(world, player, 1)
    world.emit(Drew(by=player))
    pass_turn(world)


@game.on_event(Alarm)
def time_out(world: ow.World, event: Alarm) -> None:
    give(world, world.state.turn, 1)
    world.emit(TimedOut(by=world.state.turn))
    pass_turn(world)


@game.on_command(Deal)
def deal(world: ow.World, session: ow.Session, command: Deal) -> None:
    if world.state.turn is not None:
        raise ow.CommandError("Wait for this round to end.")
    if len(world.sessions) < 2:
        raise ow.CommandError(f"It takes two. Give a friend the code {world.code}.")
    dealer = world.resource(Dealer)
    dealer.stock, dealer.discards = [Card(rank=r, suit=s) for s in SUITS for r in RANKS], []
    world.rng.shuffle(dealer.stock)
    top = dealer.stock.pop()
    world.state.top, world.state.suit = [top], top.suit
    dealer.order = [each.avatar for each in world.sessions]
    for player in dealer.order:
        player.hand.cards = []
        put_away(player)
        give(world, player, HAND_SIZE)
    begin_turn(world)


@game.on_command(Show)
def show(world: ow.World, session: ow.Session, command: Show) -> None:
    """Show one card to one partner, in place of the last. With nobody, put it away."""
    player, partner = session.avatar, command.to
    shows = [] if partner is None else [held_card(player, command)]
    put_away(player)
    if shows:
        player.reveal.shows = shows
        player.reveal.show_to(partner.controller)
        player.reveal.show_to(session)


@game.on_command(Say, spectators=True)
def say(world: ow.World, session: ow.Session, command: Say) -> None:
    if not command.text.strip():
        raise ow.CommandError("Type something first.")
    watching = "" if session.avatar else " (watching)"
    world.emit(Said(by=session.name + watching, text=command.text))


def whose_turn(world: ow.World, session: ow.Session) -> Player:
    if world.state.turn is None:
        raise ow.CommandError("Deal first.")
    if session.avatar not in world.resource(Dealer).order:
        raise ow.CommandError("You are dealt in when the next round begins.")
    if world.state.turn != session.avatar:
        raise ow.CommandError("It is not your turn.")
    return session.avatar


def held_card(player: Player, command: Play | Show) -> Card:
    card = Card(rank=command.rank, suit=command.suit)
    if card not in player.hand.cards:
        raise ow.CommandError(f"You do not hold the {card.rank} of {card.suit}.")
    return card


def put_away(player: Player) -> None:
    for session in player.reveal.shown_to:
        player.reveal.hide_from(session)
    player.reveal.shows = []


def give(world: ow.World, player: Player, count: int) -> None:
    dealer, cards = world.resource(Dealer), player.hand.cards
    if not dealer.stock:
        dealer.stock, dealer.discards = dealer.discards, []
        world.rng.shuffle(dealer.stock)
    cards.extend(dealer.stock[-count:])
    del dealer.stock[-count:]
    cards.sort(key=lambda card: (card.suit, RANKS.index(card.rank)))
    player.seat.holds, world.state.stock = len(cards), len(dealer.stock)


def pass_turn(world: ow.World) -> None:
    order = world.resource(Dealer).order
    order.append(order.pop(0))
    begin_turn(world)


def begin_turn(world: ow.World) -> None:
    dealer = world.resource(Dealer)
    stop_clock(world)
    dealer.timer = world.set_timer(Alarm(), after_s=world.options.turn_seconds)
    world.state.turn = dealer.order[0]
    world.state.status = f"{dealer.order[0].seat.name} plays or draws."


def end_round(world: ow.World, news: str) -> None:
    stop_clock(world)
    world.resource(Dealer).order = []
    world.state.turn, world.state.status = None, f"{news} Deal again."


def stop_clock(world: ow.World) -> None:
    if (timer := world.resource(Dealer).timer) is not None:
        world.cancel_timer(timer)
