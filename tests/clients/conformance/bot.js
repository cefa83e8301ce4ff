import { hand, pile, runBots } from "./croupier.js";

await runBots(() => {
  let count = 0;
  return {
    choose(turn) {
      if (turn.seed === 2) console.log("thinking");
      const until = performance.now() + (turn.seed === 1 ? 300 : 0);
      while (performance.now() < until) {}
      count += 1 + turn.events.length + hand(turn).length + pile(turn).length;
      const move = turn.moves[count % turn.moves.length];
      return move.range ? [move, move.range.most - 1] : move;
    },
    gameOver(end) {
      count += end.places[0];
    },
  };
});
