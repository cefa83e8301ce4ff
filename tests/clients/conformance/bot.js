import { setTimeout } from "node:timers/promises";
import * as c from "./croupier.js";

const concurrency = c.param("concurrency", 1);
const simulator = c.param("search", false) && (await c.Simulator.start());

function helpers(turn) {
  const [card] = c.hand(turn);
  return JSON.stringify([
    [c.hand(turn), c.pile(turn), c.cards(turn, "taken", 1)],
    [c.counter(turn, "bid", 1), c.counter(turn, "pot")],
    [c.handSizes(turn), c.unseen(turn), c.partners(turn), c.find(turn, "2h")],
    [c.rank(card), c.suit(card), c.strength(card), c.strength(card, c.ACE_HIGH)],
    turn.moves.map((move) => [move.text, move.kind, move.cards, move.range?.most ?? 0]),
  ]);
}

async function simulated(turn) {
  const sample = await simulator.sample(turn, 7);
  const after = await simulator.apply(sample, sample.turn.moves[0].text);
  const [, last] = await simulator.playOut(turn, { samples: 3 });
  return [sample.hands[1].cards, after.turn.seat, last.text, last.playOuts];
}

function newBot() {
  let count = 0;
  return {
    async choose(turn) {
      if (turn.seed === 2) {
        const given = [c.param("depth", 1), c.param("greed", 0.5), c.param("bold", false)];
        console.log(`thinking\n${given.join(" ")} ${c.param("style", "plain")}`);
      }
      const until = performance.now() + (turn.seed === 1 ? 300 : 0);
      while (performance.now() < until) if (concurrency > 1) await setTimeout(10);
      if (turn.seed === 3) c.note(turn, helpers(turn));
      if (turn.seed === 4) {
        c.note(turn, helpers(c.newTurn("Ts 2h", "9d", "pass", "give Ts", "2h", "raise 2..9")));
      }
      if (turn.seed === 5) c.note(turn, await simulated(turn));
      if (turn.seed === 6) return { pass: 0.25, "raise 7": 0.75 };
      count += 1 + turn.events.length + c.hand(turn).length + c.pile(turn).length;
      const move = turn.moves[count % turn.moves.length];
      return move.range ? [move, move.range.most - 1] : move;
    },
    gameOver(end) {
      count += end.places[0];
    },
  };
}

await c.runBots(newBot, { concurrency });
