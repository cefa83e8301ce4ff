"""Notices that a bot has been edited while it plays, since one rating must be of one program."""

import os
from pathlib import Path

from tournaments.bots.detection import is_source
from tournaments.bots.source import hash_of_files, program_files
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError


class ChangeGuard:
    """What a bot's files were when its first process started."""

    def __init__(self, bot: BotSpec, confined: bool) -> None:
        self._bot = bot
        # What has been unpacked or built is not what its author edits.
        files = [] if bot.source or bot.build else program_files(bot)
        # Outside the sandbox a bot can write its own notes, so only its code is watched.
        self._files = [path for path in files if confined or is_source(path.name)]
        self._stamps = list(map(_stamp, self._files))
        self._hash = hash_of_files(bot, self._files)

    def check(self) -> None:
        """Raise `InputError` if a process that started now would be another program."""
        stamps = list(map(_stamp, self._files))
        pairs = zip(self._files, stamps, self._stamps, strict=True)
        changed = [path for path, now, before in pairs if now != before]
        if changed and (None in stamps or hash_of_files(self._bot, self._files) != self._hash):
            raise InputError(
                f"{changed[0]} changed while {self._bot.name} was playing, so its results would "
                "be of two programs. Put the file back to go on, or start a new run."
            )
        self._stamps = stamps


def _stamp(path: Path) -> tuple[int, int] | None:
    if not os.path.lexists(path):
        return None
    status = path.lstat()
    return status.st_mtime_ns, status.st_size
