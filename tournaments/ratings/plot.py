"""Draws values with their intervals, as SVG, PNG or PDF."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tournaments.model import text
from tournaments.model.errors import InputError, missing_extra
from tournaments.platform.writing import first_bytes, writing_file
from tournaments.ratings.rows import Standing
from tournaments.ratings.wording import Measure, Wording

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_ROWS = 200

_MARK = "Drawn by Croupier"
_INK, _FAINT, _BLUE = "#1c2430", "#dde2e8", "#1f6fb2"
_STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "croupier"}
"""Names stay text, even with dollar signs in them, and the same rows give the same file."""


class Row(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    note: str


def _is_a_plot(path: Path) -> bool:
    start = first_bytes(path, 2000)
    return _MARK.encode() in (first_bytes(path, 20_000_000) if start.startswith(b"%PDF") else start)


def plot_standings(
    standings: Sequence[Standing], measure: Measure, path: Path, force: bool = False
) -> None:
    wording = Wording(standings, measure)
    factor = measure.factor if wording.by_scores else 1
    rows = [
        Row(s.bot, value * factor, low * factor, high * factor, wording.rating(s))
        for s in standings
        if s.games
        for value, low, high in [s.figure]
    ]
    cut = f" (the best {MAX_ROWS})" if len(rows) > MAX_ROWS else ""
    draw(f"{wording.heading} with 95% intervals{cut}", rows[:MAX_ROWS], path, force=force)


def draw(
    title: str, rows: Sequence[Row], path: Path, logarithmic: bool = False, force: bool = False
) -> None:
    if path.suffix.lower() not in (".svg", ".png", ".pdf"):
        raise InputError(f"cannot draw {path}: its name must end in .svg, .png or .pdf")
    if not rows:
        raise InputError("there is nothing to draw yet: no game has been played")
    try:
        import matplotlib
    except ImportError:
        raise missing_extra("--plot needs Matplotlib", "plot") from None
    with (
        matplotlib.rc_context(_STYLE),
        warnings.catch_warnings(action="ignore"),  # It warns of each letter that its font lacks.
        writing_file(path, _is_a_plot, force) as draft,
    ):
        _figure(title, rows, logarithmic).savefig(
            draft,
            format=path.suffix.lower().removeprefix("."),
            dpi=200,
            bbox_inches="tight",
            metadata={"Subject" if path.suffix.lower() == ".pdf" else "Description": _MARK},
        )


def _figure(title: str, rows: Sequence[Row], logarithmic: bool) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 0.3 * len(rows) + 0.4))
    axes, heights = figure.add_axes((0, 0, 1, 1)), range(len(rows))
    axes.hlines(heights, [row.low for row in rows], [row.high for row in rows], _BLUE, linewidth=3)
    axes.scatter([row.value for row in rows], heights, color=_INK, zorder=3)
    axes.set_yticks(heights, [text.harmless(row.label[:48]) for row in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    notes = axes.secondary_yaxis("right")
    notes.set_yticks(heights, [row.note for row in rows])
    if logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_title(title, loc="left")
    axes.grid(axis="x", color=_FAINT)
    axes.set_axisbelow(True)
    for each in (axes, notes):
        each.tick_params(length=0)
        each.spines[:].set_visible(False)
    return figure
