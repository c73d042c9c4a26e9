"""The rules that say who may see an entity."""

from dataclasses import dataclass

Team = str | int


def check_team(team: object) -> None:
    if team is not None and not isinstance(team, str | int):
        raise TypeError(f"a team is a name, a number or None, not {team!r}")


@dataclass(frozen=True, kw_only=True)
class Visibility:
    """Who has an entity in scope. By default that is every session near it.

    `always` lifts the limit of distance, `team` narrows it to the sessions on that team, and
    `hidden` to nobody. Its controller sees it whatever the rule.
    """

    always: bool = False
    hidden: bool = False
    team: Team | None = None

    def __post_init__(self) -> None:
        check_team(self.team)
