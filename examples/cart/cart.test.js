import assert from "node:assert/strict";
import test from "node:test";

import { total } from "./cart.js";

test("an empty cart costs nothing", () => {
  assert.equal(total([]), 0);
});

test("each item counts as often as its quantity", () => {
  assert.equal(total([{ price: 3, quantity: 2 }, { price: 5, quantity: 1 }]), 11);
});
