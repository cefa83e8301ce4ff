import assert from "node:assert/strict";
import test from "node:test";
import { choose } from "../build/bot.js";
import { chosen, newTurn } from "../build/croupier.js";

test("it beats the pile cheaply", async () => {
  const turn = newTurn("3s 4d 9c 2h", "4h", "pass", "9c", "2h");
  assert.equal(chosen(turn, await choose(turn))?.text, "9c");
});
