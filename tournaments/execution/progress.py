"""Follows a run, and tells a callback how it is going."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from referee.engine.records import Record
from tournaments.execution.event_loop import on_callers_thread
from tournaments.llm.calls import Ledger
from tournaments.model.sizes import total_games
from tournaments.model.text import duration, roughly
from tournaments.model.tournament import Tournament

INTERVAL = 0.1
GAMES_A_SECOND = 150
"""The usual pace of one core, in games of 75 moves among bots that take no time."""
ESTIMATE_AFTER = 15
_LONGEST_GUESS = 600
"""If more seconds than this are left, they are shown only when the pace has settled."""
LONG = 4 * 3600
_WAY_OUT = (
    'To end sooner, set `duration`, as in duration = "30m", or lower `rounds`, and choose a new '
    "--out folder."
)


def warning_if_long(tournament: Tournament, jobs: int) -> str:
    """Return a warning if the schedule is long whatever its bots are."""
    seconds = total_games(tournament.setup) / GAMES_A_SECOND / jobs
    if tournament.duration or seconds < LONG / 4:
        return ""
    return (
        f"Warning: on this machine that will take about {roughly(seconds)} if the bots take no "
        f"time to think, and days if they do. {_WAY_OUT}"
    )


@dataclass(frozen=True)
class Progress:
    """How far a run has got."""

    done: int
    """How many games are over."""
    total: int
    """The most games that there can be. It falls as the rules end matches early."""
    seconds: float
    """The time since play began."""
    status: str
    """One line, such as `120/480 games, 95 games/s, 0:04 left`."""
    note: str = ""
    """News that is told once, such as the commitment or a bot's first fault."""


class Pace:
    """Games a second, without the first seconds: bots are starting, and batches are still small."""

    def __init__(self, seconds: float) -> None:
        """The first game has ended after these."""
        self._first = self._settled = seconds, 1
        # A field that is slow to start is as slow to fill its batches.
        self._settling = min(max(seconds, ESTIMATE_AFTER), 8 * ESTIMATE_AFTER)
        self.rate = 0.0
        """Nothing, until it can be told."""

    def note(self, seconds: float, games: int) -> None:
        if seconds - self._first[0] < self._settling:
            self._settled = seconds, games
        elif seconds - self._first[0] > 2 * self._settling and games > 4:
            # A cluster's games come in bursts, and the later seconds may hold hardly any.
            marks = (self._first, self._settled)
            self.rate = max((games - then) / (seconds - since) for since, then in marks)


class ProgressTracker:
    def __init__(
        self, callback: Callable[[Progress], None] | None, is_official: bool = True
    ) -> None:
        self._callback = callback or (lambda _: None)
        self.is_official = is_official
        """Whether anyone may want to verify the run. If so, its plan and commitment are said."""
        self._began, self._due = time.monotonic(), 0.0
        self.done = self.total = self.played = self.moves = 0
        self._longest_match = self._spared = self._replayed = 0
        self.to_replay = 0
        """The stored games of unfinished matches, which their bots must be asked again."""
        self._time: float | None = None
        self._pace: Pace | None = None
        self.ledger: Ledger | None = None

    def say(self, note: str) -> None:
        on_callers_thread(partial(self._callback, self._now(note)))

    def begin(
        self, stored: int, total: int, longest_match: int, seconds: float | None = None
    ) -> None:
        """`seconds` are left, if the clock ends it."""
        self._longest_match, self._time = longest_match, seconds
        self.done, self.total, self._began = stored, total, time.monotonic()
        self.say(f"Resuming: {stored:,} of {total:,} games are already stored." if stored else "")

    def game(self, record: Record) -> None:
        self.done, self.played = self.done + 1, self.played + 1
        self.moves += len(record.moves)
        if record.ends_match:
            self.total -= self._longest_match - record.number
            self._spared += self._longest_match - record.number
        self.total = max(self.total, self.done)  # A level tie of a knock-out adds games.
        if self._time is not None:
            expected = self.played * self._time / self.seconds
            self.total = self.done + max(round(expected) - self.played, 1)
        else:
            self._estimate()
        self._tell_if_due()

    def replayed(self) -> None:
        """The bots of a resumed match have been asked one more of its stored games."""
        self._replayed += 1
        self._tell_if_due()

    def _tell_if_due(self) -> None:
        if time.monotonic() >= self._due or self.done == self.total:
            self._due = math.inf  # A slow callback is told less often, and never falls behind.
            on_callers_thread(partial(self._tick, self._now()))

    def _estimate(self) -> None:
        """It is said once, as soon as there is a pace."""
        pace = self._pace = self._pace or Pace(self.seconds)
        said = pace.rate
        pace.note(self.seconds, self.played + self._spared)
        if pace.rate and not said:
            left = (self.total - self.done) / pace.rate
            if left > LONG:
                self.say(f"Warning: at this pace it will take about {roughly(left)}. {_WAY_OUT}")
            elif left > 60:
                self.say(f"At this pace it will take about {roughly(left)} more.")

    def _tick(self, progress: Progress) -> None:
        self._callback(progress)
        self._due = time.monotonic() + INTERVAL

    def _now(self, note: str = "") -> Progress:
        if self._replayed and (self._replayed < self.to_replay or not self.played):
            status = (
                f"{self.done:,}/{self.total:,} games. Reminding the bots of the unfinished "
                f"matches: {self._replayed:,}/{self.to_replay:,} games"
            )
        elif self.played:
            status = self.status()
        else:
            status = "Starting the bots" if self.done < self.total else ""
        if self.ledger and self.ledger.spent.tokens:
            status += f", {self.ledger.spent}"
        return Progress(self.done, self.total, self.seconds, status, note)

    @property
    def seconds(self) -> float:
        return max(time.monotonic() - self._began, 1e-3)

    def status(self) -> str:
        line, rate = f"{self.done:,}/{self.total:,} games", self.played / self.seconds
        if self._time is not None:
            return f"{self.done:,} games, {duration(max(self._time - self.seconds, 0))} left"
        if self.played > 1:
            settled = self._pace.rate if self._pace else 0
            left = (self.total - self.done) / (settled or rate + self._spared / self.seconds)
            line += f", {rate:,.{0 if rate > 10 else 2}f} games/s"
            if settled or left < _LONGEST_GUESS:
                line += f", {duration(left)} left"
        return line
