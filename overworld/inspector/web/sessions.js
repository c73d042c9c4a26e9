/** The table of sessions. The server sorts it, and sends only its top. */

import { button, byId, bytes, element, setPress, setText } from "./parts.js";

/** @import { Overview, SessionFacts } from "./api.js" */

/** @param {SessionFacts} session */
function clientOf({ client }) {
  if (!client) return "";
  const frame = client.frame_ms === null ? "" : `, ${client.frame_ms.toFixed(0)} ms a frame`;
  return `${client.device}${frame}${client.errors ? `, errors: ${client.errors}` : ""}`;
}

/** @param {SessionFacts} session */
function nameOf({ name, suspended, is_spectator }) {
  return `${name}${suspended ? " (suspended)" : is_spectator ? " (spectator)" : ""}`;
}

/** @type {[title: string, order: string | null, cell: (session: SessionFacts) => string][]} */
const COLUMNS = [
  ["Name", "id", nameOf],
  [
    "Round trip",
    "round_trip_ms",
    (s) => (s.round_trip_ms === null ? "" : `${s.round_trip_ms.toFixed(1)} ms`),
  ],
  ["Backlog", "backlog_bytes", (s) => bytes(s.backlog_bytes)],
  ["Sent", "bytes_per_s", (s) => `${bytes(s.bytes_per_s)}/s`],
  ["In scope", null, (s) => `${s.in_scope}`],
  ["Holds", null, (s) => `${s.holds}`],
  ["Client", null, clientOf],
];

export class Sessions {
  order = "id";
  /** @type {number | null} */
  chosen = null;
  #body = element("tbody", "");
  #head = element("tr", "");

  constructor() {
    for (const [title, order] of COLUMNS) {
      this.#head.append(
        element("th", "", order ? button(title, () => (this.order = order)) : title),
      );
    }
    byId("sessions").append(element("thead", "", this.#head), this.#body);
  }

  /** @param {Overview} overview */
  show({ sessions, sessions_found }) {
    const top = sessions.length < sessions_found ? `${sessions.length} of ` : "";
    setText(byId("session-total"), `${top}${sessions_found.toLocaleString("en")}`);
    COLUMNS.forEach(([, order], column) => {
      const sorter = this.#head.children[column].firstElementChild;
      sorter?.setAttribute("aria-pressed", `${order === this.order}`);
    });
    const { rows } = this.#body;
    while (rows.length > sessions.length) this.#body.deleteRow(-1);
    while (rows.length < sessions.length) {
      this.#body.insertRow().append(...COLUMNS.map(() => element("td", "")));
    }
    sessions.forEach((session, index) => {
      const row = rows[index];
      row.ariaSelected = `${session.id === this.chosen}`;
      row.title = `Session ${session.id}${session.client?.error ? `: ${session.client.error}` : ""}`;
      setPress(row, () => (this.chosen = this.chosen === session.id ? null : session.id));
      COLUMNS.forEach(([, , cell], column) => setText(row.cells[column], cell(session)));
    });
  }
}
