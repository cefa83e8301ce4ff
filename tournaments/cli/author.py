"""`new` and `check`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.games import CHECKED
from tournaments.bots import toolchains
from tournaments.bots.preparing import require_sandbox, take_snapshots
from tournaments.bots.program import ProgramBot
from tournaments.bots.sandbox import bubblewrap
from tournaments.bots.starters import file_in_starter, write_starter
from tournaments.cli.options import (
    Force,
    Include,
    MoveTime,
    Packages,
    Preset,
    Rule,
    Sandbox,
    Seats,
    TimeBank,
    bot_argument,
    completing,
    game_option,
    pairs,
)
from tournaments.cli.streams import say, tell
from tournaments.config.bots import game_of, read_argument
from tournaments.config.rules import game_given, game_named
from tournaments.execution.checks import Checker, Incident, Outcome
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.model.setup import Clocks, Setup
from tournaments.tools import saved_runs, single_turns
from tournaments.tools.bot_check import as_submitted, check_bot
from tournaments.tools.game_authoring import is_game_file, write_game
from tournaments.tools.quick_tournament import TableOptions


def new(
    language: Annotated[
        str,
        Argument(
            metavar="LANGUAGE",
            help=f"One of {', '.join(toolchains.LANGUAGES)}. `game` writes a new game instead.",
            autocompletion=completing(toolchains.LANGUAGES.keys),
        ),
    ],
    folder: Annotated[
        Path, Argument(metavar="DIR", help="The new folder to write it to, or the game's name.")
    ],
    game: Annotated[str | None, game_option(help="The game that it is for.")] = None,
    search: Annotated[bool, Option("--search", help="Write a bot that searches.")] = False,
    force: Force = False,
) -> None:
    """Example: python mybot"""
    if language.lower() == "game":
        return _new_game(folder, force)
    language = toolchains.language_named(language)
    if search and language == "stdio":
        raise InputError("--search needs a language that has a client, such as python or go")
    found, place = game_named(game) if game else None, shlex.quote(str(folder))
    write_starter(language, folder, found, search, force)
    steps = [
        (f"croupier check {place}", "build it and test it"),
        (f"croupier play {place}", "see how it does against the house bots"),
    ]
    tell(f"Wrote a {language} bot to {folder}. See its README, and then:")
    print(text.indent(text.columns(steps, left=(0, 1)), "  "))
    if found and found.source_hash:
        tell(f"It has a copy of the game's file, {file_in_starter(found)}, which those run.")
    for program in toolchains.missing_for(language)[:1]:
        say(f"Warning: {toolchains.missing_program(program, folder)}")
    return None


def _new_game(named: Path, force: bool) -> None:
    game, test = (shlex.quote(str(path)) for path in write_game(named, force))
    steps = [
        (f"croupier check {game}", "run the checks that every game must pass"),
        (f"croupier play random --game {game}", "see the house bots play it"),
        (f"croupier play random --game {game} --me", "play it yourself"),
    ]
    tell(f"Wrote a game to {game}, and its test to {test}. Now try:")
    print(text.indent(text.columns(steps, left=(0, 1)), "  "))


def _check_game(file: str) -> int:
    from referee.testing.report import Checkup

    checkup, failures = Checkup(game_given(file)), 0
    for name, problem in checkup.results():
        tell(Outcome(name, not problem, problem))
        failures += bool(problem)
    if failures:
        tell(f"\n{checkup.game.name} fails {text.plural(failures, 'check')}. Mend the first.")
        return 1
    shown = ", ".join(checkup.knowledge.public) or "none"
    tell(f"\n{checkup.game.name} is sound, if everyone may see the cards of these events: {shown}.")
    return 0


def check(
    typed: Annotated[str, bot_argument("BOT")],
    games: Annotated[
        list[str] | None,
        game_option(
            help="The game to test it at. It can be repeated.",
            show_default=f"the bot's, or {' and '.join(CHECKED)}",
        ),
    ] = None,
    seats: Seats = None,
    preset: Preset = None,
    rule: Rule = None,
    move_time: MoveTime = 1.0,
    time_bank: TimeBank = 0,
    sandbox: Sandbox = None,
    packages: Packages = False,
    include: Include = None,
) -> int:
    """It is tried in the situations that bots get wrong. The exit code is 0 if it passes.

    Your own bot is tried in its folder, and then in the sandbox, as a class or a contest tries it.

    Given a game's .py file in place of a bot, it runs the checks that every game must pass.

    Example: mybot
    """
    if not sandbox and is_game_file(Path(typed)):
        return _check_game(typed)
    bot = read_argument(typed, sandbox)
    table = TableOptions(
        None,
        seats,
        preset,
        pairs(rule, "--rule"),
        None,
        None,
        move_time,
        sandbox,
        time_bank,
        packages,
    )
    names = games or ([game_of(bot).name] if bot.game or bot.rules or bot.seats else CHECKED)
    # With the fewest seats, and with the usual number.
    found = (table.for_bot(bot, name).setup(name, usual) for name in names for usual in (1, 4))
    setups = list({(setup.game, setup.seats): setup for setup in found}.values())
    require_sandbox([bot], setups[0])
    checker = check_bot(take_snapshots([bot], setups[0])[0], setups, tell, say)
    if checker and checker.passed and sandbox is None and isinstance(bot, ProgramBot):
        checker = (
            _check_in_sandbox(bot, setups, include or [])
            if not bot.confined and _has_sandbox()
            else checker
        )
    if not checker:
        return 1
    if checker.incident:
        _show_incident(typed, checker.incident)
    if not checker.passed:
        tell(f"\n{bot.name} is not sound. Mend the first failure above, and check it again.")
        return 1
    tell(
        f"\n{bot.name} is sound. Start-up took {checker.start_up:.2f} s of the "
        f"{Clocks.start_time:g} s allowed, and its slowest answer {checker.slowest:.3f} s of "
        f"{move_time:g} s."
    )
    return 0


def _has_sandbox() -> bool:
    if problem := bubblewrap.problem():
        tell(f"warn  a host's sandbox may still refuse it, since {problem.splitlines()[0]}")
    return not problem


def _check_in_sandbox(bot: ProgramBot, setups: list[Setup], include: list[str]) -> Checker | None:
    tell("\nIn the sandbox, as a class or a contest runs it (--no-sandbox leaves this out):")
    try:
        submitted = as_submitted(bot, setups[0], include)
    except InputError as error:
        tell(Outcome("can be handed in", False, str(error)))
        return None
    require_sandbox([submitted], setups[0])
    return check_bot(submitted, setups, tell, say)


def _show_incident(bot: str, incident: Incident) -> None:
    last = incident.excerpt.last
    turn = single_turns.turn_at(incident.excerpt, incident.move)
    folder = saved_runs.keep_match(incident.excerpt)
    command = shlex.join(map(str, ["ask", bot, folder, last.match, last.number, incident.move]))
    tell(f"\nThe turn, for seat {turn.seat}:\n{text.indent(single_turns.turn_text(turn), '  ')}")
    tell(f"To ask it again: croupier {command}")
