"""Each bot's rating after each of several runs, as the lines of a chart."""

from typing import NamedTuple

from tournaments.ratings.ranking import Ranking
from tournaments.ratings.wording import Measure, Wording
from tournaments.records.ranking import tally_store
from tournaments.store.reader import Store

MOST_LINES = 10


class Point(NamedTuple):
    x: float
    y: float
    """Both are percentages of the chart."""
    rating: str


class History(NamedTuple):
    runs: list[str]
    lines: dict[str, list[Point | None]]
    """For each of the best bots, its point after each run that it was in."""


def history(store: Store) -> History | None:
    """A point is the rating of the version that was in that run, from all the games up to then."""
    if len(runs := store.facts.runs) < 2:
        return None
    names, tally, done = list(store.names().values()), None, 0
    figures: dict[str, dict[int, tuple[float, str]]] = {}
    for index, run in enumerate(runs):
        tally = tally_store(store, tally, range(done + 1, run["last_block"] + 1))
        done, rows = run["last_block"], Ranking.of(tally, names).by_name
        wording = Wording(rows.values(), Measure.of(store.setup))
        for bot, version in run["bots"].items():
            if (row := rows[version]).games:
                figures.setdefault(bot, {})[index] = row.figure[0], wording.rating(row)
    best = sorted(figures, key=lambda bot: -figures[bot][max(figures[bot])][0])[:MOST_LINES]
    values = [value for bot in best for value, _ in figures[bot].values()] or [0]
    span = (max(values) - min(values)) or 1

    def point(bot: str, index: int) -> Point | None:
        if not (found := figures[bot].get(index)):
            return None
        x, y = 3 + 94 * index / (len(runs) - 1), 5 + 90 * (max(values) - found[0]) / span
        return Point(round(x, 1), round(y, 1), found[1])

    lines = {bot: [point(bot, index) for index in range(len(runs))] for bot in best}
    return History([run["name"] for run in runs], lines)
