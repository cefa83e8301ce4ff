"""Reads a tournament file. Every problem in it is reported at once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from referee.cache import cache_folder
from referee.cards import Hands
from referee.errors import BadRules
from referee.game import Game
from referee.games import registry
from referee.options import Value
from referee.ruleset import Ruleset
from tournaments.config import keys
from tournaments.config.bots import STRANGERS_MODEL, nearest_file, read_entry
from tournaments.config.deals import read_deals
from tournaments.config.field import Field, read_field
from tournaments.config.models import read_budget
from tournaments.config.params import read_params, with_params
from tournaments.config.roster import Layout, read_roster
from tournaments.config.rules import game_given, preset_seats, read_rules, settle
from tournaments.config.section import Section, fold, read_keys
from tournaments.model import text
from tournaments.model.bots import Bot, Program
from tournaments.model.errors import Failure, InputError, Problems, check_range, suggest
from tournaments.model.formats import STAGE_SCHEDULES, STAGED, Format, Stage
from tournaments.model.setup import (
    MAX_BANK,
    MAX_BOTS,
    MAX_MATCH,
    MAX_RETRIES,
    NO_BUDGET,
    ON_ILLEGAL,
    RANKINGS,
    WITH_A_MODEL,
    Clocks,
    Limits,
    Setup,
)
from tournaments.model.sizes import total_games
from tournaments.model.text import plural
from tournaments.model.tournament import Tournament
from tournaments.schedules.stage_rules import stages_problem
from tournaments.store.naming import display_names_for_host

MAX_GAMES = 10_000_000
"""The default limit on a schedule. `--max-games` raises it."""
MAX_ROUNDS = 10_000_000
POOL = 64
"""The pool size for a large, timed field. It is small enough to keep the processes alive."""

_SCHEDULING = {"rounds", "schedule", "challengers"}


def read_tournament(path: Path, max_games: int = MAX_GAMES) -> Tournament:
    check_range("the most games", max_games, 1, 10**12)
    top = Section.read(path)
    with Problems() as problems:
        if tournament := read_top(top, problems):
            _check_schedule(top, tournament, max_games)
    assert tournament
    if (setup := tournament.setup).format.timed and "rounds" not in top:
        tournament = replace(tournament, setup=with_most_rounds(setup, max_games))
    return tournament


def with_most_rounds(setup: Setup, max_games: int = MAX_GAMES) -> Setup:
    return setup.with_format(rounds=max(1, max_games // total_games(setup.with_format(rounds=1))))


def _check_schedule(top: Section, tournament: Tournament, max_games: int) -> None:
    setup, size = tournament.setup, tournament.setup.group_size
    if setup.format.pool and (not setup.format.kind.is_balanced or setup.format.pool < 2 * size):
        raise top.error("pool", f'this goes with schedule = "balanced", and is {2 * size} or more')
    if len(setup.bots) < size:
        needed, remedy = (
            f"{size} {'sides' if setup.sides else 'seats'}",
            "Lower `seats`, or add" if len(setup.bots) > 1 and not setup.sides else "Add",
        )
        raise top.error(
            "seats",
            f"there are {needed}, but the file has {plural(len(setup.bots), 'bot')}. {remedy} a "
            "section such as "
            '[bots.sam] with house = "planner".'
            + "".join(
                f"\n{s.name} is set aside: {s.problem}"
                for s in tournament.students[:20]
                if s.problem
            ),
        )
    if (
        setup.format.kind.has_challengers
        and len(setup.bots) - len(setup.format.challengers) < size - 1
    ):
        raise top.error("challengers", f"the field needs {plural(size - 1, 'other bot')}")
    if problem := stages_problem(setup):
        raise top.error("stages" if "stages" in top else "schedule", problem)
    if (games := total_games(setup)) > max_games:
        advice = "Lower `rounds`"
        if not (setup.format.kind.is_balanced or setup.format.stages) and len(setup.bots) > size:
            advice += (
                ', set duration = "1h", use schedule = "balanced", where every pair meets about '
                "equally often"
            )
        raise top.error(
            "",
            f"this means {games:,} games, over the limit of {max_games:,}. "
            f"{advice}, or raise --max-games.",
        )


def read_top(
    top: Section, problems: Problems, growing: bool = False, saved: Mapping[str, Bot] | None = None
) -> Tournament | None:
    """Read the keys that a tournament and a contest share.

    If there are problems, what it gives is good only for finding more. It gives nothing if they
    leave the schedule unknown. If the field is `growing`, the file's bots do not limit the seats.
    A bot that a backup has `saved` is not read from its own files.
    """
    problems.read(top.allow, keys.TOURNAMENT)
    game, entries = problems.read(_game, top), problems.read(_entries, top)
    names = tuple(entries.raw) if entries else ()
    handed_in = problems.read(_field, top, names) if "field" in top else None
    students, field, passed_over = handed_in or Field()
    shown = display_names_for_host(students)
    typed = {shown.shown(name): name for name in (*names, *(bot.name for bot in field))}
    names += tuple(bot.name for bot in field)
    schedule = "balanced" if "duration" in top or "pool" in top else Format.schedule
    schedule = "gauntlet" if "challengers" in top else schedule
    readers: dict[str, Callable[[str], Any]] = {
        "rounds": lambda key: top.whole(key, Format.rounds, 1, MAX_ROUNDS),
        "move_time": lambda key: _move_time(top),
        "start_time": lambda key: top.number(key, Clocks.start_time, 0.1, 3600),
        "schedule": lambda key: top.choice(key, STAGE_SCHEDULES, schedule),
        "challengers": lambda _: tuple(
            map(
                typed.get,
                _challengers(top, top.choice("schedule", STAGE_SCHEDULES, schedule), tuple(typed)),
            )
        ),
        "duplicate": lambda key: top.flag(key, True),
        "limits": lambda key: _limits(top.section(key)),
    }
    optional: dict[str, Callable[[str], Any]] = {
        "games": lambda key: top.whole(key, 1, 1, MAX_MATCH),
        "rank_by": lambda key: top.choice(key, RANKINGS),
        "sandbox": lambda key: top.flag(key, True),
        "luck": lambda key: top.flag(key, True),
        "time_bank": lambda key: top.number(key, 0, 0.001, MAX_BANK),
        "retries": lambda key: top.whole(key, 0, 0, MAX_RETRIES),
        "on_illegal": lambda key: top.choice(key, ON_ILLEGAL),
        "pool": lambda key: top.whole(key, 0, 2, MAX_BOTS),
    }
    readers |= {key: reader for key, reader in optional.items() if key in top}
    ruleset = game and problems.read(_ruleset, top, game, 4 if growing else len(names), problems)
    settings, seed = read_keys(problems, readers), problems.read(_seed, top)
    bots = (*_bots(entries, problems, saved or {}), *field) if entries else ()
    duration = (problems.read(top.seconds, "duration") if "duration" in top else 0) or 0
    if duration and not growing:
        kind = STAGE_SCHEDULES[settings.get("schedule", schedule)]
        pooled = kind.is_balanced and len(names) > 2 * POOL
        settings = {"timed": True, "pool": POOL * pooled} | settings
    shared = (problems.read(lambda: read_params(top.section("params"))) or ({}, ()))[0]
    if entries and shared:
        bots = tuple(_sharing(bot, shared, entries.section(bot.name)) for bot in bots)
    if entries and (models := [bot.name for bot in bots if bot.is_paid]):
        # A contest's entrants keep their own clocks and rules, whichever baselines it has.
        settings |= {k: v for k, v in WITH_A_MODEL.items() if k not in top and not growing}
        for name in models:
            if growing and not top.section("budget").raw:
                problems.add(
                    entries.error(name, "a ladder never ends, so a model needs a [budget]")
                )
            elif "path" in entries.section(name) and settings.get("sandbox", True):
                problems.add(entries.error(name, f"{STRANGERS_MODEL}, or say sandbox = false"))
    budget = problems.read(lambda: read_budget(top.section("budget"), bots)) or NO_BUDGET
    settings.setdefault("sandbox", any(bot.runs_own_code for bot in bots))
    if "field" in top and not handed_in:
        return None
    if not (ruleset and entries and settings.keys() >= _SCHEDULING):
        return None
    if "stages" in top or STAGE_SCHEDULES[settings["schedule"]].reads_results:
        stages = problems.read(_stages, top, typed, growing)
        if not stages:
            return None
        settings |= {"schedule": STAGED, "stages": stages, "challengers": ()}
        settings["seeding"] = "" if growing else "lot" if students else "order"
        settings["rounds"] = settings["rounds"] if growing else 1
    try:
        setup = Setup.of(ruleset, names, **settings)
    except BadRules as error:
        raise top.error("rank_by" if "rank_by" in top else "luck", str(error)) from None
    for bot in bots[: len(bots) - len(field)]:
        if bot.runs_own_code and (objection := bot.objection(setup)):
            problems.add(entries.error(bot.name, objection))
    private, title = [top.path], (problems.read(top.text, "title") or "").strip()[:100]
    if "deals" in top and duration:
        problems.add(top.error("duration", "fixed deals fix the rounds, so give `rounds` instead"))
    elif "deals" in top and (deals := problems.read(_deals, top, ruleset, setup)):
        setup = setup.with_format(deals=deals)
        private.append(top.file("deals"))
    private += [
        entries.section(bot.name).file("path")
        for bot in bots
        if bot.program_hash and bot.name in entries.raw and bot.name not in (saved or ())
    ]
    private += [
        top.section("field").file(key)
        for key in ("folder", "roster")
        if students and key in top.section("field")
    ]
    setup = setup.with_format(
        common_deals=len(setup.format.challengers) > 1 and not setup.format.deals
    )
    return Tournament(
        setup,
        bots,
        seed,
        tuple(path.resolve() for path in private),
        duration,
        tuple(students),
        tuple(passed_over),
        frozenset(key for key in keys.TOURNAMENT if key not in top),
        budget=budget,
        title=title,
    )


def _stages(top: Section, typed: Mapping[str, str], growing: bool) -> tuple[Stage, ...]:
    """Read `[[stages]]`, or the one stage that the top of the file gives."""
    has_several = "stages" in top
    clashing = ["deals", "duration", "pool"]
    clashing += ["schedule", "challengers", *([] if growing else ["rounds"])] if has_several else []
    if key := next((key for key in clashing if key in top), None):
        advice = "Give it in each stage" if key in keys.STAGE else "Leave it out"
        raise top.error(key, f"this does not go with stages, a Swiss or a knock-out. {advice}.")
    stages = []
    for section in top.sections("stages") if has_several else [top]:
        if has_several:
            section.allow(keys.STAGE, keys.TOURNAMENT)
        schedule = section.choice(
            "schedule", STAGE_SCHEDULES, "gauntlet" if "challengers" in section else Format.schedule
        )
        challengers = tuple(typed[name] for name in _challengers(section, schedule, tuple(typed)))
        advance = section.whole("advance", 0, 2, MAX_BOTS) if "advance" in section else 0
        stages.append(
            Stage(schedule, section.whole("rounds", 1, 1, MAX_ROUNDS), advance, challengers)
        )
    return tuple(stages)


def _move_time(top: Section) -> float:
    """Read the move time. Beside a time bank there is no limit for a move, unless one is given."""
    if "time_bank" in top and not top.value("move_time"):
        return 0
    return top.number("move_time", Clocks.move_time, 0.001, 3600)


def _game(top: Section) -> Game:
    if (name := top.text("game")) is None:
        raise top.error("", f"`game` is missing. {suggest('', registry.installed())}")
    try:
        return game_given(name, top.path.parent)
    except InputError as error:
        raise top.error("game", str(error)) from None


def _ruleset(top: Section, game: Game, bots: int, problems: Problems) -> Ruleset:
    """If the rules have problems, the defaults stand in, so that the rest can be checked."""
    rules = problems.read(lambda: read_rules(top.section("rules"), game, keys.TOURNAMENT))
    if "seats" in top:
        seats: int | None = top.whole("seats", 0, game.seats[0], game.seats[-1])
    else:
        seats = preset_seats(game, top.section("rules").value("preset")) if rules else None
    try:
        return settle(game, rules or game.rules(), seats, bots)
    except BadRules as error:
        raise top.error("rules" if "rules" in top else "seats", str(error)) from None


def _entries(top: Section) -> Section:
    entries = top.section("bots")
    if len(entries.raw) > MAX_BOTS:
        raise top.error("bots", f"{len(entries.raw):,} bots is over the limit of {MAX_BOTS:,}")
    return entries


def _bots(entries: Section, problems: Problems, saved: Mapping[str, Bot]) -> tuple[Bot, ...]:
    first: dict[str, str] = {}
    for name in entries.raw:
        if (other := first.setdefault(text.as_seen(name), name)) != name:
            problems.add(entries.error(name, f"{name!a} looks just like {other!a}. Rename one."))
    readers = dict.fromkeys(
        entries.raw, lambda name: saved.get(name) or read_entry(name, entries.section(name))
    )
    return tuple(read_keys(problems, readers).values())


def _field(top: Section, taken: Sequence[str]) -> Field:
    section = top.section("field")
    section.allow(keys.FIELD, keys.TOURNAMENT)
    if "folder" not in section:
        raise section.error("", '`folder` is missing, such as folder = "downloads"')
    if not (folder := section.file("folder")).is_dir():
        problem = f"unpack {folder} first" if folder.exists() else f"there is no folder {folder}"
        raise section.error(
            "folder", f"{problem}.{'' if folder.exists() else nearest_file(folder)}"
        )
    name, own_id, teams = (section.text(key) or "" for key in ("name_column", "id_column", "teams"))
    layout = Layout(name, own_id, teams, section.flag("family_first", False))
    roster = read_roster(section.file("roster"), layout) if "roster" in section else []
    hosts = [section.path, *([section.file("roster")] if "roster" in section else [])]
    try:
        field = read_field(folder, roster, taken, [path.absolute() for path in hosts])
    except OSError as error:
        raise Failure(
            f"the submissions in {folder} could not be read, or unpacked into {cache_folder()}: "
            f"{error}. Nobody has been set aside. Put that right, and run the same command."
        ) from None
    if not any(student.file for student in field.students):
        raise section.error("folder", f"{folder} holds no submissions")
    return field


def _sharing(bot: Bot, shared: dict[str, Value], entry: Section) -> Bot:
    """Give the bot the file's `[params]`, unless its own entry says otherwise."""
    own = entry.section("params")
    given = {name: value for name, value in shared.items() if fold(name) not in own}
    return with_params(bot, given, any_name=True) if isinstance(bot, Program) else bot


def _seed(top: Section) -> str | None:
    seed = top.value("seed")
    numeric = isinstance(seed, int) and not isinstance(seed, bool) and seed.bit_length() < 1000
    return str(seed) if numeric else top.text("seed")


def _limits(section: Section) -> Limits:
    def size(key: str) -> int:
        return section.size(key, getattr(Limits, key))

    readers: dict[str, Callable[[str], Any]] = {field.name: size for field in fields(Limits)}
    readers["processes"] = lambda key: section.whole(key, Limits.processes, 1, 10_000)
    readers["build_time"] = lambda key: section.number(key, Limits.build_time, 0.1, 86_400)
    readers["packages"] = lambda key: _packages(section)
    readers["build_network"] = lambda key: section.flag(key, False)
    with Problems() as problems:
        problems.read(section.allow, keys.LIMITS, keys.TOURNAMENT)
        return Limits(**read_keys(problems, readers))


def _packages(section: Section) -> bool | tuple[str, ...]:
    if isinstance(section.value("packages"), list):
        return tuple(name.strip() for name in section.texts("packages"))
    return section.flag("packages", False)


def _challengers(top: Section, schedule: str, bots: tuple[str, ...]) -> tuple[str, ...]:
    names = top.texts("challengers")
    if bool(names) != STAGE_SCHEDULES[schedule].has_challengers:
        problem = 'schedule = "gauntlet" and challengers = ["NAME", …] go together'
        raise top.error("challengers" if names else "schedule", problem)
    with Problems() as problems:
        for name in [name for name in names if name not in bots][: Problems.MOST]:
            problems.add(
                top.error("challengers", f"there is no bot {name!r}. {suggest(name, bots)}")
            )
    return tuple(dict.fromkeys(names))


def _deals(top: Section, ruleset: Ruleset, setup: Setup) -> tuple[Hands, ...]:
    path = top.file("deals")
    if not path.exists():
        raise top.error("deals", f"there is no file {path}.{nearest_file(path)}")
    needed = setup.format.rounds * setup.games
    deals = read_deals(path, ruleset, needed)
    if len(deals) < needed:
        raise top.error(
            "deals",
            f"{path} has {plural(len(deals), 'deal')}, but "
            f"{plural(setup.format.rounds, 'round')} of "
            f"{plural(setup.games, 'game')} need {needed:,}. Add deals, or lower `rounds`.",
        )
    return tuple(deals)
