export type Sources = import("./sources.js").Sources;
export type Stick = {
    active: boolean;
    originX: number;
    originY: number;
    x: number;
    y: number;
};
/** Whether the focus is in something that takes text. */
export declare function isTyping(): boolean;
/** @type {(sources: Sources, claims: (source: string) => boolean, signal: AbortSignal) => void} */
export declare function watchKeyboard(sources: import("./sources.js").Sources, claims: (source: string) => boolean, signal: AbortSignal): void;
/**
 * @param {Sources} sources
 * @param {HTMLElement} target
 * @param {{x: number, y: number, wheel: number}} mouse kept up to date
 * @param {(source: string) => boolean} claims
 * @param {AbortSignal} signal
 */
export declare function watchMouse(sources: Sources, target: HTMLElement, mouse: {
    x: number;
    y: number;
    wheel: number;
}, claims: (source: string) => boolean, signal: AbortSignal): void;
/** Reads every gamepad as one. @type {(sources: Sources, deadZone: number) => void} */
export declare function pollGamepads(sources: import("./sources.js").Sources, deadZone: number): void;
/**
 * Follows one finger at a time, from where it lands on an element until it lifts.
 * @param {HTMLElement} element
 * @param {(event: PointerEvent | null, isFirst: boolean) => void} moved gets null when the finger lifts
 * @param {AbortSignal} signal
 */
export declare function watchFinger(element: HTMLElement, moved: (event: PointerEvent | null, isFirst: boolean) => void, signal: AbortSignal): void;
/** @type {(sources: Sources, stick: Stick, radiusPx: number, deadZone: number) => Parameters<typeof watchFinger>[1]} */
export declare const stickMover: (sources: Sources, stick: Stick, radiusPx: number, deadZone: number) => Parameters<typeof watchFinger>[1];
