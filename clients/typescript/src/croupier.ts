/** Connects a bot to the referee, and hides the handshake and the batches. */

import { Client, credentials, Metadata } from "@grpc/grpc-js";
import {
  type Answer,
  type Batch,
  type GameEnd,
  type Move,
  PlayRequest,
  PlayResponse,
  type Turn,
  type Welcome,
} from "./generated/referee.js";

export type { Counter, Event, GameEnd, Move, Pile, Turn, Welcome } from "./generated/referee.js";

/** One of `turn.moves`, or its index. For a move with a `range`, it can come with an amount. */
export type Choice = Move | number | [move: Move | number, amount: number];

/** Plays one seat for one match. */
export interface Bot {
  choose(turn: Turn): Choice | Promise<Choice>;
  /** Hears how a game ended. This runs on the clock. */
  gameOver?(end: GameEnd): void;
}

/** Milliseconds that a ready answer may wait for others to share its message. */
const SEND_EVERY = 25;

/** The bot's own cards. */
export function hand(turn: Turn): string[] {
  return turn.piles.find(({ name, owner }) => name === "hand" && owner === turn.seat)?.cards ?? [];
}

/** The cards on the table, such as the play to beat. */
export function pile(turn: Turn): string[] {
  return turn.piles.find(({ name }) => name === "pile")?.cards ?? [];
}

/** The parameter of this name, or the fallback if the bot was given none. */
export function param<T extends boolean | number | string>(name: string, fallback: T): T {
  const text = process.env[`CROUPIER_PARAM_${name.toUpperCase()}`];
  if (text === undefined) return fallback;
  return typeof fallback === "string" ? (text as T) : JSON.parse(text);
}

/** Plays with one function from a turn to a move, until the referee goes away. */
export function run(choose: Bot["choose"]): Promise<void> {
  return runBots(() => ({ choose }));
}

/** Plays with a new bot for each table, until the referee goes away. */
export async function runBots(newBot: (welcome: Welcome) => Bot): Promise<void> {
  const { receive, send, close } = connect();
  await send({ hello: { client: "typescript" } });
  const first = await receive();
  const welcome = first instanceof Error ? fail(first.message) : (first.welcome as Welcome);

  const tables = new Map<string, Bot>();
  function at(table: string): Bot {
    const bot = tables.get(table) ?? newBot(welcome);
    tables.set(table, bot);
    return bot;
  }

  async function play({ ends, turns, mark }: Batch): Promise<void> {
    const tagOutput = () => mark && process.stderr.write(mark);
    let due = performance.now() + SEND_EVERY;
    for (const end of ends) {
      tagOutput();
      at(end.table).gameOver?.(end);
      if (end.last) tables.delete(end.table);
    }
    let answers: Answer[] = [];
    for (const turn of turns) {
      tagOutput();
      const choice = at(turn.table).choose(turn);
      answers.push(answer(turn, choice instanceof Promise ? await choice : choice));
      if (turn === turns.at(-1) || performance.now() >= due) {
        await send({ answers: { answers } });
        answers = [];
        due = performance.now() + SEND_EVERY;
      }
    }
    tagOutput();
  }

  for (let next = await receive(); !(next instanceof Error); next = await receive()) {
    if (next.batch) await play(next.batch);
  }
  close();
}

function answer(turn: Turn, choice: Choice): Answer {
  const [chosen, amount] = Array.isArray(choice) ? choice : [choice];
  const move = typeof chosen === "number" ? chosen : turn.moves.indexOf(chosen);
  const whole = amount === undefined || amount === (amount | 0);
  if (turn.moves[move] && whole) return { turn: turn.id, move, amount, problem: "", mended: false };
  const shown = String(JSON.stringify(choice)).slice(0, 200);
  return {
    turn: turn.id,
    problem: `it returned ${shown}, which is not a legal move`,
    mended: false,
  };
}

function fail(reason: string): never {
  console.error(`cannot join the referee: ${reason}`);
  process.exit(1);
}

function connect() {
  const { CROUPIER_ADDRESS: address, CROUPIER_TOKEN: token } = process.env;
  if (!address || !token) {
    fail("CROUPIER_ADDRESS and CROUPIER_TOKEN are not set: try `croupier play`");
  }
  // Pings notice a connection that has died in silence, as when a laptop sleeps.
  const pings = { "grpc.keepalive_time_ms": 10_000, "grpc.keepalive_timeout_ms": 20_000 };
  const client = new Client(address, credentials.createInsecure(), {
    ...(process.env.CROUPIER_KEEPALIVE === "0" ? {} : pings),
    "grpc.enable_http_proxy": 0,
    "grpc.enable_retries": 0,
    "grpc.max_receive_message_length": 64 << 20,
  });
  const metadata = new Metadata();
  metadata.set("authorization", `Bearer ${token}`);
  const stream = client.makeBidiStreamRequest(
    "/croupier.v1.Referee/Play",
    (request: PlayRequest) => Buffer.from(PlayRequest.encode(request).finish()),
    (bytes: Buffer) => PlayResponse.decode(bytes),
    metadata,
  );
  const responses: AsyncIterator<PlayResponse> = stream[Symbol.asyncIterator]();
  let gone: Error | undefined;
  let sent = () => {};
  stream.on("error", (error) => {
    gone = error;
  });
  stream.on("status", () => {
    gone ??= new Error("the stream ended");
    sent();
  });
  return {
    /** The next message, or why there is none. */
    receive: (): Promise<PlayResponse | Error> =>
      responses.next().then(
        ({ value }) => value ?? new Error("the stream ended"),
        (error) => error,
      ),
    /** Resolves once the message has left, since a bot that is thinking blocks all I/O. */
    send: (request: PlayRequest) =>
      new Promise<void>((resolve) => {
        sent = resolve;
        if (gone) resolve();
        else stream.write(request, () => setImmediate(resolve));
      }),
    close: () => client.close(),
  };
}
