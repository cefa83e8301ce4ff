"""Checks a bot as its author runs it, and then as a class or a contest would take it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from tournaments.bots.archive import pack
from tournaments.bots.build_jobs import BuildError
from tournaments.bots.ignore_rules import Ignored
from tournaments.bots.preparing import take_snapshots
from tournaments.bots.program import ProgramBot
from tournaments.bots.sandbox import dependencies
from tournaments.config.bots import read_archive, read_folder
from tournaments.execution.checks import Checker, Outcome
from tournaments.execution.event_loop import run_to_end
from tournaments.model import text
from tournaments.model.bots import Bot, Program
from tournaments.model.errors import InputError
from tournaments.model.setup import ContestSettings, Setup


def check_bot(
    bot: Bot, setups: Sequence[Setup], tell: Callable[[object], None], say: Callable[[str], None]
) -> Checker | None:
    """Build the bot and try it. Return None if it cannot be built."""
    began, given = time.monotonic(), bot
    if (
        isinstance(bot, Program)
        and bot.confined
        and (language := dependencies.unprepared_for(bot.build))
    ):
        say(f"Fetching what {language} needs to build in the sandbox. That is done only once.")
        dependencies.prepare(language)
    try:
        bot = run_to_end(partial(bot.prepared, setups[0], say))
    except BuildError as error:
        tell(Outcome("builds", False, str(error)))
        return None
    if isinstance(bot, Program) and isinstance(given, Program):
        if bot.build or bot.packages:
            tell(Outcome("builds", True, f"in {time.monotonic() - began:.1f} s"))
        if bot.crash_hint != given.crash_hint:
            tell(f"warn  {bot.crash_hint}.")
    checker = Checker(bot, 1, tell)
    run_to_end(partial(checker.check, setups))
    return checker


def as_submitted(bot: ProgramBot, setup: Setup, include: Sequence[str]) -> ProgramBot:
    """Return the bot as it would be after `submit`. It raises `InputError` if that would fail."""
    if bot.shares_its_folder:
        (copy,) = take_snapshots([replace(bot, runs_in_place=False, source="")], setup)
        assert isinstance(copy, ProgramBot)
        return replace(copy, confined=True)
    read_folder(bot.folder, uploaded=True)
    archive = pack(bot, ignored := Ignored(bot, include))
    if len(archive) > ContestSettings.upload:
        size, limit = text.size(len(archive)), text.size(ContestSettings.upload)
        raise InputError(
            f"it zips to {size}, and a contest takes {limit} unless its host allows more"
        )
    sent = read_archive(archive, bot.name, str(bot.folder), uploaded=True)
    hint = ". ".join(filter(None, [sent.crash_hint, ignored.in_words().removesuffix(".")]))
    return replace(sent, name=bot.name, params=bot.params, confined=True, crash_hint=hint)
