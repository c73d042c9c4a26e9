/** Painting a scene: shapes, then bars, then labels. */

import { trace, traceCircle } from "./shapes.js";

/** @import { Batch, Scene, Sprite } from "./scene.js" */

const SPECK_PX = 2; // nobody can tell a shape this small from a square
const DETAILED_PX = 4.5;
const MOST_DETAILED = 400;
const FAINTEST_DETAILED = 0.25; // in opacity
const MOST_LABELS = 80;
const LABEL_CELL_PX = { x: 64, y: 16 };
const INK = "#0a0f1a";
const OWN_COLOR = "#ffffff";
export const ACCENT = "#ffc857";
export const FONT = "system-ui, sans-serif";

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 */
export function drawEntities(context, scene) {
  const { own, batches } = scene;
  if (own) drawGlow(context, own);
  for (const batch of batches) drawBatch(context, batch, scene.count <= MOST_DETAILED);
  if (own && !own.style.paint?.(context, own)) {
    trace(context, own.style.shape, own);
    context.fillStyle = own.color;
    context.strokeStyle = OWN_COLOR;
    context.lineWidth = 2;
    context.lineJoin = "round";
    if (own.style.shape !== "ring") context.fill();
    context.stroke();
    if (own.style.shape === "circle") drawNoses(context, [own]);
  }
}

/** What is to be read, whatever the light. @type {(context: CanvasRenderingContext2D, scene: Scene) => void} */
export function drawReadings(context, scene) {
  const { own, batches, selected } = scene;
  const chosen =
    selected && batches.flatMap((batch) => batch.sprites).find((each) => each.entity === selected);
  if (chosen) drawSelection(context, chosen);
  const barred = scene.count <= MOST_DETAILED ? batches.filter((batch) => batch.style.share) : [];
  drawBars(
    context,
    barred.length ? barred.flatMap((batch) => batch.sprites) : own?.style.share ? [own] : [],
  );
  drawLabels(
    context,
    scene,
    [own?.style.paint ? null : own, chosen].flatMap((sprite) => sprite ?? []),
  );
}

/** @type {(context: CanvasRenderingContext2D, batch: Batch, isDetailed: boolean) => void} */
function drawBatch(context, { style: { shape, paint }, color, sprites }, isDetailed) {
  context.fillStyle = context.strokeStyle = OWN_COLOR; // a field may hold text that is no colour
  context.fillStyle = color;
  context.strokeStyle = shape === "ring" ? color : INK; // an edge tells overlapping shapes apart
  context.lineWidth = shape === "ring" ? 2 : 1;
  let alpha = 1;
  for (const sprite of sprites) {
    if (!sprite.alpha) continue;
    if (sprite.alpha !== alpha) context.globalAlpha = alpha = sprite.alpha;
    if (paint?.(context, sprite)) continue;
    if (sprite.alongPx <= SPECK_PX && sprite.acrossPx <= SPECK_PX) {
      context.fillRect(sprite.x - 1.5, sprite.y - 1.5, 3, 3);
      continue;
    }
    // One path for the whole batch would take twice as long to rasterise.
    trace(context, shape, sprite);
    if (shape !== "ring") context.fill();
    if (shape === "ring" || isDetailed) context.stroke();
  }
  context.globalAlpha = 1;
  if (isDetailed && shape === "circle") drawNoses(context, sprites);
}

/** A circle shows no heading by itself. @type {(context: CanvasRenderingContext2D, sprites: Sprite[]) => void} */
function drawNoses(context, sprites) {
  context.fillStyle = "rgb(10 15 26 / 0.6)";
  context.beginPath();
  for (const { x, y, heading, alongPx, acrossPx, alpha } of sprites) {
    if (alpha < FAINTEST_DETAILED) continue;
    if (!heading || alongPx < DETAILED_PX) continue; // what has never turned may have no front
    traceCircle(
      context,
      x + 0.5 * alongPx * Math.cos(heading),
      y - 0.5 * alongPx * Math.sin(heading),
      0.28 * acrossPx,
    );
  }
  context.fill();
}

/** @param {Sprite} sprite */
const radiusOf = (sprite) => Math.max(sprite.alongPx, sprite.acrossPx);

/** @type {(context: CanvasRenderingContext2D, sprite: Sprite) => void} */
function drawGlow(context, sprite) {
  const { x, y } = sprite;
  const radiusPx = 1.6 * radiusOf(sprite) + 22;
  const glow = context.createRadialGradient(x, y, 0, x, y, radiusPx);
  glow.addColorStop(0, "rgb(170 215 255 / 0.35)");
  glow.addColorStop(1, "rgb(170 215 255 / 0)");
  context.fillStyle = glow;
  context.fillRect(x - radiusPx, y - radiusPx, 2 * radiusPx, 2 * radiusPx);
}

/** @type {(context: CanvasRenderingContext2D, sprite: Sprite) => void} */
function drawSelection(context, sprite) {
  context.strokeStyle = ACCENT;
  context.lineWidth = 2;
  for (let quarter = 0; quarter < 4; quarter++) {
    context.beginPath();
    context.arc(
      sprite.x,
      sprite.y,
      radiusOf(sprite) + 7,
      (quarter + 0.2) * (Math.PI / 2),
      (quarter + 0.8) * (Math.PI / 2),
    );
    context.stroke();
  }
}

/** @type {(context: CanvasRenderingContext2D, sprites: Sprite[]) => void} */
function drawBars(context, sprites) {
  for (const sprite of sprites) {
    const share = sprite.style.share?.(sprite.entity) ?? NaN;
    const radiusPx = radiusOf(sprite);
    if (Number.isNaN(share) || radiusPx < DETAILED_PX || sprite.alpha < FAINTEST_DETAILED) continue;
    const widthPx = Math.min(2 * radiusPx + 4, 56);
    const [left, top, heightPx] = [
      sprite.x - widthPx / 2,
      sprite.y + radiusPx + 3,
      radiusPx > 8 ? 3 : 2,
    ];
    context.fillStyle = "#2b3852";
    context.fillRect(left, top, widthPx, heightPx);
    context.fillStyle = share < 0.25 ? "#ff7a90" : "#a9bcdc";
    context.fillRect(left, top, widthPx * share, heightPx);
  }
}

/**
 * A crowd's labels would be unreadable, so those that would overlap are left out.
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Sprite[]} first These always have theirs.
 */
function drawLabels(context, scene, first) {
  context.font = `500 12px ${FONT}`;
  context.textAlign = "center";
  /** @type {{x: number, y: number, halfPx: number}[]} */
  const taken = [];
  const labelled = scene.batches.filter((batch) => batch.style.label).map((batch) => batch.sprites);
  for (const sprites of [first, ...labelled.reverse()]) {
    for (const sprite of sprites) {
      if (taken.length >= MOST_LABELS) return;
      if ((radiusOf(sprite) <= SPECK_PX || sprite.alpha < FAINTEST_DETAILED) && sprites !== first)
        continue;
      if (sprites !== first && sprite.style.isLabelled?.(sprite) === false) continue;
      const { x } = sprite;
      const y = sprite.y - radiusOf(sprite) - 8;
      const isFree = (/** @type {number} */ halfPx) =>
        taken.every(
          (at) => Math.abs(at.x - x) >= at.halfPx + halfPx || Math.abs(at.y - y) >= LABEL_CELL_PX.y,
        );
      if (!isFree(LABEL_CELL_PX.x / 2)) continue; // most of a crowd, before any text is measured
      const text = sprite.style.label?.(sprite.entity);
      if (!text) continue;
      const halfPx = Math.max(context.measureText(text).width, LABEL_CELL_PX.x) / 2;
      if (!isFree(halfPx)) continue;
      taken.push({ x, y, halfPx });
      if (scene.ground) drawSign(context, text, x, y, OWN_COLOR);
      else drawText(context, text, x, y, sprite === scene.own ? OWN_COLOR : "#b9c8e4");
    }
  }
}

/**
 * With a shadow, so that it can be read over shapes.
 * @type {(context: CanvasRenderingContext2D, text: string, x: number, y: number, color: string) => void}
 */
export function drawText(context, text, x, y, color) {
  context.fillStyle = INK;
  context.fillText(text, x + 1, y + 1);
  context.fillStyle = color;
  context.fillText(text, x, y);
}

/** With an edge, which costs more than a shadow, and can be read over pale land. @type {typeof drawText} */
export function drawSign(context, text, x, y, color) {
  Object.assign(context, { strokeStyle: INK, lineWidth: 3, lineJoin: "round", fillStyle: color });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}
