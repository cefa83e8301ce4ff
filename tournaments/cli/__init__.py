"""The `croupier` command."""

import signal
import sys
from collections.abc import Sequence

from tournaments.cli import streams
from tournaments.cli.menu import make_command
from tournaments.cli.outcome import exit_code
from tournaments.model.errors import Interrupted


def _interrupt(number: int, _frame: object) -> None:
    raise Interrupted(number)


def main(argv: Sequence[str] | None = None) -> int:
    streams.make_safe()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _interrupt)
    return dispatch(sys.argv[1:] if argv is None else argv)


def dispatch(words: Sequence[str]) -> int:
    """Carry out one command, and give its exit code."""
    return exit_code(lambda: make_command().main(words, "croupier", standalone_mode=False))
