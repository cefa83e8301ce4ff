"""Tournaments between players of known strength, to test the statistics against the truth."""

from itertools import combinations, cycle, islice

import numpy as np

from tournaments.results.ratings.fit import ELO
from tournaments.results.ratings.sequential import SequentialTest, score_of
from tournaments.results.ratings.standings import MEAN, Ratings
from tournaments.results.ratings.tally import Floats, Tally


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
    for elo, right in ((SequentialTest.elo0, False), (SequentialTest.elo1, True)):
        wrong = 0
        for _ in range(trials):
            test = SequentialTest()
            while test.verdict is None:
                strength = np.tile([elo / ELO, 0], (100, 1))
                performance = play_blocks(rng, strength, 8, correlation)
                scores = iter((performance[..., 0] > performance[..., 1]).mean(axis=1).tolist())
                while test.verdict is None and (score := next(scores, None)) is not None:
                    test.add(score)
            wrong, blocks = wrong + (test.verdict != right), blocks + test.blocks
        errors.append(wrong / trials)
    return errors[0], errors[1], blocks / (2 * trials)


def missed_rare_gain(trials: int, seed: int = 0) -> float:
    """False "not better" for a change that seldom matters, but then wins the whole block."""
    rng, wrong = np.random.default_rng(seed), 0
    often = 2 * (score_of(SequentialTest.elo1) - 0.5)
    for _ in range(trials):
        test = SequentialTest()
        while test.verdict is None:
            test.add(1.0 if rng.random() < often else 0.5)
        wrong += not test.verdict
    return wrong / trials
