import assert from "node:assert/strict";
import { test } from "node:test";
import { Malformed } from "../../../client_sdk/web/errors.js";
import { Container } from "../../../client_sdk/web/mirror/container.js";
import { input } from "../../../client_sdk/web/wire/messages.js";
import { pack } from "../../../client_sdk/web/wire/pack.js";
import { Reader } from "../../../client_sdk/web/wire/reader.js";
import { unpack } from "../../../client_sdk/web/wire/unpack.js";

const edges = [0, 5, 7, 8, 15, 16, 31, 32, 52].flatMap((bits) => [
  2 ** bits - 1,
  2 ** bits,
  -(2 ** bits),
  -(2 ** bits) - 1,
]);

test("every value comes back from msgpack as it went in", () => {
  const sized = [0, 15, 16, 31, 32, 255, 256, 65535, 65536].flatMap((size) => [
    "x".repeat(size),
    new Uint8Array(size).fill(7),
    Array(size).fill(null),
    Object.fromEntries(Array.from({ length: size }, (_, n) => [`k${n}`, n])),
  ]);
  const odd = [
    0.1,
    Infinity,
    NaN,
    2n ** 64n - 1n,
    -(2n ** 63n),
    true,
    "\ufeff😀",
    new Map([[1, 2]]),
  ];
  for (const value of [...edges, ...sized, ...odd]) assert.deepEqual(unpack(pack(value)), value);
});

test("the key __proto__ is a key like any other", () => {
  const value = unpack(pack(new Map([["__proto__", { polluted: true }]])));
  assert.deepEqual(Object.keys(value), ["__proto__"]);
  assert.equal(value.polluted, undefined);
});

test("msgpack that lies about its size or depth is refused", () => {
  const huge = [0xc6, 0xdb, 0xdd, 0xdf].map((tag) => [tag, 255, 255, 255, 255, 1]);
  for (const bytes of [
    ...huge,
    Array(100_000).fill(0x91),
    [],
    [1, 1],
    [0xc1],
    [0xd4, 0, 0],
    [0xa1, 0xff],
  ]) {
    assert.throws(() => unpack(Uint8Array.from(bytes)), Malformed);
  }
});

test("what msgpack cannot hold is refused", () => {
  const loop = [];
  loop.push(loop);
  for (const value of [loop, new Date(), () => {}, 2n ** 64n])
    assert.throws(() => pack(value), TypeError);
});

test("a signed number is exact over all safe integers", () => {
  const values = [...edges, 2 ** 53 - 1, -(2 ** 53) + 1];
  const reader = new Reader(input(0, 1, values, null).subarray(5));
  assert.deepEqual(
    values.map(() => reader.signed()),
    values,
  );
});

test("an input has the bytes of the protocol's worked example", () => {
  assert.deepEqual([...input(1, 1, [100, 0], null)], [2, 1, 0, 1, 0, 0xc8, 1, 0]);
  assert.deepEqual([...input(2, 2, [0, -100], 1025)], [2, 2, 0, 2, 0, 0, 0xc7, 1, 64, 0]);
});

test("edits that a list or a map cannot take are refused", () => {
  const int = { name: "value", kind: "int", default: 0, low: 0, high: 9 };
  const shared = { name: "c", default: [], max_items: 2, item: { name: null, fields: [int] } };
  const list = new Container({ ...shared, kind: "list" }, 0, 0);
  const map = new Container({ ...shared, kind: "map", key: int }, 0, 0);
  assert.deepEqual(
    list.edited(
      [[1], [5]],
      [
        [0, 1],
        [1, 0, [4]],
      ],
    ),
    [[5], [4]],
  );
  for (const edits of [
    "7",
    "[[]]",
    "[[2,0]]",
    "[[0,2]]",
    "[[1,0],[0,0]]",
    "[[0,0,[10]]]",
    "[[0,0,[1],[2]]]",
  ]) {
    assert.throws(() => list.edited([[1]], JSON.parse(edits)), Malformed, edits);
  }
  for (const edits of ["[[]]", "[[1]]", '[["a",[1]]]', "[[1,[]]]", "[[1,[1],2]]"]) {
    assert.throws(() => map.edited([], JSON.parse(edits)), Malformed, edits);
  }
});
