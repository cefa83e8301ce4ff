"""The executor that plays some bots' tables here, and all the others elsewhere."""

from collections.abc import Collection
from itertools import islice

import trio

from tournaments.execution.executors.executor import Executor, OnRecord
from tournaments.schedules.schedule import BlockSet

_BLOCKS_AT_ONCE = 5_000


class SplitExecutor(Executor):
    """A model's key and budget stay on this machine, so its tables do too."""

    def __init__(self, bots: Collection[str], here: Executor, elsewhere: Executor) -> None:
        self._bots, self._here, self._elsewhere = set(bots), here, elsewhere
        self.chunk_limits = here.chunk_limits

    async def play(self, blocks: BlockSet, on_record: OnRecord) -> None:
        remaining = iter(blocks.blocks)
        while some := list(islice(remaining, _BLOCKS_AT_ONCE)):
            async with trio.open_nursery() as nursery:
                for executor, is_elsewhere in ((self._here, False), (self._elsewhere, True)):
                    own = [b for b in some if self._bots.isdisjoint(b[0].bots) == is_elsewhere]
                    nursery.start_soon(executor.play, BlockSet(own, len(own)), on_record)

    async def stop_bots(self) -> None:
        await self._here.stop_bots()
        await self._elsewhere.stop_bots()
