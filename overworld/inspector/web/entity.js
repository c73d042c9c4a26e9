/** The chosen entity: who sees it and why, who holds it and why, and its trees. */

import { byId, element, setText, showRows } from "./parts.js";

/** @import { Overview } from "./api.js" */
/** @import { Row } from "./parts.js" */

/**
 * @typedef {object} EntityFacts
 * @property {number} id
 * @property {string} type
 * @property {string | null} controller
 * @property {{holder: string, epoch: number, why: string}} authority
 * @property {{name: string, sees: boolean, why: string} | null} sight
 * @property {{title: string, rows: SentRow[]}[]} panels
 */

/** @typedef {Row & {heading?: boolean, withheld?: boolean, entity?: number}} SentRow */

/** @param {[tone: string, title: string, text: string][]} reasons */
function showReasons(reasons) {
  const list = byId("reasons");
  while (list.children.length > reasons.length) list.lastChild?.remove();
  reasons.forEach(([tone, title, text], index) => {
    const card =
      list.children[index] ??
      list.appendChild(element("div", "reason", element("h3", ""), element("p", "")));
    card.setAttribute("data-tone", tone);
    setText(card.children[0], title);
    setText(card.children[1], text.replace(/(\d) ([ms])\b/g, "$1\u00a0$2"));
  });
}

/** @param {EntityFacts} entity @param {(id: number) => void} choose */
export function showEntity({ id, type, controller, authority, sight, panels }, choose) {
  setText(byId("title"), `${type} ${id}`);
  showReasons([
    sight
      ? [
          sight.sees ? "yes" : "no",
          `${sight.name} ${sight.sees ? "sees" : "does not see"} it`,
          sight.why,
        ]
      : ["", "Who sees it?", "Choose a session, to learn why it does or does not."],
    ["authority", `Held by ${authority.holder}`, authority.why],
  ]);
  /** @param {SentRow} row */
  const shown = ({ heading, withheld, entity, ...row }) => ({
    ...row,
    kind: `${heading ? "heading" : ""} ${withheld ? "withheld" : ""}`,
    onPress: entity === undefined ? undefined : () => choose(entity),
  });
  showRows(byId("details"), [
    { name: "epoch", value: `${authority.epoch}` },
    { name: "controller", value: controller ?? "none" },
    ...panels.flatMap(({ title, rows }) => [{ name: title, kind: "title" }, ...rows.map(shown)]),
  ]);
}

/** @param {Overview} overview @param {string} why @param {(id: number) => void} choose */
export function showNoEntity({ unplaced }, why, choose) {
  setText(byId("title"), "Entity");
  showReasons([["", why, "Click an entity on the map, or enter its id."]]);
  const rows = unplaced.map(({ type, id }) => ({
    name: type,
    value: `${id}`,
    onPress: () => choose(id),
  }));
  showRows(
    byId("details"),
    rows.length ? [{ name: "Not on the map", kind: "title" }, ...rows] : [],
  );
}
