/** Which games need the rest of this folder. Only they load it. */

/** The commands and events that the card stands for. */
export const SHOWN_AS_TALK = ["TalkTo", "TalkSay", "TalkLeave", "TalkLine", "TalkEnded"];

/** @param {import("../../index.js").Client} client */
export function hasTalk({ schema }) {
  const names = [...(schema?.commands ?? []), ...(schema?.events ?? [])].map(({ name }) => name);
  return !names.includes("$playhead") && SHOWN_AS_TALK.every((name) => names.includes(name));
}
