"""Builds a bot, on a copy of its snapshot unless it runs in place."""

import shlex
import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import trio

from referee.cache import cache_folder
from tournaments.bots import toolchains
from tournaments.bots.build_jobs import BuildError, run_in_sandbox, run_job
from tournaments.bots.output_tagger import OnOutput
from tournaments.bots.packages import registries
from tournaments.bots.packages.installing import supply
from tournaments.bots.process import Process
from tournaments.bots.sandbox import dependencies, runtime
from tournaments.bots.source import is_built
from tournaments.model.bots import P, Program
from tournaments.model.errors import InputError
from tournaments.model.setup import Limits
from tournaments.platform.disks import remove_tree
from tournaments.platform.process_trees import Command
from tournaments.platform.writing import rename_unless_beaten


async def build(
    bot: P,
    sandbox: bool,
    limits: Limits,
    on_output: OnOutput = lambda *_: None,
    builds: Path | None = None,
) -> P:
    """Fetch the bot's packages, build it under `builds`, and return it ready to start."""
    if bot.is_prepared:
        return bot
    bot = replace(await supply(bot, sandbox, limits), is_prepared=True)
    if not bot.build:
        return bot
    if not toolchains.can_start(bot.build, bot.folder):
        reason = toolchains.missing_program(bot.build[0], bot.folder)
        raise InputError(f"bot {bot.name!r} cannot be built: {reason}")
    if bot.runs_in_place:
        await _build_trusted(bot, bot.folder, limits, on_output)
        return bot
    builds = builds or cache_folder("builds")
    if not (finished := builds / f"{bot.source[:32]}{'' if sandbox else '-trusted'}").is_dir():
        builds.mkdir(mode=0o700, parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix="unfinished-", dir=builds))
        try:
            await trio.to_thread.run_sync(_copy, bot, copy := scratch / "bot", sandbox)
            await (_build_confined if sandbox else _build_trusted)(bot, copy, limits, on_output)
            # Nothing outside the sandbox looks into a stranger's again: its links lead anywhere.
            rename_unless_beaten(copy, finished)
        finally:
            await remove_tree(scratch)
    return replace(bot, folder=finished)


def _copy(bot: Program, copy: Path, sandbox: bool) -> None:
    def built(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if is_built(bot, Path(folder, name))]

    shutil.copytree(bot.folder, copy, True, built, shutil.copy)
    for origin in () if sandbox else bot.origins:
        if (origin / "target" / "CACHEDIR.TAG").exists():  # Cargo then builds only what changed.
            shutil.copytree(origin / "target", copy / "target", symlinks=True)


async def _build_trusted(bot: Program, folder: Path, limits: Limits, on_output: OnOutput) -> None:
    argv = toolchains.startable(bot.build, folder)
    command = Command(argv, folder, toolchains.environment(bot.packages))
    _check(bot, await run_job(partial(Process.run, command, on_output), limits, None), limits, None)
    if not toolchains.find_program(bot.command[0], folder):
        reason = toolchains.missing_program(bot.command[0], folder)
        raise BuildError(f"bot {bot.name!r} was built, but cannot be started: {reason}")


async def _build_confined(bot: Program, copy: Path, limits: Limits, on_output: OnOutput) -> None:
    mounts, environment = runtime.mounts(bot.packages), runtime.environment(bot.packages)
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


def _check(bot: Program, problem: str, limits: Limits, copy: Path | None) -> None:
    if problem:
        raise BuildError(
            f"bot {bot.name!r} failed to build with `{shlex.join(bot.build)}`: "
            f"{problem}{_advice(bot, copy, limits)}"
        )


def _advice(bot: Program, copy: Path | None, limits: Limits) -> str:
    if bot.crash_hint:
        return f"\n{bot.crash_hint}"
    if copy and not limits.build_network and (language := dependencies.unprepared_for(bot.build)):
        return f"\nBuilds have no network. The host must run: croupier prepare {language}"
    return ""
