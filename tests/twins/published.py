"""The slow twin of dirty tracking: what every entity has published, snapshot by snapshot."""

import functools
from dataclasses import dataclass, field

import msgpack
from twins.reference import CONTAINER_KINDS, PACKED_KINDS, fields_of, to_steps

UNSET = (0, b"")  # a packed value is (version, bytes), and this one is its field's default


@dataclass(eq=False)
class Published:
    """One stay of an entity in a world. An entity that is stored and restored has two."""

    id: int
    slot: int
    type_index: int
    type: dict
    priority: float
    defaults: dict
    steps: dict
    changed_at: dict = field(default_factory=dict)
    position: tuple | None = None
    controller: int = 0
    visibility: object = None
    shown_to: dict = field(default_factory=dict)  # sessions, by node's path


def _items_as_sent(container, plain):
    def cell(described, value):
        return value if described["kind"] == "text" else to_steps(described, value)

    def item(values):
        values = values if container["item"]["name"] else {"value": values}
        return [cell(each, values[each["name"]]) for each in container["item"]["fields"]]

    if container["kind"] == "list":
        return list(map(item, plain))
    return sorted([cell(container["key"], key), item(values)] for key, values in plain)


class Publisher:
    def __init__(self, world):
        self.world = world
        self.pulse = 0
        self.entities = {}  # by id
        self._schema = world._store.schema.description

    def publish(self, cited):
        self.pulse += 1
        before, self.entities = self.entities, {}
        for index, described in enumerate(self._schema["types"]):
            columns = self._columns(described)
            for row, entity in enumerate(self.world.all(described["name"])):
                one = before.get(entity.id)
                if one is None or one.slot != entity._slot:
                    one = self._new(entity, index, described)
                self.entities[entity.id] = one
                one.visibility, one.controller = entity.visibility, entity.controller_id
                if described["placed"]:
                    one.position = entity.transform.x, entity.transform.y
                for node in described["nodes"]:
                    if node["audience"] in ("controller", "shown"):
                        view = functools.reduce(getattr, node["path"].split("."), entity)
                        one.shown_to[node["path"]] = view.shown_to
                    paths = [f"{node['path']}.{field['name']}" for field in node["fields"]]
                    self._publish_node(one, node, {p: columns[p][row] for p in paths}, cited)

    def _publish_node(self, one, node, steps, cited):
        period = round(self.world.tick_hz / node["rate_hz"]) if node["rate_hz"] else 1
        is_due = self.pulse - one.changed_at.get(node["path"], -period) >= period
        if (is_due or one.id in cited) and not steps.items() <= one.steps.items():
            one.steps.update(steps)
            one.changed_at[node["path"]] = self.pulse

    @staticmethod
    def _new(entity, index, described):
        defaults = {
            path: UNSET if field["kind"] in PACKED_KINDS else to_steps(field, field["default"])
            for path, field in fields_of(described).items()
        }
        priority = type(entity)._priority
        return Published(
            entity.id, entity._slot, index, described, priority, defaults, {**defaults}
        )

    def _columns(self, described):
        table, columns = self.world._store.table_of(described["name"]), {}
        indexes = {lane.path: lane.index for lane in table.layout.lanes}
        for path, described_field in fields_of(described).items():
            cells = table.columns[indexes[path]][: table.count].tolist()
            if described_field["kind"] in PACKED_KINDS:
                pairs = zip(cells, table.objects[indexes[path]], strict=False)
                cells = [(n, msgpack.packb(value)) if n else UNSET for n, value in pairs]
            elif described_field["kind"] in CONTAINER_KINDS:
                to_plain = table.layout.lanes[indexes[path]].field.to_plain
                held = table.objects[indexes[path]][: table.count]
                cells = [_items_as_sent(described_field, to_plain(each)) for each in held]
            elif described_field["kind"] != "enum":
                cells = [to_steps(described_field, cell) for cell in cells]
            columns[path] = cells
        return columns
