/** A bot that plays Spades. Another copy of it is its partner. */

import type { Choice, Turn } from "./croupier.js";
import {
  ACE_HIGH,
  counter,
  find,
  hand,
  partners,
  pile,
  rank,
  run,
  strength,
  suit,
} from "./croupier.js";

/** Orders the cards of a trick: spades, then the suit that was led, then the rest. */
function power(card: string, trick: string[]): number {
  const bonus = suit(card) === "s" ? 200 : suit(card) === suit(trick[0]) ? 100 : 0;
  return bonus + strength(card, ACE_HIGH);
}

/** Counts a trick for each ace and king, and for each spade past the third. */
function bid(turn: Turn): number {
  const high = hand(turn).filter((card) => "AK".includes(rank(card))).length;
  const spades = hand(turn).filter((card) => suit(card) === "s").length;
  const room = 13 - counter(turn, "bid", partners(turn)[0]);
  return Math.min(Math.max(high + Math.max(spades - 3, 0), 1), room);
}

/** Returns how much the bot wants to play a card. */
function urge(card: string, trick: string[]): number {
  if (trick.length === 0) return strength(card, ACE_HIGH); // Lead high.
  const powers = trick.map((other) => power(other, trick));
  const best = Math.max(...powers);
  const partnerWins = powers.at(-2) === best;
  // Win as cheaply as possible, or else throw the cheapest card.
  return (!partnerWins && power(card, trick) > best ? 1000 : 0) - power(card, trick);
}

/** Returns the index of one of `turn.moves`: a bid at first, and then a card. */
export function choose(turn: Turn): Choice {
  if (turn.moves[0].cards.length === 0) return find(turn, `bid ${bid(turn)}`);
  const urges = turn.moves.map((move) => urge(move.text, pile(turn)));
  return urges.indexOf(Math.max(...urges));
}

// `npm test` imports this file without playing.
if (!process.env.NODE_TEST_CONTEXT) await run(choose);
