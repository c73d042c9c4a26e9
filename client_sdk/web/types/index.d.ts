export { Client, connect } from "./client.js";
export { CommandError, Disconnected } from "./errors.js";
export { Actions } from "./input/actions.js";
export { listRooms } from "./session/rooms.js";
export type Options = import("./client.js").Options;
export type Step = import("./client.js").Step;
export type Pose = import("./drawing/pose.js").Pose;
export type Bindings = import("./input/actions.js").Bindings;
export type Entity = import("./mirror/entity.js").Entity;
export type ItemChange = import("./mirror/item_reports.js").ItemChange;
export type Schema = import("./mirror/schema.js").Schema;
export type Task = import("./mirror/tasks.js").Task;
export type World = import("./mirror/world.js").World;
export type GameEvent = import("./session/callbacks.js").GameEvent;
export type Status = import("./session/callbacks.js").Status;
export type RoomInfo = import("./session/rooms.js").RoomInfo;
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
