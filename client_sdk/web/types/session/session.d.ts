import { Drawing } from "../drawing/drawing.js";
import { Layout } from "../mirror/schema.js";
export type GameEvent = import("./callbacks.js").GameEvent;
export type Welcome = {
    session: number;
    world: string;
    game: string;
    secret: Uint8Array;
    resume_s: number;
    commands_received: number;
    view_m: number;
    looks: Record<string, Record<string, any>>;
    schema: import("../mirror/schema.js").Schema;
};
/** One stay in one world: what its welcome and its mail have said. It outlives a link. */
export declare class Session {
    #private;
    welcome: Welcome;
    schema: import("../mirror/schema.js").Schema;
    viewM: number;
    layouts: Layout[];
    drawing: Drawing;
    tick: number;
    stage: string;
    /** @type {Record<string, any>} */
    tunables: Record<string, any>;
    /** @type {number | null} */
    avatarId: number | null;
    /** @param {Welcome} welcome */
    constructor(welcome: Welcome);
    /** @param {number} low32 the tick as a snapshot has it */
    noteTick(low32: number): void;
    /**
     * Acts on the items that are new.
     * @param {any} mail
     * @param {import("./commands.js").Commands} commands
     * @param {import("../mirror/world.js").World} world
     * @returns {GameEvent[]}
     */
    readMail(mail: any, commands: import("./commands.js").Commands, world: import("../mirror/world.js").World): GameEvent[];
}
