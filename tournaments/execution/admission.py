"""Decides whether a submission may play. A class and a contest both ask here."""

from collections.abc import Callable, Sequence

import trio

from tournaments.execution.checks import Checker, Outcome
from tournaments.execution.executors.executor import ignore
from tournaments.model.bots import Bot, Program
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup

CHECK_SECONDS = 600
"""Nobody waits longer than this for one bot's check."""


async def check_submission(bot: Bot, setup: Setup) -> tuple[list[Outcome], bytes]:
    """Return the outcomes for a bot that has been built, and what it printed.

    It may play if the last outcome is a pass.
    """
    if objection := bot.objection(setup):
        return [Outcome("fits the tournament", False, objection)], b""
    outcomes: list[Outcome] = []
    checker = Checker(bot, 1, outcomes.append)
    with trio.move_on_after(CHECK_SECONDS) as limit:
        await checker.check([setup])
    if limit.cancelled_caught:
        slow = f"it took more than {CHECK_SECONDS} s"
        outcomes.append(Outcome("finishes the check", False, slow))
    return outcomes, checker.output


async def problems_of(
    bots: Sequence[Program], setup: Setup, jobs: int, on_start: Callable[[Program], None]
) -> dict[str, str]:
    """Build and check submissions, and return why each that fails may not play, by its hash."""
    problems, room = dict[str, str](), trio.CapacityLimiter(jobs)

    async def judge(bot: Program) -> None:
        async with room:
            on_start(bot)
            try:
                built = await bot.prepared(setup, ignore)
            except InputError as error:
                problem = str(error).replace(str(bot.folder), "the submission")
                problems[bot.source] = problem.replace(f" {bot.name!r}", "")
                return
            (*_, last), _ = await check_submission(built, setup)
            if not last.passed:
                problems[bot.source] = f"it failed its check ({last.name}): {last.detail}"

    async with trio.open_nursery() as nursery:
        for bot in {bot.source: bot for bot in bots}.values():
            nursery.start_soon(judge, bot)
    return problems
