"""How many hands does each correction for luck save? Run: python -m benchmarks.luck

Each figure is the variance of a bot's mean score from independent deals, divided by that from the
method, for the same number of hands.
"""

import sys
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.in_process import Chooser, house_chooser
from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import NOBODY, Chance
from referee.games import registry
from referee.games.holdem.pots import pots_of
from referee.games.holdem.state import HoldemState
from referee.games.holdem.strength import NUMBERS, numbers, rank_of
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset
from tournaments.model.setup import Setup
from tournaments.ratings.tally import Floats
from tournaments.schedules.blocks import rotations

PAIRS = (
    ("caller", "raiser"),
    ("caller", "random"),
    ("raiser", "random"),
    ("planner", "caller"),
    ("planner", "raiser"),
    ("planner", "random"),
)


def all_in_luck(match: Match) -> float:
    """Of seat 0, heads up: the dealt pot less the expected one, once all are in."""
    state = match.state
    assert isinstance(state, HoldemState)
    if not state.betting.shown or all(state.betting.stacks):
        return 0
    spent = state.betting.spent()
    known = next((each.board for each in state.betting.dealings[::-1] if each.spent != spent), 0)
    board, (mine, theirs) = numbers(state.board), map(numbers, state.holes)

    def share(cards: Sequence[int]) -> float:
        return (
            float(1 + np.sign(rank_of(sum([*theirs, *cards])) - rank_of(sum([*mine, *cards])))) / 2
        )

    left = sorted(set(NUMBERS) - {*mine, *theirs, *board[:known]})
    orders = match.chance.samples("all in", left)
    expected = np.mean([share(board[:known] + next(orders)[: 5 - known]) for _ in range(300)])
    return pots_of(spent, state.betting.live)[0].chips * (share(board) - float(expected))


def play(setup: Setup, seat: Callable[[str], Chooser], deals: int, parts: bool = False) -> Floats:
    """By deal and rotation: the first bot's score, its luck, and with `parts` its all-in luck."""
    results, ruleset = [], setup.ruleset()
    for block in range(deals):
        for fixture in rotations(block, setup.bots, b"luck", duplicate=True):
            match, choosers = Match(ruleset, fixture), list(map(seat, fixture.bots))
            feed = Feed(match)
            while match.to_move != NOBODY:
                match.play(choosers[match.to_move](feed))
            record, mine = match.record(), -fixture.rotation % setup.seats
            assert record.scores and record.luck
            all_in = all_in_luck(match) * (1 - 2 * mine) if parts else 0
            results.append((record.scores[mine], record.luck[mine], all_in))
    return np.array(results).reshape(deals, setup.seats, 3)


def savings(preset: str, names: tuple[str, str], deals: int) -> list[float]:
    game = registry.load("holdem")
    setup = Setup.of(Ruleset.of(game, 2, game.rules(preset)), names, games=1)
    results = play(setup, lambda name: house_chooser(setup, name), deals, parts=True)
    raw, luck, all_in = np.moveaxis(results, 2, 0)
    independent = raw.var(axis=0).mean() / 2
    methods = (
        raw.mean(axis=1).var(),
        (raw - all_in).var(axis=0).mean() / 2,
        (raw - luck).var(axis=0).mean() / 2,
        (raw - all_in).mean(axis=1).var(),
        (raw - luck).mean(axis=1).var(),
    )
    return [
        independent / variance if variance > 1e-6 * independent else np.inf for variance in methods
    ]


def exploited(seats: int, hands: int) -> tuple[float, float, float]:
    """Seat 0's mean luck, its mean score, and the standard error of the luck, among callers.

    It is shown every hole card and the value function, and plays for a low figure of luck, which
    would raise its corrected score: it leaves while that is low, and raises while it is high.
    """
    ruleset, lucks, scores = Ruleset.of(registry.load("holdem"), seats, {"stack": 1000}), [], []
    for number in range(hands):
        match = Match(ruleset, Fixture.friendly("x" * seats, b"exploit %d" % number))
        while match.to_move != NOBODY:
            moves = match.legal_moves()
            if match.to_move:
                match.play(moves[moves[0].text == "fold"])
            else:
                match.play(moves[0 if match.state.luck(Chance(b"its own", ""))[0] < 0 else -1])
        record = match.record()
        assert record.scores and record.luck
        lucks.append(record.luck[0])
        scores.append(record.scores[0])
    return float(np.mean(lucks)), float(np.mean(scores)), float(np.std(lucks) / hands**0.5)


def main(deals: int) -> None:
    print("| Game | Bots | Duplicate | All-in | Every dealing | Duplicate, all-in | All |")
    for preset in ("acpc", "acpc-limit"):
        for names in PAIRS:
            figures = (f"{saving:.1f} |" for saving in savings(preset, names, deals))
            print(f"| {preset} | {', '.join(names)} |", *figures, flush=True)
    for seats in (2, 3):
        luck, score, error = exploited(seats, 10 * deals)
        print(
            f"Exploiter, {seats} seats: luck {luck:+.1f} ± {1.96 * error:.1f}, score {score:+.0f}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
