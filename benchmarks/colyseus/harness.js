// What the server and the bots share: their orders, their answers, and a clock.

import { createInterface } from "node:readline";

export const plan = JSON.parse(process.argv[2]);
export const INPUT = 0;
export const AUDIT = 1;

export const nowS = () => performance.now() / 1000;

export function cpuS() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

// Whatever a library prints must not land among the answers.
console.log = console.info = console.error;

/** Give the first answer, and then one for each line of the input, until that ends. */
export function answer(first, toRequest) {
  const say = (value) => process.stdout.write(JSON.stringify(value) + "\n");
  createInterface({ input: process.stdin })
    .on("line", (line) => say(toRequest(JSON.parse(line))))
    .on("close", () => process.exit(0));
  say(first);
}

/** Call `run` with the steps that are due. Unlike setInterval, this does not drift. */
export function everyStep(hz, mostSteps, run) {
  let dueS = nowS() + Math.random() / hz;
  (function wake() {
    const due = Math.floor((nowS() - dueS) * hz) + 1;
    if (due > 0) {
      dueS += due / hz;
      run(Math.min(due, mostSteps));
    }
    setTimeout(wake, Math.ceil(1000 * (dueS - nowS())));
  })();
}
