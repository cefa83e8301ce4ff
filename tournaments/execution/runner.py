"""Runs a tournament from its file to its last stored game."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import trio

from referee.engine.records import REPLAYED, Notice, Output, Record
from tournaments.bots.preparing import build_all, confine
from tournaments.config.bots import check_house_bots
from tournaments.execution.choosing import Options, Workload, cluster_client, open_executor
from tournaments.execution.event_loop import run_to_end
from tournaments.execution.executors.executor import ignore
from tournaments.execution.field_changes import begun_bots, field_as_begun, with_field_changes
from tournaments.execution.field_trials import admit
from tournaments.execution.loop import play_schedule
from tournaments.execution.progress import GAMES_A_SECOND, ProgressTracker, warning_if_long
from tournaments.execution.resuming import (
    check_same,
    discard_if_model_never_played,
    open_for_play,
    with_defaults_as_begun,
)
from tournaments.llm.calls import Ledger
from tournaments.model.errors import InputError, Interrupted
from tournaments.model.replies import Reply
from tournaments.model.setup import Tournament
from tournaments.model.sizes import summary
from tournaments.model.stretches import SECRET_ONLY
from tournaments.model.text import duration, plural
from tournaments.schedules.fixed import FixedSchedule
from tournaments.schedules.schedule import Schedule
from tournaments.schedules.timed import TimeBudget, TimedSchedule
from tournaments.store.database import FILE_NAME, Busy, sole_runner
from tournaments.store.editor import Editor
from tournaments.store.naming import display_names_of
from tournaments.store.reader import Store, open_store
from tournaments.store.unplayed import games_left, games_to_replay, remaining_schedule
from tournaments.store.writer import Timed, Writer


def run(
    tournament: Tournament,
    folder: Path,
    options: Options,
    tracker: ProgressTracker,
    wrap_schedule: Callable[[Schedule], Schedule] | None = None,
) -> None:
    """Play what the folder does not hold yet. The secret is revealed when all of it is played.

    `wrap_schedule` can put the tournament's schedule inside one that stops sooner.
    """
    begun = begun_bots(folder)  # Those go on as they began.
    check_house_bots([bot for bot in tournament.bots if bot.name not in begun], tournament.setup)
    if options.cluster and any(bot.model for bot in tournament.bots):
        raise InputError(
            "a language model's calls are made from this machine. Leave --cluster out."
        )
    tournament = with_defaults_as_begun(tournament, folder)
    setup, private = tournament.setup, [*tournament.private, folder]
    bots = confine(tournament.bots, private, setup.sandbox, here=not options.cluster)
    tournament = replace(tournament, bots=bots)
    with ExitStack() as stack:
        client = stack.enter_context(cluster_client(options))
        stack.enter_context(sole_runner(folder))
        if tournament.students and (folder / FILE_NAME).exists():
            tournament = field_as_begun(tournament, folder, tracker.say)
            tournament = _admit_late_bots(tournament, folder, options.jobs, tracker.say)
        elif tournament.students:
            tournament = run_to_end(partial(admit, tournament, options.jobs, tracker.say))
        discard_if_model_never_played(tournament, folder)
        tournament = with_field_changes(tournament, folder)
        check_same(tournament, folder)
        bots = tournament.bots
        if not client:  # A cluster's workers build the bots themselves.
            say = ignore if tournament.students else tracker.say
            bots = run_to_end(partial(build_all, setup, bots, say))
        writer = stack.enter_context(open_for_play(tournament, folder, tracker.say))
        store = writer.store
        if games_left(store) or (setup.format.timed and not store.is_finished()):
            _play(replace(tournament, bots=bots), writer, options, client, tracker, wrap_schedule)
        if not games_left(store):
            writer.change_now(Editor.reveal)


def host(tournament: Tournament, folder: Path, options: Options, tracker: ProgressTracker) -> None:
    """`run`, with what a host announces before it and after it."""
    tracker.say(summary(with_defaults_as_begun(tournament, folder).setup, tournament.duration))
    if warning := warning_if_long(tournament, options.jobs):
        tracker.say(warning)
    run(tournament, folder, options, tracker)
    if tracker.played:
        pace = f"{duration(tracker.seconds)} ({tracker.moves / tracker.seconds:,.0f} moves/s)"
        tracker.say(f"Played {plural(tracker.played, 'game')} in {pace}.")
        if tracker.ledger:
            tracker.say(f"The models have used {tracker.ledger.spent}.")
    else:
        limit = "duration" if tournament.duration else "rounds"
        advice = "" if tournament.setup.format.stages else f" Raise `{limit}` to play more."
        tracker.say(f"{folder} already holds every game.{advice}")
    if not tournament.setup.format.deals:
        with open_store(folder) as store:
            tracker.say(f"Secret: {store.stretches()[-1].secret.hex()}")


def _admit_late_bots(
    tournament: Tournament, folder: Path, jobs: int, say: Callable[[str], None]
) -> Tournament:
    late = {s.bot for s in tournament.students if s.bot and not s.problem} - begun_bots(folder)
    return run_to_end(partial(admit, tournament, jobs, say, late)) if late else tournament


def _stored_and_total(store: Store) -> tuple[int, int]:
    stored = store.count()
    return stored, stored + games_left(store)


def _play(
    tournament: Tournament,
    writer: Writer[Editor],
    options: Options,
    client: Any,
    tracker: ProgressTracker,
    wrap_schedule: Callable[[Schedule], Schedule] | None,
) -> None:
    store = writer.store
    for stretch in (each for each in store.stretches() if not each.revealed):
        also = "" if stretch.form == SECRET_ONLY else ", the setup and the bots"
        tracker.say(f"Commitment (SHA-256 of the secret{also}): {stretch.commitment}")
    timed = _timed_schedule(tournament, writer) if store.setup.format.timed else None
    schedule: Schedule = timed or remaining_schedule(store)
    schedule = wrap_schedule(schedule) if wrap_schedule else schedule
    stored, total = _stored_and_total(store)
    tracker.to_replay = games_to_replay(store) if stored else 0
    tracker.begin(stored, total, store.setup.games, timed.seconds_left if timed else None)
    work = Workload(
        tournament.setup.as_begun(store.setup),
        tournament.bots,
        total - stored + (int(timed.seconds_left * GAMES_A_SECOND) if timed else 0),
        checked_bots={student.bot for student in tournament.students},
        ledger=_ledger(tournament, writer) if any(bot.model for bot in tournament.bots) else None,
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
        stored, total = _stored_and_total(store)
        kept = f"{stored:,} of {plural(total, 'game')} are stored in {store.path.parent}"
        raise Interrupted.saying(
            f"Stopped: {kept}. Run the same command to resume.", stop
        ) from None
    writer.flush()


def _ledger(tournament: Tournament, writer: Writer[Editor]) -> Ledger:
    async def find(key: str) -> Reply | None:
        return await writer.change(lambda store: store.replies.get(key))

    async def keep(key: str, bot: str, reply: Reply) -> None:
        await writer.change(lambda store: store.replies.add(key, ids[bot], reply))

    ids = writer.store.ids()
    return Ledger(find, keep, writer.store.replies.total(), tournament.budget)


def _timed_schedule(tournament: Tournament, writer: Writer[Editor]) -> TimedSchedule:
    def save(rounds: int, seconds: float) -> None:
        writer.add(Timed(rounds, seconds))

    spent, most_rounds = writer.store.facts.seconds, tournament.setup.format.rounds
    budget = TimeBudget(tournament.duration, spent, most_rounds)
    dealt = remaining_schedule(writer.store)
    assert isinstance(dealt, FixedSchedule)
    return TimedSchedule(dealt, budget, save)


class _Recorder:
    """Passes what comes of play on to the store and to whoever is watching."""

    def __init__(self, writer: Writer[Editor], tracker: ProgressTracker) -> None:
        self._writer, self._tracker = writer, tracker
        self._naming = display_names_of(writer.store, public=False)
        self._reported_warnings: set[tuple[str, str]] = set()

    def add_game(self, record: Record) -> None:
        self._writer.add(record)
        self._tracker.game(record)

    def add_news(self, news: Notice | Output) -> None:
        if isinstance(news, Output):
            self._writer.add(news)
        elif news.topic == REPLAYED:
            self._tracker.replayed()
        else:
            # One example is enough while the games go on. The full account comes at the end.
            key = news.bot, "fault" if news.topic == "trial" else news.topic
            if key not in self._reported_warnings:
                self._reported_warnings.add(key)
                self._tracker.say(f"{self._naming.shown(news.bot)} {news.text}")

    def warn_of_lock(self, busy: Busy) -> None:
        self.add_news(Notice("Warning:", "busy", f"{busy}. Games are kept until it lets go."))
