import assert from "node:assert/strict";
import test from "node:test";
import { choose } from "../build/bot.js";
import { chosen, newTurn } from "../build/croupier.js";

test("it plays its only move", async () => {
  const turn = newTurn("", "", "flip");
  assert.equal(chosen(turn, await choose(turn))?.text, "flip");
});
