// A user's TypeScript, which must compile against the installed package.

import { Actions, connect, type Entity, type Pose, type Step } from "overworld-client";

const step: Step = (player, input, dtS) => void (player.transform.x += input.x * dtS);
const client = await connect("ws://127.0.0.1:7777", { name: "ann", step, reconnect: { silenceS: 2 } });
client.on("change", "Player", (entity: Entity, nodes) => nodes.has("transform") && entity.id);
client.setInput(new Actions({ left: ["KeyA"] }).vector("left", "left", "left", "left"));
export const poses: Pose[] = client.world.all().map((entity) => client.drawn(entity));

// @ts-expect-error there is no such callback
client.on("spawn", () => {});
// @ts-expect-error a session can have no avatar
client.drawn(client.me);
// @ts-expect-error a status is one of four words
export const status: "lost" = client.status;
