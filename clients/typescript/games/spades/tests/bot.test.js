import assert from "node:assert/strict";
import test from "node:test";
import { choose } from "../build/bot.js";
import { chosen, newTurn } from "../build/croupier.js";

test("it wins as cheaply as it can", async () => {
  const turn = newTurn("4d Jd Ad", "9d", "4d", "Jd", "Ad");
  assert.equal(chosen(turn, await choose(turn))?.text, "Jd");
});
