// Overworld's client for browsers and Node. Only the names exported here are public.

export { Client, connect } from "./client.js";
export { CommandError, Disconnected } from "./errors.js";
export { Actions } from "./input/actions.js";
export { listRooms } from "./session/rooms.js";

/** @typedef {import("./client.js").Options} Options */
/** @typedef {import("./client.js").Step} Step */
/** @typedef {import("./drawing/pose.js").Pose} Pose */
/** @typedef {import("./input/actions.js").Bindings} Bindings */
/** @typedef {import("./mirror/entity.js").Entity} Entity */
/** @typedef {import("./mirror/item_reports.js").ItemChange} ItemChange */
/** @typedef {import("./mirror/schema.js").Schema} Schema */
/** @typedef {import("./mirror/tasks.js").Task} Task */
/** @typedef {import("./mirror/world.js").World} World */
/** @typedef {import("./session/callbacks.js").GameEvent} GameEvent */
/** @typedef {import("./session/callbacks.js").Status} Status */
/** @typedef {import("./session/rooms.js").RoomInfo} RoomInfo */
