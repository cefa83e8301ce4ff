import assert from "node:assert/strict";
import test from "node:test";
import { choose } from "../build/bot.js";
import { chosen, newTurn } from "../build/croupier.js";

test("it drops the queen under the king", async () => {
  const turn = newTurn("3s Qs As", "Ks", "3s", "Qs", "As");
  assert.equal(chosen(turn, await choose(turn))?.text, "Qs");
});
