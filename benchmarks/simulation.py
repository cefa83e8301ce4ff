"""Tournaments between players of known strength, to test the statistics against the truth."""

from collections.abc import Callable
from itertools import combinations, cycle, islice

import numpy as np

from referee.game import Scoring
from tournaments.ratings.arrays import Floats
from tournaments.ratings.duels import EloDuel, Result, ScoreDuel
from tournaments.ratings.fit import ELO
from tournaments.ratings.sequential import SequentialTest, score_of
from tournaments.ratings.standings import MEAN, Ratings, ratings_of
from tournaments.ratings.tally import Tally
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


def coverage(
    trials: int, bots: int, seats: int, blocks: int, games: int, correlation: float, seed: int = 0
) -> float:
    """How often a 95% interval holds the true rating. Ratings are spread over 300 Elo."""
    rng, held = np.random.default_rng(seed), 0
    groups = np.array(list(islice(cycle(combinations(range(bots), seats)), blocks)))
    for _ in range(trials):
        elo = rng.uniform(-150, 150, bots)
        elo -= elo.mean()
        performance = play_blocks(rng, elo[groups] / ELO, games, correlation).reshape(-1, seats)
        tally = Tally(bots)
        places = (-performance).argsort(axis=1).argsort(axis=1) + 1
        tally.add(np.repeat(np.arange(blocks), games), np.repeat(groups, games, axis=0), places)
        for row in Ratings(tally).standings([str(bot) for bot in range(bots)]):
            truth = MEAN + elo[int(row.bot)]
            above, below = row.low <= truth, truth <= row.high
            held += (above or row.bound == "upper") and (below or row.bound == "lower")
    return held / (trials * bots)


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
        duel = EloDuel(0, 20, 0.05, 0.05)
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


def score_coverage(
    trials: int, bots: int, seats: int, blocks: int, games: int, noise: Noise, zero_sum: bool
) -> float:
    """How often a 95% interval holds a bot's true mean score against an even field.

    The groups are drawn at random, so the fit must adjust for whom each bot met. A bot both scores
    for itself and takes from its rivals. Part of the luck is shared by a block's games.
    """
    rng, held = np.random.default_rng(0), 0
    for _ in range(trials):
        own, taken = rng.uniform(-0.3, 0.3, (2, bots))
        groups = rng.random((blocks, bots)).argsort(axis=1)[:, :seats]
        luck = noise(rng, (blocks, games, seats)) + 0.3 * noise(rng, (blocks, 1, seats))
        if zero_sum:
            taken = own / (seats - 1)
            luck = luck - (luck.sum(axis=2, keepdims=True) - luck) / (seats - 1)
        means = own[groups] - (taken[groups].sum(axis=1, keepdims=True) - taken[groups])
        truth = own - (seats - 1) * (taken.sum() - taken) / (bots - 1)
        scores, tally = (means[:, None, :] + luck).reshape(-1, seats), Tally(bots, by_scores=True)
        seated = np.repeat(groups, games, axis=0)
        tally.add(np.repeat(np.arange(blocks), games), seated, -scores, scores)
        for row in ratings_of(tally).standings([str(bot) for bot in range(bots)]):
            held += row.figure[1] <= truth[int(row.bot)] <= row.figure[2]
    return held / (trials * bots)


def score_errors(trials: int, noise: Noise, games: int, lead: float) -> tuple[float, float]:
    """`compare`'s rates of a false "better" and a false "not better", on a game's own scores."""
    rng, errors = np.random.default_rng(0), []
    for truth in (0, lead):
        wrong = 0
        for _ in range(trials):
            duel = ScoreDuel(Scoring(-10, lead=lead), Measure(), (0, None), 0.05, 0.05)
            while duel.test.verdict is None:
                rounds = iter((truth + noise(rng, (200, games))).tolist())
                while duel.test.verdict is None and (gaps := next(rounds, None)):
                    duel.add([Result(1, gap) for gap in gaps], [Result(1, 0)] * games)
            wrong += duel.test.verdict != bool(truth)
        errors.append(wrong / trials)
    return errors[0], errors[1]
