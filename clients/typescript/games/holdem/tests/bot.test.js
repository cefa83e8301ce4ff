import assert from "node:assert/strict";
import test from "node:test";
import { choose } from "../build/bot.js";
import { chosen, newTurn } from "../build/croupier.js";

test("it raises with a pair", async () => {
  const turn = newTurn("9s 9h", "", "check", "raise 200..1000");
  assert.equal(chosen(turn, await choose(turn))?.text, "raise");
});
