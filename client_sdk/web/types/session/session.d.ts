import { Drawing } from "../drawing/drawing.js";
import { Layout } from "../mirror/schema.js";
export type GameEvent = import("./callbacks.js").GameEvent;
export type Welcome = {
    session: number;
    world: string;
    game: string;
    tick?: number;
    secret: Uint8Array;
    resume_s: number;
    commands_received: number;
    view_m: number;
    room: unknown;
    spectator: boolean;
    pace: "realtime" | "lockstep";
    moves: number;
    answers: [moves: number, items: any[][]] | null;
    fallbacks?: string[];
    inputs_applied?: number | null;
    looks: Record<string, Record<string, any>>;
    assets?: Record<string, string>;
    schema: import("../mirror/schema.js").Schema;
    schema_hash: string;
};
/** One stay in one world: what its welcome and its mail have said. It outlives a link. */
export declare class Session {
    #private;
    welcome: Welcome;
    tick: number;
    schema: import("../mirror/schema.js").Schema;
    viewM: number;
    room: Readonly<{
        name: string;
        code: string;
        label: string;
        options: Readonly<import("./rooms.js").RoomOptions>;
        players: number;
        seats: number | null;
        spectators: number;
        locked: boolean;
        listed: boolean;
    }>;
    isSpectator: boolean;
    isLockstep: boolean;
    layouts: Layout[];
    drawing: Drawing;
    stage: string;
    /** @type {Record<string, any>} */
    tunables: Record<string, any>;
    /** @type {number | null} */
    avatarId: number | null;
    /** @param {Welcome} welcome */
    constructor(welcome: Welcome);
    /** @param {Welcome} welcome that of a new link to this session */
    resume(welcome: Welcome): void;
    /** @param {number} low32 the tick as a snapshot has it */
    noteTick(low32: number): void;
    /**
     * Acts on the items that are new.
     * @param {any} mail
     * @param {import("./commands.js").Commands} commands
     * @param {import("../mirror/world.js").World} world
     * @returns {(["event", GameEvent] | ["broadcast", string])[]} what the user is to hear of
     */
    readMail(mail: any, commands: import("./commands.js").Commands, world: import("../mirror/world.js").World): (["event", GameEvent] | ["broadcast", string])[];
}
