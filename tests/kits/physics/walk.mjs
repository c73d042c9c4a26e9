// Plays the runs that come on standard input with the JavaScript controller, and prints their paths.

import { text } from "node:stream/consumers";

import { capsuleOf, stepCharacter } from "../../../client_sdk/web/physics/character.js";
import { Ground } from "../../../client_sdk/web/terrain/ground.js";

const { manifest, blobs, body, character, obstacles, runs } = JSON.parse(await text(process.stdin));
const land = new Ground(manifest, { get: async (hash) => Buffer.from(blobs[hash], "base64") });
await land.keep(0, 0, manifest.size_m[0]);
const near = obstacles.map((it) => capsuleOf({ ...it, z: land.height(it.x, it.y) }, it));

const paths = runs.map(({ at: [x, y, z], legs }) => {
  const nodes = {
    transform: { x, y, z, heading: 0 },
    body: { ...body },
    character: { ...character },
  };
  return legs.map(([ticks, x, y, sprint, jump]) => {
    for (let tick = 0; tick < ticks; tick++)
      stepCharacter({ land, near, sizeM: manifest.size_m }, nodes, { x, y, sprint, jump }, 1 / 20);
    const { transform: at, body: now } = nodes;
    return [at.x, at.y, at.z, at.heading, now.vx, now.vy, now.vz, nodes.character.stance];
  });
});
console.log(JSON.stringify(paths));
