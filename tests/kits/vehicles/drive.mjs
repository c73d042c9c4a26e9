// Drives the runs that come on standard input with the JavaScript step, and prints their paths.

import { text } from "node:stream/consumers";

import { driversPose, stepVehicle } from "../../../client_sdk/web/physics/vehicle.js";
import { Ground } from "../../../client_sdk/web/terrain/ground.js";

const { manifest, blobs, runs, legs } = JSON.parse(await text(process.stdin));
const land = new Ground(manifest, { get: async (hash) => Buffer.from(blobs[hash], "base64") });
await land.keep(0, 0, 2 * manifest.size_m[0]);

const paths = runs.map((nodes) =>
  legs.map(([ticks, input]) => {
    for (let tick = 0; tick < ticks; tick++)
      stepVehicle({ land, near: [], sizeM: manifest.size_m }, nodes, input, 1 / 20);
    const { x, y, z, heading } = driversPose(nodes); // the client clamps a field to its range
    return [Math.min(x, manifest.size_m[0]), y, z, heading, nodes.body.vx, nodes.body.vy];
  }),
);
console.log(JSON.stringify(paths));
