import { pickRoom, startViewer } from "./viewer.js";

// As `viewer`, it can be looked into from the browser's console.
Object.assign(globalThis, { viewer: startViewer(await pickRoom()) });
