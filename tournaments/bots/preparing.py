"""Gets a field of bots ready to be started: confined where that is needed, and built."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tournaments.bots.build import build
from tournaments.bots.sandbox import bubblewrap
from tournaments.bots.sandbox.hidden_files import check_exposure, hide_secrets
from tournaments.model.bots import BotSpec
from tournaments.model.cache import cache_folder
from tournaments.model.errors import Problems
from tournaments.model.setup import Setup
from tournaments.platform.linux import cgroups


def confine(
    bots: Sequence[BotSpec], private: Sequence[Path], sandbox: bool, here: bool = True
) -> tuple[BotSpec, ...]:
    """Give each bot what is hidden from it, and stop if a sandbox is needed but cannot be had.

    Unless they play `here`, making the sandbox is left to the machines that they play on.
    """
    bots = hide_secrets(bots, private, sandbox)
    confined = [bot for bot in bots if sandbox or bot.confined]
    if here and (sandbox or confined):
        cgroups.delegated()
        by_option = any(bot.confined for bot in bots)
        bubblewrap.require("add --no-sandbox" if by_option else "put `sandbox = false` in the file")
    if sandbox or confined:
        check_exposure(confined, [*private, cache_folder()])
    return bots


async def build_all(
    setup: Setup, bots: Sequence[BotSpec], say: Callable[[str], None]
) -> tuple[BotSpec, ...]:
    built: dict[Path | None, BotSpec] = {}
    with Problems() as problems:
        for bot in bots:
            if bot.packaged and bot.folder not in built:
                if bot.build:
                    say(f"Building {bot.name}")
                built[bot.folder] = bot
                with problems.noted():
                    built[bot.folder] = await build(bot, setup.confines(bot), setup.limits)
    return tuple(bot.as_built(built[bot.folder]) if bot.packaged else bot for bot in bots)
