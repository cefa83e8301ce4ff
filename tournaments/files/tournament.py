"""Reads a tournament file. Every problem in it is reported at once."""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from referee.cards import Hands
from referee.game import Game, Option, Rules
from referee.games import registry
from tournaments.files.bots import nearest_file, read_entry
from tournaments.files.deals import read_deals
from tournaments.files.section import Section
from tournaments.model import text
from tournaments.model.bots import BotSpec
from tournaments.model.errors import Problems, check_range, suggest
from tournaments.model.schedule.groups import SCHEDULES, total_games
from tournaments.model.setup import MAX_BOTS, MAX_MATCH, Limits, Setup, Tournament
from tournaments.model.text import plural

MAX_GAMES = 10_000_000
"""The default limit on a schedule. `--max-games` raises it."""
MAX_ROUNDS = 10_000_000

KEYS = (
    *("game", "seats", "rounds", "games", "move_time", "start_time", "seed", "deals", "sandbox"),
    *("schedule", "challengers", "duplicate", "rules", "limits", "bots", "contest"),
)

_SCHEDULING = {"seats", "games", "rounds", "schedule", "challengers"}


def read_keys(problems: Problems, readers: Mapping[str, Callable[[str], Any]]) -> dict[str, Any]:
    """What each reader makes of its key. A key with a problem is left out."""
    values = {}
    for key, reader in readers.items():
        with problems.noted():
            values[key] = reader(key)
    return values


def read_tournament(path: Path, max_games: int = MAX_GAMES) -> Tournament:
    check_range("the most games", max_games, 1, 10**12)
    top = Section.read(path)
    with Problems() as problems:
        if tournament := read_top(top, problems):
            _check_schedule(top, tournament.setup, max_games)
    assert tournament
    return tournament


def _check_schedule(top: Section, setup: Setup, max_games: int) -> None:
    if len(setup.bots) < setup.seats:
        raise top.error(
            "seats",
            f"{setup.seats} seats, but only {plural(len(setup.bots), 'bot')}. Lower `seats`, or "
            'add a section such as [bots.sam] with house = "planner".',
        )
    if setup.schedule == "gauntlet" and len(setup.bots) - len(setup.challengers) < setup.seats - 1:
        raise top.error("challengers", f"the field needs {plural(setup.seats - 1, 'other bot')}")
    if (games := total_games(setup)) > max_games:
        advice = "Lower `rounds`"
        if setup.schedule != "balanced" and len(setup.bots) > setup.seats:
            advice += ', use schedule = "balanced", where every pair meets about equally often'
        raise top.error(
            "",
            f"this means {games:,} games, over the limit of {max_games:,}. "
            f"{advice}, or raise --max-games.",
        )


def read_top(top: Section, problems: Problems) -> Tournament | None:
    """The parts that a tournament and a contest share.

    If there are problems, what it gives is good only for finding more. It gives nothing if they
    leave the schedule unknown.
    """
    problems.read(top.allow, KEYS)
    name = problems.read(top.choice, "game", registry.installed())
    game, entries = name and registry.load(name), problems.read(_entries, top)
    names = tuple(entries.raw) if entries else ()
    schedule = "gauntlet" if "challengers" in top else SCHEDULES[0]
    readers: dict[str, Callable[[str], Any]] = {
        "rounds": lambda key: top.whole(key, Setup.rounds, 1, MAX_ROUNDS),
        "move_time": lambda key: top.number(key, Setup.move_time, 0.001, 3600),
        "start_time": lambda key: top.number(key, Setup.start_time, 0.1, 3600),
        "schedule": lambda key: top.choice(key, SCHEDULES, schedule),
        "challengers": lambda _: _challengers(
            top, top.choice("schedule", SCHEDULES, schedule), names
        ),
        "duplicate": lambda key: top.flag(key, True),
        "sandbox": lambda key: top.flag(key, False),
        "limits": lambda key: _limits(top.section(key)),
    }
    if game:
        seats = usual_seats(game, len(names)), game.seats[0], game.seats[-1]
        readers["seats"] = lambda key: top.whole(key, *seats)
        readers["games"] = lambda key: top.whole(key, game.games, 1, MAX_MATCH)
        readers["rules"] = lambda key: _rules(top.section(key), game)
    settings, seed = read_keys(problems, readers), problems.read(_seed, top)
    bots = _bots(entries, problems) if entries else ()
    if not (game and entries and settings.keys() >= _SCHEDULING):
        return None
    setup = Setup(game.name, bots=names, **{"rules": {}, **settings})
    private = [top.path]
    if "deals" in top and (deals := problems.read(_deals, top, game, setup)):
        setup = replace(setup, deals=deals)
        private.append(top.file("deals"))
    private += [entries.section(bot.name).file("path") for bot in bots if bot.source]
    return Tournament(setup, bots, seed, tuple(path.resolve() for path in private))


def usual_seats(game: Game, bots: int = 4) -> int:
    """Four if the game and the field allow it, and otherwise as near as they do."""
    return min(game.seats, key=lambda seats: abs(seats - min(bots, 4)))


def _entries(top: Section) -> Section:
    entries = top.section("bots")
    if len(entries.raw) > MAX_BOTS:
        raise top.error("bots", f"{len(entries.raw):,} bots is over the limit of {MAX_BOTS:,}")
    return entries


def _bots(entries: Section, problems: Problems) -> tuple[BotSpec, ...]:
    first: dict[str, str] = {}
    for name in entries.raw:
        if (other := first.setdefault(text.as_seen(name), name)) != name:
            problems.add(entries.error(name, f"{name!a} looks just like {other!a}. Rename one."))
    readers = dict.fromkeys(entries.raw, lambda name: read_entry(name, entries.section(name), KEYS))
    return tuple(read_keys(problems, readers).values())


def _seed(top: Section) -> str | None:
    seed = top.value("seed")
    numeric = isinstance(seed, int) and not isinstance(seed, bool) and seed.bit_length() < 1000
    return str(seed) if numeric else top.text("seed")


def _rules(section: Section, game: Game) -> Rules:
    keys = [option.name for option in game.options] + (["preset"] if game.presets else [])
    if section.raw and not keys:
        raise section.error(next(iter(section.raw)), f"{game.name} has no options. Remove [rules].")
    with Problems() as problems:
        problems.read(section.allow, keys, KEYS)
        preset = problems.read(section.choice, "preset", game.presets, "")
        given = {o.name: partial(_option, section, o) for o in game.options if o.name in section}
        return game.rules(preset) | read_keys(problems, given)


def _option(section: Section, option: Option, key: str) -> bool | int | str:
    if isinstance(option.choices[0], bool):
        return section.flag(key, False)
    by_text = {str(choice): choice for choice in option.choices}
    given = section.value(key)
    if isinstance(given, int) and not isinstance(given, bool) and given in option.choices:
        return given
    return by_text[section.choice(key, by_text)]


def _limits(section: Section) -> Limits:
    def size(key: str) -> int:
        return section.size(key, getattr(Limits, key))

    readers: dict[str, Callable[[str], Any]] = {field.name: size for field in fields(Limits)}
    readers["processes"] = lambda key: section.whole(key, Limits.processes, 1, 10_000)
    readers["build_time"] = lambda key: section.number(key, Limits.build_time, 0.1, 86_400)
    readers["build_network"] = lambda key: section.flag(key, False)
    with Problems() as problems:
        problems.read(section.allow, readers, KEYS)
        return Limits(**read_keys(problems, readers))


def _challengers(top: Section, schedule: str, bots: tuple[str, ...]) -> tuple[str, ...]:
    names = top.texts("challengers")
    if bool(names) != (schedule == "gauntlet"):
        problem = 'schedule = "gauntlet" and challengers = ["NAME", …] go together'
        raise top.error("challengers" if names else "schedule", problem)
    with Problems() as problems:
        for name in [name for name in names if name not in bots][: Problems.MOST]:
            problems.add(
                top.error("challengers", f"there is no bot {name!r}. {suggest(name, bots)}")
            )
    return tuple(dict.fromkeys(names))


def _deals(top: Section, game: Game, setup: Setup) -> tuple[Hands, ...]:
    path = top.file("deals")
    if not path.exists():
        raise top.error("deals", f"there is no file {path}.{nearest_file(path)}")
    needed = setup.rounds * setup.games
    deals = read_deals(path, game, setup.seats, needed)
    if len(deals) < needed:
        raise top.error(
            "deals",
            f"{path} has {plural(len(deals), 'deal')}, but {plural(setup.rounds, 'round')} of "
            f"{plural(setup.games, 'game')} need {needed:,}. Add deals, or lower `rounds`.",
        )
    return tuple(deals)
