import { type Choice, hand, run, type Turn } from "./croupier.js";

/** One of `turn.moves`, or its index. They are all legal, and come weakest first. */
function choose(turn: Turn): Choice {
  const { moves } = turn;
  const last = moves[moves.length - 1];
  if (last.range && new Set(hand(turn).map((card) => card[0])).size === 1) {
    return [last, Math.min(2 * last.range.least, last.range.most)]; // In poker, raise with a pair.
  }
  if (moves[0].text === "pass" || moves[0].text === "fold") {
    return Math.min(1, moves.length - 1); // Beat the pile as cheaply as possible, or else pass.
  }
  const sizes = moves.map((move) => move.cards.length);
  return sizes.indexOf(Math.max(...sizes)); // Lead as many cards as possible.
}

await run(choose);
