/** Connects a bot to the referee, and hides the handshake and the batches. */

import type { Answer, Batch, GameEnd, Turn, Welcome } from "../generated/referee.js";
import { connect, fail, session } from "./stream.js";
import { type Choice, chosen, isMix } from "./turn.js";

/** Plays one seat for one match. */
export interface Bot {
  choose(turn: Turn): Choice | Promise<Choice>;
  /** Hears how a game ended. This runs on the clock. */
  gameOver?(end: GameEnd): void;
}

/** Changes how a bot is asked. */
export interface Options {
  /** How many turns an `async` bot works on at once. */
  concurrency?: number;
  /** Asks for each turn's `text`, which says in words all that the seat knows. */
  text?: boolean;
  /** Promises that the bot keeps nothing between turns, which makes long matches faster. */
  stateless?: boolean;
}

/** The milliseconds that a ready answer may wait for others to share its message. */
const SEND_EVERY = 25;
/** An answer with more characters than this is sent at once, to keep messages small. */
const LONG_ANSWER = 120;

/** Returns the parameter of this name, or the fallback if the bot was given none. */
export function param<T extends boolean | number | string>(name: string, fallback: T): T {
  const text = process.env[`CROUPIER_PARAM_${name.toUpperCase()}`];
  if (text === undefined) return fallback;
  return typeof fallback === "string" ? (text as T) : JSON.parse(text);
}

/** Plays with one function from a turn to a move, until the referee goes away. */
export function run(choose: Bot["choose"], options: Options = {}): Promise<void> {
  return runBots(() => ({ choose }), options);
}

/** Plays with a new bot for each table, until the referee goes away. */
export async function runBots(
  newBot: (welcome: Welcome) => Bot,
  options: Options = {},
): Promise<void> {
  const { concurrency = 1, text: wantsText = false, stateless = false } = options;
  const { receive, send, close } = connect();
  const { wantsHistory } = session;
  const wishes = { concurrency, batchSize: 0, wantsText, wantsHistory, stateless };
  await send({ hello: { client: "typescript", skipsEnds: false, ...wishes } });
  const first = await receive();
  const welcome = first instanceof Error ? fail(first.message) : (first.welcome as Welcome);
  session.welcome = welcome;

  const tables = new Map<string, Bot>();
  function at(table: string): Bot {
    const bot = tables.get(table) ?? newBot(welcome);
    tables.set(table, bot);
    return bot;
  }

  async function answerInOrder({ turns, mark }: Batch): Promise<void> {
    let due = performance.now() + SEND_EVERY;
    let answers: Answer[] = [];
    for (const turn of turns) {
      tagOutput(mark);
      const choice = at(turn.table).choose(turn);
      const ready = answer(turn, choice instanceof Promise ? await choice : choice);
      answers.push(ready);
      const size = Object.keys(ready.mix).reduce((sum, text) => sum + text.length + 8, 0);
      const isLong = ready.note.length + size > LONG_ANSWER;
      if (turn === turns.at(-1) || isLong || performance.now() >= due) {
        await send({ answers: { answers } });
        answers = [];
        due = performance.now() + SEND_EVERY;
      }
    }
    tagOutput(mark);
  }

  async function answerAlone(turn: Turn): Promise<void> {
    await send({ answers: { answers: [answer(turn, await at(turn.table).choose(turn))] } });
  }

  for (let next = await receive(); !(next instanceof Error); next = await receive()) {
    if (!next.batch) continue;
    for (const end of next.batch.ends) {
      tagOutput(next.batch.mark);
      at(end.table).gameOver?.(end);
      if (end.last) tables.delete(end.table);
    }
    if (concurrency > 1) next.batch.turns.forEach(answerAlone);
    else await answerInOrder(next.batch);
  }
  close();
}

function tagOutput(mark: string): void {
  if (mark) process.stderr.write(mark);
}

function answer(turn: Turn, choice: Choice): Answer {
  const [move, amount] = [chosen(turn, choice), Array.isArray(choice) ? choice[1] : undefined];
  const base = { turn: turn.id, note: session.notes.get(turn) ?? "", mended: false, mix: {} };
  if (isMix(choice)) return { ...base, mix: choice, problem: "" };
  if (move && (amount === undefined || amount === (amount | 0))) {
    return { ...base, move: turn.moves.indexOf(move), amount, problem: "" };
  }
  const shown = String(JSON.stringify(choice)).slice(0, 200);
  return { ...base, problem: `it returned ${shown}, which is not a legal move` };
}
