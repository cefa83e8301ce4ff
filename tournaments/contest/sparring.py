"""Plays entrants' private matches, one at a time. They are not rated, and only they see them."""

import secrets
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import trio

from referee.floor.terms import Capacity
from referee.records import Output, Record, Report
from tournaments.authoring.comparing import Question, results_of
from tournaments.authoring.keeping import keep_games
from tournaments.contest.containing import contained
from tournaments.contest.ladder import Contest
from tournaments.model.bots import BotSpec, house
from tournaments.model.output import Printed
from tournaments.model.schedule.matches import rotations
from tournaments.model.setup import Setup
from tournaments.model.text import plural
from tournaments.processes.jobs import remove_tree
from tournaments.running.venue import open_venue
from tournaments.store.contest import ContestStore, Submission, reading
from tournaments.store.contest.notes import Trial

GAMES = 200
SECONDS = 60
_SAMPLES = 16


def place_of(folder: Path, trial: int) -> Path:
    return folder / "private" / str(trial)


async def keep_sparring(contest: Contest, setup: Setup) -> None:
    def read() -> tuple[list[Trial], list[Submission]]:
        with reading(contest.folder) as store:
            trials = store.trials()
            waiting = [each for each in trials if each.outcome is None]
            return trials, store.submissions(waiting[-1].entrant) if waiting else []

    while True:
        trials, versions = await trio.to_thread.run_sync(read)
        if not versions:
            await trio.sleep(1)
            continue
        trial = [each for each in trials if each.outcome is None][-1]
        kept = {str(each.id) for each in trials if each.outcome}
        for old in (p for p in place_of(contest.folder, 0).parent.glob("*") if p.name not in kept):
            await remove_tree(old)
        outcome = "It could not be played. The host's log says why."
        with contained(f"a private match of {trial.entrant}"):
            outcome = await _play(contest, setup, trial, {str(v.version): v for v in versions})
        await contest.writer.change(partial(ContestStore.end_trial, trial=trial, outcome=outcome))


async def _play(
    contest: Contest, setup: Setup, trial: Trial, versions: dict[str, Submission]
) -> str:
    setup, secret = replace(setup, games=min(setup.games, 50)), secrets.token_bytes(32)
    records, printed = list[Record](), dict[str, Printed]()

    def keep(report: Report) -> None:
        if isinstance(report, Record):
            records.append(report)
        elif isinstance(report, Output):
            printed.setdefault(report.bot, Printed()).extend(report)

    async with AsyncExitStack() as stack:
        bots: list[BotSpec] = [
            await stack.enter_async_context(contest.intake.lent(versions[each]))
            if each in versions
            else house(each, each, _SAMPLES * (each == "searcher"))
            for each in (str(trial.version), trial.rival)
        ]
        bots += [house(f"planner {n}", "planner") for n in range(2, setup.group_size)]
        names, size = [bot.name for bot in bots], setup.group_size
        groups = [names] if size > 1 else [[name] for name in names]
        count = -(-GAMES // (len(groups) * size * setup.games))
        blocks = [
            rotations(number, group, secret, True, (), setup.sides)
            for number, group in enumerate(groups * count, 1)
        ]
        capacity = Capacity(1, 4 * setup.seats**2, tables=16)
        async with open_venue(setup, bots, capacity, keep) as venue:
            with trio.move_on_after(SECONDS):
                await venue.referee.play(fixture for block in blocks for fixture in block)
    outputs = [each.as_output(name) for name, each in printed.items()]
    kept = place_of(contest.folder, trial.id), replace(setup, bots=tuple(names)), secret
    await trio.to_thread.run_sync(keep_games, *kept, records, outputs)
    return _verdict(setup, names, records, len(groups))


def _verdict(setup: Setup, names: list[str], records: list[Record], groups: int) -> str:
    duel, counted = Question((None, None), (None, None), 0.05, 0.05).duel(setup), 0
    for number in sorted({(record.block - 1) // groups for record in records}):
        its = [record for record in records if (record.block - 1) // groups == number]
        if sum(r.ends_match or r.number == setup.games for r in its) == groups * setup.group_size:
            duel.add(*(results_of(its, name) for name in names[:2]))
            counted += len(its)
    if not counted:
        return f"No block of games was finished in {SECONDS} s."
    faults = Counter(record.bots[fault.seat] for record in records for fault in record.faults)
    if faults:
        who = {names[0]: "this version", names[1]: "its rival"}
        said = " and ".join(f"{who.get(name, name)} forfeited {n:,}" for name, n in faults.items())
        return f"No verdict: {said} of {plural(len(records), 'game')}."
    lead, span = duel.figures()
    return f"{lead} (95% interval {span}) after {plural(counted, 'game')}."
