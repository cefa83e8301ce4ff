"""Results by seat, and the interval of a share of wins."""

from dataclasses import astuple

import numpy as np

from tournaments.ratings import t_distribution
from tournaments.ratings.rows import ScoredSeat, SeatResult
from tournaments.ratings.scores import ScoreFit
from tournaments.ratings.tally import Tally
from tournaments.ratings.uncertainty import padded


def score_interval(
    score: float, games: float, blocks: float, squares: float
) -> tuple[float, float]:
    """Return Wilson's 95% interval, for as many independent games as the blocks are worth.

    `squares` sums, over blocks, the square of the wins above or below `score`.
    """
    spread, df = score * (1 - score), max(blocks - 1, 1)
    worth = blocks
    if spread:
        observed = squares / games**2 * blocks / df
        worth = spread / padded(observed, spread / games, spread / blocks, blocks)
    reach = t_distribution.critical(df) ** 2 / worth
    centre, half = score + reach / 2, (reach * spread + reach**2 / 4) ** 0.5
    return max(0, (centre - half) / (1 + reach)), min(1, (centre + half) / (1 + reach))


def by_seat(tally: Tally) -> list[SeatResult]:
    """The intervals count a deal once, however often it was rotated."""
    if not (places := tally.seat_places.totals()):
        return []
    (wins,), scores = tally.seat_wins.totals(), tally.seat_scores.totals()
    seats, games = wins.sums.shape[1], float(wins.games.sum())
    place_fit = ScoreFit(places, seats, np.zeros(seats, np.int64))
    score_fit = ScoreFit(scores, seats, np.zeros(seats, np.int64)) if scores else None
    rows: list[SeatResult] = []
    for seat in range(seats):
        rate, (place, low, high) = float(wins.sums[:, seat].sum()) / games, place_fit.figure(seat)
        squares = float(((wins.sums[:, seat] - rate * wins.games) ** 2).sum())
        span = score_interval(min(rate, 1), games, len(wins.games), squares)
        figures = place, rate, max(low, 1), min(high, seats), *span
        row = SeatResult(seat, int(games), *(round(float(each), 4) for each in figures))
        if score_fit:
            row = ScoredSeat(*astuple(row) + score_fit.figure(seat))
        rows.append(row)
    return rows
