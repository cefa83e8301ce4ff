import assert from "node:assert/strict";
import test from "node:test";
import { choose } from "../build/bot.js";
import { chosen, newTurn } from "../build/croupier.js";

test("it plays its only move without searching", async () => {
  const turn = newTurn("3s 4d", "2h", "pass");
  assert.equal(chosen(turn, await choose(turn))?.text, "pass");
});
