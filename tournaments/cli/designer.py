"""`balance`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.games import registry
from tournaments.cli.options import (
    Jobs,
    Json,
    MoveTime,
    Preset,
    Replace,
    Rule,
    Sandbox,
    Seats,
    completing,
    pairs,
)
from tournaments.cli.play import Seed
from tournaments.cli.progress import shown
from tournaments.cli.streams import say, tell
from tournaments.config.rules import game_given
from tournaments.platform.resources import processors
from tournaments.platform.writing import check_file
from tournaments.tools import balance as tool
from tournaments.tools import saved_runs
from tournaments.tools.balance_text import side_by_side
from tournaments.tools.quick_tournament import TableOptions
from tournaments.web.static_pages.balance import is_balance_page, write_page


def balance(
    game: Annotated[
        str,
        Argument(
            metavar="GAME",
            help="A game, or its .py file.",
            autocompletion=completing(registry.installed),
        ),
    ],
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=A,B",
            help="Try each of these values of a rule, `preset` or `seats`. It can be repeated.",
        ),
    ] = None,
    games: Annotated[
        int, Option(metavar="N", min=10, max=10**6, help="How many games each variant plays.")
    ] = 400,
    players: Annotated[
        str, Option(metavar="BOT", help="The bot that takes every seat.")
    ] = "searcher",
    seats: Seats = None,
    preset: Preset = None,
    rule: Rule = None,
    seed: Seed = "balance",
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Keep the games and the page here, or resume them.",
            show_default="a cache folder",
        ),
    ] = None,
    force: Replace = False,
    move_time: MoveTime = 30.0,
    sandbox: Sandbox = None,
    as_json: Json = False,
    jobs: Jobs = None,
) -> None:
    """It gives each seat's edge, the draws, the length, how much skill matters, and which moves are
    never worth making. It also writes a page with plots.

    Example: mygame.py --vary hand=5,7
    """
    name, rules = game_given(game).name, pairs(rule, "--rule")
    table = TableOptions(name, seats, preset, rules, None, seed, move_time, sandbox)
    tables, folder = tool.variants_of(table, pairs(vary, "--vary")), out or saved_runs.new_folder()
    check_file(page := folder / "index.html", is_balance_page, force)
    with shown() as progress:
        found = tool.balance(tables, players, games, folder, force, jobs or processors(), progress)
    write_page(name, players, found, page)
    if as_json:
        print(json.dumps({"variants": list(map(asdict, found))}, indent=2))
    else:
        tell(side_by_side(found))
    say(f"The plots are in {page}")
