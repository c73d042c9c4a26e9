/** The inspector. It asks only while its tab is in sight, and less often the more the server has. */

import { Api, Refused } from "./api.js";
import { showTick, showTraffic } from "./costs.js";
import { showEntity, showNoEntity } from "./entity.js";
import { WorldMap } from "./map.js";
import { byId, inputById, setText } from "./parts.js";
import { Sessions } from "./sessions.js";
import { showShards } from "./shards.js";

/** @import { Overview } from "./api.js" */

const [QUICKEST_MS, SLOWEST_MS] = [100, 1000];
const MS_PER_ENTITY = 0.02;
const MS_PER_SESSION = 10;

const api = new Api();
const map = new WorldMap();
const sessions = new Sessions();
/** @type {string | null} */
let world = null;
let isOpen = false;
let whyNoEntity = "Nothing is chosen";

/** @param {number} id */
const choose = (id) => void (map.chosen = id);

async function listWorlds() {
  /** @type {{worlds: {name: string, label: string}[]}} */
  const { worlds } = await (await api.get("/api/worlds", { limit: 500 })).json();
  byId("worlds").replaceChildren(...worlds.map(({ name, label }) => new Option(label, name)));
  return worlds.map(({ name }) => name);
}

/** @param {string} name */
function enter(name) {
  world = inputById("world").value = name;
  map.chosen = sessions.chosen = null;
}

/** @param {Overview} overview */
function showOverview(overview) {
  const { stage, tick, entities, is_asleep } = overview.world;
  const counts = `tick ${tick.toLocaleString("en")} · ${entities.toLocaleString("en")} entities`;
  setText(byId("game"), overview.game);
  setText(byId("status"), `${stage}${is_asleep ? ", asleep" : ""} · ${counts}`);
  setText(byId("pause"), stage === "paused" ? "Resume" : "Pause");
  byId("step").toggleAttribute("disabled", stage !== "paused");
  byId("lamp").dataset.stage = stage;
  showTick(overview);
  showTraffic(overview);
  showShards(overview);
  sessions.show(overview);
}

/** @param {Overview} overview */
async function refreshEntity(overview) {
  const id = map.chosen;
  if (id === null) return showNoEntity(overview, whyNoEntity, choose);
  try {
    const response = await api.get("/api/entity", {
      world,
      id,
      session: overview.chosen?.id ?? null,
    });
    showEntity(await response.json(), choose);
    whyNoEntity = "Nothing is chosen";
  } catch (error) {
    if (!(error instanceof Refused && error.message.includes("no entity"))) throw error;
    whyNoEntity = `There is no entity ${id}`;
    if (map.chosen === id) map.chosen = null;
  }
}

/** Returns how long to wait before the next. */
async function refresh() {
  if (world === null) {
    const [first] = await listWorlds();
    if (first === undefined) throw new Refused("no world is open", 404);
    enter(first);
  }
  const [session, name] = [sessions.chosen, inputById("name").value];
  const response = await api.get("/inspect/overview", {
    world,
    session,
    name,
    order: sessions.order,
  });
  /** @type {Overview} */
  const overview = await response.json();
  byId("desk").hidden = false;
  map.camera.follow(overview.size_m);
  const chart = await api.get("/inspect/map", { world, session, ...map.camera.box });
  const points = await chart.arrayBuffer();
  map.overview = overview;
  map.take(points, Number(chart.headers.get("Entities")));
  showOverview(overview);
  await refreshEntity(overview);
  const waitMs =
    overview.world.entities * MS_PER_ENTITY + overview.sessions.length * MS_PER_SESSION;
  return Math.min(SLOWEST_MS, Math.max(QUICKEST_MS, waitMs));
}

/** @param {unknown} error */
function complain(error) {
  if (error instanceof Refused && error.status === 401) return showGate("That is not the token.");
  byId("desk").hidden = !isOpen;
  byId("lamp").dataset.stage = "lost";
  setText(
    byId("problem"),
    error instanceof Refused ? error.message : "The server does not answer.",
  );
  if (!(error instanceof Refused)) console.warn(error);
}

/** @param {string} refusal */
function showGate(refusal) {
  isOpen = false;
  byId("desk").hidden = true;
  byId("gate").hidden = false;
  setText(byId("refusal"), refusal);
  byId("token").focus();
}

/** @param {string} token */
function open(token) {
  api.token = token.trim();
  byId("gate").hidden = isOpen = true;
}

function takeFragment() {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  open(new URLSearchParams(`token=${token.replaceAll("+", "%2B")}`).get("token") ?? "");
}

byId("gate").onsubmit = (event) => {
  event.preventDefault();
  open(inputById("token").value);
  inputById("token").value = "";
};
byId("world").onfocus = () => {
  inputById("world").value = ""; // or the list would offer only the names that hold this one
  listWorlds().catch(complain);
};
byId("world").onblur = () => (inputById("world").value = world ?? "");
byId("world").onchange = () => {
  if (inputById("world").value) enter(inputById("world").value);
  byId("world").blur();
};
byId("find").onchange = () => {
  const id = inputById("find").valueAsNumber;
  if (Number.isSafeInteger(id)) choose(id);
  inputById("find").value = "";
};
byId("pause").onclick = () => {
  const path = map.overview?.world.stage === "paused" ? "/api/resume" : "/api/pause";
  api.post(path, { world }).catch(complain);
};
byId("step").onclick = () => api.post("/api/step", { world }).catch(complain);
addEventListener("hashchange", takeFragment);

showGate("");
takeFragment();
Object.assign(globalThis, { inspector: { map } }); // for the console
for (;;) {
  let waitMs = QUICKEST_MS;
  try {
    if (isOpen && !document.hidden) {
      waitMs = await refresh();
      setText(byId("problem"), "");
    }
  } catch (error) {
    complain(error);
    waitMs = SLOWEST_MS;
  }
  await new Promise((resume) => setTimeout(resume, waitMs));
}
