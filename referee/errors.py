"""What can stop a referee. None of these is a bot's doing."""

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


class blaming:  # It reads as a function does, and is several times as quick as a generator.
    """Blame the game for any error in this block."""

    def __init__(self, game: str) -> None:
        self._game = game

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, ANYTHING):
            raise blame(self._game, error) from None
