"""Runs one command, and ends all of its descendants when it ends or when the runner does.

    python -I -S supervisor.py CGROUP STDIN STDOUT COMMAND [ARGUMENT ...]

The first three may be empty. STDIN and STDOUT are file descriptors for the command.

The runner holds this process's stdin. The kernel closes it however the runner dies, even by
`kill -9`. On Linux orphans are handed to this process, so a child cannot escape by starting a new
session. Elsewhere only the command's process group is ended.

This file is run for every bot process, so it imports as little as it can.
"""

import os
import select
import signal
import sys

PORTABLE = "CROUPIER_PORTABLE"
"""With this variable set, Linux takes the paths that macOS does, so that they can be tested."""
IS_LINUX = sys.platform == "linux" and not os.environ.get(PORTABLE)

_SET_DEATH_SIGNAL = 1
_SET_CHILD_SUBREAPER = 36


def descendants(root: int) -> list[int]:
    """Return the processes below one, parents first. Only Linux tells of any."""
    if not IS_LINUX:
        return []
    children = _listed if os.path.exists("/proc/thread-self/children") else _scanned().get
    found = [root]
    for pid in found:
        found += children(pid) or ()
    return found[1:]


def read(path: str) -> bytes:
    """Return a small file under /proc, or nothing if its process has gone."""
    try:
        handle = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        return b"".join(iter(lambda: os.read(handle, 8192), b""))
    except OSError:
        return b""
    finally:
        os.close(handle)


def listdir(path: str) -> list[str]:
    try:
        return os.listdir(path)
    except OSError:
        return []


def _listed(pid: int) -> list[int]:
    tasks = f"/proc/{pid}/task"
    return [int(child) for t in listdir(tasks) for child in read(f"{tasks}/{t}/children").split()]


def _scanned() -> dict[int, list[int]]:
    children: dict[int, list[int]] = {}
    for name in listdir("/proc"):
        if name.isdigit() and (stat := read(f"/proc/{name}/stat")):
            children.setdefault(int(stat.rpartition(b")")[2].split()[1]), []).append(int(name))
    return children


def send(pids: list[int], number: int) -> None:
    """Signal processes, or groups given as negative numbers, that may already have gone."""
    for pid in pids:
        try:  # noqa: SIM105 (contextlib is slow to import)
            os.kill(pid, number)
        except OSError:
            pass


def _prctl(option: int, value: int) -> None:
    if IS_LINUX:
        import ctypes

        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _close(*descriptors: str) -> None:
    for descriptor in filter(None, descriptors):
        os.close(int(descriptor))


def _become(cgroup: str, stdin: str, stdout: str, command: list[str]) -> None:
    try:
        os.setpgid(0, 0)
        _prctl(_SET_DEATH_SIGNAL, signal.SIGKILL)
        os.dup2(int(stdin or os.open(os.devnull, os.O_RDONLY)), 0)
        os.dup2(int(stdout or 1), 1)
        _close(stdin, stdout)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        if cgroup:
            with open(f"{cgroup}/cgroup.procs", "w") as members:
                members.write(str(os.getpid()))
        os.execvp(command[0], command)
    except OSError as error:
        print(f"cannot start {command[0]}: {error.strerror}", file=sys.stderr, flush=True)
    os._exit(127)


def _wait(child: int, woken: int) -> int:
    """Return the child's exit code as a shell gives it, or return early when told to stop."""
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == child:
            code = os.waitstatus_to_exitcode(status)
            return code if code >= 0 else 128 - code
        if pid:
            continue
        if 0 in select.select([0, woken], [], [])[0] or set(os.read(woken, 64)) != {signal.SIGCHLD}:
            return 128 + signal.SIGKILL


def main(cgroup: str, stdin: str, stdout: str, *command: str) -> int:
    _prctl(_SET_CHILD_SUBREAPER, 1)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    child = os.fork()
    if not child:
        _become(cgroup, stdin, stdout, list(command))
    _close(stdin, stdout)
    try:  # noqa: SIM105
        os.setpgid(child, child)  # The child does so too, but may not have yet when it is ended.
    except OSError:
        pass
    code = _wait(child, woken)
    send([-child], signal.SIGKILL)
    while True:
        send(descendants(os.getpid()), signal.SIGKILL)
        try:
            os.waitpid(-1, 0)
        except ChildProcessError:
            return code


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
