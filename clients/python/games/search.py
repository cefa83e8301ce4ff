"""A bot that searches. It needs Croupier's own Python, which has the rules of the games."""

import random
import time

from croupier_bot import Bot, Choice, Turn, params, run
from referee.simulation import Beliefs, Simulation

SAMPLES = params.get("samples", 20)
WIDTH = params.get("width", 8)


def play_out(game: Simulation, seat: int, rng: random.Random) -> float:
    """Finish the game with a quick guess at good play. A better guess makes a stronger bot."""
    while moves := game.moves():
        plays = [move for move in moves if move.text not in ("pass", "fold")] or moves
        most = max(len(move.cards) for move in plays)
        longest = [move for move in plays if len(move.cards) == most]
        game.play(longest[int(rng.random() ** 3 * len(longest))])  # Mostly the weakest.
    scores = game.scores()
    return scores[seat] if scores else -game.places()[seat]


class Searcher(Bot):
    def __init__(self) -> None:
        self.beliefs = Beliefs()

    def choose(self, turn: Turn) -> Choice:
        self.beliefs.see(turn)
        rng, deadline = (
            random.Random(turn.seed),
            time.monotonic() + (turn.welcome.move_time or 9) / 2,
        )
        moves = sorted(turn.moves, key=lambda move: -len(move.cards) if move.cards else -99)
        totals = dict.fromkeys([move.text for move in moves[: int(WIDTH)]], 0.0)
        for _ in range(int(SAMPLES) if len(totals) > 1 else 0):
            sample = self.beliefs.sample(rng)  # The hidden cards, as they could be.
            for text in totals:
                game = sample.clone()
                game.play(text)
                totals[text] += play_out(game, turn.seat, rng)
            if time.monotonic() > deadline:
                break
        return max(totals, key=totals.__getitem__)


if __name__ == "__main__":
    run(Searcher)
