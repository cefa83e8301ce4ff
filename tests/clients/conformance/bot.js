import { hand, param, pile, runBots } from "./croupier.js";

await runBots(() => {
  let count = 0;
  return {
    choose(turn) {
      if (turn.seed === 2) {
        const given = [param("depth", 1), param("greed", 0.5), param("bold", false)];
        console.log(`thinking\n${given.join(" ")} ${param("style", "plain")}`);
      }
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
