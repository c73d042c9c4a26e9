/** @param {unknown} name */
export declare const isSource: (name: unknown) => boolean;
/** How far each key, button and half axis is pushed, from 0 to 1. */
export declare class Sources {
    #private;
    /** Hears of each source that goes down. If it returns true, that is no tap. @type {(source: string) => boolean} */
    intercept: (source: string) => boolean;
    /** @type {(source: string, level: number) => void} */
    set(source: string, level: number): void;
    /**
     * Sets the four directions of a stick, with a round dead zone.
     * @param {string[]} names left, right, up and down
     * @param {number} x
     * @param {number} y downwards
     * @param {number} deadZone
     */
    setStick(names: string[], x: number, y: number, deadZone: number): void;
    /** @param {string} source */
    level(source: string): number;
    /** @param {string} source */
    wasTapped(source: string): boolean;
    /** @param {(source: string) => boolean} [chosen] */
    release(chosen?: (source: string) => boolean): void;
    endFrame(): void;
}
