// The land of a game that uses the terrain kit. Only the names exported here are public.

export { Ground } from "./ground.js";
