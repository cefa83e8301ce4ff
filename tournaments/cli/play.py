"""`play` and `compare`."""

import json
import shlex
import sys
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from referee.games import DEFAULT
from tournaments import api
from tournaments.bots.preparing import prepare_all, take_snapshots
from tournaments.cli import printing
from tournaments.cli.menu import SEVERAL
from tournaments.cli.options import (
    Jobs,
    Json,
    MaxFaults,
    MoveTime,
    Packages,
    Preset,
    Replace,
    Rule,
    Sandbox,
    Seats,
    TimeBank,
    Wait,
    bot_argument,
    game_option,
    not_both,
    pairs,
)
from tournaments.cli.progress import shown
from tournaments.cli.streams import say, tell
from tournaments.execution import runner
from tournaments.execution.choosing import Options
from tournaments.execution.event_loop import run_to_end
from tournaments.execution.plan import Request
from tournaments.execution.progress import ProgressTracker
from tournaments.execution.sessions import Debugged
from tournaments.house import usual_rivals
from tournaments.model import text
from tournaments.model.bots import RemoteBot
from tournaments.model.errors import missing_extra
from tournaments.model.tournament import Tournament
from tournaments.platform.resources import processors
from tournaments.ratings.sequential import ERROR_RATE
from tournaments.records.replaying import remarks_of
from tournaments.records.transcript import transcript
from tournaments.store.reader import open_store
from tournaments.tools import quick_tournament, saved_runs

USUAL_RIVAL = "planner, or random in a game that it does not know"

Game = Annotated[
    str | None,
    game_option(
        help="The game. `croupier games` lists them.", show_default=f"the bot's, or {DEFAULT}"
    ),
]
RankBy = Annotated[
    str | None,
    Option(metavar="WHAT", help="Rank by places, scores or matches.", show_default="the game's"),
]
Seed = Annotated[str | None, Option(metavar="TEXT", help="The same seed gives the same deals.")]
Out = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="Keep the games here, or resume them.", show_default="a cache folder"
    ),
]


def play(
    bot: Annotated[str, bot_argument("BOT")],
    against: Annotated[
        list[str] | None,
        Option(
            metavar=SEVERAL,
            help="The bots that it plays against.",
            show_default="three house bots that know the game",
        ),
    ] = None,
    rounds: Annotated[int, Option(metavar="N", min=1, max=100_000, help="How many rounds.")] = 24,
    me: Annotated[bool, Option("--me", help="Play against it yourself, in a browser.")] = False,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="The port for --me.", show_default="any")
    ] = 0,
    wait: Wait = False,
    game: Game = None,
    seats: Seats = None,
    preset: Preset = None,
    rule: Rule = None,
    rank_by: RankBy = None,
    seed: Seed = None,
    out: Out = None,
    force: Replace = False,
    move_time: MoveTime = 1.0,
    time_bank: TimeBank = 0,
    sandbox: Sandbox = None,
    packages: Packages = False,
    jobs: Jobs = None,
) -> None:
    """There are four seats, if the game allows.

    Example: mybot
    """
    rules = pairs(rule, "--rule")
    table = quick_tournament.TableOptions(
        game,
        seats,
        preset,
        rules,
        rank_by,
        seed,
        move_time,
        sandbox,
        time_bank,
        packages,
        in_place=True,
    )
    if me:
        not_both(me=me, against=against or None)
        not_both(me=me, wait=wait)
        not_both(me=me, out=out)
        return _sit_down(table.tournament([bot], [], 2), port)
    rivals = against or usual_rivals(table.game_for(bot))
    tournament = table.tournament([bot, *rivals], rivals, 4)
    mine, options = tournament.bots[0], Options(jobs or processors())
    setup = tournament.setup.with_format(rounds=rounds)
    if setup.group_size > 1:  # Otherwise the rivals are only there to be compared with.
        setup = setup.with_format(schedule="gauntlet", challengers=(mine.name,))
    with shown() as progress:
        tracker = ProgressTracker(progress)
        if wait:
            # One process plays every seat, so it gets fresh deals. One table is easier to follow.
            setup = (
                replace(setup, sandbox=False)
                .with_format(duplicate=False)
                .with_clocks(move_time=0, start_time=0, time_bank=0)
            )
            (mine,) = run_to_end(
                partial(prepare_all, setup, take_snapshots([mine], setup), tracker.say)
            )
            tournament = replace(tournament, bots=(RemoteBot(mine.name), *tournament.bots[1:]))
            options = replace(
                options, tables=1, largest_chunk=1, debugged=Debugged.of(mine, tracker.say)
            )
        folder = out or saved_runs.new_folder()
        runner.run(replace(tournament, setup=setup), folder, options, tracker, Request(force=force))
    printing.print_standings(folder)
    with open_store(folder) as store:
        excerpt = quick_tournament.worst_game(store, mine.name)
        worst, seat = excerpt.last, excerpt.seats_of(mine.name)[0]
        tell(f"\nIts worst game:\n{transcript(excerpt, seat, remarks_of(store, worst, seat))}")
    printing.print_notes(folder)
    place = f"{shlex.quote(str(folder))} {worst.match} {worst.number}"
    steps = [
        ("Every hand in that game:", f"croupier replay {place} --all"),
        ("One of its turns again:", f"croupier ask {shlex.quote(bot)} {place} MOVE"),
        ("Its costliest moves:", shlex.join(["croupier", "review", str(folder), mine.name])),
    ]
    return tell(f"\n{text.columns(steps, left=(0, 1))}")


def _sit_down(tournament: Tournament, port: int) -> None:
    try:
        from tournaments.web.server.own_table import serve_own_table
    except ImportError:
        raise missing_extra("--me needs the site's packages", "web") from None

    def announce(url: str) -> None:
        print(f"Your seat is at {url}\nPress Ctrl-C to stop.", flush=True)
        if sys.stdout.isatty():
            typer.launch(url)

    serve_own_table(tournament, port, announce, say)


def compare(
    bot: Annotated[str, bot_argument("A")],
    rival: Annotated[str, bot_argument("B")],
    elo0: Annotated[
        float | None,
        Option(metavar="ELO", help="A lead that does not count as better.", show_default="0"),
    ] = None,
    elo1: Annotated[
        float | None,
        Option(metavar="ELO", help="A lead that should be found better.", show_default="20"),
    ] = None,
    lead0: Annotated[
        float | None,
        Option(metavar="SCORE", help="As --elo0, where scores rank.", show_default="0"),
    ] = None,
    lead1: Annotated[
        float | None,
        Option(
            metavar="SCORE", help="As --elo1, in points or chips a game.", show_default="the game's"
        ),
    ] = None,
    not_worse: Annotated[
        bool, Option("--not-worse", help="Pass unless A is worse, as after a refactoring.")
    ] = False,
    alpha: Annotated[
        float, Option(metavar="P", help="The chance of wrongly saying better.")
    ] = ERROR_RATE,
    beta: Annotated[
        float, Option(metavar="P", help="The chance of wrongly saying not better.")
    ] = ERROR_RATE,
    max_games: Annotated[int, Option(metavar="N", help="Give up after this many games.")] = 40_000,
    max_faults: MaxFaults = 0,
    others: Annotated[
        str | None,
        Option(metavar="BOT", help="The bot that takes any other seats.", show_default=USUAL_RIVAL),
    ] = None,
    game: Game = None,
    seats: Seats = None,
    preset: Preset = None,
    rule: Rule = None,
    rank_by: RankBy = None,
    seed: Seed = None,
    out: Out = None,
    force: Replace = False,
    move_time: MoveTime = 1.0,
    time_bank: TimeBank = 0,
    sandbox: Sandbox = None,
    packages: Packages = False,
    as_json: Json = False,
    jobs: Jobs = None,
) -> int:
    """It plays until the answer is clear, at two seats if the game allows.

    The exit code is 0 for better, 1 for not better, and 3 if it gives up. After a forfeit there is
    no verdict: the code is 1 if A forfeited, and otherwise 2.

    Example: new old
    """
    with shown(bar=False) as progress:
        found = api.compare(
            bot,
            rival,
            game=game,
            seats=seats,
            preset=preset,
            rules=pairs(rule, "--rule"),
            rank_by=rank_by,
            others=others,
            seed=seed,
            elo0=elo0,
            elo1=elo1,
            lead0=lead0,
            lead1=lead1,
            not_worse=not_worse,
            alpha=alpha,
            beta=beta,
            max_games=max_games,
            max_faults=max_faults,
            move_time=move_time,
            time_bank=time_bank,
            sandbox=sandbox,
            packages=packages,
            out=out,
            force=force,
            jobs=jobs,
            progress=progress,
        )
    if as_json:
        print(json.dumps(asdict(found), indent=2, default=str))
    else:
        printing.print_notes(found.folder)
        tell(found)
    if found.at_fault:
        return 1 if found.at_fault == found.bot else 2
    return {True: 0, False: 1, None: 3}[found.better]
