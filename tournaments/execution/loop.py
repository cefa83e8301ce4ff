"""The one loop that joins a schedule, an executor and whatever keeps the games."""

import time
from collections.abc import Iterable
from itertools import groupby, islice

import trio

from referee.engine.records import Fixture, Record
from tournaments.execution.executors.chunks import Pacer, in_order_of_play
from tournaments.execution.executors.executor import Executor, OnRecord
from tournaments.schedules.schedule import BlockSet, Schedule

_ASK_AGAIN_SECONDS = 0.1


async def play_schedule(schedule: Schedule, executor: Executor, keep: OnRecord) -> None:
    """Play until the schedule has no more blocks or is decided. `keep` is given every game."""
    room = trio.Semaphore(schedule.sets_at_once)

    def on_record(record: Record) -> None:
        if not schedule.is_decided:
            schedule.add_result(record)
            keep(record)
            if schedule.is_decided:
                nursery.cancel_scope.cancel()

    apart = _RotationsApart(executor, on_record)

    async def play(blocks: BlockSet) -> None:
        if blocks.isolates_rotations:
            await apart.play(blocks)
        else:
            await executor.play(blocks, on_record)
        schedule.end_blocks(blocks)
        room.release()

    async with trio.open_nursery() as nursery:
        while True:
            await room.acquire()
            blocks = schedule.next_blocks()
            if blocks is None:
                break
            if blocks.count:
                nursery.start_soon(play, blocks)
            else:
                room.release()
                await trio.sleep(_ASK_AGAIN_SECONDS)
    if not schedule.is_decided:
        await executor.stop_bots()


class _RotationsApart:
    """Plays each chunk one rotation at a time, and ends every bot process between rotations.

    Starting them all again is dear. So a chunk grows for as long as its first rotation has time,
    and the processes of its last rotation go on into the next chunk, which has other deals and
    takes the rotations in the opposite order.
    """

    def __init__(self, executor: Executor, on_record: OnRecord) -> None:
        self._executor, self._on_record, self._is_reversed = executor, on_record, False

    async def _play(self, fixtures: Iterable[Fixture]) -> None:
        alone = [[fixture] for fixture in in_order_of_play(fixtures)]
        await self._executor.play(BlockSet(alone, len(alone)), self._on_record)

    async def play(self, blocks: BlockSet) -> None:
        remaining, limits = iter(blocks.blocks), self._executor.chunk_limits
        pacer = Pacer(limits)
        while True:
            began, taken, later, first = time.monotonic(), 0, list[Fixture](), None
            while part := list(islice(remaining, min(pacer.size, limits.most - taken))):
                fixtures = [fixture for block in part for fixture in block]
                if first is None:
                    first = max(each.rotation for each in fixtures) if self._is_reversed else 0
                later += [fixture for fixture in fixtures if fixture.rotation != first]
                await self._play(fixture for fixture in fixtures if fixture.rotation == first)
                taken, seconds = taken + len(part), time.monotonic() - began
                pacer.learn(taken, seconds)
                if seconds > limits.seconds / 2:
                    break
            if not taken:
                return
            later.sort(key=lambda each: each.rotation, reverse=self._is_reversed)
            for _, rotation in groupby(later, key=lambda each: each.rotation):
                await self._executor.stop_bots()
                await self._play(rotation)
            if blocks.shares_deals:
                await self._executor.stop_bots()
            else:
                self._is_reversed = not self._is_reversed
