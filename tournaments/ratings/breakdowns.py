"""Results by seat, and the interval of a share of wins."""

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
    rows = zip(tally.seat_games.tolist(), tally.seat_places, tally.seat_firsts, strict=True)
    seats = [
        SeatResult(seat, int(games), round(float(places) / games, 4), round(float(won) / games, 4))
        for seat, (games, places, won) in enumerate(rows)
        if games
    ]
    if not (totals := tally.seat_scores.totals()):
        return seats
    fit = ScoreFit(totals, len(seats), np.zeros(len(seats), np.int64))
    return [
        ScoredSeat(r.seat, r.games, r.mean_place, r.win_rate, *fit.figure(r.seat)) for r in seats
    ]
