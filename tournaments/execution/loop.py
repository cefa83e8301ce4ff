"""The one loop that joins a schedule, an executor and whatever keeps the games."""

from dataclasses import replace
from itertools import groupby

import trio

from referee.engine.records import Record
from tournaments.execution.executors.chunks import paced_chunks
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
        if blocks.isolated_rotations:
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
    """Play each chunk one rotation at a time, and end every bot process after each rotation."""
    limits = executor.chunk_limits
    limits = replace(limits, seconds=limits.seconds * blocks.isolated_rotations)
    for chunk in paced_chunks(blocks.blocks, limits):
        for _, fixtures in groupby(chunk, key=lambda fixture: fixture.rotation):
            alone = [[fixture] for fixture in fixtures]
            await executor.play(BlockSet(alone, len(alone)), on_record)
            await executor.stop_bots()
