"""A store's one writer. While play goes on, it works on a thread, a transaction at a time."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import trio

from referee.engine.records import Output, Record
from tournaments.model.stretches import Stretch
from tournaments.store import database
from tournaments.store.editor import Editor
from tournaments.store.rows import Row, to_row

E = TypeVar("E", bound=Editor)
T = TypeVar("T")

COMMIT_EVERY = 0.1
"""The seconds between commits. Games that end together are written together."""
_ONE_TRY = 0.5


class Reveal(NamedTuple):
    """A block that is a stretch by itself is over."""

    block: int


class Timed(NamedTuple):
    """How far a tournament has come that the clock ends."""

    rounds: int
    seconds: float


News: TypeAlias = Output | Stretch | Reveal | Timed


class Writer(Generic[E]):
    def __init__(self, store: E, connection: sqlite3.Connection) -> None:
        self.store, self._db = store, connection
        """The store may be read from here, but not while a change is under way."""
        self._per_match = store.per_match
        self._thread = trio.CapacityLimiter(1)
        self._pending: list[Row | News] = []
        self.is_behind = False
        """Whether the latest commit of what was added failed."""

    def add(self, news: Record | News) -> None:
        """It is kept until a commit succeeds, and nothing later is written without it."""
        self._pending.append(to_row(news, self._per_match) if isinstance(news, Record) else news)

    def change_now(self, edit: Callable[[E], T], patience: float = database.PATIENCE) -> T:
        """Make a change in one transaction.

        It blocks, so it is for before and after the event loop.
        """
        with database.explained(self.store.path), self._db:
            self._db.execute(f"PRAGMA busy_timeout = {patience * 1000:.0f}")
            self._db.execute("BEGIN IMMEDIATE")
            return edit(self.store)

    async def change(self, edit: Callable[[E], T]) -> T:
        return await self._off_the_loop(partial(self.change_now, edit))

    def flush(self, patience: float = database.PATIENCE) -> None:
        if batch := self._pending.copy():
            try:
                self.change_now(partial(_write, batch), patience)
            except Exception:
                self.is_behind = True
                raise
            del self._pending[: len(batch)]
            self.is_behind = False

    async def keep_flushing(self, waiting: Callable[[database.Busy], None]) -> None:
        """Keep committing what has been added.

        Another program's lock is outwaited. Any other failure is raised.
        """
        while True:
            await trio.sleep(COMMIT_EVERY)
            try:
                if self._pending:
                    await self._off_the_loop(self.flush)
            except database.Busy as busy:
                waiting(busy)

    async def _off_the_loop(self, work: Callable[[float], T]) -> T:
        """Run some work on the writer's thread.

        A thread cannot be cancelled, so it waits for a lock only briefly at a time.
        """
        deadline = trio.current_time() + database.PATIENCE
        while True:
            try:
                return await trio.to_thread.run_sync(work, _ONE_TRY, limiter=self._thread)
            except database.Busy:
                if trio.current_time() > deadline:
                    raise


def _write(batch: list[Row | News], store: Editor) -> None:
    store.add_stretches([each for each in batch if isinstance(each, Stretch)])
    for timed in [each for each in batch if isinstance(each, Timed)][-1:]:
        store.set_rounds_so_far(*timed)
    store.add_games([each for each in batch if isinstance(each, Row)])
    store.add_output([each for each in batch if isinstance(each, Output)])
    store.reveal_blocks([each.block for each in batch if isinstance(each, Reveal)])


@contextmanager
def open_writer(path: Path, kind: type[E]) -> Iterator[Writer[E]]:
    """It brings an older store up to date. Whatever is pending at the end is written."""
    with database.held_open(path) as connection:
        writer = Writer(kind(path, connection), connection)
        try:
            yield writer
        finally:
            writer.flush()
