// The load for the Colyseus server, as `overworld loadtest` makes it: a few bots on the SDK that
// decode everything and are checked, and the rest on bare sockets that only count.

import { request } from "node:http";

import { Client, Protocol } from "@colyseus/sdk";
import WebSocket from "ws";

import { AUDIT, INPUT, answer, cpuS, everyStep, nowS, plan } from "./harness.js";
import { TICK_HZ, summed } from "./world.js";

const SHIFTS = 25; // real players send at any moment of a tick, so the bots take turns through it
const JOINING_AT_ONCE = 256;

const shifts = Array.from({ length: SHIFTS }, () => []);
const bots = [];
let counts = {};
let problems = {};
let worst = {};
let busy = [cpuS(), nowS()];
let rushAtS = Infinity;

const add = (tally, name) => (tally[name] = (tally[name] ?? 0) + 1);
const note = (name, value) => (worst[name] = Math.max(worst[name] ?? 0, value));

class Bot {
  constructor(index) {
    this.index = index;
    this.input = Uint8Array.of(Protocol.ROOM_DATA_BYTES, INPUT, 0, 0);
    this.turnAtS = this.snapshots = this.bytes = 0;
  }

  hear(code, size) {
    this.bytes += size + (size < 126 ? 2 : size < 65536 ? 4 : 10);
    if (code !== Protocol.ROOM_STATE_PATCH) return;
    this.snapshots++;
    // A view is filled by the first tick after the join, so the world comes with the first patch.
    if (!this.hasWorld && this.index >= plan.residents) note("join_s", nowS() - rushAtS);
    this.hasWorld = true;
  }

  play(send) {
    this.send = send;
    this.sinceS = nowS();
    bots.push(this);
    shifts[this.index % SHIFTS].push(this);
    add(counts, "joined");
  }

  act(atS) {
    if (atS >= this.turnAtS) {
      const heading = 2 * Math.PI * Math.random();
      this.input[2] = Math.round(100 * Math.cos(heading));
      this.input[3] = Math.round(100 * Math.sin(heading));
      this.turnAtS = atS + 2 + 4 * Math.random();
    }
    this.send(this.input);
  }

  drop(code) {
    add(counts, "dropped");
    add(problems, `closed with ${code}`);
    this.send = () => {};
  }
}

async function joinFully(bot, port, roomId, name) {
  const room = await new Client(`ws://127.0.0.1:${port}`).joinById(roomId, { name, audit: true });
  room.connection.transport.ws.addEventListener("message", ({ data }) => {
    bot.hear(new Uint8Array(data)[0], data.byteLength);
  });
  room.onMessage(AUDIT, (expected) => {
    let sum = 0;
    for (const map of [room.state.creatures, room.state.players]) {
      map?.forEach((entity, id) => (sum = summed(sum, Number(id), entity)));
    }
    add(counts, "audits");
    if (!bot.wasAudited) add(counts, "verified");
    if (sum !== expected) add(counts, "mismatches");
    bot.wasAudited = true;
  });
  room.onStateChange(({ tick }) => {
    if (nowS() >= rushAtS) note("missed_ticks", ((tick - bot.tick) & 255) - 1);
    bot.tick = tick;
  });
  room.onLeave((code) => bot.drop(code));
  room.onDrop((code) => bot.drop(code));
  bot.play((input) => room.sendBytes(INPUT, input.subarray(2)));
}

function reserveSeat(port, roomId, name) {
  const path = `/matchmake/joinById/${roomId}`;
  const headers = { "content-type": "application/json" };
  return new Promise((resolve, reject) => {
    request({ host: "127.0.0.1", port, path, method: "POST", headers }, async (response) => {
      const body = JSON.parse((await response.toArray()).join(""));
      if (response.statusCode === 200) resolve(body);
      else reject(new Error(body.error));
    })
      .on("error", reject)
      .end(JSON.stringify({ name }));
  });
}

async function joinLightly(bot, port, roomId, name) {
  const { processId, sessionId } = await reserveSeat(port, roomId, name);
  const url = `ws://127.0.0.1:${port}/${processId}/${roomId}?sessionId=${sessionId}`;
  const socket = new WebSocket(url, { perMessageDeflate: false });
  await new Promise((resolve, reject) => {
    socket.on("error", reject);
    socket.on("close", (code) => (bot.send ? bot.drop(code) : reject(new Error(`code ${code}`))));
    socket.on("message", (data) => {
      bot.hear(data[0], data.length);
      if (data[0] !== Protocol.JOIN_ROOM) return;
      socket.send(Uint8Array.of(Protocol.JOIN_ROOM));
      bot.play((input) => socket.send(input));
      resolve();
    });
  });
}

function joinAll({ port, rooms }, first, end, atOnce) {
  let next = first;
  async function work() {
    while (next < end) {
      const index = next++;
      if (index % plan.processes !== plan.process) continue;
      const join = index < plan.verified_bots ? joinFully : joinLightly;
      try {
        await join(new Bot(index), port, rooms[index % rooms.length], `bot-${index + 1}`);
      } catch (error) {
        add(counts, "refused");
        add(problems, error.message);
      }
    }
  }
  for (let n = 0; n < atOnce; n++) work();
}

function start(server) {
  joinAll(server, 0, plan.residents, JOINING_AT_ONCE);
  if (plan.residents < plan.players) {
    rushAtS = nowS() + plan.rush_after_s;
    const rush = () => joinAll(server, plan.residents, plan.players, plan.players);
    setTimeout(rush, 1000 * plan.rush_after_s);
  }
  let shift = 0;
  everyStep(TICK_HZ * SHIFTS, 4 * SHIFTS, (steps) => {
    const atS = nowS();
    for (; steps > 0; steps--) for (const bot of shifts[shift++ % SHIFTS]) bot.act(atS);
  });
  return "started";
}

function takeSample() {
  const atS = nowS();
  const traffic = bots.map((bot) => [bot.index, atS - bot.sinceS, bot.snapshots, bot.bytes]);
  for (const bot of bots) Object.assign(bot, { sinceS: atS, snapshots: 0, bytes: 0 });
  const sample = { traffic, counts, problems, worst, busy: [cpuS() - busy[0], atS - busy[1]] };
  [counts, problems, worst, busy] = [{}, {}, {}, [cpuS(), atS]];
  return sample;
}

answer("ready", (asked) => (asked === "sample" ? takeSample() : start(asked)));
