"""Starts bots for a referee, and keeps what they print."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeVar

import trio

from referee.engine.records import LogTag, Output
from referee.service.link import Running
from tournaments.model.bots import Bot
from tournaments.model.output import Printed
from tournaments.model.setup import Setup

T = TypeVar("T")


class Launcher:
    """It is the `BotHost` of one referee."""

    def __init__(self, nursery: trio.Nursery, setup: Setup, shared: Sequence[object]) -> None:
        self.nursery, self.setup, self._shared = nursery, setup, shared
        self._output: dict[str, Printed] = defaultdict(Printed)
        self.bots: dict[str, Bot] = {}

    async def __call__(self, name: str, variables: Mapping[str, str], /) -> Running:
        return await self.bots[name].start(self, variables)

    def shared(self, kind: type[T]) -> T:
        return next(each for each in self._shared if isinstance(each, kind))

    def keep_output(self, bot: str, data: bytes, moment: LogTag | None) -> None:
        self._output[bot].add(data, moment)

    def take_output(self) -> list[Output]:
        """Return what each bot has printed since the last call."""
        taken, self._output = self._output, defaultdict(Printed)
        return [printed.as_output(name) for name, printed in taken.items()]
