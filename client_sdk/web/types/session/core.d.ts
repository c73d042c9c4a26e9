import { Replica } from "../mirror/replica.js";
import { World } from "../mirror/world.js";
import { Acts } from "./acts.js";
import { Announcer } from "./announcer.js";
import { Callbacks } from "./callbacks.js";
import { Commands } from "./commands.js";
import { Controls } from "./controls.js";
import { Predictor } from "./predictor.js";
import { Reporting } from "./reporting.js";
import { Session } from "./session.js";
import { Uplink } from "./uplink.js";
export type Pose = import("../drawing/pose.js").Pose;
/** A client with no socket and no clock: bytes and the time go in, and bytes come out. */
export declare class Core {
    #private;
    helloKeys: Record<string, unknown>;
    replica: Replica;
    world: World;
    callbacks: Callbacks;
    announcer: Announcer;
    acts: Acts;
    controls: Controls;
    commands: Commands;
    predictor: Predictor;
    reporting: Reporting;
    /** The latest, which stays readable when it has ended. @type {Session | null} */
    session: Session | null;
    /** Present from a link's welcome to its end. @type {Uplink | null} */
    uplink: Uplink | null;
    /** @type {Uint8Array | null} */
    secret: Uint8Array | null;
    /** @type {number | null} */
    roundTripS: number | null;
    bytesReceived: number;
    resumes: number;
    crossings: number;
    /** Called with what a cluster says of its other shards. @type {(route: {to?: unknown, fallbacks?: unknown}) => void} */
    onRoute: (route: {
        to?: unknown;
        fallbacks?: unknown;
    }) => void;
    /** Called when a link's resync is complete, before that snapshot's callbacks. */
    onSynced: () => void;
    /**
     * @param {Record<string, unknown>} helloKeys
     * @param {{stepping?: boolean, silenceS?: number}} [settings]
     */
    constructor(helloKeys: Record<string, unknown>, { stepping, silenceS }?: {
        stepping?: boolean;
        silenceS?: number;
    });
    /** Says hello on a new link. @type {(send: (bytes: Uint8Array) => void, token?: string | null, redirects?: number) => void} */
    linkOpened(send: (bytes: Uint8Array) => void, token: string | null | undefined, redirects?: number | undefined): void;
    /** @type {(token: string | null | undefined, redirects: number) => Uint8Array} */
    greeting(token: string | null | undefined, redirects: number): Uint8Array<ArrayBufferLike>;
    /** The next shard's welcome is about to come, on a link that has said hello. @param {(bytes: Uint8Array) => void} send */
    linkCrossed(send: (bytes: Uint8Array) => void): void;
    linkEnded(): void;
    /** Ends the session and empties the world, so that the next link joins afresh. @param {Error} error */
    forgetSession(error: Error): void;
    /** Fails whatever waits for the server. @param {Error} error */
    abandon(error: Error): void;
    /**
     * @param {Uint8Array} bytes one message
     * @param {number} nowMs
     * @throws {Malformed}
     */
    receive(bytes: Uint8Array, nowMs: number): void;
    /** @param {number} nowMs */
    sendCommands(nowMs: number): void;
    /** Sends what is due, and predicts it. @param {number} nowMs */
    advance(nowMs: number): void;
    /** What the player is looking at, or null. @param {number} nowMs */
    viewTick(nowMs: number): number | null;
    /** @param {number} nowMs */
    beginFrame(nowMs: number): void;
    /** @type {(row: import("../mirror/entity.js").Row, out: Pose) => Pose} */
    drawn(row: import("../mirror/entity.js").Row, out: import("../drawing/pose.js").Pose): import("../drawing/pose.js").Pose;
}
