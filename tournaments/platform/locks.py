"""Locks on folders, which the kernel drops however their holder ends."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

LOCK_FILE = ".croupier-lock"
"""Windows cannot lock a folder, so this is in it for as long as it is locked."""


@contextmanager
def locked(folder: Path, shared: bool = False) -> Iterator[bool]:
    """Yield whether the folder's lock was had. Only a shared lock is waited for."""
    with ExitStack() as held:
        yield _take(folder, shared, held)


if sys.platform == "win32":
    import msvcrt

    def _take(folder: Path, shared: bool, held: ExitStack) -> bool:
        assert not shared, "only a contest shares a lock, and a contest needs the sandbox"
        try:
            handle = os.open(folder / LOCK_FILE, os.O_RDWR | os.O_CREAT | os.O_TEMPORARY)
            held.callback(os.close, handle)
            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            if LOCK_FILE not in os.listdir(folder):
                raise
            return False
        return True

else:
    import fcntl

    def _take(folder: Path, shared: bool, held: ExitStack) -> bool:
        held.callback(os.close, handle := os.open(folder, os.O_RDONLY))
        try:
            fcntl.flock(handle, fcntl.LOCK_SH if shared else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
