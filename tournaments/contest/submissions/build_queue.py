"""Builds and checks queued submissions in the sandbox."""

import errno
import logging
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import trio

from tournaments.contest.health import Pulse
from tournaments.contest.submissions import uploads
from tournaments.contest.supervision import RETRY_SECONDS, errors_logged
from tournaments.execution.admission import CHECK_SECONDS, check_submission
from tournaments.execution.checks import Outcome
from tournaments.model.bots import Bot
from tournaments.model.errors import DiskFull, InputError
from tournaments.model.output import last_lines
from tournaments.model.setup import Setup
from tournaments.platform.disks import remove_tree
from tournaments.store.contest import ContestStore, reading
from tournaments.store.contest.submissions import Submission, Submissions
from tournaments.store.writer import Writer

log = logging.getLogger("croupier")

AT_ONCE = 3
"""This many builds run at once, so that one slow build does not hold everyone up."""
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class BuildQueue:
    def __init__(self, folder: Path, setup: Setup, writer: Writer[ContestStore]) -> None:
        self._folder, self._setup, self._writer = folder, setup, writer
        self._busy: dict[int, Pulse] = {}
        self._pulse = Pulse()
        self.ready: dict[str, tuple[Submission, Bot]] = {}
        """Each entrant's own version."""
        self._locks: dict[int, trio.Lock] = defaultdict(trio.Lock)
        self._lent = Counter[int]()
        self._unbuildable: dict[int, float] = {}

    @property
    def has_stalled(self) -> bool:
        return any(pulse.has_stalled for pulse in (self._pulse, *self._busy.values()))

    @asynccontextmanager
    async def lent(self, submission: Submission) -> AsyncIterator[Bot]:
        """Yield the submission's bot, built. It is not discarded while the block lasts."""
        self._lent[submission.id] += 1
        try:
            async with self._locks[submission.id]:
                bot = await uploads.made_ready(self._folder, submission, self._setup.limits)
            yield bot
        finally:
            self._lent[submission.id] -= 1

    async def discard(self, submission: Submission) -> bool:
        """Its workspace, unless that is in use."""
        if self._lent[submission.id] or self.ready.get(submission.entrant, (0,))[0] == submission:
            return False
        async with self._locks[submission.id]:
            await remove_tree(uploads.workspace(self._folder, submission))
        return True

    async def _read(self, query: Callable[[Submissions], list[Submission]]) -> list[Submission]:
        def read() -> list[Submission]:
            with reading(self._folder) as store:
                return query(store.submissions)

        return await trio.to_thread.run_sync(read)

    async def run(self) -> None:
        self._busy.clear()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._follow_choices)
            while True:
                # One that ends while the queue is being read may still be listed in it.
                taken = self._busy.copy()
                for submission in reversed(await self._read(Submissions.queued)):
                    if submission.id not in taken and len(self._busy) < AT_ONCE:
                        # Fetching its packages and building it each have the time for a build.
                        allowed = 2 * self._setup.limits.build_time + CHECK_SECONDS
                        self._busy[submission.id] = Pulse(allowed)
                        nursery.start_soon(self._take, submission)
                self._pulse.beat()
                await trio.sleep(0.25)

    async def _follow_choices(self) -> None:
        while True:
            chosen = await self._read(Submissions.chosen)
            for entrant in self.ready.keys() - {each.entrant for each in chosen}:
                del self.ready[entrant]
            for submission in chosen:
                is_ready = self.ready.get(submission.entrant, (0,))[0] == submission
                if not is_ready and self._unbuildable.get(submission.id, 0) < trio.current_time():
                    with errors_logged(f"building {submission.name} again"):
                        self._unbuildable[submission.id] = trio.current_time() + 600
                        async with self.lent(submission) as bot:
                            self.ready[submission.entrant] = submission, bot
                        del self._unbuildable[submission.id]
            await trio.sleep(0.5)

    async def _take(self, submission: Submission) -> None:
        log.info("building %s", submission.name)
        bot, lines = None, [str(Outcome("can be tried", False, "the host's log says why"))]
        with errors_logged(f"trying {submission.name}"):
            bot, lines = await self._try_when_there_is_room(submission)

        def record(store: ContestStore) -> bool:
            if not store.people.get(submission.entrant):  # They have been removed meanwhile.
                return False
            store.submissions.set_outcome(
                submission, "ready" if bot else "failed", "\n".join(lines)
            )
            if bot:
                store.ladder.enrol(bot.name, submission.entrant, bot.entry)
                store.submissions.choose(submission.entrant, submission.id)
            return bool(bot)

        while True:
            with errors_logged(f"recording the outcome of {submission.name}"):
                is_taken = await self._writer.change(record)
                break
            await trio.sleep(RETRY_SECONDS)
        if not is_taken:
            await self.discard(submission)
        del self._busy[submission.id]
        log.info(
            "%s %s", submission.name, "joins the ladder" if bot else "failed its build or check"
        )

    async def _try_when_there_is_room(self, submission: Submission) -> tuple[Bot | None, list[str]]:
        """A full disk is the host's fault, so the submission stays in the queue."""
        while True:
            try:
                return await self._build_and_check(submission)
            except (DiskFull, OSError) as error:
                if isinstance(error, OSError) and error.errno not in _NO_ROOM:
                    raise
                log.error("%s waits until the disk has room: %s", submission.name, error)
            await trio.sleep(RETRY_SECONDS)

    async def _build_and_check(self, submission: Submission) -> tuple[Bot | None, list[str]]:
        lines: list[str] = []
        printed = bytearray()

        def keep(data: bytes, _moment: object) -> None:
            printed[:] = (printed + data)[-16_384:]

        try:
            bot = await uploads.made_ready(self._folder, submission, self._setup.limits, keep)
        except InputError as error:
            return None, [str(Outcome("builds", False, str(error)))]
        if printed.strip():
            lines += ["The build printed:", last_lines(bytes(printed), 40), ""]
        if bot.crash_hint:
            lines.append(f"warn  {bot.crash_hint}.")
        outcomes, output = await check_submission(bot, self._setup)
        lines += map(str, outcomes)
        if not outcomes[-1].passed:
            return None, lines
        if output.strip():
            lines += ["", "The bot printed:", last_lines(output, 20)]
        return bot, lines
