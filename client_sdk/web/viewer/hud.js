import { element, whenStyled } from "./dom.js";
import { SHOWN_OUTDOORS } from "./outdoors/loading.js";
import { CommandsPanel } from "./panels/commands.js";
import { EventsPanel } from "./panels/events.js";
import { Inspector } from "./panels/inspector.js";
import { Minimap } from "./panels/minimap.js";
import { NetworkPanel } from "./panels/network.js";
import { RoomPanel } from "./panels/room.js";
import { Status } from "./panels/status.js";
import { Wording } from "./panels/wording.js";
import { WorldPanel } from "./panels/world.js";

/** @import { Client } from "../index.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Scene } from "./drawing/scene.js" */
/** @import { Meter } from "./meter.js" */

const ROOMY = "(min-width: 720px) and (min-height: 520px)";

/** @param {...import("./panels/panel.js").Panel} panels */
const dock = (...panels) => element("div", "ow-dock", ...panels.map((panel) => panel.element));

/** Everything over the canvas. A new panel joins `#panels`, and a dock in each layout. */
export class Hud {
  #docks = element("div", "ow-docks");
  /** @type {{update: () => void}[]} */
  #cards = [];
  #panels;
  #world;
  #commands;
  #events;
  #room;
  #status;
  #minimap;
  #parts;

  /** @param {{client: Client, scene: Scene, camera: Camera, meter: Meter, prediction: () => string, isInRoom: boolean}} parts */
  constructor(parts) {
    const { client, scene } = (this.#parts = parts);
    const wording = new Wording(scene);
    this.inspector = new Inspector(client, scene, wording);
    this.network = new NetworkPanel(parts);
    this.#world = new WorldPanel({
      ...parts,
      wording,
      select: (entity) => this.inspector.select(entity),
    });
    this.#commands = new CommandsPanel(parts);
    this.#events = new EventsPanel({ client, wording });
    this.#room = new RoomPanel(client);
    wording.pressFor = this.#commands.fillerFor;
    this.#panels = [
      this.#world,
      this.#commands,
      this.#events,
      this.#room,
      this.network,
      this.inspector,
    ];
    for (const panel of [this.#commands, this.#events, this.#room]) panel.offer(false);
    this.#status = new Status(parts);
    this.#minimap = new Minimap(parts);
    const toolbar = element("nav", "ow-toolbar", ...this.#panels.map((panel) => panel.toggle));
    this.element = element(
      "div",
      "ow-hud",
      element("div", "ow-top", this.#status.badge, toolbar),
      this.#docks,
      this.#minimap.element,
      this.#status.notice,
      this.#status.broadcast,
    );
    whenStyled(this.element);
    this.#layOut(true);
  }

  /** Offers the panels that this game has a use for. With no map, they are the page. */
  suitGame() {
    const { client, scene, isInRoom } = this.#parts;
    const hasMap = scene.placedStyles.length > 0;
    this.#world.offer(true);
    this.#commands.suitGame();
    this.#events.suitGame();
    this.#room.offer(isInRoom || client.room?.seats !== null);
    this.#layOut(hasMap);
    for (const panel of [this.#room, this.#events, this.#commands, this.#world]) panel.pin(!hasMap);
    if (!hasMap || !matchMedia(ROOMY).matches) return;
    if (client.schema?.types.some((type) => !type.placed && !SHOWN_OUTDOORS.includes(type.name)))
      this.#world.show(true);
    if (isInRoom) this.#room.show(true);
  }

  /** Adds a kit's card beside the game's name. @param {{element: HTMLElement, update: () => void}} card */
  addCard(card) {
    this.#cards.push(card);
    this.#status.badge.after(card.element);
  }

  /** Adds a kit's part that places itself. @param {{element: HTMLElement, update: () => void}} overlay */
  addOverlay(overlay) {
    this.#cards.push(overlay);
    this.#docks.after(overlay.element);
  }

  update() {
    for (const card of this.#cards) card.update();
    this.#status.update();
    this.#minimap.update();
    for (const panel of this.#panels) if (panel.isOpen) panel.update();
  }

  /** @param {boolean} hasMap */
  #layOut(hasMap) {
    const [world, commands, events, room] = [this.#world, this.#commands, this.#events, this.#room];
    const { inspector, network } = this;
    this.element.classList.toggle("ow-mapless", !hasMap);
    this.#docks.replaceChildren(
      ...(hasMap
        ? [dock(inspector, commands), dock(room, world, events, network)]
        : [dock(world, inspector), dock(commands), dock(events, room, network)]),
    );
  }
}
