"""Runs a build or a fetch to its end, within the limits on time and disk."""

import shutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import trio

from tournaments.bots.output_tagger import OnOutput
from tournaments.bots.process import Process
from tournaments.bots.sandbox.bubblewrap import BOT_FOLDER, wrap
from tournaments.bots.sandbox.monitor import run_monitored
from tournaments.model import text
from tournaments.model.errors import DiskFull, InputError
from tournaments.model.setup import MB, Limits
from tournaments.platform.disks import disk_used
from tournaments.platform.linux import seccomp
from tournaments.platform.process_trees import Command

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
        start = partial(run_monitored, wrapped, allowed, 1, on_output)
        return await run_job(start, limits, command.folder)


async def run_job(start: Callable[..., Awaitable[None]], limits: Limits, copy: Path | None) -> str:
    """Run a job to its end, and return what went wrong with its last output, or else nothing."""
    problem = ""
    async with trio.open_nursery() as nursery:
        process = await nursery.start(start)
        assert isinstance(process, Process)
        deadline = trio.current_time() + limits.build_time
        while not problem and not process.ended.is_set():
            with trio.move_on_after(0.5):
                await process.ended.wait()
            if copy and await trio.to_thread.run_sync(disk_used, copy) > limits.build_size:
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
