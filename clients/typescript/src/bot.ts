/** A bot that plays Thirteen. */

import { type Choice, run, type Turn } from "./croupier.js";

/** Returns one of `turn.moves`, or its index. They are all legal, and come weakest first. */
export function choose({ moves }: Turn): Choice {
  if (moves[0].text === "pass") {
    return Math.min(1, moves.length - 1); // Beat the pile as cheaply as possible, or else pass.
  }
  const sizes = moves.map((move) => move.cards.length);
  return sizes.indexOf(Math.max(...sizes)); // Lead as many cards as possible.
}

// `npm test` imports this file without playing.
if (!process.env.NODE_TEST_CONTEXT) await run(choose);
