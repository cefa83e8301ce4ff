"""Covers the parts of a sandbox's /proc that describe the whole machine.

Any figure there that one bot can raise, such as the count of threads, is a message to another.
"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from tournaments.platform.linux import landlock

_COPIED = ("cpuinfo", "loadavg", "meminfo", "stat", "uptime", "vmstat")
"""Runtimes need these, so each is a copy from when the referee started."""
_CONSTANT = (
    *("bus", "cmdline", "config.gz", "consoles", "devices", "dma", "execdomains", "filesystems"),
    *("iomem", "ioports", "kallsyms", "misc", "mtrr", "partitions", "version"),
)


def covers(folder: Path) -> list[str]:
    """Return bubblewrap's options.

    What they show in place of the real files is written to `folder`.
    """
    (empty_file := folder / "empty").touch()
    (empty_folder := folder / "nothing").mkdir()
    words = []
    for entry in os.scandir("/proc"):
        if entry.name.isdigit() or entry.is_symlink() or entry.name in _CONSTANT:
            continue
        cover = empty_folder if entry.is_dir() else empty_file
        if entry.name in _COPIED:
            (cover := folder / entry.name).write_bytes(Path(entry).read_bytes())
        words += ["--ro-bind", str(cover), entry.path]
    return words


def without_proc(argv: Sequence[str]) -> list[str]:
    """Return the command, made unable to read even its own entries in /proc if the kernel can do
    that.
    """
    if not landlock.is_possible():
        return list(argv)
    allowed = ":".join(f"/proc/{name}" for name in _COPIED)
    return [sys.executable, "-I", "-S", landlock.__file__, allowed, *argv]
