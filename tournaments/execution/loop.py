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

    async def play(blocks: BlockSet) -> None:
        if blocks.isolates_rotations:
            await _play_rotations_apart(blocks, executor, on_record)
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


async def _play_rotations_apart(blocks: BlockSet, executor: Executor, on_record: OnRecord) -> None:
    """Play each chunk one rotation at a time, and end every bot process after each rotation.

    Starting them all again is dear, so a chunk grows for as long as its first rotation has time.
    """

    async def play(fixtures: Iterable[Fixture]) -> None:
        alone = [[fixture] for fixture in in_order_of_play(fixtures)]
        await executor.play(BlockSet(alone, len(alone)), on_record)

    remaining, limits = iter(blocks.blocks), executor.chunk_limits
    pacer = Pacer(limits)
    while True:
        began, taken, later = time.monotonic(), 0, list[Fixture]()
        while part := list(islice(remaining, min(pacer.size, limits.most - taken))):
            fixtures = [fixture for block in part for fixture in block]
            later += [fixture for fixture in fixtures if fixture.rotation]
            await play(fixture for fixture in fixtures if not fixture.rotation)
            taken, seconds = taken + len(part), time.monotonic() - began
            pacer.learn(taken, seconds)
            if seconds > limits.seconds / 2:
                break
        if not taken:
            return
        await executor.stop_bots()
        for _, rotation in groupby(in_order_of_play(later), key=lambda each: each.rotation):
            await play(rotation)
            await executor.stop_bots()
