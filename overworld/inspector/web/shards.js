/** A cluster: its shards as a list, and their cells on the map. */

import { byId, distinctColor, setText, showRows } from "./parts.js";

/** @import { Overview } from "./api.js" */
/** @import { Camera } from "./camera.js" */
/**
 * @typedef {object} Cluster
 * @property {number} shard this one
 * @property {string | null} world the one that is split
 * @property {number[]} owners by cell
 * @property {{shard: number, players: number, cells: number, is_lead: boolean, is_draining: boolean, is_present: boolean}[]} shards
 */

/** @param {number} count @param {string} thing */
const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;

/** @param {Overview} overview */
export function showShards({ cluster }) {
  byId("cluster").hidden = !cluster;
  if (!cluster) return;
  setText(byId("shard-total"), `this is ${cluster.shard}`);
  const rows = cluster.shards.map((each) => {
    const notes = [
      each.is_lead && "lead",
      each.is_draining && "draining",
      !each.is_present && "silent",
    ];
    return {
      name: [each.shard, ...notes.filter(Boolean)].join(" · "),
      value: [cluster.world && counted(each.cells, "cell"), counted(each.players, "player")]
        .filter(Boolean)
        .join(", "),
      color: distinctColor(each.shard),
      kind: "dot",
    };
  });
  showRows(byId("shards"), rows);
}

/** @type {(context: CanvasRenderingContext2D, camera: Camera, overview: Overview) => void} */
export function drawCells(context, camera, { cluster, world, size_m: [width, height] }) {
  if (cluster?.world !== world.name) return;
  const side = Math.sqrt(cluster.owners.length);
  const [across, down] = [width, height].map((metres) => (metres * camera.pxPerM) / side);
  for (const [cell, owner] of cluster.owners.entries()) {
    const [column, row] = [cell % side, Math.floor(cell / side)];
    const [left, top] = camera.toScreen((column * width) / side, ((row + 1) * height) / side);
    context.fillStyle = distinctColor(owner);
    context.globalAlpha = owner === cluster.shard ? 0.22 : 0.1;
    context.fillRect(left + 1, top + 1, across - 2, down - 2);
  }
  context.globalAlpha = 1;
}
