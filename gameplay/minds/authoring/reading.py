"""Reading the characters, with what each inherits, and checking every name in them."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gameplay.datafiles import DataError, DataFile, Document, read_document
from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.authoring.formulas import Formula
from gameplay.minds.authoring.models import ActionRule, CharacterFile, SettingFile

DATA = Path(__file__).parent.parent / "data"
MAX_CHARACTERS = 256
_SORTS = ("needs", "belongings", "senses")
_TAKEN = (*words.BUILT_IN, *words.OF_EITHER, *words.OF_A_PLACE, *words.OF_A_PERSON)


@dataclass(frozen=True)
class Character:
    name: str
    rules: CharacterFile  # with what it inherits
    lineage: tuple[Document[CharacterFile], ...]  # its own file first

    def source(self, sort: str, name: Any) -> Document[CharacterFile]:
        return next(each for each in self.lineage if name in getattr(each.value, sort))


def stocks_of(setting: SettingFile, kind: str | None = None) -> list[str]:
    kinds = setting.places.values() if kind is None else [setting.places[kind]]
    return list(dict.fromkeys([words.LAMPS, words.HAZARD, *(s for k in kinds for s in k.stocks)]))


def read_setting(path: DataFile) -> SettingFile:
    document = read_document(Path(path), SettingFile)
    setting = document.value
    if words.HOME not in setting.places:
        raise document.error(("places",), f"it needs the kind {words.HOME!r}")
    for name in setting.facts:
        _check_free(document, ("facts", name), [*_TAKEN, *stocks_of(setting)])
    for kind, rule in setting.places.items():
        for name, stock in rule.stocks.items():
            keys = ("places", kind, "stocks", name)
            _check_free(document, keys, _TAKEN)
            known = [*words.WEATHER, *setting.facts, *stocks_of(setting, kind), "locals"]
            for key in ("start", "per_hour", "most"):
                _check_names(document, (*keys, key), getattr(stock, key), known)
    return setting


def read_characters(sources: Iterable[DataFile], setting: SettingFile) -> list[Character]:
    documents: dict[str, Document[CharacterFile]] = {}
    for path in _files(sources):
        if path.stem.lower() in (*documents, words.PLAYER, words.NEIGHBOUR):
            raise DataError(path, None, f"the name {path.stem!r} is taken; rename the file")
        if len(documents) == MAX_CHARACTERS or len(path.stem) > 32:
            cause = f"there are at most {MAX_CHARACTERS} characters, named in up to 32 letters"
            raise DataError(path, None, cause)
        documents[path.stem.lower()] = read_document(path, CharacterFile)
    characters = [_inherited(name, documents) for name in documents]
    shared = {name for each in characters for sort in _SORTS for name in getattr(each.rules, sort)}
    sorts: dict[str, str] = {}
    for character in characters:
        _check_variables(character, setting, sorts)
        for name in character.rules.actions:
            _check_action(character, name, setting, shared, list(documents))
        _check_purpose(character)
    return characters


def _files(sources: Iterable[DataFile]) -> Iterator[Path]:
    for path in map(Path, sources):
        if not path.is_dir():
            yield path
            continue
        found = [each for each in path.iterdir() if each.suffix.lower() in (".yaml", ".yml")]
        if not (found := sorted(each for each in found if not each.name.startswith("."))):
            raise DataError(path, None, "this folder has no .yaml file")
        yield from found


@functools.cache
def _shipped() -> dict[str, Path]:
    return {it.stem: it for it in _files([DATA / "characters"])}


def _inherited(name: str, documents: dict[str, Document[CharacterFile]]) -> Character:
    lineage, shipped = [documents[name]], _shipped()
    while (base := (child := lineage[-1]).value.extends) is not None:
        if base in documents and documents[base].path != child.path:
            parent = documents[base]
        elif base in shipped:
            parent = read_document(shipped[base], CharacterFile)
        else:
            raise child.unknown(("extends",), "character", base, {*documents, *shipped})
        if any(each.path == parent.path for each in lineage):
            raise child.error(("extends",), f"{base} extends itself, by way of this file")
        lineage.append(parent)
    rules = CharacterFile()
    for document in reversed(lineage):
        own = document.value
        for dropped in set(own.without) - rules.actions.keys():
            raise document.unknown(("without",), "inherited action", dropped, rules.actions)
        changes = {key: getattr(own, key) for key in (*own.model_fields_set, "share", "at_least")}
        for sort in (*_SORTS, "timetable"):
            changes[sort] = getattr(rules, sort) | getattr(own, sort)
        kept = {key: rule for key, rule in rules.actions.items() if key not in own.without}
        changes["actions"] = kept | own.actions
        changes["traits"] = rules.traits.model_copy(
            update=own.traits.model_dump(exclude_unset=True)
        )
        rules = rules.model_copy(update=changes)
    return Character(name, rules, tuple(lineage))


def _check_free(document: Document[Any], keys: tuple[str, ...], taken: Iterable[str]) -> None:
    if keys[-1] in taken or keys[-1].startswith((words.THEIR, words.HERE)):
        raise document.error(keys, f"the name {keys[-1]!r} means something else already")


def _check_names(
    document: Document[Any], keys: tuple[str, ...], formula: Formula | None, known: list[str]
) -> None:
    for name in formula.names if formula else ():
        if name not in known:
            raise document.unknown(keys, "name", name, known)


def _own_names(rules: CharacterFile, setting: SettingFile) -> list[str]:
    here = [words.HERE + stock for stock in stocks_of(setting)]
    return [*words.BUILT_IN, *setting.facts, *here, *rules.needs, *rules.belongings, *rules.senses]


def _check_variables(character: Character, setting: SettingFile, sorts: dict[str, str]) -> None:
    rules = character.rules
    known, taken = _own_names(rules, setting), [*_TAKEN, *setting.facts, *stocks_of(setting)]
    for sort in _SORTS:
        for name, rule in getattr(rules, sort).items():
            document = character.source(sort, name)
            _check_free(document, (sort, name), taken)
            if sorts.setdefault(name, sort) != sort:
                raise document.error((sort, name), f"it is among the {sorts[name]} elsewhere")
            for key in ("scale", "when"):
                _check_names(document, (sort, name, key), getattr(rule, key, None), known)


def _check_action(
    character: Character, name: str, setting: SettingFile, shared: set[str], cast: list[str]
) -> None:
    rules, document = character.rules, character.source("actions", name)
    rule, keys = rules.actions[name], ("actions", name)
    # An action that is inherited or copied may name a shipped character that this game lacks.
    absent = [rule.person] if rule.person in _shipped() else []
    for key, kind, names in (
        ("place", "kind of place", setting.places),
        ("person", "character", [*cast, words.PLAYER, words.NEIGHBOUR, *absent]),
        ("deed", "deed", setting.deeds),
    ):
        if (value := getattr(rule, key)) is not None and value not in names:
            raise document.unknown((*keys, key), kind, value, map(str, names))
    if rule.place and rule.person:
        raise document.error((*keys, "person"), "an action has a place or a person, not both")
    for key, needed in ("deed", "person"), ("asks", "person"), ("tells", "person"), _SPOT:
        if getattr(rule, key) and not getattr(rule, needed):
            raise document.error((*keys, key), f"it needs a {needed}")
    if rule.duration < 1:
        raise document.error((*keys, "duration"), "an action lasts at least 1s")
    known, writable = _names_for(rule, rules, setting, shared)
    for key in ("precondition", "utility"):
        _check_names(document, (*keys, key), getattr(rule, key), known)
    for effect in rule.effect:
        _check_names(document, (*keys, "effect"), effect.amount, known)
        if effect.name in known and effect.name not in writable:
            raise document.error((*keys, "effect"), f"no effect can change {effect.name}")
        if effect.name not in writable:
            raise document.unknown((*keys, "effect"), "name", effect.name, writable)


_SPOT = ("spot", "place")


def _names_for(
    rule: ActionRule, rules: CharacterFile, setting: SettingFile, shared: set[str]
) -> tuple[list[str], list[str]]:
    """What an action can read, and what it can change."""
    known, writable = _own_names(rules, setting), [*words.WRITABLE, *rules.needs, *rules.belongings]
    if rule.place:
        writable += stocks_of(setting, rule.place)
        known += [*words.OF_EITHER, *words.OF_A_PLACE]
    elif rule.person:
        writable += ["debt", *(words.THEIR + name for name in shared)]
        known += [*words.OF_EITHER, *words.OF_A_PERSON]
        known += [words.THEIR + name for name in words.BUILT_IN]
    return known + writable, writable


def _check_purpose(character: Character) -> None:
    rules, own = character.rules, character.lineage[0]
    if not rules.actions:
        raise own.error((), "a character needs at least one action")
    eased = {it.name for rule in rules.actions.values() for it in rule.effect if it.sign <= 0}
    for name, need in rules.needs.items():
        if name not in eased and not need.decay:
            raise character.source("needs", name).error(
                ("needs", name),
                f"nothing can satisfy it for a {character.name}: give it a decay, or give an "
                f"action the effect `{name} -= ...`",
            )
    for hour, name in own.value.timetable.items():
        if name not in rules.actions:
            raise own.unknown(("timetable", str(hour)), "action", name, rules.actions)
