"""Turns ratings into pages. The site and static reports share these templates."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median_low

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tournaments.model import text
from tournaments.results.ratings import wording
from tournaments.results.ratings.breakdowns import cross_table
from tournaments.results.ratings.rows import HeadToHead, Standing
from tournaments.results.ratings.tally import Pairs
from tournaments.results.replaying import outcome

STATIC = Path(__file__).parent / "static"
HEAT_BOTS = 30
"""The most bots in one heat map. A larger field gets several, along the diagonal."""


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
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
        "when": lambda seconds: time.strftime("%d %b %H:%M UTC", time.gmtime(seconds)),
        "outcome": outcome,
        "chance": wording.chance,
    }
    return templates


def render(template: str, **values: object) -> str:
    return _templates().get_template(f"{template}.html").render(values)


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
    bots: Sequence[str]
    first_rank: int
    cells: dict[tuple[str, str], HeadToHead]

    @classmethod
    def of(
        cls, rows: Sequence[Standing], pairs: Pairs, names: Sequence[str], start: int, count: int
    ) -> "HeatMap":
        bots = [row.bot for row in rows if row.games and len(pairs.block)][start : start + count]
        cells = cross_table(pairs.among([names.index(bot) for bot in bots]), names)
        return cls(bots, start + 1, {(cell.bot, cell.rival): cell for cell in cells})

    @staticmethod
    def starts(rows: Collection[Standing]) -> range:
        """Neighbouring maps overlap, so that close rivals always share one."""
        rated = sum(row.games > 0 for row in rows)
        return range(0, max(rated - HEAT_BOTS // 2, 1), HEAT_BOTS // 2)
