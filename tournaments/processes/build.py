"""Builds a bot: in place, or on a copy in the sandbox."""

import os
import shlex
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import trio

from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError
from tournaments.model.setup import Limits
from tournaments.platform.writing import rename_unless_beaten
from tournaments.processes import toolchains
from tournaments.processes.cache import cache_folder
from tournaments.processes.jobs import BuildError, remove_tree, run_job
from tournaments.processes.packages.supplying import supply
from tournaments.processes.process import Command, Process
from tournaments.processes.sandbox import dependencies, runtime, seccomp
from tournaments.processes.sandbox.bubblewrap import BOT_FOLDER, wrap
from tournaments.processes.sandbox.watch import run_watched
from tournaments.processes.source import copy_source, hash_of_files
from tournaments.processes.transcriber import OnOutput

_BUILD_PROCESSES = 512
_NETWORK_VARIABLES = (
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "ssl_cert_file",
    "node_extra_ca_certs",
)


async def build(
    bot: BotSpec,
    sandbox: bool,
    limits: Limits,
    on_output: OnOutput = lambda *_: None,
    builds: Path | None = None,
) -> BotSpec:
    """The bot, ready to start. A sandboxed one then runs from its built copy under `builds`."""
    bot = await supply(bot, sandbox, limits)
    if not bot.build:
        return bot
    assert bot.folder
    if not toolchains.find_program(bot.build[0], bot.folder):
        reason = toolchains.missing_program(bot.build[0], bot.folder)
        raise InputError(f"bot {bot.name!r} cannot be built: {reason}")
    if sandbox:
        # Nothing outside the sandbox looks into the copy again: its links could lead anywhere.
        builds = builds or cache_folder() / "builds"
        return replace(bot, folder=await _build_copy(bot, limits, on_output, builds))
    command = Command(bot.build, bot.folder, toolchains.environment(bot.packages))
    await _run(bot, partial(Process.run, command, on_output), limits, None)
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
        mounts = ["--bind", str(copy), BOT_FOLDER, *runtime.mounts(bot.packages)]
        environment = runtime.environment(bot.packages)
        argv = list(bot.build)
        if limits.build_network:
            environment["MAVEN_OPTS"] = "-Duser.home=/tmp"
            environment |= {k: v for k, v in os.environ.items() if k.lower() in _NETWORK_VARIABLES}
        else:
            mounts += ["--ro-bind-try", str(dependencies.folder()), dependencies.INSIDE]
            environment |= dependencies.offline_environment()
            argv = dependencies.offline_command(argv)
        allowed = replace(
            limits,
            memory=limits.build_memory,
            processes=_BUILD_PROCESSES,
            scratch=limits.build_size,
        )
        with seccomp.opened(building=True) as calls:
            argv = wrap(argv, mounts, limits.build_size, calls, limits.build_network)
            command = Command(argv, None, environment, handles=[calls])
            await _run(bot, partial(run_watched, command, allowed, 1, on_output), limits, copy)
        rename_unless_beaten(copy, finished)
    finally:
        await remove_tree(scratch)
    return finished


async def _run(
    bot: BotSpec, start: Callable[..., Awaitable[None]], limits: Limits, copy: Path | None
) -> None:
    if problem := await run_job(start, limits, copy):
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
