// The workload itself, in typed arrays: what `roam` and `crowd` do in numpy.

export const TICK_HZ = 20;
export const VIEW_M = 150;
export const LEAVE_M = 1.1 * VIEW_M;
const SPEED_M_S = 5;
const TURNS_PER_S = 0.25;
const CHANGING_PER_TICK = 0.01;
const CELL_M = VIEW_M / 3;

const anyHeading = () => (2 * Math.random() - 1) * Math.PI;
const below = (count) => Math.floor(Math.random() * count);

/** Creatures have the first ids, and players the rest. */
export class World {
  constructor(sizeM, creatures, mostPlayers) {
    const most = creatures + mostPlayers;
    this.sizeM = sizeM;
    this.creatures = this.count = creatures;
    this.x = Float64Array.from({ length: most }, () => Math.random() * sizeM);
    this.y = Float64Array.from({ length: most }, () => Math.random() * sizeM);
    this.heading = Float64Array.from({ length: most }, anyHeading);
    this.health = Uint8Array.from({ length: most }, () => below(256));
    this.activity = Uint8Array.from({ length: most }, () => below(256));
    this.vx = new Float64Array(most);
    this.vy = new Float64Array(most);
    for (let id = 0; id < creatures; id += 2) this.#head(id, 1.5 + 3.5 * Math.random());
    this.side = Math.floor(sizeM / CELL_M) + 1;
    this.starts = new Int32Array(this.side ** 2 + 2);
    this.sorted = new Int32Array(most);
  }

  addPlayer() {
    return this.count++;
  }

  steer(id, x, y) {
    const length = Math.hypot(x, y);
    this.vx[id] = (x * SPEED_M_S) / Math.max(length, 1);
    this.vy[id] = (y * SPEED_M_S) / Math.max(length, 1);
    if (length > 0) this.heading[id] = Math.atan2(y, x);
  }

  step() {
    const { x, y, vx, vy, sizeM, creatures } = this;
    for (let n = some(creatures, TURNS_PER_S / TICK_HZ); n > 0; n--) {
      const id = below(creatures);
      const speed = Math.hypot(vx[id], vy[id]);
      if (speed === 0) continue;
      this.heading[id] = anyHeading();
      this.#head(id, speed);
    }
    for (let id = 0; id < creatures; id++) {
      x[id] += vx[id] / TICK_HZ;
      y[id] += vy[id] / TICK_HZ;
      if (x[id] < 0 || x[id] > sizeM) this.#bounce(id, x, vx);
      if (y[id] < 0 || y[id] > sizeM) this.#bounce(id, y, vy);
    }
    for (let n = some(creatures, CHANGING_PER_TICK); n > 0; n--) {
      (Math.random() < 0.5 ? this.health : this.activity)[below(creatures)] += 1 + below(255);
    }
    for (let id = creatures; id < this.count; id++) {
      x[id] = (x[id] + vx[id] / TICK_HZ + sizeM) % sizeM;
      y[id] = (y[id] + vy[id] / TICK_HZ + sizeM) % sizeM;
    }
  }

  /** Sort the ids by cell. A cell's are then `sorted[starts[cell]]` up to the next cell's. */
  fillGrid() {
    const { starts, sorted, x, y, side } = this;
    const cellOf = (id) => this.cellAlong(y[id]) * side + this.cellAlong(x[id]);
    starts.fill(0);
    for (let id = 0; id < this.count; id++) starts[cellOf(id) + 2]++;
    for (let cell = 2; cell < starts.length; cell++) starts[cell] += starts[cell - 1];
    for (let id = 0; id < this.count; id++) sorted[starts[cellOf(id) + 1]++] = id;
  }

  cellAlong(metres) {
    return Math.min(Math.max((metres / CELL_M) | 0, 0), this.side - 1);
  }

  squaredM(a, b) {
    const dx = this.x[a] - this.x[b];
    const dy = this.y[a] - this.y[b];
    return dx * dx + dy * dy;
  }

  /** Write an entity's fields as they are sent. */
  copyTo(target, id) {
    const steps = 65535 / this.sizeM;
    target.x = Math.round(this.x[id] * steps);
    target.y = Math.round(this.y[id] * steps);
    target.heading = Math.round((this.heading[id] * 128) / Math.PI) & 255;
    if (id < this.creatures) {
      target.health = this.health[id];
      target.activity = this.activity[id];
    }
    return target;
  }

  #head(id, speed) {
    this.vx[id] = speed * Math.cos(this.heading[id]);
    this.vy[id] = speed * Math.sin(this.heading[id]);
  }

  #bounce(id, metres, velocity) {
    metres[id] = Math.min(Math.max(metres[id], 0), this.sizeM);
    velocity[id] *= -1;
    this.heading[id] = Math.atan2(this.vy[id], this.vx[id]);
  }
}

function some(count, share) {
  return Math.floor(count * share + Math.random());
}

/** Add an entity to a checksum. The order of the entities does not matter. */
export function summed(sum, id, { x, y, heading, health = 0, activity = 0 }) {
  let hash = id;
  for (const value of [x, y, heading, health, activity]) hash = Math.imul(hash ^ value, 16777619);
  return (sum + hash) >>> 0;
}
