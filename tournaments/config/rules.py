"""Reads which game is played, its options and its seats, from a file or from arguments."""

from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

from referee.errors import GameError
from referee.game import Game, NumberOption, Option, Rules, TextOption
from referee.games import registry
from referee.options import MAX_TEXT, Value
from referee.ruleset import Ruleset, usual_seats
from tournaments.bots.fragile_games import check_fragile_game
from tournaments.config.section import Section, fold, read_keys
from tournaments.model import game_files
from tournaments.model.errors import InputError, Problems, suggest


def game_given(typed: str, folder: Path = Path()) -> Game:
    """Return a game that the user has named, or run the Python file that they have given for it.

    Never call this with a name from a stranger's bot, a record or a server.
    """
    if not registry.is_file_name(typed):
        return game_named(typed)
    try:
        return game_files.keep(registry.read_source(folder / typed), str(folder / typed))
    except GameError as error:
        raise InputError(str(error)) from None


def game_named(typed: str) -> Game:
    """Return the game with this name, in any letter case and with `-` for `_`."""
    prefix, colon, _ = fold(typed).partition(":")
    try:
        if colon and prefix in registry.families():
            names = [f"{prefix}:{name}" for name in registry.family(prefix).names()]
        else:
            names = [*registry.installed(), *(f"{each}:NAME" for each in registry.families())]
        name = next((each for each in names if fold(each) == fold(typed)), None)
        if name is None and registry.is_file_name(typed):
            raise InputError(f"give a game's file with --game, as in --game {typed:.60}")
        if name is None:
            raise InputError(f"there is no game {typed!r:.60}. {suggest(fold(typed), names)}")
        if (game := registry.load(name)).refusal:
            raise InputError(f"{name} cannot be run fairly: {game.refusal}")
        return game
    except GameError as error:
        raise InputError(str(error)) from None


def read_rules(section: Section, game: Game, elsewhere: Collection[str] = ()) -> Rules:
    keys = [fold(option.name) for option in game.options] + ["preset"] * bool(game.presets)
    if section.raw and not keys:
        raise section.error(next(iter(section.raw)), f"{game.name} has no options. Leave this out.")
    with Problems() as problems:
        problems.read(section.allow, keys, elsewhere)
        preset = problems.read(section.choice, "preset", game.presets, "")
        given = {
            o.name: partial(_option, section, o) for o in game.options if fold(o.name) in section
        }
        return game.rules(preset) | read_keys(problems, given)


def rules_given(game: Game, rules: Mapping[str, object], preset: str | None = None) -> Rules:
    """Read rules that were given as arguments.

    Any value may be text, as it is on a command line.
    """
    raw = {**rules, **({"preset": preset} if preset else {})}
    return read_rules(Section(Path(f"{game.name}'s rules"), "", (), raw), game)


def preset_seats(game: Game, preset: object) -> int | None:
    return next(
        (n for name, n in game.preset_seats.items() if fold(name) == fold(str(preset))), None
    )


def settle(game: Game, rules: Rules, seats: int | None, bots: int = 4) -> Ruleset:
    """Return the checked ruleset, or raise `BadRules`.

    If no seats are given, there are as many as suit the game and that many bots.
    """
    check_fragile_game(game, seats, rules)
    if seats is None:
        seats = usual_seats(game, rules, bots)
    return Ruleset.of(game, seats, rules)


def _option(section: Section, option: Option, name: str) -> Value:
    key = fold(name)
    if isinstance(option, NumberOption):
        number = section.number(key, 0, option.low, option.high, option.whole)
        return int(number) if option.whole else number
    if isinstance(option, TextOption):
        listed = section.value(key)
        text = " ".join(map(str, listed)) if isinstance(listed, list) else section.text(key) or ""
        if not option.allows(text):
            raise section.error(key, f"this is over the limit of {MAX_TEXT:,} characters")
        return text
    if isinstance(option.default, bool):
        return section.flag(key, False)
    by_text, given = {str(choice): choice for choice in option.choices}, section.value(key)
    if isinstance(given, int | float) and not isinstance(given, bool):
        if given not in option.choices:
            raise section.error(key, f"this must be one of {option.allowed}")
        return option.choices[option.choices.index(given)]
    return by_text[section.choice(key, by_text)]
