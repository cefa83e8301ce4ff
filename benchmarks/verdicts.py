"""How often is `compare` wrong, at a lead that is known? Run: python -m benchmarks.verdicts"""

from collections.abc import Callable

import numpy as np

from referee.game import Scoring
from tournaments.ratings.duels import EloDuel, Result, ScoreDuel
from tournaments.ratings.elo import ELO
from tournaments.ratings.sequential import ERROR_RATE, SequentialTest, score_of
from tournaments.ratings.tally import Floats
from tournaments.ratings.wording import Measure


def play_blocks(
    rng: np.random.Generator, strength: Floats, games: int, correlation: float
) -> Floats:
    """Performances by block, game and seat, from strengths by block and seat.

    Strength plus Gumbel noise makes every pair's results follow Bradley-Terry exactly. With the
    chance `correlation`, a game reuses its block's noise, which correlates results within a block
    and leaves each game's own odds as they were.
    """
    blocks, seats = strength.shape
    own, shared = rng.gumbel(size=(blocks, games, seats)), rng.gumbel(size=(blocks, 1, seats))
    noise = np.where(rng.random((blocks, games, 1)) < correlation, shared, own)
    return strength[:, None, :] + noise


def sequential_errors(trials: int, correlation: float, seed: int = 0) -> tuple[float, float, float]:
    """The rates of a false "better" and a false "not better", and the mean number of blocks."""
    rng, errors, blocks = np.random.default_rng(seed), [], 0
    for elo, right in ((0, False), (20, True)):
        wrong = 0
        for _ in range(trials):
            test = SequentialTest.of_elo()
            while test.verdict is None:
                strength = np.tile([elo / ELO, 0], (100, 1))
                performance = play_blocks(rng, strength, 8, correlation)
                scores = iter((performance[..., 0] > performance[..., 1]).mean(axis=1).tolist())
                while test.verdict is None and (score := next(scores, None)) is not None:
                    test.add(score)
            wrong, blocks = wrong + (test.verdict != right), blocks + test.blocks
        errors.append(wrong / trials)
    return errors[0], errors[1], blocks / (2 * trials)


def stopped_coverage(trials: int, elo: float, seed: int = 0, max_blocks: int = 5000) -> float:
    """How often the interval that `compare` prints when it stops holds the true lead."""
    rng, held = np.random.default_rng(seed), 0
    for _ in range(trials):
        duel = EloDuel(0, 20, ERROR_RATE, ERROR_RATE)
        while duel.test.verdict is None and duel.test.blocks < max_blocks:
            wins = (rng.random(8) < score_of(elo)).tolist()
            duel.add([Result(2 - won, 0) for won in wins], [Result(1 + won, 0) for won in wins])
        _, low, high = duel.lead(stopped=True)
        held += low <= elo <= high
    return held / trials


def missed_rare_gain(trials: int, seed: int = 0) -> float:
    """False "not better" for a change that seldom matters, but then wins the whole block."""
    rng, wrong = np.random.default_rng(seed), 0
    often = 2 * (score_of(20) - 0.5)
    for _ in range(trials):
        test = SequentialTest.of_elo()
        while test.verdict is None:
            test.add(1.0 if rng.random() < often else 0.5)
        wrong += not test.verdict
    return wrong / trials


Noise = Callable[[np.random.Generator, tuple[int, ...]], Floats]
"""Each has mean 0 and a standard deviation of about 1."""


def _pots(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """As in no-limit poker: one pot in a hundred is for a stack, twenty times the usual size."""
    return rng.normal(size=shape) * np.where(rng.random(shape) < 0.01, 20, 1) / 5**0.5


NOISES: dict[str, Noise] = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "Student's t, 3 df": lambda rng, shape: rng.standard_t(3, shape) / 3**0.5,
    "rare large pots": _pots,
    "lopsided": lambda rng, shape: (1 - rng.exponential(size=shape) ** 2 / 2) / 5**0.5,
}
"""The last is a small gain as a rule, and now and then a great loss."""


def score_errors(trials: int, noise: Noise, games: int, lead: float) -> tuple[float, float]:
    """`compare`'s rates of a false "better" and a false "not better", on a game's own scores."""
    rng, errors = np.random.default_rng(0), []
    for truth in (0, lead):
        wrong = 0
        for _ in range(trials):
            duel = ScoreDuel(Scoring(-10, lead=lead), Measure(), (0, None), ERROR_RATE, ERROR_RATE)
            while duel.test.verdict is None:
                rounds = iter((truth + noise(rng, (200, games))).tolist())
                while duel.test.verdict is None and (gaps := next(rounds, None)):
                    duel.add([Result(1, gap) for gap in gaps], [Result(1, 0)] * games)
            wrong += duel.test.verdict != bool(truth)
        errors.append(wrong / trials)
    return errors[0], errors[1]


def main() -> None:
    for correlation in (0, 0.7):
        alpha, beta, blocks = sequential_errors(2000, correlation)
        print(f"Correlation {correlation}: {alpha:.1%} and {beta:.1%} wrong, {blocks:.0f} blocks")
    print(f"A rare but large gain is missed {missed_rare_gain(2000):.1%} of the time")
    for name, noise in NOISES.items():
        print(
            "Scores, {}: {:.1%} and {:.1%} wrong".format(name, *score_errors(500, noise, 8, 0.06))
        )
    for elo in (-20, 0, 10, 20, 100):
        print(f"At {elo:+} Elo, the interval holds it in {stopped_coverage(1000, elo):.1%}")


if __name__ == "__main__":
    main()
