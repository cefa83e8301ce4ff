/** All that a bot imports. */

export { ACE_HIGH, rank, strength, suit, THIRTEEN } from "./croupier/cards.js";
export { type Bot, type Options, param, run, runBots } from "./croupier/playing.js";
export { Simulator } from "./croupier/simulator.js";
export * from "./croupier/turn.js";
export type {
  Counter,
  Event,
  Expansion,
  GameEnd,
  Move,
  Outcome,
  Pile,
  PlayOutOptions,
  Position,
  Turn,
  Welcome,
} from "./generated/referee.js";
