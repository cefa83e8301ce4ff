"""Gets a field of bots ready to be started: copied, and then built."""

from collections.abc import Callable, Sequence
from pathlib import Path

from referee.cache import cache_folder
from tournaments.bots.command_files import named_paths
from tournaments.bots.sandbox import bubblewrap, runtime
from tournaments.bots.snapshots import tidy_cache, with_snapshot
from tournaments.model.bots import Bot, Program
from tournaments.model.errors import InputError, Problems
from tournaments.model.setup import Setup
from tournaments.platform.linux import cgroups


def require_sandbox(bots: Sequence[Bot], setup: Setup) -> None:
    """Stop if a sandbox is needed, but cannot be had on this machine."""
    by_option = any(isinstance(bot, Program) and bot.confined for bot in bots)
    if setup.sandbox or by_option:
        cgroups.delegated()
        bubblewrap.require("add --no-sandbox" if by_option else "put `sandbox = false` in the file")


def homes_of(bot: Bot) -> set[Path]:
    """Return the paths that stand for a bot: its folder, and the script of one that shares that."""
    if not isinstance(bot, Program):
        return set()
    script = [*named_paths(bot).values()][:1] if bot.shares_its_folder else []
    return {bot.folder, *script}


def take_snapshots(
    bots: Sequence[Bot], setup: Setup, private: Sequence[Path] = (), beside: Sequence[Bot] = ()
) -> tuple[Bot, ...]:
    """Return the bots as they are now. None gets the `private` files.

    Nor does a sandboxed one get a rival that stands in its folder, from these or those `beside`.
    """
    private = [path.resolve() for path in (*private, cache_folder())]
    homes, taken = {home for bot in (*bots, *beside) for home in homes_of(bot)}, list[Bot]()
    with Problems() as problems:
        for bot in bots:
            if isinstance(bot, Program) and not bot.source:
                is_confined = bot.needs_sandbox(setup)
                own = {folder for home in homes_of(bot) for folder in (home, *home.parents)}
                with problems.noted():
                    if is_confined:
                        _check_exposure(bot, private)
                    bot = with_snapshot(
                        bot, private, homes - own if is_confined else set(), not is_confined
                    )
            taken.append(bot)
        for path in private if any(bot.needs_sandbox(setup) for bot in bots) else ():
            problems.read(_check_unshared, path)
    if homes:
        tidy_cache()
    return tuple(taken)


def _check_unshared(path: Path) -> None:
    for shared in runtime.shared_paths():
        if path.is_relative_to(shared.resolve()):
            raise InputError(
                f"{path} is inside {shared}, which every sandbox can read. Move it elsewhere."
            )


def _check_exposure(bot: Program, private: Sequence[Path]) -> None:
    _check_unshared(bot.folder)
    program = Path(bot.command[0])
    if program.is_absolute() and not (bot.shares_its_folder or runtime.is_shared(program)):
        raise InputError(
            f"bot {bot.name!r} runs {program}, which is outside its folder and so not in the "
            "sandbox. Enter it with `command` in place of `path`, or set `sandbox = false`."
        )
    for folder in runtime.own_environment(bot):
        if any(path.is_relative_to(folder) for path in (bot.folder, *private)):
            raise InputError(
                f"bot {bot.name!r} would see all of {folder}, which holds its interpreter and also "
                "files of the tournament's. Give the interpreter a folder of its own."
            )


async def prepare_all(
    setup: Setup, bots: Sequence[Bot], say: Callable[[str], None]
) -> tuple[Bot, ...]:
    ready = []
    with Problems() as problems:
        for bot in bots:
            with problems.noted():
                ready.append(await bot.prepared(setup, say))
    return tuple(ready)
