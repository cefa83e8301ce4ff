"""Keeps what a bot prints from its author until the games that it could tell of are over."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from referee.engine.records import Output, Record
from tournaments.model.output import Printed
from tournaments.model.stretches import Stretch
from tournaments.store.writer import News, Reveal


@dataclass
class _Held:
    news: Output | Reveal
    blocks: set[int]
    """It is passed on when none of these is open."""


class DelayedOutput:
    """Stands between the ladder and the store's writer."""

    def __init__(self, write: Callable[[Record | News], None], last_block: int = 0) -> None:
        self.last_block = last_block
        self._write = write
        self._open: dict[int, Collection[str]] = {}  # The bots in each block.
        self._reveals: dict[int, _Held] = {}
        self._held: list[_Held] = []

    def __len__(self) -> int:
        return len(self._open)

    def blocks_of(self, bot: str) -> set[int]:
        return {block for block, bots in self._open.items() if bot in bots}

    def begin(self, stretch: Stretch, bots: Collection[str]) -> None:
        self.last_block = block = stretch.first_block
        self._write(stretch)
        self._open[block], self._reveals[block] = bots, _Held(Reveal(block), {block})
        self._held.append(self._reveals[block])

    def add(self, report: Record | Output) -> None:
        if isinstance(report, Output):
            return self._hold(report)
        # A fault's detail quotes its process's output, and is shown with its block.
        for fault in report.faults:
            if not fault.from_bench:
                self._reveals[report.block].blocks |= self.blocks_of(report.bots[fault.seat])
        return self._write(report)

    def _hold(self, output: Output) -> None:
        """Hold a bot's output back, in two lots at most: one that is waiting, and one that grows
        meanwhile.
        """
        bot, blocks = output.bot, self.blocks_of(output.bot)
        lots = [e for e in self._held if isinstance(e.news, Output) and e.news.bot == bot]
        if len(lots) < 2:
            self._held.append(_Held(output, blocks))
        else:
            growing = lots[-1].news
            assert isinstance(growing, Output)
            printed = Printed()
            printed.extend(growing)
            printed.extend(output)
            lots[-1].news = printed.as_output(bot)
            lots[-1].blocks |= blocks
        self._pass_on()

    def end(self, block: int) -> None:
        del self._open[block], self._reveals[block]
        self._pass_on()

    def end_all(self) -> None:
        """End every open block, since what those still lack will never be played."""
        for block in list(self._open):
            self.end(block)

    def _pass_on(self) -> None:
        held, self._held = self._held, []
        for each in held:
            if each.blocks.isdisjoint(self._open):
                self._write(each.news)
            else:
                self._held.append(each)
