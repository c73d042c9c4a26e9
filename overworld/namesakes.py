"""Overworld's lower layers have top-level names, which another module may have taken."""

import importlib
import importlib.util
from pathlib import Path

_LAYERS = ("netcore", "replication", "gameplay", "client_sdk")


def refuse_namesakes() -> None:
    """Without this, a clash would show later, as a missing module that nobody has heard of."""
    root = Path(__file__).resolve().parent.parent
    for name in _LAYERS:
        spec = importlib.util.find_spec(name)
        if spec is None:
            problem = "it is gone; uninstalling a distribution with that name removes it"
            way_out = "Install Overworld again"
        elif not spec.origin or Path(spec.origin).resolve() != root / name / "__init__.py":
            found = spec.origin or next(iter(spec.submodule_search_locations or ["?"]))
            problem = f"that name finds {found} first"
            way_out = "Rename that, or use an environment without it"
        elif not hasattr(importlib.import_module(name), "_IS_OVERWORLDS"):
            problem = f"another distribution has overwritten {spec.origin}"
            way_out = "Install Overworld in an environment of its own"
        else:
            continue
        raise ImportError(f"Overworld needs its package {name!r}, but {problem}. {way_out}.")
