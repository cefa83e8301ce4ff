"""Several referee processes on this machine."""

import time
from collections.abc import Callable, Iterable, Sequence

import trio

from referee.records import Fixture, Report
from tournaments.model.errors import Failure
from tournaments.model.schedule.order import Stage
from tournaments.running.spread.portions import Portions
from tournaments.running.spread.referee_process import Brief, RefereeProcess


async def play_locally(
    briefs: Sequence[Brief],
    stages: Iterable[Stage],
    portions: Portions,
    by_rotation: bool,
    report: Callable[[Report], None],
) -> None:
    threads = trio.CapacityLimiter(len(briefs))
    loop = trio.lowlevel.current_trio_token()
    referees = [RefereeProcess(brief) for brief in briefs]

    def deliver(reports: list[Report]) -> None:
        for each in reports:
            report(each)

    def relay(referee: RefereeProcess, fixtures: Sequence[Fixture]) -> None:
        for reports in referee.play(fixtures):
            trio.from_thread.run_sync(deliver, reports, trio_token=loop)

    async def ask(referee: RefereeProcess, fixtures: Sequence[Fixture]) -> None:
        # A thread cannot be cancelled. It returns when `stop` has ended its referee.
        try:
            await trio.to_thread.run_sync(relay, referee, fixtures, limiter=threads)
        except Failure:
            await trio.lowlevel.checkpoint_if_cancelled()
            raise

    async def keep_busy(referee: RefereeProcess) -> None:
        try:
            number = referees.index(referee)
            while fixtures := portions.take_rotations(number) if by_rotation else portions.take():
                began = time.monotonic()
                await ask(referee, fixtures)
                portions.timed(fixtures, time.monotonic() - began)
            await ask(referee, [])
        except Exception:
            outer.cancel_scope.cancel()  # It stops the other referees, and so frees their threads.
            raise

    async def stop_when_cancelled() -> None:
        try:
            await trio.sleep_forever()
        finally:
            for referee in referees:
                referee.stop()

    try:
        async with trio.open_nursery() as outer:
            outer.start_soon(stop_when_cancelled)
            for stage in stages:
                portions.begin(*stage)
                async with trio.open_nursery() as nursery:
                    for referee in referees:
                        nursery.start_soon(keep_busy, referee)
            outer.cancel_scope.cancel()
    finally:
        with trio.CancelScope(shield=True):
            for referee in referees:
                await trio.to_thread.run_sync(referee.wait, limiter=threads)
