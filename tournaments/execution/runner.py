"""Runs a tournament from its file to its last stored game."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import trio

from referee.engine.records import REPLAYED, Notice, Output, Record
from referee.simulation import NO_DEAL
from tournaments.bots.preparing import prepare_all, require_sandbox
from tournaments.config.bots import check_bots
from tournaments.execution import admission
from tournaments.execution.applying import applied
from tournaments.execution.choosing import Options, Workload, cluster_client, open_executor
from tournaments.execution.differences import with_stored_defaults
from tournaments.execution.earlier_releases import with_earlier_hashes
from tournaments.execution.event_loop import run_to_end
from tournaments.execution.executors.executor import ignore
from tournaments.execution.ledgers import ledger_in
from tournaments.execution.loop import play_schedule
from tournaments.execution.plan import Plan, Request, plan_run
from tournaments.execution.plan_text import plan_in_words
from tournaments.execution.progress import GAMES_A_SECOND, ProgressTracker, warning_if_long
from tournaments.model.bots import Program
from tournaments.model.errors import Interrupted
from tournaments.model.stretches import SECRET_ONLY
from tournaments.model.text import duration, plural
from tournaments.model.tournament import Tournament
from tournaments.schedules.fixed import FixedSchedule
from tournaments.schedules.schedule import Schedule
from tournaments.schedules.timed import TimeBudget, TimedSchedule
from tournaments.store.database import FILE_NAME, Busy, sole_runner
from tournaments.store.editor import Editor
from tournaments.store.naming import display_names_for_host, display_names_of
from tournaments.store.reader import Store, open_store
from tournaments.store.unplayed import games_left, games_to_replay, remaining_schedule, stop_at
from tournaments.store.writer import Timed, Writer


def run(
    tournament: Tournament,
    folder: Path,
    options: Options,
    tracker: ProgressTracker,
    asked: Request | None = None,
    wrap_schedule: Callable[[Schedule], Schedule] | None = None,
) -> None:
    """Plan the run, apply the plan, and play it. The secret is revealed when all is played.

    `wrap_schedule` can put the tournament's schedule inside one that stops sooner.
    """
    has_models = any(bot.is_paid for bot in tournament.bots)
    with ExitStack() as stack:
        client = stack.enter_context(cluster_client(options))
        stack.enter_context(sole_runner(folder))
        with _planning(tournament, folder, needs_sandbox=has_models or not client) as (
            store,
            plan_for,
        ):
            plan = plan_for(asked := asked or Request())
            if failed := _failed_submissions(plan, options.jobs, tracker.say):
                plan = plan_for(replace(asked, failed=failed))
            for line in plan_in_words(plan, store) if tracker.is_official else ():
                tracker.say(line)
        if warning := warning_if_long(plan.tournament, options.jobs):
            tracker.say(warning)
        if not client:  # A cluster's workers build the bots themselves.
            say = ignore if tournament.students else tracker.say
            bots = run_to_end(partial(prepare_all, plan.setup, plan.tournament.bots, say))
            built = replace(plan, tournament=replace(plan.tournament, bots=bots))
        writer = stack.enter_context(applied(plan, folder))
        if not plan.is_new and (dropped := writer.change_now(Editor.drop_games_after_gaps)):
            tracker.say(
                "Some matches lack a game that could not be written. Each goes on from there, so "
                f"{plural(dropped, 'later game')} will be played again."
            )
        _play(plan if client else built, writer, options, client, tracker, wrap_schedule)
        if stop := stop_at(writer.store, plan.last_round):
            writer.change_now(lambda store: store.reveal_through(*stop))


def dry_run(tournament: Tournament, folder: Path | None, asked: Request) -> list[str]:
    """Return what a run would do, if every new submission passed its check."""
    with _planning(tournament, folder, needs_sandbox=False) as (store, plan_for):
        lines = plan_in_words(plan := plan_for(asked), store)
        if store and not plan.is_new:
            lines.append(f"{folder} holds {plural(store.count(), 'game')}, which are kept.")
        return lines


@contextmanager
def _planning(
    tournament: Tournament, folder: Path | None, needs_sandbox: bool
) -> Iterator[tuple[Store | None, Callable[[Request], Plan]]]:
    """Read all that a plan depends on. Yield the store, if any, and the function that plans."""
    with open_store(folder) if folder and (folder / FILE_NAME).exists() else nullcontext() as store:
        if store:
            store.check_soundness()
        stored = {each.name: each.source for each in store.latest_entries()} if store else {}
        versions = store.setup.versions() if store else {}
        hashes = {bot: stored.get(own[-1], "") for bot, own in versions.items()}
        # Those that have begun go on as they began.
        joining = [b for b in tournament.bots if b.name not in hashes and b.entry != "field"]
        check_bots(joining, tournament.setup)

        def with_snapshots(given: Tournament, hashes: Mapping[str, str]) -> Tournament:
            if needs_sandbox:
                require_sandbox(given.bots, given.setup)
            private = [*given.private, *filter(None, [folder])]
            return replace(
                given, bots=with_earlier_hashes(given.bots, given.setup, private, hashes)
            )

        resumed = with_stored_defaults(tournament, store) if store else tournament
        resumed = with_snapshots(resumed, hashes)

        def plan_for(asked: Request) -> Plan:
            plan = plan_run(resumed, store, asked)
            if store and plan.is_new:  # It keeps nothing of the tournament that it replaces.
                return plan_run(with_snapshots(tournament, {}), None, asked)
            return plan

        yield store, plan_for


def _failed_submissions(plan: Plan, jobs: int, say: Callable[[str], None]) -> dict[str, str]:
    new = {entry.name for entry in plan.new_bots if entry.entry == "field"}
    if not (bots := [b for b in plan.tournament.bots if isinstance(b, Program) and b.name in new]):
        return {}
    naming = display_names_for_host(plan.tournament.students).with_versions(plan.setup.versions())

    def on_start(bot: Program) -> None:
        if bot.build:
            say(f"Building {naming.shown(bot.name)}")

    say(f"Building and trying {plural(len(bots), 'bot')}")
    return run_to_end(partial(admission.problems_of, bots, plan.tournament.setup, jobs, on_start))


def run_and_announce(
    tournament: Tournament,
    folder: Path,
    options: Options,
    tracker: ProgressTracker,
    asked: Request | None = None,
) -> None:
    """Run the tournament, and then say what was played, and give the secret."""
    run(tournament, folder, options, tracker, asked)
    with open_store(folder) as store:
        paused, secret = store.facts.paused_after, store.stretches()[-1].secret
    if tracker.played:
        pace = f"{duration(tracker.seconds)} ({tracker.moves / tracker.seconds:,.0f} moves/s)"
        tracker.say(f"Played {plural(tracker.played, 'game')} in {pace}.")
        if tracker.ledger:
            tracker.say(f"The models have used {tracker.ledger.spent}.")
    elif not paused:
        limit = "duration" if tournament.duration else "rounds"
        tracker.say(f"{folder} already holds every game. Raise `{limit}` to play more.")
    if paused:
        tracker.say(f"Stopped after round {paused:,}. The next has --through-round {paused + 1}.")
    if not tournament.setup.format.deals:
        tracker.say(f"Secret: {secret.hex()}")


def _play(
    plan: Plan,
    writer: Writer[Editor],
    options: Options,
    client: Any,
    tracker: ProgressTracker,
    wrap_schedule: Callable[[Schedule], Schedule] | None,
) -> None:
    store, tournament = writer.store, plan.tournament
    stored, left = store.count(), games_left(store, plan.last_round)
    is_timed = store.setup.format.timed and not store.secrets_are_out()
    if not (left or is_timed):
        return
    timed = _timed_schedule(plan, writer) if store.setup.format.timed else None
    schedule: Schedule = timed or remaining_schedule(store, plan.last_round)
    if wrap_schedule:
        schedule = wrap_schedule(schedule)
        for record in store.records():
            schedule.add_result(record)
        if schedule.is_decided:
            return
    for stretch in (
        each for each in store.stretches() if tracker.is_official and not each.revealed
    ):
        also = "" if stretch.form == SECRET_ONLY else ", the setup and the bots"
        tracker.say(f"Commitment (SHA-256 of the secret{also}): {stretch.commitment}")
    tracker.to_replay = games_to_replay(store) if stored else 0
    tracker.begin(stored, stored + left, store.setup.games, timed.seconds_left if timed else None)
    work = Workload(
        tournament.setup,
        tournament.bots,
        left + (int(timed.seconds_left * GAMES_A_SECOND) if timed else 0),
        checked_bots={bot.name for bot in tournament.bots if bot.entry == "field"},
        ledger=ledger_in(writer, tournament.budget)
        if any(b.is_paid for b in tournament.bots)
        else None,
    )
    tracker.ledger = work.ledger
    recorder = _Recorder(writer, tracker)

    async def play() -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(writer.keep_flushing, recorder.warn_of_lock)
            async with open_executor(work, options, client, recorder.add_news) as executor:
                await play_schedule(schedule, executor, recorder.add_game)
            nursery.cancel_scope.cancel()

    try:
        run_to_end(play)
    except KeyboardInterrupt as stop:
        if timed:
            timed.save()
        writer.flush()
        total = (stored := store.count()) + games_left(store, plan.last_round)
        of = "" if wrap_schedule else f"{stored:,} of "
        kept = f"{of}{plural(stored if wrap_schedule else total, 'game')}"
        message = f"Stopped: {kept} are stored in {store.path.parent}."
        raise Interrupted.saying(f"{message} Run the same command to resume.", stop) from None
    writer.flush()
    recorder.sum_up()


def _timed_schedule(plan: Plan, writer: Writer[Editor]) -> TimedSchedule:
    def save(rounds: int, seconds: float) -> None:
        writer.add(Timed(rounds, seconds))

    dealt = remaining_schedule(writer.store)
    assert isinstance(dealt, FixedSchedule)
    most = max(plan.last_round or plan.tournament.setup.format.rounds, dealt.setup.format.rounds)
    budget = TimeBudget(plan.tournament.duration, writer.store.facts.seconds, most)
    return TimedSchedule(dealt, budget, save)


class _Recorder:
    """Passes what comes of play on to the store and to whoever is watching."""

    def __init__(self, writer: Writer[Editor], tracker: ProgressTracker) -> None:
        self._writer, self._tracker = writer, tracker
        self._naming = display_names_of(writer.store, public=False)
        self._unsearched = Counter[str]()
        self._reported_warnings: set[tuple[str, str]] = set()

    def add_game(self, record: Record) -> None:
        self._writer.add(record)
        self._tracker.game(record)

    def add_news(self, news: Notice | Output) -> None:
        if isinstance(news, Output):
            self._writer.add(news)
            self._unsearched[news.bot] += news.data.count(NO_DEAL.encode())
        elif news.topic == REPLAYED:
            self._tracker.replayed()
        else:
            # One example is enough while the games go on. The full account comes at the end.
            key = news.bot, "fault" if news.topic == "trial" else news.topic
            if key not in self._reported_warnings:
                self._reported_warnings.add(key)
                self._tracker.say(f"{self._naming.shown(news.bot)} {news.text}")

    def sum_up(self) -> None:
        for bot, count in (+self._unsearched).items():
            how = f"found no deal in time at {plural(count, 'turn')}, and moved without a search"
            self._tracker.say(f"{self._naming.shown(bot)} {how}.")

    def warn_of_lock(self, busy: Busy) -> None:
        self.add_news(Notice("Warning:", "busy", f"{busy}. Games are kept until it lets go."))
