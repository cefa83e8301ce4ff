"""A bot that searches. It needs Croupier's own Python, which has the rules of the games."""

import random
import time

from croupier_bot import Bot, Choice, Turn, params, run
from referee.simulation import Beliefs, Simulation


def play_out(game: Simulation, seat: int) -> float:
    """Finish the game with a quick guess at good play. A better guess makes a stronger bot."""
    while moves := game.moves():
        plays = moves[moves[0].text in ("pass", "fold") :] or moves
        # The most cards among the plays that get rid of the weakest.
        same = [move for move in plays if move.cards[:1] == plays[0].cards[:1]]
        game.play(max(same, key=lambda move: len(move.cards)))
    scores = game.scores()
    return scores[seat] if scores else -game.places()[seat]


class Searcher(Bot):
    def __init__(self) -> None:
        self.beliefs = Beliefs()

    def choose(self, turn: Turn) -> Choice:
        self.beliefs.see(turn)
        rng, began = random.Random(turn.seed), time.monotonic()
        seconds = min(turn.welcome.move_time or 9, turn.time_left / 20) / 2
        moves = sorted(turn.moves, key=lambda move: -len(move.cards) if move.cards else -99)
        totals = dict.fromkeys([move.text for move in moves[: params.get("width", 6)]], 0.0)
        for _ in range(params.get("samples", 20) if len(totals) > 1 else 0):
            sample = self.beliefs.sample(rng)  # The hidden cards, as they could be.
            for text in totals:
                game = sample.clone()
                game.play(text)
                totals[text] += play_out(game, turn.seat)
            if time.monotonic() - began > seconds:
                break
        return max(totals, key=totals.__getitem__)


if __name__ == "__main__":
    run(Searcher)
