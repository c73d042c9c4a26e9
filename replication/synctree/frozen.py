"""msgpack values that cannot be changed in place, since such a change would never be sent."""

import math
from typing import Any, NoReturn

import numpy as np

MAX_DEPTH = 16


def _refuse(*_args: object, **_kwargs: object) -> NoReturn:
    raise TypeError(
        "a Data value cannot be changed in place. Assign a new one instead, "
        "as in `node.items = [*node.items, item]`."
    )


class FrozenList(list[Any]):
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # so that a copy is an ordinary list


class FrozenDict(dict[Any, Any]):
    clear = pop = popitem = setdefault = update = _refuse
    __setitem__ = __delitem__ = __ior__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def freeze(value: object, label: str, depth: int = 0) -> Any:
    """A frozen copy of `value` that msgpack can pack, or an error that names `label`."""
    if depth > MAX_DEPTH:
        raise ValueError(f"{label} is nested more than {MAX_DEPTH} deep")
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, bool | bytes):
        return value
    if isinstance(value, str):
        return checked_text(value, label)
    if isinstance(value, int):
        if not -(2**63) <= value < 2**64:
            raise ValueError(f"{label} holds a whole number that does not fit in 64 bits")
        return int(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError(f"{label} holds {value}; only finite numbers can be sent")
        return value
    if isinstance(value, list | tuple):
        return FrozenList(freeze(item, label, depth + 1) for item in value)
    if isinstance(value, dict):
        if not all(isinstance(key, str | bytes | int | np.integer) for key in value):
            raise TypeError(f"{label} has a key that is not text, bytes or a whole number")
        return FrozenDict(
            (freeze(key, label), freeze(item, label, depth + 1)) for key, item in value.items()
        )
    raise TypeError(
        f"{label} holds a {type(value).__name__}; it can hold None, booleans, numbers, text, "
        "bytes, lists and dicts"
    )


def checked_text(text: str, label: str) -> str:
    try:
        return text.encode().decode()  # also turns a subclass of str into plain text
    except UnicodeEncodeError:
        raise ValueError(f"{label} holds a lone surrogate, which is not valid text") from None
