"""Turns whatever ends a command into one message and an exit code."""

import sys
from collections.abc import Callable
from contextlib import suppress

import typer

from referee.errors import RefereeError
from tournaments.model.errors import CTRL_C, Failure, Interrupted, first_cause
from tournaments.model.text import harmless


def exit_code(command: Callable[[], int | None]) -> int:
    try:
        code = command()
        _flush()
    except BaseException as error:
        message, code = _explain(first_cause(error))
        with suppress(OSError):
            _flush()
        print(f"croupier: {harmless(message)}", file=sys.stderr)
    return code or 0


def _flush() -> None:
    try:
        if not sys.stdout.closed:
            sys.stdout.flush()
    except OSError:
        with suppress(OSError):  # Python would try again as it exits, and complain itself.
            sys.stdout.close()
        raise


def _explain(error: BaseException) -> tuple[str, int]:
    match error:
        case Interrupted():
            return str(error), 128 + error.number
        case KeyboardInterrupt():
            return "Stopped.", 128 + CTRL_C
        case Failure():
            return str(error), error.exit_code
        case RefereeError():
            return str(error), 2
        case typer.TyperException():
            command = getattr(getattr(error, "ctx", None), "command_path", "croupier")
            problem = error.format_message()[:500].replace("a valid int range", "a whole number")
            return f"{problem}\nSee `{command} --help`.", 2
        case OSError() if error.filename:
            return f"{error.filename}: {error.strerror}", 2
        case OSError():
            return str(error), 1
    raise error
