"""Shows how a run is going: a bar on a terminal, and plain lines elsewhere."""

import shutil
import sys
import time

from referee.records import Record
from tournaments.model.text import harmless


def say(line: str) -> None:
    """Progress and warnings go to stderr, so that stdout holds only results."""
    print(harmless(line), file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


class Progress:
    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._interval = 0.1 if self._live else 5.0
        self._shown = ""
        self._began = self._due = 0.0
        self.done = self.total = self.played = self.moves = 0

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")

    def say(self, line: str) -> None:
        shown = self._shown
        self._draw("")
        say(line)
        self._draw(shown)

    def begin(self, stored: int, total: int) -> None:
        self.done, self.total, self._began = stored, total, time.monotonic()
        if stored:
            self.say(f"Resuming: {stored:,} of {total:,} games are already stored.")
        self._draw("Starting the bots")

    def game(self, record: Record) -> bool:
        self.done, self.played = self.done + 1, self.played + 1
        self.moves += len(record.moves)
        if (now := time.monotonic()) >= self._due:
            self._due = now + self._interval
            if self._live:
                self._draw(self.status())
            else:
                self._interval = min(self._interval * 1.2, 60)
                say(self.status())
        return False

    @property
    def elapsed(self) -> float:
        return max(time.monotonic() - self._began, 1e-3)

    def status(self) -> str:
        rate = self.played / self.elapsed
        line = f"{self.done:,}/{self.total:,} games"
        if self.played > 1:
            left = duration((self.total - self.done) / rate)
            line += f", {rate:,.{0 if rate > 10 else 2}f} games/s, {left} left"
        filled = 24 * self.done // self.total
        return f"{'█' * filled}{'░' * (24 - filled)} {line}" if self._live else line

    def _draw(self, line: str) -> None:
        if self._live and (line or self._shown):
            fitted = harmless(line)[: shutil.get_terminal_size().columns - 1]
            print(f"\r{fitted}\x1b[K", end="", file=sys.stderr, flush=True)
            self._shown = line
