"""Gets a bot the packages that it lists, as far as the host allows, or says what it lacks."""

import hashlib
import re
import shlex
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path

import trio
from packaging.requirements import Requirement

from referee.cache import cache_folder
from tournaments.bots import toolchains
from tournaments.bots.build_jobs import BuildError, run_in_sandbox, run_job
from tournaments.bots.packages import fetching, registries
from tournaments.bots.packages.lists import listed
from tournaments.bots.packages.package import Package
from tournaments.bots.process import Process
from tournaments.bots.sandbox import dependencies, runtime
from tournaments.bots.sandbox.bubblewrap import BOT_FOLDER
from tournaments.bots.starters import clients_folder
from tournaments.model.bots import P, Program
from tournaments.model.errors import InputError
from tournaments.model.setup import Limits
from tournaments.platform.disks import remove_tree
from tournaments.platform.process_trees import Command
from tournaments.platform.writing import rename_unless_beaten

CLIENT_NEEDS = ("grpcio>=1.49.1", "protobuf>=3.20.2")
"""A bot may bring its own versions of these, if the Python client can work with them."""

_one_at_a_time = trio.lowlevel.RunVar[trio.Lock]("fetching")


async def supply(bot: P, sandbox: bool, limits: Limits) -> P:
    """A list may name more than a bot needs. So what is refused is a caution, and no error."""
    if bot.shares_its_folder:
        return bot
    folder, cautions = bot.folder, []
    for language in ("python", *(fetching.COMPILED if sandbox and bot.build else ())):
        try:
            wanted = await trio.to_thread.run_sync(listed, folder, language)
        except InputError as error:
            cautions.append(f"Note that {error}")
            continue
        standard = set(_standard(language, wanted))
        refused = [p for p in wanted if sandbox and p not in standard and not _allows(limits, p)]
        if refused:
            cautions.append(_lacking(refused, limits))
        if language == "python":
            allowed = [p for p in wanted if not sandbox or _allows(limits, p)]
            try:
                bot = await _with_own(bot, allowed, sandbox, limits) if allowed else bot
            except BuildError:
                if not standard.issuperset(allowed):
                    raise
        elif limits.packages and wanted and not (refused or limits.build_network):
            await _fill_cache(bot, language, wanted, standard, limits)
    unbuilt = not (bot.build or (folder / "node_modules").is_dir())
    if unbuilt and (folder / "package-lock.json").is_file():
        cautions.append('Its package-lock.json needs build = ["npm", "ci"] in its bot.toml')
    return replace(bot, crash_hint=". ".join(filter(None, [bot.crash_hint, *cautions])))


def _standard(language: str, wanted: Sequence[Package]) -> list[Package]:
    """Return the packages that every bot has, which are Croupier's own and each starter's."""
    if language != "python":
        return listed(clients_folder() / language, language) if wanted else []

    def is_lent(package: Package) -> bool:
        with suppress(metadata.PackageNotFoundError):
            return metadata.version(package.name) in Requirement(package.version).specifier
        return False

    return [
        package for package in wanted if not (package.foreign or package.role) and is_lent(package)
    ]


def _allows(limits: Limits, package: Package) -> bool:
    def plain(name: str) -> str:
        return re.sub("[-_.]+", "-", name).lower()

    if package.role in ("wheel", "constraint") and not package.foreign:
        return True  # Nothing is fetched for these.
    if isinstance(limits.packages, bool) or package.foreign:
        return limits.packages is True and not package.foreign
    return plain(package.name) in map(plain, limits.packages)


def _lacking(refused: Sequence[Package], limits: Limits) -> str:
    names = list(dict.fromkeys(package.name for package in refused))
    missing = ", ".join(names[:10]) + f" and {len(names) - 10:,} more" * (len(names) > 10)
    if not limits.packages:
        why = "the host has not allowed any with `packages` in [limits]"
    elif all(package.foreign for package in refused) or limits.packages is True:
        why = "only a registry's packages are fetched, by name and version"
    else:
        why = f"the host allows only {', '.join(limits.packages[:50])}"
    return f"It lists packages that the sandbox lacks: {missing}. They were not fetched, as {why}"


async def _fetch(
    bot: Program, language: str, argv: Sequence[str], scratch: Path, limits: Limits
) -> None:
    """Run a tool with the network, and with nothing of the host's but where its registry is."""
    settings = await trio.to_thread.run_sync(registries.variables, language)
    environment, mounts = runtime.environment() | settings, registries.mounts(settings)
    if language == "python":
        environment["TMPDIR"] = BOT_FOLDER  # On the disk, since wheels can be very large.
    else:
        environment |= dependencies.fetching_environment()
        mounts += ["--bind", str(dependencies.folder()), dependencies.INSIDE]
    command = Command(argv, scratch, environment)
    _check(bot, await run_in_sandbox(command, mounts, limits, True, lambda *_: None))


async def _fetch_trusted(bot: Program, argv: Sequence[str], scratch: Path, limits: Limits) -> None:
    environment = toolchains.environment() | registries.variables("python")
    command = Command(argv, bot.folder, environment | {"TMPDIR": str(scratch)})
    _check(bot, await run_job(partial(Process.run, command, lambda *_: None), limits, scratch))


def _check(bot: Program, problem: str) -> None:
    if conflict := re.search(r"(?s)No solution found.*?(Because .*?\.)(\s*\n\s*\n|\s*$)", problem):
        needs = [each for each in CLIENT_NEEDS if each in conflict[1]]
        client = f" Croupier's client needs {' and '.join(needs)}." if needs else ""
        why = " ".join(conflict[1].split())
        raise BuildError(f"the packages of bot {bot.name!r} could not be fetched: {why}{client}")
    if problem:
        raise BuildError(f"the packages of bot {bot.name!r} could not be fetched: {problem}")


def _fingerprint(package: Package, folder: Path) -> str:
    if package.role != "wheel":
        return package.role + package.version
    with (folder / package.version).open("rb") as wheel:
        return hashlib.file_digest(wheel, "sha256").hexdigest()


def _lock() -> trio.Lock:
    try:
        return _one_at_a_time.get()
    except LookupError:
        _one_at_a_time.set(lock := trio.Lock())
        return lock


async def _with_own(bot: P, wanted: Sequence[Package], sandbox: bool, limits: Limits) -> P:
    """Return the bot with its own packages installed.

    Bots that list the same ones share a read-only copy.
    """
    if bot.protocol == "grpc":
        wanted = [*wanted, *(Package("", each, role="constraint") for each in CLIENT_NEEDS)]
    place = bot.folder if any(package.foreign for package in wanted) else None
    listing = shlex.join(_fingerprint(package, bot.folder) for package in wanted)
    key = hashlib.sha256(repr((sys.version, sandbox, place, listing)).encode()).hexdigest()[:32]
    async with _lock():
        if not (finished := cache_folder("packages") / key).is_dir():
            scratch = Path(tempfile.mkdtemp(prefix="unfinished-", dir=finished.parent))
            try:
                for argv in fetching.python(wanted, scratch, bot.folder, trusted=not sandbox):
                    if sandbox:
                        await _fetch(bot, "python", argv, scratch, limits)
                    else:
                        await _fetch_trusted(bot, argv, scratch, limits)
                (scratch / fetching.TARGET).mkdir(exist_ok=True)
                rename_unless_beaten(scratch / fetching.TARGET, finished)
            finally:
                await remove_tree(scratch)
    return replace(bot, packages=finished)


async def _fill_cache(
    bot: Program, language: str, wanted: Sequence[Package], standard: set[Package], limits: Limits
) -> None:
    done = dependencies.folder() / "fetched" / hashlib.sha256(repr(wanted).encode()).hexdigest()
    async with _lock():
        if done.exists() or toolchains.missing_for(language):
            return
        if not dependencies.is_prepared(language):
            await trio.to_thread.run_sync(dependencies.prepare, language, abandon_on_cancel=True)
        if more := [package for package in wanted if package not in standard]:
            with tempfile.TemporaryDirectory(prefix="croupier-") as name:
                # Cargo and Maven choose versions from the whole list.
                chosen = wanted if language in ("rust", "java") else more
                argv = fetching.COMPILED[language](chosen, Path(name))
                await _fetch(bot, language, argv, Path(name), limits)
            await trio.to_thread.run_sync(dependencies.tidy)
        done.parent.mkdir(exist_ok=True)
        done.touch()
