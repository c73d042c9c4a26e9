"""What a game keeps about an account, from one world and one login to the next."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from replication.naming import unknown
from replication.synctree.fields import DeclarationError
from replication.synctree.records import Record


class Profile(Record):
    """Subclass this with fields, pass it as `Game(profile=...)`, and use `session.profile`.

    Its fields can be assigned. An account has one, whichever world it plays in.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in cls._refs:
            raise DeclarationError(
                f"{cls.__name__}.{name}: a profile belongs to no world, so it cannot hold a Ref. "
                "Keep the entity's id in an Int, or what world.store gives in a Data."
            )

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name not in self._fields:
                raise AttributeError(unknown(self.type_name, "field", name, self._fields))
            self._values[name] = self._fields[name].check(value, f"{self.type_name}.{name}")
            if (kept := vars(self).get("_kept")) is not None:
                profiles, account = kept
                profiles.changed[account] = self


class Profiles:
    """A server's profiles. One stays in memory while it is in use, or has changes to be saved."""

    def __init__(self) -> None:
        self.changed: dict[str, Profile] = {}
        self.read: Callable[[str], dict[str, Any]] = lambda account: {}
        self._in_use: WeakValueDictionary[str, Profile] = WeakValueDictionary()

    def of(self, account: str | None, cls: type[Profile] | None) -> Profile:
        if cls is None:
            raise LookupError("This game has no profile. Declare it with Game(profile=...).")
        if account is None:
            return cls()
        if (profile := self._in_use.get(account)) is None:
            profile = self._in_use[account] = cls(**self.read(account))
            vars(profile)["_kept"] = self, account
        return profile
