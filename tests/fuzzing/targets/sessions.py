"""What a player sends to a running world."""

import msgpack
from fuzzing import farm
from fuzzing.target import Target, refused

import overworld as ow
from netcore.closing import PeerFault
from netcore.messages import PING, Kind, pack_message
from netcore.pieces import FETCH
from replication.netobjects.handover import load_state, state_of

_FIELDS = {"about": 2, "count": 3, "mood": "cross", "share": 0.5, "word": "é"}


class Commands(Target):
    """And pings, fetches and reports."""

    watched = ("overworld.server.peer", "gameplay.engine.commands", "replication.synctree.fields")
    watched += ("replication.synctree.records", "replication.synctree.frozen")
    seeds = (
        [pack_message(Kind.COMMAND, [1, "Order", _FIELDS])],
        [pack_message(Kind.COMMAND, [1, "Order", {"extra": {"a": [1, b"\0", {2: None}]}}])],
        [PING.pack(Kind.PING, 1.5), FETCH.pack(Kind.FETCH, bytes(16), 0)],
    )

    def __init__(self):
        self._sim = ow.Simulation(farm.game, limits=ow.Limits(asset_bytes_per_s=10**15))
        self._peer = self._sim.join()._peer
        self._sim.step()
        self._peer.link.send = lambda message: None
        self._sim._host.assets._may_fetch = lambda who: True

    def run(self, case):
        engine, session = self._sim._hosted.engine, self._peer.session
        session._commands_received, answers = 0, []
        engine.post.notify = lambda _, *item: answers.append(msgpack.packb(item) and item[0])
        try:
            for message in case:
                self._peer.on_message(message)
        except PeerFault as fault:
            return refused(fault)
        finally:
            self._sim._hosted.batch.clear()
            while engine.commands.is_busy:
                engine.commands.run(engine.world)
        return "error" not in answers


class Uploads(Target):
    """What is taken goes on to another client. Tasks that are taken also run on the server."""

    watched = ("gameplay.engine.lending.intake", "gameplay.engine.lending.uploads")
    watched += ("gameplay.engine.tasks.reading", "replication.synctree.containers")
    watched += ("replication.synctree.items",)

    def __init__(self):
        sim = self._sim = ow.Simulation(farm.game)
        self._engine, self._ann = sim._hosted.engine, sim.join(takes_authority=True)
        self._ann._uplink.on_tick = None  # so that all that it uploads is the case
        self._borrower = self._engine.lender.borrowers[self._ann.session]
        self._record = sim.world.store(farm.stock(sim.world))
        self._lend()
        at = {lane.path: lane.index for lane in self._goat._table.layout.lanes}
        trees = {at[path]: self._record["fields"][path] for path in at if path.endswith("tree")}
        changes = [
            {at["transform.x"]: 2610, at["transform.heading"]: 5, at["kit.mood"]: 1},
            {at["kit.name"]: "é", at["kit.notes"]: {"a": [1.5]}, at["kit.friend"]: 2},
            {at["kit.tools"]: [[0, 1, [2, b"\xc0", 3]]], at["kit.debts"]: [["b"], ["c", [1]]]},
            trees,
        ]
        write = [self._goat.id, self._goat.epoch, 0]
        self.seeds = [[msgpack.packb([[[*write, each]], [], [], []])] for each in changes]
        self.seeds += [[msgpack.packb([[], [1], [2], [9]])]]

    def _lend(self):
        sim, borrower = self._sim, self._borrower
        self._goat = sim.world.restore(self._record)
        sim.world.hand_over(self._goat, self._ann.session)
        while self._goat.is_authority:
            borrower.accepted.update(dict.fromkeys(borrower.offers))
            borrower.heard_tick = self._engine.tick
            sim.step()
        self._lent = self._engine.lender.ledger.lent[self._goat.id]
        self._state = state_of(self._goat, bool)
        self._spent_until = self._lent.travel_spent_until

    def run(self, case):
        lender, borrower, lent = self._engine.lender, self._borrower, self._lent
        borrower.writes_spent_until = borrower.rests_until = 0
        lent.is_refused, lent.travel_spent_until = False, self._spent_until
        written = []
        lender.intake.on_write = lambda *write: written.append(write)
        lender.intake._refuse = lambda *_: vars(lent).update(is_refused=True)
        try:
            for body in case:
                lender.receive(self._ann.session, body)
        except PeerFault as fault:
            borrower.uploads.clear()
            return refused(fault)
        trees = self._trees()
        lender.take_uploads()
        lender.ledger.recalls.clear()
        borrower.requests.clear()
        if written and trees != self._trees():
            self._run_on_the_server()
        elif written:
            self._sim._advance(simulate=False)
            load_state(self._goat, self._state)
        assert self._ann._uplink.closure is None, self._ann._uplink.closure
        return not lent.is_refused

    def _trees(self):
        lanes = self._engine.tasks.lanes[self._goat._table.layout.index]
        return lanes.trees(self._goat._find_row())

    def _run_on_the_server(self):
        self._sim.world.hand_over(self._goat, None)
        self._sim.run(0.15)
        self._sim.world.despawn(self._goat)
        self._sim.step()
        self._lend()
