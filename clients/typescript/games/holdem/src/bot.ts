/** A bot that plays Texas hold'em. */

import { type Choice, counter, find, hand, pile, rank, run, type Turn } from "./croupier.js";

/** The moves are `check`, or `fold` and `call`. Then comes `raise`, if it is allowed. */
export function choose(turn: Turn): Choice {
  const [mine, board] = [hand(turn).map(rank), pile(turn).map(rank)];
  const paired = mine[0] === mine[1] || mine.some((each) => board.includes(each));
  const high = mine.every((each) => "TJQKA".includes(each));
  const bets = Array.from({ length: turn.seats }, (_, seat) => counter(turn, "bet", seat));
  const [pot, highest] = [counter(turn, "pot"), Math.max(...bets)];
  const owed = highest - bets[turn.seat];
  const cheap = 3 * owed <= pot;

  const last = turn.moves[turn.moves.length - 1];
  if (last.range && cheap && (paired || (high && board.length === 0))) {
    // The amount is the bot's whole bet in this round. It must be within the move's range.
    const wanted = highest + Math.floor(pot / 2);
    return [last, Math.min(Math.max(wanted, last.range.least), last.range.most)];
  }
  return find(turn, owed === 0 ? "check" : paired || high || cheap ? "call" : "fold");
}

// Take `stateless` out if you give the bot a memory. With it, hands come in any order.
// `npm test` imports this file without playing.
if (!process.env.NODE_TEST_CONTEXT) await run(choose, { stateless: true });
