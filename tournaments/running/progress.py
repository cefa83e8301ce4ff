"""Follows a run, and tells a callback how it is going."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from referee.records import Record
from tournaments.model.text import duration
from tournaments.running.blocking import on_callers_thread

INTERVAL = 0.1


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    """Games. The total is the most that there can be, and falls as the rules end matches early."""
    seconds: float
    status: str
    """One line, such as `120/480 games, 95 games/s, 0:04 left`."""
    note: str = ""
    """News that is told once, such as the commitment or a bot's first fault."""


class Tracker:
    def __init__(self, callback: Callable[[Progress], None] | None) -> None:
        self._callback = callback or (lambda _: None)
        self._began, self._due = time.monotonic(), 0.0
        self.done = self.total = self.played = self.moves = 0
        self._longest_match = self._spared = 0

    def say(self, note: str) -> None:
        on_callers_thread(partial(self._callback, self._now(note)))

    def begin(self, stored: int, total: int, longest_match: int) -> None:
        self._longest_match = longest_match
        self.done, self.total, self._began = stored, total, time.monotonic()
        self.say(f"Resuming: {stored:,} of {total:,} games are already stored." if stored else "")

    def game(self, record: Record) -> bool:
        """True to end the run here."""
        self.done, self.played = self.done + 1, self.played + 1
        self.moves += len(record.moves)
        if record.ends_match:
            self.total -= self._longest_match - record.number
            self._spared += self._longest_match - record.number
        if time.monotonic() >= self._due or self.done == self.total:
            self._due = math.inf  # A slow callback is told less often, and never falls behind.
            on_callers_thread(partial(self._tick, self._now()))
        return False

    def _tick(self, progress: Progress) -> None:
        self._callback(progress)
        self._due = time.monotonic() + INTERVAL

    def _now(self, note: str = "") -> Progress:
        status = self.status() if self.played else "Starting the bots" * (self.done < self.total)
        return Progress(self.done, self.total, self.seconds, status, note)

    @property
    def seconds(self) -> float:
        return max(time.monotonic() - self._began, 1e-3)

    def status(self) -> str:
        line, rate = f"{self.done:,}/{self.total:,} games", self.played / self.seconds
        if self.played > 1:
            left = duration((self.total - self.done) / (rate + self._spared / self.seconds))
            line += f", {rate:,.{0 if rate > 10 else 2}f} games/s, {left} left"
        return line
