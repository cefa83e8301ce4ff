"""What can stop a referee. None of these is a bot's doing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb

ANYTHING = (Exception, SystemExit)
"""What a game's code can raise."""


class RefereeError(Exception):
    """Its message is meant for the user."""


class ListenError(RefereeError):
    """The address cannot be listened on."""


class DamagedRecord(RefereeError):
    """A stored game that the rules do not allow."""


class GameError(RefereeError):
    """A game is not installed, or has done something that no game may."""


class BadRules(RefereeError):
    """The game cannot be played with these options or seats."""


class Misdeal(Exception):
    """What a game did wrong, in words that follow its name."""


def blame(game: str, error: BaseException) -> GameError:
    """Turn whatever a game's own code raised into an error that names the game."""
    if isinstance(error, GameError):
        return error
    cause = str(error)
    if not isinstance(error, Misdeal):
        frame = extract_tb(error.__traceback__)[-1]
        where = f"{Path(frame.filename).name}, line {frame.lineno}, in {frame.name}"
        cause = f"it raised {type(error).__name__}: {cause[:300]} ({where})"
    return GameError(f"the game {game!r} is at fault, and no bot is: {cause}")


@contextmanager
def blaming(game: str) -> Iterator[None]:
    """Blame the game for any error in this block. Use it only where speed does not matter."""
    try:
        yield
    except ANYTHING as error:
        raise blame(game, error) from None
