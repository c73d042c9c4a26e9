// `roam` and `crowd` on Colyseus: 16-bit coordinates, binary inputs, one patch a tick, a StateView
// for each client that a grid feeds (none in `crowd`), and no writes for what nobody sees.

import { ClientState, Room, Server, matchMaker } from "@colyseus/core";
import { Encoder, StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

import { AUDIT, INPUT, answer, cpuS, everyStep, nowS, plan } from "./harness.js";
import { LEAVE_M, TICK_HZ, VIEW_M, World, summed } from "./world.js";

const AUDIT_EVERY_TICKS = 2 * TICK_HZ;
const CATCH_UP_STEPS = 5;
const hasViews = plan.size_m * Math.SQRT2 > VIEW_M;

// Each room has one, which must hold its whole state, and the patches of all its views at once.
Encoder.BUFFER_SIZE = 64 * plan.entities + 16384 * Math.ceil(plan.players / plan.worlds.length);

const placed = () => ({ x: t.uint16(), y: t.uint16(), heading: t.uint8() });
const Creature = schema({ ...placed(), health: t.uint8(), activity: t.uint8() }, "Creature");
const Player = schema({ ...placed(), name: t.string() }, "Player");
const mapOf = (type) => (hasViews ? t.map(type).view() : t.map(type));
const State = schema({ tick: t.uint8(), creatures: mapOf(Creature), players: mapOf(Player) }, "S");

const meter = { steps: 0, tickTimesS: [], from: [nowS(), cpuS()], until: [nowS(), cpuS()] };

class Roam extends Room {
  onCreate() {
    this.autoDispose = false;
    this.seatReservationTimeout = 60;
    this.state = new State();
    this.world = new World(plan.size_m, plan.entities, plan.players);
    this.entities = [];
    this.watchers = new Int32Array(plan.entities + plan.players);
    this.marks = new Int32Array(this.watchers.length);
    this.mark = this.ticks = 0;
    this.audited = [];
    for (let id = 0; id < plan.entities; id++) this.place(this.state.creatures, id, new Creature());
    this.onMessageBytes(INPUT, ({ userData }, bytes) => {
      userData.x = ((bytes[0] << 24) >> 24) / 100;
      userData.y = ((bytes[1] << 24) >> 24) / 100;
    });
    // The patch goes out right after the step. With no timestep, the room would run a fast timer.
    this.setTimestep(() => {}, 1000);
    this.patchRate = null;
    everyStep(TICK_HZ, CATCH_UP_STEPS, (steps) => this.tick(steps));
  }

  place(map, id, entity) {
    map.set(String(id), (this.entities[id] = this.world.copyTo(entity, id)));
  }

  onJoin(client, { name, audit }) {
    const id = this.world.addPlayer();
    client.userData = { id, x: 0, y: 0, seen: [] };
    this.place(this.state.players, id, new Player({ name }));
    if (hasViews) client.view = new StateView();
    if (audit) this.audited.push(client);
  }

  tick(steps) {
    const startedS = nowS();
    const { world, entities, watchers } = this;
    for (const { userData } of this.clients) {
      if (userData) world.steer(userData.id, userData.x, userData.y);
    }
    for (let step = 0; step < steps; step++) world.step();
    if (hasViews) {
      world.fillGrid();
      for (const client of this.clients) if (client.view) this.updateView(client);
    }
    for (let id = 0; id < world.count; id++) {
      if (!hasViews || watchers[id] > 0) world.copyTo(entities[id], id);
    }
    this.state.tick = (this.state.tick + steps) & 255;
    this.broadcastPatch();
    this.ticks++;
    this.audited.forEach((client, turn) => {
      if ((this.ticks + turn) % AUDIT_EVERY_TICKS === 0) this.audit(client);
    });
    meter.steps += steps;
    meter.until = [nowS(), cpuS()];
    meter.tickTimesS.push(meter.until[0] - startedS);
  }

  updateView({ view, userData: { id: me, seen } }) {
    const { world, entities, watchers, marks } = this;
    const mark = ++this.mark;
    let kept = 0;
    for (const id of seen) {
      if (world.squaredM(me, id) <= LEAVE_M * LEAVE_M) {
        marks[(seen[kept++] = id)] = mark;
      } else {
        view.remove(entities[id]);
        watchers[id]--;
      }
    }
    seen.length = kept;
    const left = world.cellAlong(world.x[me] - VIEW_M);
    const right = world.cellAlong(world.x[me] + VIEW_M);
    const lastRow = world.cellAlong(world.y[me] + VIEW_M);
    for (let row = world.cellAlong(world.y[me] - VIEW_M); row <= lastRow; row++) {
      const end = world.starts[row * world.side + right + 1];
      for (let at = world.starts[row * world.side + left]; at < end; at++) {
        const id = world.sorted[at];
        if (marks[id] === mark || world.squaredM(me, id) > VIEW_M * VIEW_M) continue;
        if (watchers[id]++ === 0) world.copyTo(entities[id], id);
        view.add(entities[id]);
        seen.push(id);
      }
    }
  }

  /** From the world's arrays. The view is trusted only for those between the two radii. */
  audit(client) {
    const { world } = this;
    const { id: me, seen } = client.userData;
    let sum = 0;
    for (let id = 0; id < world.count; id++) {
      const squared = world.squaredM(me, id);
      if (squared <= VIEW_M * VIEW_M || (squared <= LEAVE_M * LEAVE_M && seen.includes(id))) {
        sum = summed(sum, id, world.copyTo({}, id));
      }
    }
    // One that is still joining would get this late, behind a newer state.
    if (client.state === ClientState.JOINED) client.send(AUDIT, sum);
  }
}

function takeSample() {
  const sample = {
    seconds: meter.until[0] - meter.from[0],
    cpu_s: meter.until[1] - meter.from[1],
    ticks: meter.steps / plan.worlds.length,
    tick_times_s: meter.tickTimesS,
    rss_mb: process.memoryUsage.rss() / 1e6,
  };
  Object.assign(meter, { from: meter.until, steps: 0, tickTimesS: [] });
  return sample;
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("roam", Roam);
await server.listen(0, "127.0.0.1", 4096);
const rooms = [];
for (const _ of plan.worlds) rooms.push((await matchMaker.createRoom("roam", {})).roomId);
answer({ port: transport.server.address().port, rooms }, takeSample);
