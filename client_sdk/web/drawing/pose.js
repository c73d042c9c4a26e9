/** @typedef {{x: number, y: number, z: number, heading: number}} Pose */
/** @typedef {import("../mirror/entity.js").Row} Row */

const TURN = 2 * Math.PI;

/** @returns {Pose} */
export const newPose = () => ({ x: 0, y: 0, z: 0, heading: 0 });

/** The same direction, from -π up to π. @param {number} angle */
export const wrapped = (angle) => angle - TURN * Math.floor((angle + Math.PI) / TURN);

/** Where the server has a placed entity. @type {(row: Row, out?: Pose) => Pose} */
export function serverPose(row, out = newPose()) {
  const fields = /** @type {import("../mirror/field.js").Field[]} */ (row.layout.pose);
  out.x = row.value(fields[0]);
  out.y = row.value(fields[1]);
  out.z = row.value(fields[2]);
  out.heading = row.value(fields[3]);
  return out;
}

/** Where the mirror shows a placed entity, prediction included. @type {(row: Row) => Pose} */
export function shownPose(row) {
  const { x, y, z, heading } = row.entity.transform;
  return { x, y, z, heading };
}
