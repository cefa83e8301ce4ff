"""The interface of every executor."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TypeAlias

from referee.engine.records import Notice, Output, Record, Report
from tournaments.execution.executors.chunks import ChunkLimits
from tournaments.schedules.schedule import BlockSet

OnRecord: TypeAlias = Callable[[Record], None]
OnNews: TypeAlias = Callable[[Notice | Output], None]
"""It is given what belongs to a bot, and not to any one game: notices, and what it prints."""


def ignore(_news: object) -> None:
    """Drop news or a record that nobody needs."""


def pass_on(on_record: OnRecord, on_news: OnNews, reports: Iterable[Report]) -> None:
    """Give each report from another process to the callback for its kind."""
    for report in reports:
        if isinstance(report, Record):
            on_record(report)
        else:
            on_news(report)


class Executor(ABC):
    """It plays blocks. Every executor gives the same records for the same blocks and bots."""

    chunk_limits = ChunkLimits()

    @abstractmethod
    async def play(self, blocks: BlockSet, on_record: OnRecord) -> None:
        """Return when every match is over. Each match's games are given in order, once each.

        The bots' processes stay alive for the next call.
        """

    @abstractmethod
    async def stop_bots(self) -> None:
        """End every idle bot process politely, and wait until they are gone."""
