export { Ground } from "./ground.js";
