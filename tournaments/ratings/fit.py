"""The Bradley-Terry fit. Strengths are in natural units: a difference is a log-odds."""

import math
from dataclasses import dataclass

import numpy as np

from tournaments.ratings.arrays import Floats, Ints, total
from tournaments.ratings.tally import Pairs

ELO = 400 / math.log(10)
"""Elo points in one unit of strength."""
PRIOR_ELO = 2500
"""The standard deviation of the normal prior that keeps a perfect score finite."""
PRIOR = (ELO / PRIOR_ELO) ** 2


def expected(difference: Floats) -> Floats:
    return np.asarray((1 + np.tanh(difference / 2)) / 2)


@dataclass(frozen=True)
class Meetings:
    """One row for each pair, over all blocks."""

    bots: int
    first: Ints
    second: Ints
    wins: Floats
    games: Floats
    prior: float = PRIOR
    """The precision of the prior on each strength."""

    @classmethod
    def of(cls, pairs: Pairs, bots: int) -> "Meetings":
        keys, wins, games = np.zeros(0, np.int64), np.zeros(0), np.zeros(0)
        for part in pairs.parts():
            keys, index = np.unique(
                np.append(keys, part.first * bots + part.second), return_inverse=True
            )
            wins = total(index, np.append(wins, part.wins), len(keys))
            games = total(index, np.append(games, part.games), len(keys))
        return cls(bots, keys // bots, keys % bots, wins, games)

    def rows_of(self, part: Pairs) -> Ints:
        keys = self.first * self.bots + self.second
        return np.searchsorted(keys, part.first * self.bots + part.second)

    def curvature(self, strength: Floats) -> Floats:
        """Return the curvature of the negative log-posterior."""
        chance = expected(strength[self.first] - strength[self.second])
        matrix = np.zeros((self.bots, self.bots))
        weight = self.games * chance * (1 - chance)
        matrix[self.first, self.second] = matrix[self.second, self.first] = -weight
        np.fill_diagonal(matrix, self.prior - matrix.sum(axis=1))
        return matrix

    def loss(self, strength: Floats) -> float:
        gap = strength[self.first] - strength[self.second]
        misfit = self.games @ np.logaddexp(0, gap) - self.wins @ gap
        return float(misfit + self.prior * (strength @ strength) / 2)


def fit(meetings: Meetings) -> Floats:
    """Fit the strengths by Newton's method. The prior centres each connected set of bots on 0."""
    first, second, bots = meetings.first, meetings.second, meetings.bots
    strength = np.zeros(bots)
    for _ in range(100):
        surprise = meetings.wins - meetings.games * expected(strength[first] - strength[second])
        slope = total(first, surprise, bots) - total(second, surprise, bots)
        slope -= meetings.prior * strength
        step = np.linalg.solve(meetings.curvature(strength), slope)
        before = meetings.loss(strength)
        while meetings.loss(strength + step) > before * (1 + 1e-12):
            step /= 2
        strength += step
        if np.abs(step).max(initial=0) < 1e-5:
            break
    return strength
