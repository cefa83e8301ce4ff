"""Shows how a run is going: a bar on a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tournaments.cli.streams import say
from tournaments.execution.progress import Progress
from tournaments.model.text import harmless


@contextmanager
def shown(bar: bool = True) -> Iterator[Callable[[Progress], None]]:
    """`bar` is false where the end is not known."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def show(progress: Progress) -> None:
        if progress.note:
            live.console.print(Text(harmless(progress.note)), soft_wrap=True)
        line = Table.grid(padding=(0, 1))
        gauge = [ProgressBar(progress.total, progress.done, 24)] * (bar and progress.total > 0)
        line.add_row(*gauge, Text(harmless(progress.status), no_wrap=True, overflow="crop"))
        live.update(line, refresh=True)

    console = Console(stderr=True, force_terminal=True)
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        console.show_cursor()  # It would stay hidden after `kill -9`.
        yield show


class _Lines:
    """Ever less often, so that a long run leaves a short log."""

    def __init__(self) -> None:
        self._interval, self._due = 5.0, 0.0
        self._first_status: str | None = None
        """It is not worth a line, since it says only that the run has begun."""

    def __call__(self, progress: Progress) -> None:
        if progress.note:
            say(progress.note)
        elif self._first_status not in (None, progress.status) and time.monotonic() >= self._due:
            self._due, self._interval = (
                time.monotonic() + self._interval,
                min(self._interval * 1.2, 60),
            )
            say(progress.status)
        if progress.total and self._first_status is None:
            self._first_status = progress.status
