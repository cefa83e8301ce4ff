"""The `croupier` command. Each command's module is imported only when it is used."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from referee.errors import RefereeError
from tournaments.cli import streams
from tournaments.cli.parser import make_parser
from tournaments.model.errors import Failure, first_cause
from tournaments.model.text import harmless


def main(argv: Sequence[str] | None = None) -> int:
    streams.make_safe()
    arguments = make_parser().parse_args(argv)
    module, function = arguments.handler.split(":")
    try:
        code = getattr(import_module(f"tournaments.cli.{module}"), function)(arguments)
        sys.stdout.flush()
    except BaseException as error:
        return _explain(first_cause(error))
    return int(code or 0)


def _explain(error: BaseException) -> int:
    if isinstance(error, KeyboardInterrupt):
        message, code = "Stopped.", 130
    elif isinstance(error, Failure):
        message, code = str(error), error.exit_code
    elif isinstance(error, RefereeError):
        message, code = str(error), 2
    elif isinstance(error, OSError):
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        code = 2 if error.filename else 1
    else:
        raise error
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):  # Python would try again as it exits, and print its own complaint.
            sys.stdout.close()
    print(f"croupier: {harmless(message)}", file=sys.stderr)
    return code
