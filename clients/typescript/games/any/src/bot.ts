/** A bot that plays any game, at random. */

import { type Choice, run, type Turn } from "./croupier.js";

/**
 * Returns one of `turn.moves`, or its index. They are all legal. `croupier play .` prints a game,
 * from which to learn the moves.
 */
export function choose(turn: Turn): Choice {
  return turn.seed % turn.moves.length;
}

// `npm test` imports this file without playing.
if (!process.env.NODE_TEST_CONTEXT) await run(choose);
