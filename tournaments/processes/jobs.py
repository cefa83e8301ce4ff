"""Runs a build or a fetch to its end, within the limits on time and disk."""

import os
import shutil
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import trio

from tournaments.model import text
from tournaments.model.errors import DiskFull, InputError
from tournaments.model.setup import MB, Limits
from tournaments.processes.process import Command, Process
from tournaments.processes.sandbox import seccomp
from tournaments.processes.sandbox.bubblewrap import BOT_FOLDER, wrap
from tournaments.processes.sandbox.watch import run_watched
from tournaments.processes.transcriber import OnOutput

_PROCESSES = 512
_NEARLY_FULL = 32 * MB
"""With less room than this on the disk, a job that fails is not taken to be the bot's fault."""


class BuildError(InputError):
    """The bot's own source is at fault, and not the machine."""


async def run_in_sandbox(
    command: Command, mounts: Sequence[str], limits: Limits, network: bool, on_output: OnOutput
) -> str:
    """Like `run_job`, in a sandbox that can write to the command's folder."""
    allowed = replace(
        limits, memory=limits.build_memory, processes=_PROCESSES, scratch=limits.build_size
    )
    mounts = ["--bind", str(command.folder), BOT_FOLDER, *mounts]
    with seccomp.opened(building=True) as calls:
        argv = wrap(command.argv, mounts, limits.build_size, calls, network)
        wrapped = Command(argv, None, command.environment, handles=[calls])
        start = partial(run_watched, wrapped, allowed, 1, on_output)
        return await run_job(start, limits, command.folder)


async def run_job(start: Callable[..., Awaitable[None]], limits: Limits, copy: Path | None) -> str:
    """What went wrong, with its last output, or else nothing."""
    problem = ""
    async with trio.open_nursery() as nursery:
        process = await nursery.start(start)
        assert isinstance(process, Process)
        deadline = trio.current_time() + limits.build_time
        while not problem and not process.ended.is_set():
            with trio.move_on_after(0.5):
                await process.ended.wait()
            if copy and await trio.to_thread.run_sync(_disk_used, copy) > limits.build_size:
                problem = f"it wrote more than {text.size(limits.build_size)}"
            elif trio.current_time() > deadline and not process.ended.is_set():
                problem = f"it took more than {limits.build_time:g} s"
        await process.stop()
    problem = problem or (process.breach.detail if process.breach else "")
    if not (problem or process.code):
        return ""
    if copy and shutil.disk_usage(copy).free < _NEARLY_FULL:
        raise DiskFull(f"the disk that holds {copy.parent} is full. Make room, and try again.")
    return f"{problem or 'it ' + process.ending()}\n{text.indent(process.last_output(60))}".rstrip()


async def remove_tree(root: Path) -> None:
    """A build can leave folders that are locked, or too deep for `shutil.rmtree`."""
    with trio.CancelScope(shield=True):
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            await trio.run_process([*command, root.absolute()], check=False, capture_stderr=True)


def _disk_used(root: Path) -> float:
    total, folders = 0, [str(root)]
    while folders:
        try:
            for entry in list(os.scandir(folders.pop())):
                with suppress(FileNotFoundError):
                    total += max(entry.stat(follow_symlinks=False).st_blocks * 512, 4096)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return float("inf")  # A folder that cannot be measured could hide anything.
    return total
