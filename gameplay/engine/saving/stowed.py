"""Entities that kits have put away with `world.store`. Migrations reach them too."""

from collections.abc import Mapping
from typing import Any

from gameplay.engine.resources import SavedResource
from gameplay.engine.saving.document import SavedWorld
from gameplay.engine.saving.fitting import Fitter, check_written
from gameplay.engine.saving.migrating import Keyed, Kind
from replication.netobjects.store import Store
from replication.synctree.containers import Container


class Stowed:
    def __init__(self, saved: SavedWorld, resources: Mapping[str, type[SavedResource]]) -> None:
        self._saved, self._resources = saved, resources
        self._by_type: dict[str, tuple[Kind, list[dict[str, Any]]]] = {}

    def kinds(self) -> list[Kind]:
        """A row for each record, as a migration sees an entity."""
        maps = {
            each.about["name"]: [k for k, it in each.about["fields"].items() if it["kind"] == "map"]
            for each in self._saved.types
        }
        for resource in self._saved.resources:
            cls = self._resources.get(resource.name, SavedResource)
            for record in cls._records_in(resource.rows[0]):
                name, row = record["type"], {"id": record["id"], **record["fields"]}
                row |= {path: Keyed(row[path]) for path in maps.get(name, ()) if path in row}
                kind, records = self._by_type.setdefault(name, (Kind(name), []))
                kind.rows.append(row)
                records.append(record)
        return [kind for kind, _ in self._by_type.values()]

    def write_back(self, store: Store, fitter: Fitter) -> None:
        """A record whose type was dropped is left with None for it."""
        for kind, records in self._by_type.values():
            if kind.is_dropped or kind.name not in store.schema.entities:
                for record in records:
                    record["type"] = None
                continue
            fields = {it.path: it.field for it in store.table_of(kind.name).layout.game_lanes}
            check_written(kind, fields)
            for record, row in zip(records, kind.rows, strict=True):
                del row["id"]
                record["type"], record["fields"] = (
                    kind.name,
                    {
                        path: fields[path].to_plain(it)
                        if isinstance(fields[path], Container)
                        else it
                        for path, it in fitter.fields(fields, row, kind.name).items()
                    },
                )
