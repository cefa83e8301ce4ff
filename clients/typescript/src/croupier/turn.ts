/** Helpers for reading a turn, and for building one in a test. */

import type { Move, Turn } from "../generated/referee.js";
import { DECK } from "./cards.js";
import { session } from "./stream.js";

/** One of `turn.moves`, or its index. For a move with a `range`, it can come with an amount. */
export type Choice = Move | number | [move: Move | number, amount: number] | Mix;

/** A probability for each of some moves' texts, such as `raise 200`. The referee draws the move. */
export type Mix = Record<string, number>;

/** Says whether a choice leaves the move to be drawn. */
export function isMix(choice: Choice): choice is Mix {
  const values = choice && !Array.isArray(choice) ? Object.values(choice) : [];
  return values.length > 0 && values.every((each) => typeof each === "number");
}

/** The owner of a pile or a counter that belongs to no seat. */
export const NOBODY = -1;

/** Returns the bot's own cards. */
export function hand(turn: Turn): string[] {
  return cards(turn, "hand", turn.seat);
}

/** Returns the cards on the table, such as the play to beat. */
export function pile(turn: Turn): string[] {
  return turn.piles.find(({ name }) => name === "pile")?.cards ?? [];
}

/** Returns the cards that the bot can see in one pile. */
export function cards(turn: Turn, name: string, owner = NOBODY): string[] {
  return turn.piles.find((each) => each.name === name && each.owner === owner)?.cards ?? [];
}

/** Returns a counter's value, or 0 if there is none. */
export function counter(turn: Turn, name: string, owner = NOBODY): number {
  return turn.counters.find((each) => each.name === name && each.owner === owner)?.value ?? 0;
}

/** Returns how many cards each seat has. */
export function handSizes(turn: Turn): number[] {
  const sizes = Array(turn.seats).fill(0);
  for (const { name, owner, size } of turn.piles) {
    if ((name === "hand" || name === "stack") && owner !== NOBODY) sizes[owner] += size;
  }
  return sizes;
}

/** Returns the cards that the bot cannot see in any pile. */
export function unseen(turn: Turn): string[] {
  const left = [...(session.welcome?.deck?.cards ?? DECK)];
  for (const card of turn.piles.flatMap((each) => each.cards)) {
    if (left.includes(card)) left.splice(left.indexOf(card), 1);
  }
  return left;
}

/** Returns the other seats on the bot's side. */
export function partners({ seat, sides }: Turn): number[] {
  return [...sides.keys()].filter((other) => other !== seat && sides[other] === sides[seat]);
}

/** Returns the index of the legal move with this text, or -1. */
export function find(turn: Turn, text: string): number {
  return turn.moves.findIndex((move) => move.text === text);
}

/** Returns the legal move that a choice means, if there is one. */
export function chosen(turn: Turn, choice: Choice): Move | undefined {
  const move = Array.isArray(choice) ? choice[0] : choice;
  return typeof move === "number" ? turn.moves[move] : turn.moves.find((each) => each === move);
}

/** Keeps some text with the move that is chosen for this turn, such as the reasons for it. */
export function note(turn: Turn, text: string): void {
  session.notes.set(turn, String(text));
}

/**
 * Builds a turn for a unit test, for seat 0 of two. Spaces separate the cards. Write a move that
 * has a range as `raise 200..1000`.
 */
export function newTurn(handText: string, pileText: string, ...moves: string[]): Turn {
  const [held, top] = [words(handText), words(pileText)];
  return {
    ...{ id: 0, table: "", seat: 0, seats: 2, number: 1, seed: 0, game: "", text: "", refusal: "" },
    ...{ events: [], history: [], counters: [], sides: [] },
    piles: [
      { name: "hand", owner: 0, size: held.length, cards: held },
      { name: "hand", owner: 1, size: held.length, cards: [] },
      { name: "pile", owner: NOBODY, size: top.length, cards: top },
    ],
    moves: moves.map(newMove),
  };
}

function words(text: string): string[] {
  return text.split(" ").filter(Boolean);
}

function newMove(written: string): Move {
  const [, text = written, least, most] = written.match(/^(.*) (\d+)\.\.(\d+)$/) ?? [];
  const [first] = words(text);
  return {
    text,
    cards: words(text).filter((word) => DECK.includes(word)),
    kind: DECK.includes(first) ? "play" : first,
    range: least ? { least: Number(least), most: Number(most) } : undefined,
  };
}
