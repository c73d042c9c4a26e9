/** Which games need the rest of this folder. Only they load it. */

/** @import { Client } from "../../index.js" */

/** The commands and events that the card stands for. */
const SHOWN_AS_TALK = ["TalkTo", "TalkSay", "TalkLeave", "TalkReach", "TalkLine", "TalkEnded"];

/** @param {Client} client */
export function hasTalk({ schema }) {
  const names = [...(schema?.commands ?? []), ...(schema?.events ?? [])].map(({ name }) => name);
  return !names.includes("$playhead") && SHOWN_AS_TALK.every((name) => names.includes(name));
}

/** Whether the panels leave a command or an event to the card. @type {(client: Client, name: string) => boolean} */
export const isTalk = (client, name) => SHOWN_AS_TALK.includes(name) && hasTalk(client);
