/** @typedef {import("../mirror/entity.js").Entity} Entity */
/** @typedef {import("../drawing/pose.js").Pose} Pose */
/** @typedef {"connecting" | "playing" | "reconnecting" | "closed"} Status */
/** @typedef {{typeName: string, [field: string]: any}} GameEvent */
/**
 * @typedef {object} Listeners
 * @property {(entity: Entity) => void} enter
 * @property {(entity: Entity, nodes: Set<string>) => void} change
 * @property {(entity: Entity) => void} leave
 * @property {(change: import("../mirror/item_reports.js").ItemChange) => void} item
 * @property {(event: GameEvent) => void} event
 * @property {(entity: Entity, inputs: Record<string, any>[], before: Pose, after: Pose) => void} applied
 * @property {(tick: number) => void} snapshot
 * @property {(status: Status) => void} status
 * @property {() => void} welcome
 * @property {(room: import("./rooms.js").RoomInfo) => void} move
 * @property {(text: string) => void} broadcast
 */
/** @typedef {{typeName: string | null, listener: Function, active: boolean}} Entry */
export type Entity = import("../mirror/entity.js").Entity;
export type Pose = import("../drawing/pose.js").Pose;
export type Status = "connecting" | "playing" | "reconnecting" | "closed";
export type GameEvent = {
    typeName: string;
    [field: string]: any;
};
export type Listeners = {
    enter: (entity: Entity) => void;
    change: (entity: Entity, nodes: Set<string>) => void;
    leave: (entity: Entity) => void;
    item: (change: import("../mirror/item_reports.js").ItemChange) => void;
    event: (event: GameEvent) => void;
    applied: (entity: Entity, inputs: Record<string, any>[], before: Pose, after: Pose) => void;
    snapshot: (tick: number) => void;
    status: (status: Status) => void;
    welcome: () => void;
    move: (room: import("./rooms.js").RoomInfo) => void;
    broadcast: (text: string) => void;
};
export type Entry = {
    typeName: string | null;
    listener: Function;
    active: boolean;
};
/** The user's functions. One that throws is logged, and the others still run. */
export declare class Callbacks {
    #private;
    /** @type {(kind: string, typeName: string | null, listener: unknown) => () => void} */
    add(kind: string, typeName: string | null, listener: unknown): () => void;
    /** @param {keyof Listeners} kind */
    wants(kind: keyof Listeners): boolean;
    /** @type {(kind: keyof Listeners, ...values: any[]) => void} */
    emit(kind: keyof Listeners, ...values: any[]): void;
    /** One who subscribes meanwhile has had these already. @param {import("../mirror/item_reports.js").Report[]} reports */
    emitItems(reports: import("../mirror/item_reports.js").Report[]): void;
}
/** @type {(kind: string, listener: Function, values: unknown[]) => void} */
export declare function guarded(kind: string, listener: Function, values: unknown[]): void;
