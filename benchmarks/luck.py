"""How many hands does each correction for luck save? Run: python -m benchmarks.luck

Each figure is the variance of a bot's mean score from independent deals, divided by that from the
method, for the same number of hands.
"""

import sys
from collections.abc import Callable
from itertools import combinations

import numpy as np

from benchmarks.in_process import Chooser, house_chooser
from referee.engine.match import Match, settled
from referee.engine.records import Fixture
from referee.game import NOBODY, Chance
from referee.games import registry
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset
from tournaments.model.setup import Setup
from tournaments.ratings.tally import Floats
from tournaments.schedules.blocks import rotations

PAIRS = list(combinations(("caller", "raiser", "highest", "random", "planner", "shark"), 2))


def play(setup: Setup, seat: Callable[[str], Chooser], deals: int) -> Floats:
    """By deal and rotation: the first bot's score, all of its luck, and the luck of its cards."""
    results, ruleset = [], setup.ruleset()
    for block in range(deals):
        for fixture in rotations(block, setup.bots, b"luck", duplicate=True):
            match, choosers = Match(ruleset, fixture), list(map(seat, fixture.bots))
            feed = Feed(match)
            while match.to_move != NOBODY:
                match.play(choosers[match.to_move](feed))
            record, mine = match.record(), -fixture.rotation % setup.seats
            assert record.scores and record.luck
            of_cards = match.state.luck(match.chance)
            results.append((record.scores[mine], record.luck[mine], of_cards[mine]))
    return np.array(results).reshape(deals, setup.seats, 3)


def savings(preset: str, names: tuple[str, str], deals: int) -> list[float]:
    """With duplicate deals: alone, less the luck of the cards, and less that of the draws too."""
    game = registry.load("holdem")
    setup = Setup.of(Ruleset.of(game, 2, game.rules(preset)), names, games=1)
    results = play(setup, lambda name: house_chooser(setup, name), deals)
    raw, luck, of_cards = np.moveaxis(results, 2, 0)
    independent = raw.var(axis=0).mean() / 2
    variances = (each.mean(axis=1).var() for each in (raw, raw - of_cards, raw - luck))
    return [independent / each if each > 1e-6 * independent else np.inf for each in variances]


def exploited(seats: int, hands: int, mixing: bool = False) -> tuple[float, float, float]:
    """Seat 0's mean luck, its mean score, and the standard error of the luck, among callers.

    It is shown every hole card and the value function, and plays for a low figure of luck, which
    would raise its corrected score: it leaves while that is low, and raises while it is high. If it
    is `mixing`, it only leans that way.
    """
    ruleset, lucks, scores = Ruleset.of(registry.load("holdem"), seats, {"stack": 1000}), [], []
    ruleset = ruleset.keeping(scores=True, luck=True, draws=True)
    for number in range(hands):
        match = Match(ruleset, Fixture.friendly("x" * seats, b"exploit %d" % number))
        while match.to_move != NOBODY:
            moves = match.legal_moves()
            if match.to_move:
                match.play(moves[moves[0].text == "fold"])
                continue
            wanted, other = (settled(move).text for move in (moves[0], moves[-1]))
            if match.state.luck(Chance(b"its own", ""))[0] >= 0:
                wanted, other = other, wanted
            if mixing and wanted != other:
                wanted = match.draw({wanted: 0.8, other: 0.2})
            match.play(match.find(wanted) or moves[0])
        record = match.record()
        assert record.scores and record.luck
        lucks.append(record.luck[0])
        scores.append(record.scores[0])
    return float(np.mean(lucks)), float(np.mean(scores)), float(np.std(lucks) / hands**0.5)


def main(deals: int) -> None:
    print("| Game | Bots | Duplicate | With the cards | With the draws too |")
    for preset in ("acpc", "acpc-limit"):
        for names in PAIRS:
            figures = (f"{saving:.1f} |" for saving in savings(preset, names, deals))
            print(f"| {preset} | {', '.join(names)} |", *figures, flush=True)
    for seats in (2, 3):
        luck, score, error = exploited(seats, 10 * deals, mixing=True)
        print(
            f"Exploiter, {seats} seats: luck {luck:+.1f} ± {1.96 * error:.1f}, score {score:+.0f}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
