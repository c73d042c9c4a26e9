"""From dummies to entities and back, a few in each tick."""

import itertools
from typing import Any

import numpy as np

from gameplay.engine import api as ow
from gameplay.parts.ticks import game_tick
from gameplay.population.kit import Population
from gameplay.population.presence import AMBIENT
from gameplay.props.dummies import Dummy
from gameplay.props.entities import NOT_BAKED, MovedProp, tile_at
from gameplay.props.ledger import PropLedger
from gameplay.props.likeness import Likeness
from gameplay.props.patching import Patches
from gameplay.props.scenery import Scenery
from gameplay.senses.watchers import Watchers
from gameplay.terrain.kit import Terrain
from gameplay.terrain.layers import MAX_THINGS
from replication.jit import Array

_STRIDE_M = 8  # a player looks for dummies on entering a square of this size,
_LOOKS = 10  # and otherwise once in this many batches
_BATCH_TICKS = 4  # a batch costs much more than one more prop in it
_UNSEEN_S = 1
_SLACK_M = 5
_MOVED_M, _TURNED = 0.05, 0.05
_CHANGED_COST = 8  # a prop with changed fields counts as this many conversions


class Converter:
    def __init__(self, world: ow.World, scenery: Scenery, likeness: Likeness) -> None:
        self._world, self._scenery, self._likeness = world, scenery, likeness
        self._ledger = world.resource(PropLedger)
        self._patches = Patches(world, scenery)
        self._squares = np.zeros((2, 0))
        self._table, self._counted = world._store.table_of(likeness.entity), (-1, -1)

    def run(self, within_m: float, most: int) -> None:
        """Promotions and demotions take turns, so that `most` holds for both together."""
        ledger, turn = self._ledger, game_tick(self._world) % _BATCH_TICKS
        self._notice_the_destroyed()
        if turn == 0:
            self._look_around(within_m)
        if turn == 1 or (turn == 3 and ledger.is_behind):
            self._review(within_m, most)
        elif ledger.queue and (turn == 0 or len(ledger.queue) >= most):
            self._promote(most)

    def _look_around(self, within_m: float) -> None:
        watchers = Watchers.of(self._world)
        squares = np.array([watchers.x, watchers.y]) // _STRIDE_M
        if squares.shape == self._squares.shape:
            is_due = (squares != self._squares).any(axis=0)
            is_due[game_tick(self._world) // _BATCH_TICKS % _LOOKS :: _LOOKS] = True
        else:  # someone came or went, so only those in a square that nobody was in
            is_due = ~np.isin(
                squares[0] + 1j * squares[1], self._squares[0] + 1j * self._squares[1]
            )
        self._squares = squares
        for n in is_due.nonzero()[0].tolist():
            self._scenery._queue(watchers.x.item(n), watchers.y.item(n), within_m)

    def _promote(self, most: int) -> None:
        world, ledger, ground = self._world, self._ledger, Terrain.of(self._world)
        batch: list[Dummy] = []
        for number in list(itertools.islice(ledger.queue, most)):
            most -= _CHANGED_COST if number in ledger.kept else 1
            if most < 0 and batch:
                break
            dummy = Dummy(*ledger.queue.pop(number))
            is_inside = dummy.x <= world.size_m[0] and dummy.y <= world.size_m[1]
            if is_inside and tile_at(dummy.x, dummy.y) in ground.things:
                batch.append(dummy)
        if not batch:
            return
        props = self._likeness.spawn(world, batch)
        for dummy, digest in zip(batch, self._likeness.digests(props), strict=True):
            ledger.promoted[dummy.number] = dummy.x, dummy.y, digest
            tile = dummy.number // MAX_THINGS
            ledger.tile_hashes[tile] = ground.manifest.tiles[tile]
            self._scenery._note_promoted(dummy.number, tile_at(dummy.x, dummy.y))
        ledger.promotions += len(batch)
        changed = [(props[n], it.number) for n, it in enumerate(batch) if it.number in ledger.kept]
        for prop, number in changed:
            self._likeness.bring_back(world, prop, ledger.kept.pop(number))

    def _notice_the_destroyed(self) -> None:
        """Whoever despawns a prop destroys it, and whoever restores one has it back."""
        table = self._table
        was, self._counted = self._counted, (table.version, table.count)
        if was == self._counted and table.layout.index not in self._world._store.dying:
            return
        ledger, props = self._ledger, self._world.all(self._likeness.entity)
        numbers = np.asarray(props.fixture.number)
        numbers = numbers[numbers != NOT_BAKED]
        if len(numbers) == len(ledger.promoted) and numbers.sum() == sum(ledger.promoted):
            return
        for number in sorted(ledger.promoted.keys() - numbers.tolist()):
            self._lift(number)
            self._strike_off(number)
        for number in sorted(set(numbers.tolist()) - ledger.promoted.keys()):
            fixture = props[props.fixture.number == number][0].fixture
            ledger.promoted[number] = fixture.home_x, fixture.home_y, -1
            ledger.lifted.add(number)
            self._scenery._note_promoted(number, tile_at(fixture.home_x, fixture.home_y))

    def _lift(self, number: int) -> None:
        if number not in self._ledger.lifted:
            self._ledger.lifted.add(number)
            self._patches.lift(number, *self._ledger.promoted[number][:2])

    def _strike_off(self, number: int) -> None:
        del self._ledger.promoted[number]
        self._ledger.lifted.discard(number)
        self._scenery._note_demoted(number)

    def _review(self, within_m: float, most: int) -> None:
        world, ledger = self._world, self._ledger
        props = world.all(self._likeness.entity)
        transform, fixture = props.transform, props.fixture
        x, y, numbers = np.asarray(transform.x), np.asarray(transform.y), np.asarray(fixture.number)
        is_baked = numbers != NOT_BAKED
        # At once, or those who see its home and not the entity would draw the dummy there.
        has_moved = abs(x - fixture.home_x) + abs(y - fixture.home_y) > _MOVED_M
        has_moved |= abs(transform.heading - fixture.home_heading) > _TURNED
        for number in numbers[has_moved & is_baked].tolist():
            self._lift(number)

        # What is lent or controlled never counts as unseen.
        rows = np.flatnonzero(is_baked & (Population.of(world).unseen_s(props) >= _UNSEEN_S))
        if len(rows):
            is_far = Watchers.of(world).nearest(x[rows], y[rows])[1] > within_m + _SLACK_M
            is_scripted = (props.presence.origin[rows] != AMBIENT) | props.visibility.hidden[rows]
            rows = rows[is_far & ~is_scripted]
        ledger.is_behind = bool(len(rows)) and self._demote(props, rows, most)

    def _demote(self, props: ow.Selection[Any], rows: Array, most: int) -> bool:
        """Returns whether some had to wait."""
        world, ledger = self._world, self._ledger
        free = list(
            itertools.islice((n for n in rows.tolist() if self._is_free(props[n])), most + 1)
        )
        batch = props[np.array(free, np.int64)]
        for prop, digest in zip(list(batch), self._likeness.digests(batch), strict=True):
            number, transform = prop.fixture.number, prop.transform
            is_changed = digest != ledger.promoted[number][2]
            if most <= 0:
                return True
            most -= _CHANGED_COST if is_changed else 1
            if number in ledger.lifted:
                if not self._patches.has_room(transform.x, transform.y):
                    continue
                pose = {name: getattr(transform, name) for name in ("x", "y", "z", "heading")}
                self._patches.lay(MovedProp(number=number, kind=prop.fixture.kind, **pose))
            if is_changed:
                ledger.kept[number] = world.store(prop)
            else:
                world.despawn(prop)
            self._strike_off(number)
            ledger.demotions += 1
        return False

    def _is_free(self, prop: Any) -> bool:
        has_tasks = prop.has_node(ow.Tasks) and any(True for _ in prop.node(ow.Tasks))
        return not (has_tasks or self._world.attached(prop))

    def forget_rebaked(self) -> None:
        """Numbers mean nothing in a tile that was baked anew, so its props start afresh."""
        ledger, tiles = self._ledger, dict(enumerate(Terrain.of(self._world).manifest.tiles))
        stale = {tile for tile, name in ledger.tile_hashes.items() if tiles.get(tile) != name}

        def is_stale(number: int) -> bool:
            return number // MAX_THINGS in stale

        for prop in list(self._world.all(self._likeness.entity)):
            number = prop.fixture.number
            is_unknown = prop.fixture.kind not in self._scenery.kinds
            if number in ledger.promoted and (is_stale(number) or is_unknown):
                self._strike_off(number)
                self._world.despawn(prop)
        if stale:
            self._patches.forget(is_stale)
            ledger.queue.clear()
            ledger.kept = {n: kept for n, kept in ledger.kept.items() if not is_stale(n)}
            ledger.tile_hashes = {n: it for n, it in ledger.tile_hashes.items() if n not in stale}
