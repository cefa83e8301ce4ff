/** A bot that searches. It needs no rules, because Croupier's simulator has them. */

import { type Choice, type Outcome, param, run, Simulator, type Turn } from "./croupier.js";

const samples = param("samples", 40);
const caution = param("caution", 0.7);
let simulator: Simulator;

/** Counts a doubtful lead for less. The first outcome is the house's move, and has no error. */
function worth(outcome: Outcome): number {
  return outcome.mean - caution * outcome.error;
}

/** Plays each promising move out in many guesses at the hidden cards, and takes the best. */
export async function choose(turn: Turn): Promise<Choice> {
  if (turn.moves.length === 1) return 0;
  const outcomes = await simulator.playOut(turn, { samples, promising: true });
  const best = outcomes.reduce((one, other) => (worth(other) > worth(one) ? other : one));
  return [best.move, best.amount];
}

// `npm test` imports this file without playing.
if (!process.env.NODE_TEST_CONTEXT) {
  simulator = await Simulator.start();
  await run(choose);
}
