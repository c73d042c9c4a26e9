/** Where a tick's time and a second's bytes go. */

import {
  byId,
  bytes,
  distinctColor,
  freshContext,
  SERVER_COLOR,
  setText,
  showRows,
  typeColors,
} from "./parts.js";

/** @import { Overview } from "./api.js" */
/** @import { Row } from "./parts.js" */

const CHARTED_TICKS = 120;

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/**
 * A heading with a bar for each group, and its members below it.
 * @param {[group: string, name: string, amount: number][]} items
 * @param {number} whole
 * @param {(amount: number) => string} worded
 * @param {(group: string, index: number) => string} colorOf
 * @returns {Row[]}
 */
function grouped(items, whole, worded, colorOf) {
  return [...new Set(items.map(([group]) => group))].flatMap((group, index) => {
    const members = items.filter((item) => item[0] === group);
    const total = sum(members.map((item) => item[2]));
    const color = colorOf(group, index);
    return [
      { name: group, value: worded(total), kind: "heading bar", share: total / whole, color },
      ...members.map(([, name, amount]) => ({ name, value: worded(amount), depth: 1 })),
    ];
  });
}

/** @param {Overview} overview */
export function showTick({ parts, ticks_ms, budget_ms, world }) {
  const total = `${sum(parts.map((part) => part.ms)).toFixed(1)} of ${+budget_ms.toFixed(1)} ms`;
  setText(byId("tick-total"), world.is_asleep ? "asleep" : total);
  const rows = grouped(
    parts.map(({ phase, name, ms }) => [phase.toLowerCase().replace("_", " "), name, ms]),
    budget_ms,
    (ms) => `${ms.toFixed(2)} ms`,
    (_, index) => distinctColor(index),
  );
  showRows(byId("parts"), rows);

  const canvas = byId("ticks");
  const [context, width, height] = [freshContext(canvas), canvas.clientWidth, canvas.clientHeight];
  const scale = height / Math.min(3 * budget_ms, Math.max(1.3 * budget_ms, ...ticks_ms));
  const step = width / CHARTED_TICKS;
  ticks_ms.forEach((ms, index) => {
    context.fillStyle = ms > budget_ms ? "#ff7a90" : ms > 0.8 * budget_ms ? "#ffc857" : "#5cc8ff";
    const tall = Math.max(1, ms * scale);
    context.fillRect(width - (ticks_ms.length - index) * step, height - tall, step * 0.7, tall);
  });
  const y = Math.round(height - budget_ms * scale);
  context.fillStyle = "#93a3c2";
  for (let x = 0; x < width; x += 7) context.fillRect(x, y, 3, 1);
  context.fillText("budget", 0, y - 4);
}

/** @param {Overview} overview */
export function showTraffic(overview) {
  const { traffic, bytes_per_s, sampled_share, types } = overview;
  const colors = typeColors(overview);
  const sample = sampled_share < 1 ? `, ${(sampled_share * 100).toPrecision(2)}% sampled` : "";
  setText(byId("bytes-total"), `${bytes(bytes_per_s)}/s${sample}`);
  const rows = grouped(
    traffic.map((part) => [part.type || "(no entity)", part.node, part.bytes_per_s]),
    bytes_per_s,
    (rate) => `${bytes(rate)}/s`,
    (name) => colors[types.findIndex((type) => type.name === name)] ?? SERVER_COLOR,
  );
  showRows(byId("traffic"), rows);
}
