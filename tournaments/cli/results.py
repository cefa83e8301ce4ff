"""`standings` and `rate`."""

import json
import math
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, fields
from pathlib import Path

from tournaments.cli import printing
from tournaments.cli.progress import say
from tournaments.files.results import read_results
from tournaments.model import text
from tournaments.model.errors import InputError, suggest
from tournaments.results.ratings import breakdowns, plot
from tournaments.results.ratings.standings import Ratings, Standing
from tournaments.results.ratings.stored import tally_store
from tournaments.results.ratings.tally import Tally
from tournaments.store.reader import Store, open_store


def standings(arguments: Namespace) -> None:
    with open_store(arguments.folder) as store:
        amendments = [asdict(each) | {"text": str(each)} for each in store.amendments()]
        more = {"amendments": amendments} if amendments else {}
        _show(list(store.names().values()), tally_store(store), arguments, more)
        if arguments.json or arguments.csv:
            for amendment in store.amendments():
                say(f"Note: {amendment}")
        else:
            print_amendments(store)
            print_faults(store, arguments.folder)


def rate(arguments: Namespace) -> None:
    _show(*read_results(arguments.file, say), arguments, {})


def print_standings(store: Store) -> None:
    rows = Ratings(tally_store(store)).standings(list(store.names().values()))
    print(f"\n{printing.standings_table(rows)}")


def print_amendments(store: Store) -> None:
    if amendments := store.amendments():
        print(text.harmless("".join(f"\nNote: {each}" for each in amendments)))


def print_faults(store: Store, folder: Path) -> None:
    if account := printing.fault_account(store, folder):
        print(f"\n{account}")


def _anchor(given: str | None, names: Sequence[str]) -> tuple[int, float] | None:
    if given is None:
        return None
    name, _, number = given.rpartition("=")
    try:
        elo = float(number)
    except ValueError:
        elo = math.nan
    if not name or not abs(elo) <= 1e6:
        raise InputError(f"--anchor takes a bot and its rating, such as random=1000, not {given!r}")
    if name not in names:
        raise InputError(f"--anchor: there is no bot {name!r}. {suggest(name, names)}")
    return names.index(name), elo


def _show(
    names: Sequence[str], tally: Tally, arguments: Namespace, more: Mapping[str, object]
) -> None:
    anchor = _anchor(arguments.anchor, names)
    rows = Ratings(tally).standings(names, anchor)
    if arguments.plot:
        plot.plot_standings(rows, arguments.plot)
    if arguments.csv:
        sheet = text.as_csv([[field.name for field in fields(Standing)], *map(astuple, rows)])
        sys.stdout.buffer.write(sheet.encode())  # UTF-8, whatever the locale.
    elif arguments.json:
        lists: dict[str, Sequence[object]] = {"standings": [asdict(row) for row in rows]}
        if arguments.details:
            lists["cross_table"] = [
                asdict(cell) for cell in breakdowns.cross_table(tally.pairs(), names)
            ]
            lists["seats"] = [asdict(seat) for seat in breakdowns.by_seat(tally)]
        print(json.dumps({**lists, **more}, indent=2))
    else:
        print(printing.standings_table(rows))
        if not tally.games.any():
            return
        if arguments.details or len(names) <= printing.GRID_BOTS:
            print(f"\n{printing.cross_table(breakdowns.cross_table(tally.pairs(), names), rows)}")
        else:
            print("\n--details adds every pair's score.")
        if seats := breakdowns.by_seat(tally):
            print(f"\n{printing.seat_table(seats)}")
