"""Messages for a name that does not exist."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 12


def unknown(owner: str, kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `owner` has no `kind` called `name`, and what was probably meant."""
    names, text = sorted(known), str(name)[:64]
    problem = f"{owner} has no {kind} {text!r}."
    by_lower_case = {known_name.lower(): known_name for known_name in names}
    if close := difflib.get_close_matches(text.lower(), by_lower_case, n=1):
        return f"{problem} Did you mean {by_lower_case[close[0]]!r}?"
    if not names:
        return f"{problem} It has none."
    more = ", ..." if len(names) > _MOST_LISTED else ""
    return f"{problem} It has: {', '.join(names[:_MOST_LISTED])}{more}."
