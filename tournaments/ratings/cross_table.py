"""How each pair of bots did against each other, by whatever ranks the game."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple, Self

import numpy as np

from tournaments.ratings import t_distribution
from tournaments.ratings.arrays import total
from tournaments.ratings.breakdowns import score_interval
from tournaments.ratings.fit import Meetings
from tournaments.ratings.rows import HeadToHead, ScoredHeadToHead
from tournaments.ratings.score_totals import ScoreTotals
from tournaments.ratings.tally import Pairs, Tally
from tournaments.ratings.uncertainty import padded


class Placings(NamedTuple):
    """How often one bot placed above a rival, level with it, and below it."""

    above: int
    tied: int
    below: int


@dataclass(frozen=True)
class CrossTable:
    """The results as they stood at one moment. It does not change when its tally does."""

    pairs: Pairs
    totals: Sequence[ScoreTotals]
    """The totals of each block. There are none unless scores rank."""

    @classmethod
    def of(cls, tally: Tally) -> Self:
        return cls(tally.pairs(), tally.scores.totals() if tally.scores else ())

    @property
    def is_empty(self) -> bool:
        return not len(self.pairs.block)

    def cells(self, names: Sequence[str], among: Sequence[int] | None = None) -> list[HeadToHead]:
        """Return each pair that met, from both sides. `among` keeps to some of the bots."""
        pairs = self.pairs if among is None else self.pairs.among(among)
        leads = self._leads(len(names), among)
        met = Meetings.of(pairs, len(names))
        scores = met.wins / met.games
        blocks, squares = np.zeros((2, len(scores)))
        for part in pairs.parts():
            blocks += total(row := met.rows_of(part), None, len(scores))
            squares += total(row, (part.wins - part.games * scores[row]) ** 2, len(scores))
        cells: list[HeadToHead] = []
        columns = (met.first, met.second, scores, met.games, blocks, squares)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for one, other, score, games, count, square in rows:
            low, high = score_interval(score, games, count, square)
            for bot, rival, shares in (
                (one, other, (score, low, high)),
                (other, one, (1 - score, 1 - high, 1 - low)),
            ):
                rounded = [round(share, 4) for share in shares]
                cell = HeadToHead(names[bot], names[rival], int(games), *rounded)
                cells.append(
                    ScoredHeadToHead(*astuple(cell) + leads[bot, rival]) if leads else cell
                )
        return cells

    def placings(self, bot: int, rival: int) -> Placings:
        pairs = self.pairs.among([bot, rival])
        wins, games, ties = (
            each.sum(dtype=float) for each in (pairs.wins, pairs.games, pairs.ties)
        )
        first_above, second_above = round(wins - ties / 2), round(games - wins - ties / 2)
        if bot < rival:
            return Placings(first_above, round(ties), second_above)
        return Placings(second_above, round(ties), first_above)

    def _leads(
        self, bots: int, among: Sequence[int] | None
    ) -> dict[tuple[int, int], tuple[float, float, float]]:
        """Return each bot's mean lead over each rival, with an interval whose unit is the block."""
        parts = []
        for each in self.totals:
            wanted = np.isin(each.members, range(bots) if among is None else among)
            for left, right in zip(*np.triu_indices(each.members.shape[1], 1), strict=True):
                rows = wanted[:, left] & wanted[:, right]
                pair = each.members[rows, left] * bots + each.members[rows, right]
                gap = each.sums[rows, left] - each.sums[rows, right]
                squares = each.squares[rows, left] + each.squares[rows, right]
                both = each.sums[rows, left] + each.sums[rows, right]
                parts.append((pair, each.block[rows], gap, each.games[rows], squares, both))
        if not parts:
            return {}
        pair, block, gap, games, squares, both = map(np.concatenate, zip(*parts, strict=True))
        met, row = np.unique(pair, return_inverse=True)
        count = total(row, games, len(met))
        lead = total(row, gap, len(met)) / count
        # A pair can sit at several tables of one block, which are then one unit.
        units, unit = np.unique(block * len(met) + row, return_inverse=True)
        surplus = total(unit, gap - lead[row] * games, len(units))
        blocks = total(units % len(met), None, len(met))
        observed = total(units % len(met), surplus**2, len(met)) / count**2
        observed *= blocks / np.maximum(blocks - 1, 1)
        # The variance of one game's gap is at its largest if what one bot wins the other loses.
        centre = total(row, both, len(met)) / (2 * count)
        spread = np.maximum(2 * total(row, squares, len(met)) / count - 4 * centre**2, 0)

        found = {}
        columns = (met, lead, observed, spread / count, spread / blocks, blocks)
        for key, mean, seen, least, most, n in zip(*(c.tolist() for c in columns), strict=True):
            margin = t_distribution.critical(n - 1) * padded(seen, least, most, n) ** 0.5
            one, other = divmod(key, bots)
            for bot, rival, own in ((one, other, mean), (other, one, -mean)):
                low, high = round(own - margin, 6), round(own + margin, 6)
                found[bot, rival] = round(own, 6) + 0, low, high
        return found


def margin_of_lead(one: Sequence[float], other: Sequence[float]) -> float:
    """Return half of the 95% interval of one bot's lead, given both bots' scores by block."""
    tally, blocks = Tally(2, by_scores=True), np.arange(len(one))
    tally.add_scores(blocks, np.tile([0, 1], (len(one), 1)), np.column_stack([one, other]))
    cell = CrossTable.of(tally).cells(["one", "other"])[0]
    assert isinstance(cell, ScoredHeadToHead)
    return cell.lead_high - cell.lead
