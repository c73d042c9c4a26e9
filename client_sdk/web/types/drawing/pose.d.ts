/** @typedef {{x: number, y: number, z: number, heading: number}} Pose */
/** @typedef {import("../mirror/entity.js").Row} Row */
export type Pose = {
    x: number;
    y: number;
    z: number;
    heading: number;
};
export type Row = import("../mirror/entity.js").Row;
/** @returns {Pose} */
export declare const newPose: () => Pose;
/** The same direction, from -π up to π. @param {number} angle */
export declare const wrapped: (angle: number) => number;
/** Where the server has a placed entity. @type {(row: Row, out?: Pose) => Pose} */
export declare function serverPose(row: import("../mirror/entity.js").Row, out?: Pose | undefined): Pose;
/** Where the mirror shows a placed entity, prediction included. @type {(row: Row) => Pose} */
export declare function shownPose(row: import("../mirror/entity.js").Row): Pose;
