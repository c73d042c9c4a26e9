export type Device = "desktop" | "phone" | "tablet" | "console" | "headset" | "bot" | "unknown";
export type Report = {
    frameMs?: number;
    error?: unknown;
    device?: Device;
};
/** Gathers what a client reports of itself, so that a call each frame makes few messages. */
export declare class Reporting {
    #private;
    /** @param {Report} given */
    add({ frameMs, error, device }: Report): void;
    /** @param {number} nowMs @param {(bytes: Uint8Array) => void} send */
    flush(nowMs: number, send: (bytes: Uint8Array) => void): void;
}
