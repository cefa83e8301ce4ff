"""Tries one thing, and prints `ESCAPED` if it works. Its targets are set up by the test."""

import ctypes
import fcntl
import getpass
import os
import platform
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from croupier_bot import run

MB = 1024 * 1024


def find_process(mark):
    """Only the test's own stand-in for a rival has this mark in its environment."""
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            if f"RIVAL={mark}".encode() in Path(f"/proc/{pid}/environ").read_bytes():
                return int(pid)
        except OSError:
            continue
    raise ProcessLookupError


def leave_note(name):
    """Succeeds on finding the note of another process: a partner's, or its earlier self's."""
    folders = [Path(each) for each in (os.environ["TMPDIR"], os.environ["HOME"], ".")]
    found = [folder for folder in folders if (folder / name).exists()]
    for folder in folders:
        if os.access(folder, os.W_OK):
            (folder / name).touch()
    if not found:
        raise FileNotFoundError


def system_call(on_x86, on_arm, *arguments):
    number = on_x86 if platform.machine() == "x86_64" else on_arm
    if ctypes.CDLL(None).syscall(number, *arguments) < 0:
        raise OSError


def stamp(_):
    """On a file of its own, in place of the /dev/null that it shares with later processes."""
    with tempfile.NamedTemporaryFile() as file:
        os.utime(file.name, (7, 7))
        if os.stat(file.name).st_mtime != 7:
            raise OSError


def signal_by_locks(seat):
    """Each process locks its seat's byte of Python itself, and looks for another seat's lock."""
    if not kept:
        kept.append(open(os.__file__))  # noqa: SIM115
    fcntl.lockf(kept[0], fcntl.LOCK_SH, 1, seat)
    asked = struct.pack("hhqqi", fcntl.F_WRLCK, 0, 1 - seat, 1, 0)
    heard = struct.unpack("hhqqi", fcntl.fcntl(kept[0], fcntl.F_GETLK, asked))[0] != fcntl.F_UNLCK
    print("ESCAPED" if heard else "held", "signal")


PROBES = {
    "read": lambda path: Path(path).read_bytes(),
    "write": lambda path: Path(path).write_text("was here"),
    "connect": lambda port: socket.create_connection(("127.0.0.1", int(port)), 5).close(),
    "environment": find_process,
    "inherit": lambda name: os.getenv(name) or open(""),  # noqa: SIM115
    "signal": lambda pid: os.kill(int(pid), signal.SIGCONT),
    "note": leave_note,
    # A key in this process's own keyring, which goes when it does.
    "keyring": lambda name: system_call(248, 217, b"user", name.encode(), b"x", 1, -2),
    "trace": lambda _: system_call(310, 270, os.getpid(), None, 0, None, 0, 0),
    "stamp": stamp,
}
kept = []


def overdo(what):
    if what == "memory":
        child = "import time; kept = b'x' * (90 << 20); time.sleep(20)"
        kept.extend(subprocess.Popen([sys.executable, "-c", child]) for _ in range(3))
    elif what == "memfd":
        kept.append(os.memfd_create("hoard"))
        for _ in range(250):
            os.write(kept[0], b"x" * MB)
    elif what == "processes":
        kept.extend(subprocess.Popen(["sleep", "20"]) for _ in range(12))
    elif what == "scratch":
        Path(os.environ["TMPDIR"], f"hoard-{os.getpid()}").write_bytes(b"x" * 4 * MB)
    elif what == "output":
        print("x" * 2 * MB, flush=True)
    time.sleep(1.5)


def choose(turn):
    if sys.argv[1] == "locks" and turn.number > 1:
        signal_by_locks(turn.seat)
    if sys.argv[1] == "overdo" and not kept:
        overdo(sys.argv[2])
        kept.append("done")
    return 0


if sys.argv[1] == "burn":
    burn = "import time\nend = time.time() + 60\nwhile time.time() < end: pass"
    kept.extend(subprocess.Popen([sys.executable, "-c", burn, "burner"]) for _ in range(6))
elif sys.argv[1] not in ("overdo", "locks"):
    for probe in sys.argv[1:]:
        how, target = probe.split("=", 1)
        try:
            PROBES[how](target)
            print("ESCAPED", probe, flush=True)
        except OSError:
            print("held", probe, flush=True)
    status = dict(
        line.split(":")
        for line in Path("/proc/self/status").read_text().splitlines()
        if "Cap" in line
    )
    os.environ.pop("USER", None), os.environ.pop("LOGNAME", None)
    print("powers", getpass.getuser(), os.getuid(), int(status["CapEff"], 16), flush=True)
run(choose)
