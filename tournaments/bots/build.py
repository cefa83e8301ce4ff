"""Builds a bot: in place, or on a copy in the sandbox."""

import shlex
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import trio

from tournaments.bots import toolchains
from tournaments.bots.build_jobs import BuildError, run_in_sandbox, run_job
from tournaments.bots.output_tagger import OnOutput
from tournaments.bots.packages import registries
from tournaments.bots.packages.installing import supply
from tournaments.bots.process import Process
from tournaments.bots.sandbox import dependencies, runtime
from tournaments.bots.source import copy_source, hash_of_files
from tournaments.model.bots import BotSpec
from tournaments.model.cache import cache_folder
from tournaments.model.errors import InputError
from tournaments.model.setup import Limits
from tournaments.platform.disks import remove_tree
from tournaments.platform.process_trees import Command
from tournaments.platform.writing import rename_unless_beaten


async def build(
    bot: BotSpec,
    sandbox: bool,
    limits: Limits,
    on_output: OnOutput = lambda *_: None,
    builds: Path | None = None,
) -> BotSpec:
    """Build the bot, and return it ready to start.

    A sandboxed one then runs from its built copy under `builds`.
    """
    bot = await supply(bot, sandbox, limits)
    if not bot.build:
        return bot
    assert bot.folder
    if not toolchains.can_start(bot.build, bot.folder):
        reason = toolchains.missing_program(bot.build[0], bot.folder)
        raise InputError(f"bot {bot.name!r} cannot be built: {reason}")
    if sandbox:
        # Nothing outside the sandbox looks into the copy again: its links could lead anywhere.
        builds = builds or cache_folder() / "builds"
        return replace(bot, folder=await _build_copy(bot, limits, on_output, builds))
    argv = toolchains.startable(bot.build, bot.folder)
    command = Command(argv, bot.folder, toolchains.environment(bot.packages))
    problem = await run_job(partial(Process.run, command, on_output), limits, None)
    _check(bot, problem, limits, None)
    if not toolchains.find_program(bot.command[0], bot.folder):
        reason = toolchains.missing_program(bot.command[0], bot.folder)
        raise BuildError(f"bot {bot.name!r} was built, but cannot be started: {reason}")
    return bot


async def _build_copy(bot: BotSpec, limits: Limits, on_output: OnOutput, builds: Path) -> Path:
    finished = builds / await trio.to_thread.run_sync(hash_of_files, bot)
    if finished.is_dir():
        return finished
    builds.mkdir(mode=0o700, parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix="unfinished-", dir=builds))
    try:
        copy = Path(scratch, "bot")
        await trio.to_thread.run_sync(copy_source, bot, copy)
        mounts = runtime.mounts(bot.packages)
        environment = runtime.environment(bot.packages)
        argv = list(bot.build)
        if limits.build_network:
            environment["MAVEN_OPTS"] = "-Duser.home=/tmp"
            environment |= registries.network_variables()
        else:
            mounts += ["--ro-bind-try", str(dependencies.folder()), dependencies.INSIDE]
            environment |= dependencies.offline_environment()
            argv = dependencies.offline_command(argv)
        command, network = Command(argv, copy, environment), limits.build_network
        _check(bot, await run_in_sandbox(command, mounts, limits, network, on_output), limits, copy)
        rename_unless_beaten(copy, finished)
    finally:
        await remove_tree(scratch)
    return finished


def _check(bot: BotSpec, problem: str, limits: Limits, copy: Path | None) -> None:
    if problem:
        raise BuildError(
            f"bot {bot.name!r} failed to build with `{shlex.join(bot.build)}`: "
            f"{problem}{_advice(bot, copy, limits)}"
        )


def _advice(bot: BotSpec, copy: Path | None, limits: Limits) -> str:
    if bot.caution:
        return f"\n{bot.caution}"
    if not copy or limits.build_network:
        return ""
    for language in dependencies.FETCHED:
        if bot.build[0] in toolchains.LANGUAGES[language] and not dependencies.is_prepared(
            language
        ):
            return f"\nBuilds have no network. The host must run: croupier prepare {language}"
    return ""
