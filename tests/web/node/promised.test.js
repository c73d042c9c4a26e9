// What is listed here is promised for good, and docs/browser.md has each name.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import * as sdk from "../../../client_sdk/web/index.js";
import { World } from "../../../client_sdk/web/mirror/world.js";

const EXPORTS = "Actions Client CommandError Disconnected connect listRooms";
const MEMBERS = new Map([
  [
    sdk.Client,
    `act addedLatencyMs beginFrame bytesReceived close closeCode closeReason command corrections
    decodeMs drawn dropLink gameName isSpectator looks me on report resumes room roundTripS schema
    serverPose sessionId setInput stage status step tasksOf tick tunables viewM worldName`,
  ],
  [
    sdk.Actions,
    `attachButton attachStick axis bindings capture close down pressed rebind released update value
    vector`,
  ],
  [World, "all entityCount get state"],
]);
const page = readFileSync(new URL("../../../docs/browser.md", import.meta.url), "utf8");

function check(found, promised) {
  assert.deepEqual(found.filter((name) => name !== "constructor").sort(), promised.split(/\s+/));
  const undocumented = (name) => !new RegExp(`(\`|client\\.|await )${name}[\`( ]`).test(page);
  assert.deepEqual(promised.split(/\s+/).filter(undocumented), []);
}

test("the exports and their members are the promised ones", () => {
  check(Object.keys(sdk), EXPORTS);
  for (const [type, names] of MEMBERS) check(Object.getOwnPropertyNames(type.prototype), names);
});
