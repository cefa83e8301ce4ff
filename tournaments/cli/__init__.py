"""The `croupier` command."""

import sys
from collections.abc import Sequence

from tournaments.cli import streams
from tournaments.cli.menu import make_command
from tournaments.cli.outcome import exit_code
from tournaments.model.errors import Interrupted
from tournaments.platform.signals import on_request_to_stop


def _interrupt(number: int) -> None:
    raise Interrupted(number)


def main(argv: Sequence[str] | None = None) -> int:
    streams.make_safe()
    on_request_to_stop(_interrupt)
    return dispatch(sys.argv[1:] if argv is None else argv)


def dispatch(words: Sequence[str]) -> int:
    """Carry out one command, and give its exit code."""
    return exit_code(lambda: make_command().main(words, "croupier", standalone_mode=False))
