/** Helpers for cards, which are strings such as `3s` and `Th`. */

/** The ranks from low to high in Thirteen. This is the default order. */
export const THIRTEEN = "3456789TJQKA2";
/** The ranks from low to high in Hearts, Spades and poker. */
export const ACE_HIGH = "23456789TJQKA";
const SUITS = "scdh";

export const DECK = [...THIRTEEN].flatMap((rank) => [...SUITS].map((suit) => rank + suit));

/** Returns a card's rank, such as `T` for `Th`. */
export function rank(card: string): string {
  return card[0];
}

/** Returns a card's suit, such as `h` for `Th`. */
export function suit(card: string): string {
  return card[1];
}

/** Returns 0 for the lowest card, up to 51 for the highest. Suits break ties. */
export function strength(card: string, ranks = THIRTEEN): number {
  return 4 * ranks.indexOf(rank(card)) + SUITS.indexOf(suit(card));
}
