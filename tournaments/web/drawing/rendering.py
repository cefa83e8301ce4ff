"""Turns ratings into pages. The site and static reports share these templates."""

import calendar
import re
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median_low

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tournaments.model import text
from tournaments.model.setup import Setup
from tournaments.ratings import wording
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.rows import HeadToHead, Standing
from tournaments.records.brackets import meaning_of_points
from tournaments.records.replaying import outcome
from tournaments.records.rules_text import as_drawn

STATIC = Path(__file__).parents[1] / "static"
_TIME = re.compile(r"(\d\d \w{3} \d{4} \d\d:\d\d UTC)")
HEAT_BOTS = 30
"""The most bots in one heat map. A larger field gets several, along the diagonal."""


def _when(moment: float, counted: bool = False) -> Markup:
    """Return a time as HTML. The browser puts it in the reader's own zone."""
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))
    kind = "counted" if counted else ""
    return Markup('<time class="{}" datetime="{}">{}</time>').format(kind, stamp, text.when(moment))


def _with_times(words: str) -> Markup:
    """Return a sentence in which each time, as `text.when` writes it, is put in the reader's own
    zone.
    """
    parts = _TIME.split(text.harmless(words))
    for index in range(1, len(parts), 2):
        with suppress(ValueError):
            parts[index] = _when(calendar.timegm(time.strptime(parts[index], text.TIME_FORMAT)))
    return Markup("").join(parts)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "commas": "{:,}".format,
        "percent": "{:.0%}".format,
        "size": text.size,
        "harmless": text.harmless,
        "when": _when,
        "with_times": _with_times,
        "drawn": as_drawn,
        "outcome": outcome,
        "chance": wording.chance,
        "meaning_of_points": lambda setup: meaning_of_points(wording.Measure.of(setup)),
        "roughly": text.roughly,
    }
    templates.globals["rough"] = wording.ROUGH
    return templates


def render(template: str, **values: object) -> str:
    return _templates().get_template(f"{template}.html").render(values)


def leaderboard(rows: Sequence[Standing], setup: Setup) -> dict[str, object]:
    """Return what `parts.board` needs."""
    return {
        "rows": rows,
        "scale": Scale.of(rows),
        "wording": wording.Wording(rows, wording.Measure.of(setup)),
    }


@dataclass(frozen=True)
class Scale:
    """Places ratings along a bar, in percent."""

    low: float
    high: float

    @classmethod
    def of(cls, rows: Sequence[Standing]) -> "Scale":
        """One newcomer's wide interval is cut short, and does not squeeze everyone else's."""
        figures = [row.figure for row in rows if row.games] or [(0, -1, 1)]
        reach = 3 * median_low(high - value for value, _, high in figures)
        low = min(max(low, value - reach) for value, low, _ in figures)
        high = max(min(high, value + reach) for value, _, high in figures)
        room = (high - low) / 40 or 1
        return cls(low - room, high + room)

    def __call__(self, figure: float) -> str:
        return f"{min(max(100 * (figure - self.low) / (self.high - self.low), 0), 100):.1f}%"


@dataclass(frozen=True)
class HeatMap:
    bots: Mapping[str, int]
    """Each bot's rank, in order."""
    first_rank: int
    cells: dict[tuple[str, str], HeadToHead]
    ids: dict[str, int]
    wording: wording.PairWording

    @classmethod
    def of(cls, ranking: Ranking, setup: Setup, start: int | None = None) -> "HeatMap":
        """Return the part of the cross-table from the row `start`, or else the top ten."""
        first, count = (0, 10) if start is None else (start, HEAT_BOTS)
        rows = [row for row in ranking.rows if row.games and not ranking.cross.is_empty]
        ranks = {row.bot: row.rank for row in rows[first : first + count]}
        ids = {bot: ranking.ids[bot] for bot in ranks}
        cells = ranking.cross.cells(ranking.names, list(ids.values()))
        words = wording.PairWording(cells, wording.Measure.of(setup))
        return cls(ranks, first + 1, {(cell.bot, cell.rival): cell for cell in cells}, ids, words)

    @staticmethod
    def starts(rows: Collection[Standing]) -> range:
        """Return the rank at which each page of the cross-table starts.

        Neighbouring maps overlap, so that close rivals always share one.
        """
        rated = sum(row.games > 0 for row in rows)
        return range(0, max(rated - HEAT_BOTS // 2, 1), HEAT_BOTS // 2)
