"""`review` and `tune`."""

import json
import shlex
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from tournaments.cli.options import (
    Folder,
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
    bot_argument,
    name_argument,
    pairs,
)
from tournaments.cli.play import USUAL_RIVAL, Game, RankBy, Seed
from tournaments.cli.progress import shown
from tournaments.cli.streams import tell
from tournaments.config.params import as_argument, split_argument, typed_span, with_params
from tournaments.execution.choosing import Options
from tournaments.execution.progress import Progress
from tournaments.model import text
from tournaments.model.bots import Program
from tournaments.model.errors import InputError
from tournaments.platform.resources import processors
from tournaments.store.naming import open_shown
from tournaments.tools import move_review, quick_tournament
from tournaments.tools.tune import Tuner


def review(
    folder: Folder,
    bot: Annotated[str, name_argument("BOT", "Its name in the standings.")],
    games: Annotated[
        int, Option(metavar="N", min=1, max=10_000, help="How many of its games to look at.")
    ] = 100,
    top: Annotated[
        int, Option(metavar="N", min=1, max=1_000, help="How many mistakes to list.")
    ] = 10,
    samples: Annotated[
        int,
        Option(
            metavar="N",
            min=2,
            max=1_000,
            help="How many guesses at the hidden cards to try for each move.",
        ),
    ] = 12,
    as_json: Json = False,
    jobs: Jobs = None,
) -> None:
    """Each move is judged by playing it and its alternatives out, from what the bot could see.

    Example: out mybot
    """

    def tick(done: int, total: int) -> None:
        progress(Progress(done, total, 0, f"{done:,}/{total:,} games looked at"))

    with open_shown(folder) as store, shown() as progress:
        found = move_review.review(store, bot, games, top, samples, jobs or processors(), tick)
        entry = store.entries()[store.bot_id(bot)].entry
    if as_json:
        print(json.dumps(asdict(found), indent=2))
        return
    among = f" of its {found.of_games:,}" * (found.games < found.of_games)
    tell(f"{bot}: {text.plural(found.decisions, 'decision')} in {found.games:,}{among} games.")
    if found.unsearched:
        tell(f"It left out {found.unsearched:,} more, for which no deal was found in time.")
    digits = 0 if max((each.cost for each in found.costliest), default=0) > 100 else 2
    for rank, each in enumerate(found.costliest, 1):
        place = [str(folder), str(each.match), str(each.number)]
        lines = (
            each.position,
            f"It played {each.played}. Better: {each.better}",
            shlex.join(["croupier", "replay", *place, "--seat", str(each.seat)]),
            shlex.join(["croupier", "ask", _as_typed(bot, entry), *place, str(each.move)]),
        )
        tell(
            f"\n{rank}. Match {each.match}, game {each.number}, move {each.move}, in seat "
            f"{each.seat}: cost {each.cost:,.{digits}f} ± {each.error:,.{digits}f} {found.unit}"
        )
        tell(text.indent("\n".join(lines), "   "))
    if not found.costliest:
        tell("The search found no clear mistake." if found.decisions else "It never had a choice.")
    if found.kinds:
        rows = [
            (e.kind, f"{e.decisions:,}", f"{e.cost:,.{digits}f} ± {e.error:,.{digits}f}")
            for e in found.kinds
        ]
        head = ("Kind of move", "Decisions", f"Cost a game, {found.unit}")
        tell(f"\n{text.columns([head, *rows])}")


def _as_typed(bot: str, entry: str) -> str:
    """Return the name to give `ask` for this bot, as far as the store tells."""
    entry, _, params = entry.partition(" with {")
    kind, _, place = entry.partition(" ")
    if kind == "house":
        return ":samples=".join(place.split())
    if kind != "path" and not place.endswith(".py"):
        return bot
    return f"{place}:{as_argument(json.loads('{' + params))}" if params else place


def tune(
    bot: Annotated[str, bot_argument("BOT")],
    ranges: Annotated[
        list[str] | None,
        Option(
            "--range",
            metavar="NAME=LOW..HIGH",
            help="The values to try for a parameter, or NAME=A,B,C. It can be repeated.",
            show_default="those in its bot.toml",
        ),
    ] = None,
    against: Annotated[
        str | None,
        Option(metavar="BOT", help="The bot that takes the other seats.", show_default=USUAL_RIVAL),
    ] = None,
    trials: Annotated[
        int, Option(metavar="N", min=1, max=2_000, help="How many settings to try.")
    ] = 30,
    games: Annotated[
        int, Option(metavar="N", min=1, max=10**6, help="How many games each setting plays.")
    ] = 800,
    confirm: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            max=10**7,
            help="How many fresh games test the best.",
            show_default="4 trials' worth",
        ),
    ] = None,
    game: Game = None,
    seats: Seats = None,
    preset: Preset = None,
    rule: Rule = None,
    rank_by: RankBy = None,
    seed: Seed = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the trials here.", show_default="the cache")
    ] = None,
    force: Replace = False,
    move_time: MoveTime = 1.0,
    time_bank: TimeBank = 0,
    max_faults: MaxFaults = 0,
    sandbox: Sandbox = None,
    packages: Packages = False,
    as_json: Json = False,
    jobs: Jobs = None,
) -> None:
    """Run it again to resume. There are two seats, if the game allows.

    Example: mybot --range depth=1..5
    """
    rules = pairs(rule, "--rule")
    table = quick_tournament.TableOptions(
        game, seats, preset, rules, rank_by, seed, move_time, sandbox, time_bank, packages
    )
    tournament = table.tournament([bot], [against] if against else [], 2)
    tournament = replace(tournament, private=(out,) if out else ())
    mine = tournament.bots[0]
    spans = [typed_span(*each) for each in pairs(ranges, "--range").items()]
    if not isinstance(mine, Program) or not (spans := spans or list(mine.spans)):
        raise InputError(
            f"{mine.name} has nothing to tune. Give a bot of your own a --range such as "
            "depth=1..5, or its bot.toml's [params]: depth = { value = 3, min = 1, max = 5 }"
        )
    if ranges:
        with_params(mine, {span.name: (span.choices or [span.low])[0] for span in spans})
    with shown() as progress:
        tuner = Tuner(tournament, spans, max_faults, Options(jobs or processors()), progress)
        found = tuner.tune(trials, games, confirm or 4 * games, out, force)
    if as_json:
        print(json.dumps(asdict(found), indent=2, default=str))
        return
    tell(found.sentence)
    if found.low > 0:
        named, given = split_argument(bot)
        best = shlex.quote(f"{named}:{as_argument({**given, **found.best})}")
        tell(f"Put it in the bot's [params], or name the bot as {best}")
