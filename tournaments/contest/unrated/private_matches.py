"""Plays entrants' private matches, one at a time. They are not rated, and only they see them."""

import secrets
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import trio

from referee.deals import commitment
from referee.dispatch.settings import Capacity
from referee.engine.records import Notice, Output, Record
from tournaments.contest.submissions.build_queue import BuildQueue
from tournaments.contest.supervision import errors_logged
from tournaments.execution.executors.chunks import ChunkLimits
from tournaments.execution.executors.local import local_executor
from tournaments.execution.loop import play_schedule
from tournaments.house.bot import house
from tournaments.model.bots import Bot
from tournaments.model.formats import Format
from tournaments.model.output import Printed
from tournaments.model.setup import Setup
from tournaments.model.sizes import total_blocks, total_games
from tournaments.model.stretches import Stretch
from tournaments.model.text import plural
from tournaments.platform.disks import remove_tree
from tournaments.ratings.duels import Hypotheses
from tournaments.schedules.fixed import fixed_schedule
from tournaments.schedules.sequential import RoundsInOrder
from tournaments.store.contest import ContestStore, reading
from tournaments.store.contest.submissions import Submission
from tournaments.store.contest.unrated import PrivateMatch
from tournaments.store.standalone import save_games
from tournaments.store.writer import Writer

GAMES = 200
SECONDS = 60
_LONGEST_MATCH = 50
_SAMPLES = 16


def place_of(folder: Path, match: int) -> Path:
    return folder / "private" / str(match)


@dataclass
class PrivateMatches:
    folder: Path
    setup: Setup
    writer: Writer[ContestStore]
    builds: BuildQueue

    async def run(self) -> None:
        while True:
            matches, versions = await trio.to_thread.run_sync(self._read)
            if not versions:
                await trio.sleep(1)
                continue
            oldest = [each for each in matches if each.outcome is None][-1]
            kept = {str(each.id) for each in matches if each.outcome}
            for place in place_of(self.folder, 0).parent.glob("*"):
                if place.name not in kept:
                    await remove_tree(place)
            outcome = "It could not be played. The host's log says why."
            with errors_logged(f"a private match of {oldest.entrant}"):
                outcome = await self._play(oldest, {str(each.version): each for each in versions})
            await self._finish(oldest, outcome)

    async def _finish(self, match: PrivateMatch, outcome: str) -> None:
        await self.writer.change(lambda store: store.private_matches.finish(match, outcome))

    def _read(self) -> tuple[list[PrivateMatch], list[Submission]]:
        """Return every private match, and the versions of whoever has waited longest."""
        with reading(self.folder) as store:
            matches = store.private_matches.all()
            waiting = [each for each in matches if each.outcome is None]
            return matches, store.submissions.all(waiting[-1].entrant) if waiting else []

    async def _play(self, match: PrivateMatch, versions: dict[str, Submission]) -> str:
        secret, records = secrets.token_bytes(32), list[Record]()
        printed: dict[str, Printed] = {}

        def keep_output(news: Notice | Output) -> None:
            if isinstance(news, Output):
                printed.setdefault(news.bot, Printed()).extend(news)

        async with AsyncExitStack() as stack:
            bots: list[Bot] = [
                await stack.enter_async_context(self.builds.lent(versions[each]))
                if each in versions
                else house(each, each, _SAMPLES if each == "searcher" else 0)
                for each in (str(match.version), match.rival)
            ]
            bots += [house(f"planner {n}", "planner") for n in range(2, self.setup.group_size)]
            setup = self._setup_for(bots)
            # Both bots are the entrant's or the house's, so rotations need not be kept apart.
            stretch = Stretch(1, total_blocks(setup), commitment(secret), secret)
            schedule = fixed_schedule(replace(setup, sandbox=False), [stretch])
            capacity = Capacity(1, 4 * setup.seats**2, tables=16)
            async with local_executor(setup, bots, capacity, keep_output) as executor:
                executor.chunk_limits = ChunkLimits(1, 1)  # Whole blocks must end within the time.
                with trio.move_on_after(SECONDS):
                    await play_schedule(schedule, executor, records.append)
        outputs = [each.as_output(name) for name, each in printed.items()]
        place = place_of(self.folder, match.id)
        await trio.to_thread.run_sync(save_games, place, setup, secret, records, outputs)
        return _verdict(setup, records)

    def _setup_for(self, bots: Sequence[Bot]) -> Setup:
        games, names = min(self.setup.games, _LONGEST_MATCH), tuple(bot.name for bot in bots)
        one_round = replace(self.setup, games=games, bots=names, format=Format())
        return one_round.with_format(rounds=-(-GAMES // total_games(one_round)))


def _verdict(setup: Setup, records: Sequence[Record]) -> str:
    rounds = RoundsInOrder(setup, Hypotheses().duel(setup))
    for record in records:
        rounds.add(record)
    while rounds.pass_on_a_round():
        pass
    if not rounds.games:
        return f"No block of games was finished in {SECONDS} s."
    called = {setup.bots[0]: "this version", setup.bots[1]: "its rival"}
    forfeits = [f"{called.get(bot, bot)} forfeited {n:,}" for bot, n in rounds.faults.items() if n]
    if forfeits:
        return f"No verdict: {' and '.join(forfeits)} of {plural(len(records), 'game')}."
    lead, span = rounds.duel.figures()
    return f"{lead} (95% interval {span}) after {plural(rounds.games, 'game')}."
