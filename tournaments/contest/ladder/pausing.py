"""The ladder stops while a final is played, by two locks on folders of the contest.

An entrant's process on the ladder could otherwise carry a deal from one rotation of the final to
the next, and the ladder could remove a build that the final is using.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from tournaments.platform.locks import locked


def _lock(folder: Path, name: str, shared: bool = False) -> AbstractContextManager[bool]:
    place = folder / "bots" / name
    place.mkdir(parents=True, exist_ok=True)
    return locked(place, shared)


def is_requested(folder: Path) -> bool:
    with _lock(folder, "pause") as free:
        return not free


def ladder_in_play(folder: Path) -> AbstractContextManager[bool]:
    """Try for the lock that lets the ladder play.

    The ladder holds this whenever it has a process.
    """
    return _lock(folder, "ladder")


@contextmanager
def paused(folder: Path, say: Callable[[str], None]) -> Iterator[None]:
    with _lock(folder, "pause", shared=True):
        with ladder_in_play(folder) as free:
            if not free:
                say("The ladder rests during the final. Waiting for its open blocks to end.")
        with _lock(folder, "ladder", shared=True):
            yield
