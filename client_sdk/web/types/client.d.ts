import { Assets } from "./session/assets.js";
export type Pose = import("./drawing/pose.js").Pose;
export type Entity = import("./mirror/entity.js").Entity;
export type Listeners = import("./session/callbacks.js").Listeners;
export type Step = (entity: Entity, input: Record<string, any>, dtS: number, client: Client) => void;
export type Options = {
    /**
     * the player's, 1 to 32 characters
     */
    name?: string;
    /**
     * the world to join, in place of the URL's path
     */
    world?: string;
    /**
     * join the room with this code
     */
    code?: string;
    /**
     * create a room with these options
     */
    create?: import("./session/rooms.js").RoomOptions;
    /**
     * join a room with these options, or else create one
     */
    match?: import("./session/rooms.js").RoomOptions;
    /**
     * the label of a room that is created
     */
    label?: string;
    /**
     * whether a room that is created is listed and matched
     */
    listed?: boolean;
    /**
     * join to watch
     */
    spectate?: boolean;
    /**
     * proves who is joining; a function is called for each fresh join
     */
    token?: string | (() => string | Promise<string>) | null;
    /**
     * a lockstep server waits for each call of `act`
     */
    stepping?: boolean;
    /**
     * turns prediction on
     */
    step?: Step | null;
    /**
     * asks for exact values, for a step that is assigned later
     */
    predict?: boolean;
    reconnect?: boolean | Partial<import("./session/connection.js").Reconnect>;
    /**
     * how long the wait for the first welcome may take
     */
    timeoutS?: number;
    /**
     * in place of the global one
     */
    WebSocket?: import("./session/link.js").SocketClass;
};
/**
 * Joins a world, and resolves once everything in scope has arrived.
 * @param {string | URL} [url] by default, the server that this page came from
 * @param {Options} [options]
 * @returns {Promise<Client>} rejects with `Disconnected`
 */
export declare function connect(url?: string | URL, options?: Options): Promise<Client>;
/** A player's session, and its mirror of the world. */
export declare class Client {
    #private;
    /** The entities in scope. @readonly */
    readonly world: import("./mirror/world.js").World;
    /** The blobs that the game offers. @readonly */
    readonly assets: Assets;
    /** Resolves once everything in scope has arrived, or rejects with `Disconnected`. @readonly @type {Promise<Client>} */
    readonly ready: Promise<Client>;
    /**
     * Starts to connect.
     * @param {string | URL} [url] by default, the server that this page came from
     * @param {Options} [options]
     */
    constructor(url?: string | URL, options?: Options);
    get status(): import("./session/callbacks.js").Status;
    get closeCode(): number | null;
    get closeReason(): string | null;
    get schema(): import("./mirror/schema.js").Schema | null;
    /** By type's name, its hints for drawing. */
    get looks(): Record<string, Record<string, any>>;
    get gameName(): string | null;
    get worldName(): string | null;
    /** The world's code, label, options and seats. */
    get room(): Readonly<{
        name: string;
        code: string;
        label: string;
        options: Readonly<import("./session/rooms.js").RoomOptions>;
        players: number;
        seats: number | null;
        spectators: number;
        locked: boolean;
        listed: boolean;
    }> | null;
    get isSpectator(): boolean;
    /** The `controllerId` of the entities that this client controls. */
    get sessionId(): number | null;
    get viewM(): number;
    get stage(): string;
    get tunables(): Record<string, any>;
    get tick(): number;
    /** The entity that this session sees from, or null. */
    get me(): import("./mirror/entity.js").Entity | null;
    get roundTripS(): number | null;
    get bytesReceived(): number;
    /** How many snapshots showed the prediction to be wrong. */
    get corrections(): number;
    get resumes(): number;
    /** The time spent on the server's messages so far, callbacks included. */
    get decodeMs(): number;
    /** An extra round trip, half each way, for trying a game on a slow link. */
    get addedLatencyMs(): number;
    set addedLatencyMs(ms: number);
    /** The function that predicts, or null. */
    get step(): Step | null;
    set step(step: Step | null);
    /**
     * Subscribes, and gives the function that unsubscribes. An `enter` or `item` listener is also
     * called at once for what is already there.
     * @template {keyof Listeners} Kind
     * @param {Kind} kind
     * @param {[listener: Listeners[Kind]] | [typeName: string, listener: Listeners[Kind]]} rest
     * @returns {() => void}
     */
    on<Kind extends keyof Listeners>(kind: Kind, ...rest: [listener: Listeners[Kind]] | [typeName: string, listener: Listeners[Kind]]): () => void;
    /** Sets fields of the input, which goes out every tick. Numbers are clamped. @param {Record<string, unknown>} fields */
    setInput(fields: Record<string, unknown>): void;
    /**
     * In lockstep, sets fields of the input, and resolves once the world shows a step that had them.
     * @param {Record<string, unknown>} [fields]
     * @returns {Promise<void>} rejects with `Disconnected`
     */
    act(fields?: Record<string, unknown>): Promise<void>;
    /**
     * Runs a command on the server, once, and resolves with its reply.
     * @param {string} name
     * @param {Record<string, unknown>} [fields]
     * @returns {Promise<any>} rejects with `CommandError` or `Disconnected`
     */
    command(name: string, fields?: Record<string, unknown>): Promise<any>;
    /** Fixes the moment that `drawn` shows. Call it once a frame. @param {number} [nowMs] as `performance.now()` counts */
    beginFrame(nowMs?: number): void;
    /** Where to draw an entity in this frame. @param {Entity} entity @param {Pose} [out] filled in and returned */
    drawn(entity: Entity, out?: Pose): import("./drawing/pose.js").Pose;
    /** Where the latest snapshot has an entity, unpredicted. @param {Entity} entity @param {Pose} [out] */
    serverPose(entity: Entity, out?: Pose): import("./drawing/pose.js").Pose;
    /** An entity's root tasks, each with its subtasks. @param {Entity} entity */
    tasksOf(entity: Entity): import("./mirror/tasks.js").Task[];
    /**
     * Tells the server's operator of a frame's time, an error, or the class of this device. It can be
     * called every frame: a summary goes out every two seconds at most.
     * @param {import("./session/reporting.js").Report} report
     */
    report(report: import("./session/reporting.js").Report): void;
    /** Loses the link on purpose. The client then resumes as it would after a real loss. */
    dropLink(): void;
    /** Ends the session. The world stays readable as it last was. */
    close(): void;
}
