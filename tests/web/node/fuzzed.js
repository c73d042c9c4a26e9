// Runs the cases of tests/fuzzing from standard input, and answers each with one line.

import { readSync, writeSync } from "node:fs";
import { newPose } from "../../../client_sdk/web/drawing/pose.js";
import { Malformed } from "../../../client_sdk/web/errors.js";
import { rowOf } from "../../../client_sdk/web/mirror/entity.js";
import { tasksOf } from "../../../client_sdk/web/mirror/tasks.js";
import { Core } from "../../../client_sdk/web/session/core.js";
import { decodeTile } from "../../../client_sdk/web/terrain/tile.js";
import { unpack } from "../../../client_sdk/web/wire/unpack.js";

const MOST_GROWTH_KB = 128 * 1024;
let keptWelcome;
console.warn = () => {};

const acts = {
  keepWelcome: (bytes) => (keptWelcome = bytes),
  tile: decodeTile,
  play(messages, welcome = keptWelcome) {
    const core = new Core({ predict: true });
    core.predictor.step = () => {};
    core.linkOpened(() => {});
    let nowMs = 0;
    for (const message of [welcome, ...messages]) core.receive(message, (nowMs += 50));
    try {
      readEverything(core, nowMs + 50);
    } catch (error) {
      // By now nothing would catch it, and it would reach the page.
      throw error instanceof Malformed ? Object.assign(new Error(), { stack: error.stack }) : error;
    }
  },
};

function readEverything(core, nowMs) {
  core.beginFrame(nowMs);
  for (const entity of core.world.all()) {
    const row = rowOf(entity);
    for (const node of row.nodes) Object.values(node ?? {});
    if (row.layout.pose) core.drawn(row, newPose());
    tasksOf(row, core.session.schema.tasks);
  }
}

function read(size) {
  const bytes = new Uint8Array(size);
  for (let at = 0, got; at < size; at += got)
    if (!(got = readSync(0, bytes, at, size - at))) process.exit();
  return bytes;
}

for (let peakKb = process.resourceUsage().maxRSS; ;) {
  const [act, ...rest] = unpack(read(new DataView(read(4).buffer).getUint32(0, true)));
  let answer = "taken";
  try {
    await acts[act](...rest);
  } catch (error) {
    answer = error instanceof Malformed ? "refused" : String(error.stack).replace(/[\r\n]/g, "\t");
  }
  const before = peakKb;
  if ((peakKb = process.resourceUsage().maxRSS) - before > MOST_GROWTH_KB) answer = "allocated";
  writeSync(1, `${answer}\n`);
}
