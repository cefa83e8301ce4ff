"""Starts a command under a supervisor, and signals and measures all that it goes on to start."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import trio

from tournaments.platform import supervisor
from tournaments.platform.pipes import APART
from tournaments.platform.supervisor import listdir, read

if sys.platform == "win32":
    import msvcrt


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    folder: Path | None
    environment: Mapping[str, str]
    cgroup: str = ""
    handles: Sequence[int] = ()
    """File descriptors that it inherits."""
    stdin: int | None = None
    stdout: int | None = None
    """Unless these are given, it reads nothing, and its stdout goes where its stderr does."""


async def start_supervised(command: Command) -> trio.Process:
    """Return the supervisor's process. Closing its stdin ends the whole tree."""
    environment, standard = dict(command.environment), [command.stdin, command.stdout]
    if sys.platform == "win32":
        script = [str(Path(__file__).with_name("windows_supervisor.py"))]
        standard = [each and msvcrt.get_osfhandle(each) for each in standard]
        for handle in filter(None, standard):
            os.set_handle_inheritable(handle, True)
        listed = {"handle_list": list(filter(None, standard))}
        inherited: dict[str, Any] = {"startupinfo": subprocess.STARTUPINFO(lpAttributeList=listed)}
    else:
        script = [supervisor.__file__, command.cgroup]
        inherited: dict[str, Any] = {"pass_fds": [*command.handles, *filter(None, standard)]}
        if not supervisor.IS_LINUX:
            environment[supervisor.PORTABLE] = "1"
    return await trio.lowlevel.open_process(
        [
            sys.executable,
            "-I",
            "-S",
            *script,
            *(str(each or "") for each in standard),
            *command.argv,
        ],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=command.folder if command.folder and command.folder.is_dir() else "/",
        env=environment,
        **inherited,
        **APART,  # Ctrl-C is for the runner, which then stops the bots.
    )


def end_tree(supervisors_id: int) -> None:
    supervisor.send([supervisors_id], signal.SIGTERM)
    if sys.platform != "win32":
        thaw([supervisors_id])


def freeze(pids: list[int]) -> None:
    """Pause these processes, or groups that are given as negative numbers."""
    supervisor.send(pids, signal.SIGSTOP)


def thaw(pids: list[int]) -> None:
    supervisor.send(pids, signal.SIGCONT)


class SchedulerTimes(NamedTuple):
    """The kernel's own accounts of some processes. They are all zero where it keeps none."""

    running: float
    waiting: float
    """Seconds for which a thread was ready to run, but had no processor."""
    is_ready: bool
    """Whether a thread is running or waiting for a processor now."""


def keeps_scheduler_times() -> bool:
    return supervisor.IS_LINUX and os.path.exists("/proc/self/schedstat")


def scheduler_times(pids: Iterable[int]) -> SchedulerTimes:
    running = waiting = 0
    is_ready = False
    for pid in pids if supervisor.IS_LINUX else ():
        for thread in listdir(f"/proc/{pid}/task"):
            task = f"/proc/{pid}/task/{thread}"
            if times := read(f"{task}/schedstat").split():
                running, waiting = running + int(times[0]), waiting + int(times[1])
            is_ready |= read(f"{task}/stat").rpartition(b")")[2][1:2] in (b"R", b"D")
    return SchedulerTimes(running / 1e9, waiting / 1e9, is_ready)


def describe_exit(code: int) -> str:
    """Return the words that finish the sentence "it ..."."""
    if sys.platform == "win32":  # Its codes for a crash, such as 0xC0000005, are known in hex.
        return f"ended with exit code {f'0x{code:X}' if code >> 16 else code}"
    number = -code if code < 0 else code - 128
    if number in signal.valid_signals() and 0 < number < 32:
        return f"ended with exit code {128 + number} ({signal.Signals(number).name})"
    return f"ended with exit code {code}"
