"""What nodes, records and entity types share: finding the members that a class body declares."""

import copy
from typing import Any, TypeVar

from replication.naming import unknown
from replication.synctree.fields import DeclarationError

M = TypeVar("M")


def collect(cls: type, kind: type[M], noun: str, reserved: frozenset[str]) -> dict[str, M]:
    """The members of `cls` that are a `kind`, inherited ones too, sorted by name.

    Sorting makes every layout independent of the order of declaration.
    """
    for name, member in list(vars(cls).items()):
        if isinstance(member, type) and issubclass(member, kind) and member.__name__ != name:
            raise DeclarationError(
                f"{cls.__name__}.{name} is the class {member.__name__} itself; "
                f"write {member.__name__}(...)"
            )
        if isinstance(member, tuple) and len(member) == 1 and isinstance(member[0], kind):
            raise DeclarationError(f"{cls.__name__}.{name} has a stray comma after it")
        if isinstance(member, kind):
            if name in reserved or name.startswith("_"):
                raise DeclarationError(
                    f"{cls.__name__}.{name}: a {noun} cannot have this name. Names that start "
                    f"with '_' are reserved, and so are: {', '.join(sorted(reserved))}."
                )
            if getattr(member, "is_container", False) and not hasattr(cls, "_fields_in"):
                raise DeclarationError(
                    f"{cls.__name__}.{name}: a {type(member).__name__} is state, so it belongs in "
                    "an ow.Node. Elsewhere, an ow.Data holds a list or a dict."
                )
            named: Any = copy.copy(member)  # one object may be given to several names
            vars(named)["_name" if hasattr(named, "_name") else "name"] = name
            setattr(cls, name, named)
    for name, annotation in vars(cls).get("__annotations__", {}).items():
        if isinstance(annotation, kind):
            raise DeclarationError(f"{cls.__name__}.{name} is declared with ':'; write '='")
    members = {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}
    return {name: members[name] for name in sorted(members) if isinstance(members[name], kind)}


def refuse_options_in_body(cls: type, *options: str) -> None:
    """An option that is written as an attribute would be ignored, even one that hides a secret."""
    for name in options:
        if name in vars(cls):
            raise DeclarationError(
                f"{cls.__name__}.{name} has no effect in the class's body. It is a class keyword: "
                f"class {cls.__name__}({cls.__bases__[0].__name__}, {name}=...)"
            )


def refuse_bare_annotations(cls: type) -> None:
    for name in vars(cls).get("__annotations__", {}):
        if not name.startswith("_") and not hasattr(cls, name):
            raise DeclarationError(
                f"{cls.__name__}.{name} has a type and no field. Declare one, as in "
                f"`{name} = ow.Text()` or `{name} = ow.Int(0, 100)`."
            )


def assign(holder: object, name: str, value: object, label: str, noun: str, known: Any) -> None:
    """Set a declared member or a property. Anything else is a misspelling, and would be lost."""
    if not hasattr(getattr(type(holder), name, None), "__set__"):
        raise AttributeError(unknown(label, noun, name, known))
    object.__setattr__(holder, name, value)
