// Plays a recording from standard input through the client's core, and prints what it showed.

import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { newPose } from "../../../client_sdk/web/drawing/pose.js";
import { rowOf } from "../../../client_sdk/web/mirror/entity.js";
import { tasksOf } from "../../../client_sdk/web/mirror/tasks.js";
import { Core } from "../../../client_sdk/web/session/core.js";
import { Kind } from "../../../client_sdk/web/wire/messages.js";
import { pack } from "../../../client_sdk/web/wire/pack.js";
import { unpack } from "../../../client_sdk/web/wire/unpack.js";

const core = new Core({});
const shown = { digests: [], frames: [], events: [], worlds: [], enters: 0, leaves: 0 };
core.callbacks.add("enter", null, () => shown.enters++);
core.callbacks.add("leave", null, () => shown.leaves++);
core.callbacks.add("event", null, (event) => shown.events.push(plain(event)));

function plain(value, isRoot = false) {
  if (value === null || typeof value !== "object") return value;
  if (rowOf(value)?.entity === value && !isRoot) return value.id;
  if (value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map((item) => plain(item));
  const pairs = value instanceof Map ? [...value] : Object.entries(value);
  return new Map(pairs.map(([key, item]) => [key, plain(item)]));
}

/** Worked out from the values that a user reads, so that it checks those too. */
function digest(waiting) {
  const wire = (row, field) => {
    if (field.kind === "ref") return row.steps[field.index];
    if (field.isComputed) return pack(row.contents[field.index] ?? field.defaultContents);
    const value = row.nodes[field.nodeBit][field.name];
    return field.isPacked ? pack(value) : field.toSteps(value);
  };
  return core.session.layouts.map((layout) => {
    const entities = core.world.all(layout.name).filter(({ id }) => !waiting.includes(id));
    const rows = entities.sort((a, b) => a.id - b.id).map(rowOf);
    const columns = layout.fields.map((field) => rows.map((row) => wire(row, field)));
    return [rows.map(({ id }) => id), ...columns].map((column) => crc32(pack(column)));
  });
}

const acts = {
  link() {
    core.linkEnded();
    core.linkOpened(() => {});
  },
  receive(nowMs, bytes) {
    core.receive(bytes, nowMs);
    if (bytes[0] === Kind.AUDIT) shown.digests.push(digest(unpack(bytes.subarray(1)).waiting));
  },
  frame(nowMs) {
    core.beginFrame(nowMs);
    const placed = core.world.all().filter((entity) => entity.transform);
    const poses = placed.map((e) => [e.id, Object.values(core.drawn(rowOf(e), newPose()))]);
    shown.frames.push(new Map(poses));
  },
  look() {
    const withTasks = (e) => ({ ...e, $tasks: tasksOf(rowOf(e), core.session.schema.tasks) });
    const entities = core.world.all().map((e) => [e.id, plain(withTasks(e), true)]);
    const { tick } = core.session;
    shown.worlds.push({ tick, entities: new Map(entities), state: plain(core.world.state) });
  },
};

for (const [act, ...rest] of unpack(readFileSync(0))) acts[act](...rest);
process.stdout.write(pack(shown));
