/** A bot that plays Hearts. */

import {
  ACE_HIGH,
  type Choice,
  type Move,
  pile,
  run,
  strength,
  suit,
  type Turn,
} from "./croupier.js";

function danger(card: string): number {
  return card === "Qs" ? 100 : strength(card, ACE_HIGH);
}

/** Says whether the card would be the best of the trick so far. */
function takes(card: string, trick: string[]): boolean {
  const beatsIt = (other: string) =>
    suit(other) === suit(card) && strength(other, ACE_HIGH) > strength(card, ACE_HIGH);
  return trick.length === 0 || (suit(card) === suit(trick[0]) && !trick.some(beatsIt));
}

/** Returns how much the bot wants to make a move. */
function urge(turn: Turn, { kind, cards: [card] }: Move): number {
  // Get rid of the worst card that cannot take the trick. Otherwise play low.
  return kind === "pass" || !takes(card, pile(turn)) ? danger(card) : -1 - danger(card);
}

/** Returns the index of one of `turn.moves`. Each is one card: to pass, and then to play. */
export function choose(turn: Turn): Choice {
  const urges = turn.moves.map((move) => urge(turn, move));
  return urges.indexOf(Math.max(...urges));
}

// `npm test` imports this file without playing.
if (!process.env.NODE_TEST_CONTEXT) await run(choose);
