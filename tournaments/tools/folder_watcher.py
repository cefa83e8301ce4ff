"""Notices what a bot writes to its own folder, which is read-only in the sandbox."""

import os
from contextlib import suppress
from pathlib import Path

from tournaments.bots.source import MAX_FILES

_IGNORED = {"__pycache__", ".git", ".hg", ".venv", "node_modules"}


class FolderWatcher:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._before = self._survey()

    def _survey(self) -> dict[Path, tuple[int, object]] | None:
        """Return each file's time and size, and each folder's time and names.

        None if there are many.
        """
        ours = set()
        for stream in (1, 2):  # As in `croupier check . > report.txt`.
            with suppress(OSError):
                ours.add(os.fstat(stream)[1:3])
        found: dict[Path, tuple[int, object]] = {}
        for place, folders, files in os.walk(self._folder):
            for name in (".", *files):
                with suppress(OSError):
                    if (status := os.lstat(path := Path(place, name)))[1:3] not in ours:
                        content = {*folders, *files} if name == "." else status.st_size
                        found[path] = status.st_mtime_ns, content
            folders[:] = [name for name in folders if name not in _IGNORED]
            if len(found) > MAX_FILES:
                return None
        return found

    def written(self) -> list[str]:
        """Return what has been written since this watcher was made.

        A folder is listed if a file came and went in it.
        """
        before, now = self._before, self._survey()
        if before is None or now is None:
            return []

        def changed(path: Path) -> bool:
            old, new = before.get(path), now.get(path)
            listed = old and new and isinstance(old[1], set) and old[1] != new[1]
            return old != new and not listed

        paths = filter(changed, sorted(before.keys() | now.keys()))
        return [f"{path.relative_to(self._folder)}{'/' * path.is_dir()}" for path in paths]
