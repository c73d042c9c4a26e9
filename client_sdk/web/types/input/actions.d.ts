export type Bindings = Record<string, string[]>;
export type Action = {
    sources: string[];
    value: number;
    pressed: boolean;
    released: boolean;
};
/** Named actions over keyboard, mouse, gamepad and touch. */
export declare class Actions {
    #private;
    /** Set it to read every action as 0, as while a menu is open. */
    muted: boolean;
    /** Where the mouse or finger is, in CSS pixels from the target's top left corner. */
    pointer: {
        x: number;
        y: number;
    };
    /** How far the wheel turned in this frame, in pixels; downwards is positive. */
    wheel: number;
    /** For drawing the virtual stick: where in the window the finger landed, and its tilt from -1 to 1. */
    stick: {
        active: boolean;
        originX: number;
        originY: number;
        x: number;
        y: number;
    };
    /**
     * @param {Bindings} bindings
     * @param {{target?: HTMLElement, deadZone?: number}} [options] `target` is where the mouse counts
     */
    constructor(bindings: Bindings, { target, deadZone }?: {
        target?: HTMLElement;
        deadZone?: number;
    });
    /** A copy of the bindings, which `JSON.stringify` can save and `rebind` can take back. @returns {Bindings} */
    get bindings(): Bindings;
    /** Replaces the sources of the actions named. A mistake throws, and changes nothing. @param {Bindings} bindings */
    rebind(bindings: Bindings): void;
    /** The next source that the player presses, or null for Escape. It drives no action. @returns {Promise<string | null>} */
    capture(): Promise<string | null>;
    /** Reads the devices. Call it once a frame, before asking about any action. */
    update(): void;
    /** How far an action is pushed, from 0 to 1. @param {string} name */
    value(name: string): number;
    /** Whether it is held, or was tapped since the last frame. @param {string} name */
    down(name: string): boolean;
    /** Whether one of its sources went down since the last frame. @param {string} name */
    pressed(name: string): boolean;
    /** Whether it came up since the last frame. @param {string} name */
    released(name: string): boolean;
    /** Two opposed actions as a number from -1 to 1. @param {string} negative @param {string} positive */
    axis(negative: string, positive: string): number;
    /**
     * Four actions as a direction whose length is at most 1.
     * @param {string} negativeX @param {string} positiveX @param {string} negativeY @param {string} positiveY
     */
    vector(negativeX: string, positiveX: string, negativeY: string, positiveY: string): {
        x: number;
        y: number;
    };
    /** Makes an element a virtual stick, centred where the finger lands. @param {HTMLElement} element */
    attachStick(element: HTMLElement, { radiusPx }?: {
        radiusPx?: number | undefined;
    }): void;
    /** Makes an element the source `Touch:NAME`. @param {HTMLElement} element @param {string} name */
    attachButton(element: HTMLElement, name: string): void;
    /** Stops listening. */
    close(): void;
}
