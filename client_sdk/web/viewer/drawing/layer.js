/** @import { Entity, Pose } from "../../index.js" */

/** The square of the world that the minimap shows, and its pixels in a metre. @typedef {{left: number, top: number, sideM: number, scale: number}} Shown */
/**
 * What a kit adds to the picture. It joins `scene.layers`, and draws in the screen's pixels.
 * @typedef {object} Layer
 * @property {(nowMs: number) => void} [advance] Before anything is placed or drawn.
 * @property {(context: CanvasRenderingContext2D, nowMs: number) => boolean} [floor] True if it has drawn in the grid's place.
 * @property {(context: CanvasRenderingContext2D, nowMs: number) => void} [under] Before the entities.
 * @property {(context: CanvasRenderingContext2D, nowMs: number) => void} [over] After their shapes, and before their labels.
 * @property {(context: CanvasRenderingContext2D, nowMs: number) => void} [labels] After all else.
 * @property {(context: CanvasRenderingContext2D, shown: Shown) => void} [minimap] Before its dots.
 * @property {(context: CanvasRenderingContext2D, shown: Shown) => boolean} [marks] On the minimap. True if it has drawn in the dots' place.
 * @property {number} [minimapM] How much of a vast world the minimap is to show, or 0.
 * @property {(context: CanvasRenderingContext2D) => void} [lights] What lights up the dark.
 * @property {string[]} [hushes] The kinds of disturbance that it shows, which then get no ring.
 * @property {(entity: Entity, pose: Pose) => number} [opacity] At 0 an entity is not painted, but can still be chosen.
 */

export {};
