"""Runs the ladder: keeps a referee going, follows the host's commands, and pauses for a final."""

import logging
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import trio

from referee.dispatch.settings import Capacity
from referee.engine.records import Notice, Output
from referee.service.server import Tls
from tournaments.contest.health import Pulse
from tournaments.contest.ladder import pausing
from tournaments.contest.ladder.delayed_output import DelayedOutput
from tournaments.contest.ladder.live_ratings import LiveRatings
from tournaments.contest.ladder.schedule import OPEN_BLOCKS, LadderSchedule
from tournaments.contest.ladder.status import LadderStatus
from tournaments.contest.submissions.build_queue import BuildQueue
from tournaments.contest.supervision import RETRY_SECONDS, describe_error, run_and_restart
from tournaments.execution.capacity import process_budget
from tournaments.execution.executors.local import LocalExecutor, local_executor
from tournaments.execution.loop import play_schedule
from tournaments.llm.calls import Ledger, ServerDown
from tournaments.model.bots import Bot, RemoteBot
from tournaments.model.people import remote_name
from tournaments.model.setup import ContestSettings, Setup
from tournaments.store.contest import ContestStore, reading
from tournaments.store.contest.people import Person
from tournaments.store.contest.submissions import Submission
from tournaments.store.writer import Writer

log = logging.getLogger("croupier")

REFRESH_SECONDS = 0.5
MOST_PROCESSES = 64
MODELS_REST_SECONDS = 1800
"""How long the models are left out, after a server has failed."""


@dataclass
class Ladder:
    """The parts of a ladder that outlast any one referee."""

    folder: Path
    setup: Setup
    settings: ContestSettings
    own_bots: Sequence[Bot]
    """The bots of the contest's file."""
    writer: Writer[ContestStore]
    builds: BuildQueue
    ratings: LiveRatings
    delayed_output: DelayedOutput
    ledger: Ledger = field(default_factory=Ledger)
    side_tasks: dict[str, Callable[[], Awaitable[None]]] = field(default_factory=dict)
    """Other tasks that run entrants' bots, and so must pause when the ladder does."""
    pulse: Pulse = field(default_factory=Pulse)
    models_rest_until: float = -math.inf

    async def run(
        self, jobs: int, public: tuple[str, Tls | None] | None, task_status: trio.TaskStatus[int]
    ) -> None:
        """Start with the port for remote bots. After an error, a new referee takes it over."""
        tables = OPEN_BLOCKS * self.setup.seats
        processes = max(min(process_budget(), MOST_PROCESSES), 2 * self.setup.seats)
        capacity = Capacity(jobs, processes, tables, first_tables=tables, reserved=1)
        has_started = False

        async def play() -> None:
            nonlocal public, has_started
            opening = local_executor(
                self.setup, [], capacity, self._add_news, public=public, ledger=self.ledger
            )
            try:
                async with opening as executor:
                    address = executor.referee.server.public_address
                    public = public and (address, public[1])
                    if not has_started:
                        has_started = True
                        task_status.started(int(address.rpartition(":")[2] or 0))
                    await LadderPlay(self, executor).run()
            except* ServerDown:
                self.models_rest_until = trio.current_time() + MODELS_REST_SECONDS
                raise
            finally:
                self.delayed_output.end_all()

        try:
            await play()
        except* Exception as errors:
            if not has_started:
                raise
            log.error("the ladder failed: %s", describe_error(errors))
        await trio.sleep(RETRY_SECONDS)
        await run_and_restart("the ladder", play)

    def _add_news(self, news: Notice | Output) -> None:
        if isinstance(news, Notice):
            log.warning("%s %s", news.bot, news.text.partition(". Its last output")[0])
        else:
            self.delayed_output.add(news)


class LadderPlay:
    """The ladder on one referee."""

    def __init__(self, ladder: Ladder, executor: LocalExecutor) -> None:
        self._ladder, self._executor, self._referee = ladder, executor, executor.referee
        self._schedule = LadderSchedule(
            ladder.settings, executor, ladder.writer, ladder.ratings, ladder.delayed_output
        )
        executor.on_error = partial(log.error, "a match was lost: %s")
        self._playing: frozenset[str] = frozenset()
        self._tokens: set[tuple[str, str]] = set()  # Entrants, and their tokens' hashes.
        self._unpacked: dict[str, Submission] = {}  # The versions that have a workspace.
        self._turns, self._began = 0, trio.current_time()

    async def run(self) -> None:
        folder = self._ladder.folder
        while True:
            with pausing.ladder_in_play(folder) as may_play:
                if may_play:
                    await self._play_until_paused()
            await self._refresh(resting=pausing.is_requested(folder))
            await trio.sleep(REFRESH_SECONDS)

    async def _play_until_paused(self) -> None:
        async def follow_the_host() -> None:
            while not pausing.is_requested(self._ladder.folder):
                await self._refresh()
                await trio.sleep(REFRESH_SECONDS)
            self._schedule.is_pausing = True
            while True:
                self._note_progress()
                await trio.sleep(REFRESH_SECONDS)

        self._schedule.is_pausing = pausing.is_requested(self._ladder.folder)
        async with trio.open_nursery() as nursery:
            for what, task in self._ladder.side_tasks.items():
                nursery.start_soon(run_and_restart, what, task)
            nursery.start_soon(follow_the_host)
            await play_schedule(self._schedule, self._executor, self._ladder.delayed_output.add)
            nursery.cancel_scope.cancel()

    def _note_progress(self) -> None:
        """A ladder that fails again and again, soon after each start, makes no progress."""
        turns = sum(status.turns for status in self._referee.status.values())
        is_moving = turns != self._turns or not len(self._ladder.delayed_output)
        if is_moving and trio.current_time() > self._began + 2 * RETRY_SECONDS:
            self._ladder.pulse.beat()
        self._turns = turns

    def _read_store(self) -> tuple[LadderStatus, list[Person]]:
        with reading(self._ladder.folder) as store:
            names, chosen = (
                store.names(),
                {each.entrant: each.name for each in store.submissions.chosen()},
            )
            families = {names[bot]: family for bot, family in store.ladder.families().items()}
            status = LadderStatus(frozenset(), families, frozenset(store.ladder.disabled()), chosen)
            return status, list(store.people.all().values())

    async def _refresh(self, resting: bool = False) -> None:
        """Follow the host's commands, which reach this process through the store."""
        ladder = self._ladder
        status, people = await trio.to_thread.run_sync(self._read_store)
        if ladder.ledger.is_spent or trio.current_time() < ladder.models_rest_until:
            status = replace(status, unpaid=frozenset(b.name for b in ladder.own_bots if b.is_paid))
        off = status.disabled | status.unpaid
        bots = {bot: bot.name for bot in ladder.own_bots if bot.name not in off}
        bots |= await self._remote_bots([p for p in people if p.entrant not in status.disabled])
        for entrant, (submission, bot) in ladder.builds.ready.items():
            self._unpacked[bot.name] = submission
            if entrant not in status.disabled:
                bots[bot] = entrant
        for bot in bots:
            if bot.name not in self._playing:
                self._executor.add_bot(bot)
        families = {bot.name: family for bot, family in bots.items()}
        self._playing = playing = frozenset(families)
        self._schedule.set_field(families)
        known = self._referee.status
        benched = {name: known[name].benched for name in playing if known[name].benched}
        fit_to_play = {family for name, family in families.items() if name not in benched}
        short = max(ladder.setup.group_size - len(fit_to_play), 0)
        ladder.ratings.set_status(
            replace(status, playing=playing, benched=benched, resting=resting, short=short)
        )
        self._note_progress()
        await self._referee.dismiss(known.keys() - playing)
        if not resting:  # A final may be using any of the builds.
            await self._discard_unused_builds()

    async def _discard_unused_builds(self) -> None:
        ladder = self._ladder
        for name in self._unpacked.keys() - self._playing:
            is_busy = ladder.delayed_output.blocks_of(name) or self._referee.has_process(name)
            if not is_busy and await ladder.builds.discard(self._unpacked[name]):
                del self._unpacked[name]

    async def _remote_bots(self, people: Sequence[Person]) -> dict[Bot, str]:
        """Let these people's tokens connect, and return each bot that has, with its entrant."""
        tokens = {(person.entrant, person.token_hash) for person in people if person.token_hash}
        for entrant, hashed in self._tokens - tokens:
            self._referee.revoke_token(remote_name(entrant), hashed)
        for entrant, hashed in tokens - self._tokens:
            self._referee.allow_token(remote_name(entrant), hashed)
        self._tokens = tokens
        connected = dict[Bot, str]()
        for name, entrant in {remote_name(each): each for each, _ in tokens}.items():
            if self._referee.is_present(name):
                if name not in self._playing:
                    log.info("%s has connected", name)
                if name not in self._referee.status:
                    await self._enrol_remote(name, entrant)
                connected[RemoteBot(name)] = entrant
        return connected

    async def _enrol_remote(self, name: str, entrant: str) -> None:
        await self._ladder.writer.change(lambda store: store.ladder.enrol(name, entrant, "remote"))
