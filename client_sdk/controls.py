"""A client's input: latched values, kept ready to send."""

import contextlib
import logging
import math
import numbers
import threading
from collections.abc import Mapping
from typing import Any

from replication.naming import unknown
from replication.netobjects.wire import VIEW, VIEW_PARTS
from replication.synctree.fields import Bool, Bounded
from replication.synctree.quantising import quantise_value
from replication.synctree.records import Input
from replication.synctree.varint import signed_varint

log = logging.getLogger("overworld.client")

_FRAME_GOOD_FOR_S = 0.25  # a client that has stopped drawing is looking at its mirror


class Controls:
    """The input in which a button goes down is sent as it stood at the end of that frame, or when
    the button came up. So no tap is lost, and a shot goes with the aim and the view that it had.
    """

    def __init__(self, input_class: type[Input], before: "Controls | None" = None) -> None:
        self.input_class = input_class
        self._lock = threading.Lock()  # a client that is not async sends from another thread
        self._sent: bytes | None = None
        self._warned: set[str] = set()
        self._values: dict[str, Any] = {}
        self._coded: dict[str, bytes] = {}
        self._pressed: set[str] = set()  # since the last input was taken
        self._held: tuple[bytes, bytes, Mapping[str, Any]] | None = None
        self._view, self._frame_s = b"", -math.inf
        self.set({name: field.default for name, field in input_class._fields.items()})
        for name, value in before._values.items() if before else ():
            with contextlib.suppress(TypeError, ValueError):  # the game may have been edited
                self.set({name: value})
        self._pressed.clear()
        self._held = None

    def set(self, values: Mapping[str, object]) -> None:
        """Change all of these fields or, if one is wrong, none."""
        checked = {name: self._check(name, value) for name, value in values.items()}
        with self._lock:
            self._latch(checked)

    @property
    def has_news(self) -> bool:
        """Whether the next input would differ from the last."""
        return self.packed != self._sent or bool(self._pressed)

    def note_unsent(self) -> None:
        """The server has gone back to the defaults."""
        self._sent = None

    def _latch(self, checked: Mapping[str, Any]) -> None:
        fields = self.input_class._fields
        for name, value in checked.items():
            if isinstance(fields[name], Bool) and value != self._values.get(name):
                if value:
                    self._pressed.add(name)
                elif name in self._pressed and self._values[name]:
                    self._hold()
        self._values = {**self._values, **checked}
        self._coded |= {n: signed_varint(quantise_value(fields[n], v)) for n, v in checked.items()}
        self.packed = b"".join(self._coded.values())

    def note_frame(self, view_tick: float, frame_s: float) -> None:
        if frame_s != self._frame_s:
            with self._lock:
                if self._pressed and self._view:
                    self._hold()
                self._view = VIEW.pack(round(view_tick * VIEW_PARTS) & 0xFFFF)
                self._frame_s = frame_s

    def _hold(self) -> None:
        self._held = self._held or (self.packed, self._view, self._values)

    def take(self, now_s: float) -> tuple[bytes, Mapping[str, object]]:
        """This tick's input, as the wire has it and by name."""
        with self._lock:
            if self._view and now_s - self._frame_s > _FRAME_GOOD_FOR_S:
                self._view = b""
            packed, view, values = self._held or (self.packed, self._view, self._values)
            if self._pressed:
                self._pressed = {n for n in self._pressed if self._values[n] > values[n]}
            self._sent, self._held = packed, None
            return packed + view, values

    def _check(self, name: str, value: Any) -> Any:
        fields, owner = self.input_class._fields, self.input_class.__name__
        if name not in fields:
            raise TypeError(unknown(f"The input {owner}", "field", name, fields))
        field, label = fields[name], f"{owner}.{name}"
        if isinstance(field, Bounded) and isinstance(value, numbers.Real) and math.isfinite(value):
            given, value = value, min(max(value, field.low), field.high)
            if not math.isclose(given, value) and name not in self._warned:
                self._warned.add(name)
                log.warning(
                    "%s is from %s to %s, so %s is clamped", label, field.low, field.high, given
                )
        return field.check(value, label)
