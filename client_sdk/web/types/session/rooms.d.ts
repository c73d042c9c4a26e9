export type RoomOptions = Record<string, number | boolean | string>;
export type RoomInfo = Readonly<{
    name: string;
    code: string;
    label: string;
    options: Readonly<RoomOptions>;
    players: number;
    seats: number | null;
    spectators: number;
    locked: boolean;
    listed: boolean;
}>;
export type ListOptions = {
    /**
     * list only the rooms that have these options
     */
    where?: RoomOptions;
    /**
     * for a server that asks for one
     */
    token?: import("../client.js").Options["token"];
    /**
     * how long the whole list may take
     */
    timeoutS?: number;
    /**
     * in place of the global one
     */
    WebSocket?: import("./link.js").SocketClass;
};
export type Listing = {
    rooms: RoomInfo[];
    next: number | null;
    game: string;
    options: import("../mirror/schema.js").StructSchema;
    clients_create: boolean;
    spectators: number;
};
/** @typedef {Record<string, number | boolean | string>} RoomOptions */
/**
 * A room, as the server last described it.
 * @typedef {Readonly<{
 *   name: string,
 *   code: string,
 *   label: string,
 *   options: Readonly<RoomOptions>,
 *   players: number,
 *   seats: number | null,
 *   spectators: number,
 *   locked: boolean,
 *   listed: boolean,
 * }>} RoomInfo
 */
/**
 * @typedef {object} ListOptions
 * @property {RoomOptions} [where] list only the rooms that have these options
 * @property {import("../client.js").Options["token"]} [token] for a server that asks for one
 * @property {number} [timeoutS] how long the whole list may take
 * @property {import("./link.js").SocketClass} [WebSocket] in place of the global one
 */
/**
 * A server's rooms, and its rules for them, with the keys of the wire protocol.
 * @typedef {object} Listing
 * @property {RoomInfo[]} rooms
 * @property {number | null} next
 * @property {string} game
 * @property {import("../mirror/schema.js").StructSchema} options
 * @property {boolean} clients_create
 * @property {number} spectators
 */
/**
 * A server's listed rooms, the oldest first.
 * @param {string | URL} [url] by default, the server that this page came from
 * @param {ListOptions} [options]
 * @returns {Promise<RoomInfo[]>} rejects with `Disconnected`
 */
export declare function listRooms(url?: string | URL, options?: ListOptions): Promise<RoomInfo[]>;
/**
 * @param {string | URL} [url]
 * @param {ListOptions} [options]
 * @param {number} [mostPages]
 * @returns {Promise<Listing>}
 */
export declare function listing(url?: string | URL, options?: ListOptions, mostPages?: number): Promise<Listing>;
/** @param {any} description @returns {RoomInfo} */
export declare function roomInfo(description: any): RoomInfo;
