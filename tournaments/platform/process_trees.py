"""Starts a command under a supervisor, and signals and measures all that it goes on to start."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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


def keeps_scheduler_times() -> bool:
    return supervisor.IS_LINUX and os.path.exists("/proc/self/schedstat")


def scheduler_times(pids: Iterable[int]) -> tuple[float, dict[int, float], bool]:
    """Return the kernel's accounts of some processes, which are empty where it keeps none.

    They are the seconds on a processor, each thread's seconds of waiting for one, and whether a
    thread is running or waiting now. The first includes threads and children that have ended.
    """
    running, waiting, is_ready = 0.0, {}, False
    for pid in pids if supervisor.IS_LINUX else ():
        running += sum(map(int, _status(f"/proc/{pid}")[11:15])) / os.sysconf("SC_CLK_TCK")
        for thread in listdir(f"/proc/{pid}/task"):
            task = f"/proc/{pid}/task/{thread}"
            if times := read(f"{task}/schedstat").split():
                waiting[int(thread)] = int(times[1]) / 1e9
            is_ready |= _status(task)[:1] in ([b"R"], [b"D"])
    return running, waiting, is_ready


def _status(task: str) -> list[bytes]:
    """Return the fields of a task's `stat` file that follow its name."""
    return read(f"{task}/stat").rpartition(b")")[2].split()


def describe_exit(code: int) -> str:
    """Return the words that finish the sentence "it ..."."""
    if sys.platform == "win32":  # Its codes for a crash, such as 0xC0000005, are known in hex.
        return f"ended with exit code {f'0x{code:X}' if code >> 16 else code}"
    number = -code if code < 0 else code - 128
    if number in signal.valid_signals() and 0 < number < 32:
        return f"ended with exit code {128 + number} ({signal.Signals(number).name})"
    return f"ended with exit code {code}"
