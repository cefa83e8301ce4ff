"""Errors that are shown to the user as one message, with no traceback."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, Self, TypeVar, cast

CTRL_C = 2
"""The number of its signal, on every system."""
T = TypeVar("T")

SAFE_TO_RESUME = "The games stored so far are safe: run the same command to resume."


class Failure(Exception):
    """Something outside the input went wrong, such as a full disk."""

    exit_code = 1


class InputError(Failure):
    """A file, folder or argument that cannot be used."""

    exit_code = 2


class DiskFull(Failure):
    """A job failed for want of room, which is not the fault of the bot that it was for."""


class BudgetSpent(Failure):
    """The language models have used all that the tournament may spend."""

    exit_code = 3


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, or a signal that a command takes for it."""

    def __init__(self, number: int, message: str = "Stopped.") -> None:
        super().__init__(message)
        self.number = number

    @classmethod
    def saying(cls, message: str, stop: KeyboardInterrupt) -> Self:
        return cls(stop.number if isinstance(stop, Interrupted) else CTRL_C, message)


class Problems:
    """Gathers input errors, and raises them as one at the end of its block."""

    MOST = 100

    def __init__(self) -> None:
        self.found: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, InputError):
            self.add(error)
        elif error:
            return
        if self.found:
            raise SeveralProblems(self.found) from None

    def add(self, error: InputError) -> None:
        self.found += error.messages if isinstance(error, SeveralProblems) else [str(error)]

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Note any error in this block, and go on after it."""
        try:
            yield
        except InputError as error:
            self.add(error)

    def read(self, reader: Callable[..., T], *arguments: object) -> T | None:
        with self.noted():
            return reader(*arguments)
        return None


class Question(InputError):
    """The input looks like a slip, so someone must confirm it."""

    def __str__(self) -> str:
        return f"{self.args[0]} Nothing has been changed. To go on, add --yes."


class SeveralProblems(InputError):
    def __init__(self, messages: list[str]) -> None:
        super().__init__(messages)
        self.messages = list(dict.fromkeys(messages))

    def __str__(self) -> str:
        count = len(self.messages)
        if count == 1:
            return self.messages[0]
        shown = ["- " + each.replace("\n", "\n  ") for each in self.messages[: Problems.MOST]]
        more = f" The first {Problems.MOST}:" if count > Problems.MOST else ""
        return "\n".join([f"there are {count:,} problems.{more}", *shown])


def missing_extra(need: str, extra: str) -> InputError:
    """Return the error for a feature whose packages are not installed."""
    return InputError(f"{need}. In Croupier's folder: pip install '.[{extra}]'")


def check_range(name: str, value: Any, low: float, high: float) -> None:
    """Raise `InputError` unless an argument is in its range.

    A whole `low` asks for a whole number.
    """
    whole = isinstance(low, int)
    if not (isinstance(value, Integral if whole else Real) and low <= cast(float, value) <= high):
        wanted = f"a {'whole ' * whole}number from {low:,.13g} to {high:,.13g}"
        raise InputError(f"{name} must be {wanted}, not {value!r:.40}")


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return the nearest valid choice, or else a list of them."""
    known = list(choices)
    if nearest := get_close_matches(word[:100], known, n=1, cutoff=0.6):
        return f"Did you mean {nearest[0]!r}?"
    more = ", …" if len(known) > 20 else ""
    return f"The choices are: {', '.join(known[:20])}{more}." if known else "There are none."


def first_cause(error: BaseException) -> BaseException:
    """Return the error behind a group of them, as trio's nurseries raise."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
