"""`standings` and `rate`."""

import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from itertools import chain, combinations
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tournaments.cli import printing
from tournaments.cli.options import Force, Json, Runs, name_option, not_both
from tournaments.cli.streams import say
from tournaments.config.dealer_logs import is_dealer_log, read_dealer_logs
from tournaments.config.reading import read_text
from tournaments.config.results import MAX_BYTES, read_results
from tournaments.model import markup, text
from tournaments.model.errors import InputError
from tournaments.ratings.plot import plot_standings
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.rows import Standing
from tournaments.ratings.wording import Measure
from tournaments.records.brackets import bracket_text
from tournaments.records.combining import as_one_store
from tournaments.records.lengths import lengths_in
from tournaments.records.ranking import ranking_of
from tournaments.store.naming import open_shown
from tournaments.store.unplayed import how_far, will_go_on

Csv = Annotated[bool, Option("--csv", help="Print CSV.")]
Markdown = Annotated[bool, Option("--markdown", help="Print the table as Markdown.")]
Latex = Annotated[bool, Option("--latex", help="Print the table as LaTeX.")]
Details = Annotated[
    bool,
    Option("--details", help="Add every pair's score, results by seat and the games' lengths."),
]
Anchor = Annotated[str | None, name_option(metavar="BOT=ELO", help="Pin one bot's rating.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw the ratings (.svg, .png or .pdf).")]


def standings(
    runs: Runs,
    as_json: Json = False,
    as_csv: Csv = False,
    markdown: Markdown = False,
    latex: Latex = False,
    details: Details = False,
    anchor: Anchor = None,
    plot: Plot = None,
    force: Force = False,
) -> None:
    """Example: out --plot elo.svg"""
    form = _Form(as_json, as_csv, markdown, latex, details, _anchor(anchor), plot, force)
    with as_one_store(runs) as folder:
        _show_standings(folder, form, is_kept=folder in runs)


def _show_standings(folder: Path, form: "_Form", is_kept: bool) -> None:
    as_json = form.json
    with open_shown(folder) as store:
        measure, mended = Measure.of(store.setup), store.mended() if as_json else {}
        ranking, changes = ranking_of(store, form.anchor), store.amendments()
        so_far = how_far(store) if will_go_on(store) else ""
        lengths = lengths_in(store) if form.details else None
        history = store.history()
    if so_far:
        (print if form.is_plain else say)(
            f"The tournament is not finished: it has {so_far}. These standings will change.\n"
        )
    amendments = [asdict(each) | {"text": str(each)} for each in changes]
    more: dict[str, object] = {
        "amendments": amendments,
        "mended": mended,
        "unfinished": bool(so_far),
    }
    more["ties"] = list(map(asdict, ranking.ties))
    more["lengths"] = lengths and asdict(lengths)
    form.show(ranking, measure, {name: value for name, value in more.items() if value})
    if not form.is_plain:
        for change in history:
            say(f"Note: {change}")
    else:
        if lengths:
            print(f"\n{lengths}")
        if is_kept:  # The notes give commands that name the folder.
            printing.print_notes(folder)


def rate(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="A CSV file, or ACPC logs.")],
    as_json: Json = False,
    as_csv: Csv = False,
    markdown: Markdown = False,
    latex: Latex = False,
    details: Details = False,
    anchor: Anchor = None,
    plot: Plot = None,
    force: Force = False,
    big_blind: Annotated[
        int | None, Option(metavar="CHIPS", min=1, help="Show scores in big blinds per 100 hands.")
    ] = None,
) -> None:
    """A CSV file's columns are player1,player2,result or model_a,model_b,winner, or else
    game,player,place or game,player,score.

    Example: results.csv --json
    """
    form = _Form(as_json, as_csv, markdown, latex, details, _anchor(anchor), plot, force)
    texts = ((file, read_text(file, MAX_BYTES)) for file in files)
    first = next(texts)
    if len(files) > 1 or is_dealer_log(first[1]):
        (names, tally), measure = read_dealer_logs(chain([first], texts)), Measure("chips a hand")
    else:
        (names, tally), measure = read_results(*first, say), Measure("score a game")
    ranking = Ranking.of(tally, names, form.anchor)
    if big_blind:
        measure = Measure("bb/100", 100 / big_blind, is_heads_up=tally.sides == 2)
    form.show(ranking, measure, {})


def _anchor(given: str | None) -> tuple[str, float] | None:
    if given is None:
        return None
    name, _, number = given.rpartition("=")
    with suppress(ValueError):
        if name:
            return name, float(number)
    raise InputError(f"--anchor takes a bot and its rating, such as random=1000, not {given!r}")


@dataclass(frozen=True)
class _Form:
    json: bool
    csv: bool
    markdown: bool
    latex: bool
    details: bool
    anchor: tuple[str, float] | None
    plot: Path | None
    force: bool

    def __post_init__(self) -> None:
        for one, other in combinations(("json", "csv", "markdown", "latex"), 2):
            not_both(**{one: getattr(self, one), other: getattr(self, other)})

    @property
    def is_plain(self) -> bool:
        return not (self.json or self.csv or self.markdown or self.latex)

    def show(self, ranking: Ranking, measure: Measure, more: Mapping[str, object]) -> None:
        rows = ranking.rows
        values = [row.to_json() for row in rows]
        if self.plot:
            plot_standings(rows, measure, self.plot, self.force)
        if self.csv:
            usual = [field.name for field in fields(Standing) if not field.kw_only]
            headings = list(dict.fromkeys(chain(usual, *values)))
            sheet = text.as_csv([headings, *(list(map(each.get, headings)) for each in values)])
            sys.stdout.buffer.write(sheet.encode())  # UTF-8, whatever the locale.
        elif self.json:
            lists = {"standings": values}
            if self.details:
                cells = ranking.cross.cells(ranking.names)
                lists["cross_table"] = [asdict(cell) for cell in cells]
                lists["seats"] = [asdict(seat) for seat in ranking.seats]
            print(json.dumps({**lists, **more}, indent=2))
        elif not self.is_plain:
            print(
                printing.standings_table(
                    rows, measure, markup.latex if self.latex else markup.markdown
                )
            )
        else:
            self._print_tables(ranking, measure)

    def _print_tables(self, ranking: Ranking, measure: Measure) -> None:
        rows, cross = ranking.rows, ranking.cross
        print(printing.standings_table(rows, measure))
        if not cross.is_empty:
            if self.details or len(ranking.names) <= printing.GRID_BOTS:
                print(f"\n{printing.cross_table(cross.cells(ranking.names), rows, measure)}")
            else:
                print("\n--details adds every pair's score.")
            if ranking.seats:
                print(f"\n{printing.seat_table(ranking.seats, measure)}")
        if ranking.ties:
            print(f"\n{bracket_text(ranking.ties, measure)}")
