"""Results by pair and by seat."""

from collections.abc import Sequence

import numpy as np

from tournaments.results.ratings import student
from tournaments.results.ratings.arrays import total
from tournaments.results.ratings.fit import Meetings
from tournaments.results.ratings.rows import HeadToHead, ScoredSeat, SeatResult
from tournaments.results.ratings.scores import ScoreFit
from tournaments.results.ratings.tally import Pairs, Tally
from tournaments.results.ratings.uncertainty import padded


def score_interval(
    score: float, games: float, blocks: float, squares: float
) -> tuple[float, float]:
    """Wilson's 95% interval, for as many independent games as the blocks are worth.

    `squares` sums, over blocks, the square of the wins above or below `score`.
    """
    spread, df = score * (1 - score), max(blocks - 1, 1)
    worth = blocks
    if spread:
        observed = squares / games**2 * blocks / df
        worth = spread / padded(observed, spread / games, spread / blocks, blocks)
    reach = student.critical(df) ** 2 / worth
    centre, half = score + reach / 2, (reach * spread + reach**2 / 4) ** 0.5
    return max(0, (centre - half) / (1 + reach)), min(1, (centre + half) / (1 + reach))


def cross_table(pairs: Pairs, names: Sequence[str]) -> list[HeadToHead]:
    """Each pair that met, from both sides."""
    met = Meetings.of(pairs, len(names))
    scores = met.wins / met.games
    blocks, squares = np.zeros((2, len(scores)))
    for part in pairs.parts():
        blocks += total(row := met.rows_of(part), None, len(scores))
        squares += total(row, (part.wins - part.games * scores[row]) ** 2, len(scores))
    cells = []
    columns = (met.first, met.second, scores, met.games, blocks, squares)
    for one, other, score, games, count, square in zip(*(c.tolist() for c in columns), strict=True):
        low, high = score_interval(score, games, count, square)
        for bot, rival, shares in (
            (one, other, (score, low, high)),
            (other, one, (1 - score, 1 - high, 1 - low)),
        ):
            rounded = [round(share, 4) for share in shares]
            cells.append(HeadToHead(names[bot], names[rival], int(games), *rounded))
    return cells


def by_seat(tally: Tally) -> list[SeatResult]:
    rows = zip(tally.seat_games.tolist(), tally.seat_places, tally.seat_firsts, strict=True)
    seats = [
        SeatResult(seat, int(games), round(float(places) / games, 4), round(float(won) / games, 4))
        for seat, (games, places, won) in enumerate(rows)
        if games
    ]
    if not (sittings := tally.seat_scores.sittings()):
        return seats
    fit = ScoreFit(sittings, len(seats), np.zeros(len(seats), np.int64))
    return [
        ScoredSeat(r.seat, r.games, r.mean_place, r.win_rate, *fit.figure(r.seat)) for r in seats
    ]
