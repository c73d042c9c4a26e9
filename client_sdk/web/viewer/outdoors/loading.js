/** Which games need the rest of this folder. Only they load it. */

/** @import { Client } from "../../index.js" */

/** A kit's type is known by its name and one of its nodes. @type {(client: Client, name: string, node: string) => boolean} */
export const hasType = ({ schema }, name, node) =>
  Boolean(
    schema?.types.some(
      (type) => type.name === name && type.nodes.some(({ path }) => path === node),
    ),
  );

/** The types with no place that the viewer shows in its own way. */
export const SHOWN_OUTDOORS = ["Calendar", "PropKinds"];

/** @param {Client} client */
export const isOutdoors = (client) =>
  Boolean(client.assets.index("terrain")) ||
  hasType(client, "Calendar", "air") ||
  Boolean(client.schema?.events.some(({ name }) => name === "Disturbance"));
