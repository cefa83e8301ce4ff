"""Does every bot's 95% interval hold its true figure? Run: python -m benchmarks.coverage [KIND...]

Each cell is a kind of result, a field, a schedule and a number of blocks for each bot. Real games
go through the real schedules and the real ranking. The truth is a run of 4,000 blocks for each bot.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from math import ceil, comb
from typing import NamedTuple

import numpy as np

from benchmarks.block_pools import KINDS, Kind, drawn
from referee.engine.records import Record
from tournaments.model.formats import STAGED, Extension, Stage
from tournaments.model.setup import RankingBasis, Setup
from tournaments.model.stretches import Stretch
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.rows import Standing
from tournaments.records.ranking import add_blocks, new_tally
from tournaments.schedules.fixed import fixed_schedule
from tournaments.schedules.stages import StagedSchedule
from tournaments.store.whole_blocks import Results, only_whole

FIELDS = {
    "equal": (0.6,) * 8,
    "spread out": (0.2, 0.2, 0.6, 0.6, 0.8, 0.8, 1.0, 1.0),
    "one standout": (0.6,) * 7 + (1.0,),
}
"""Each bot's chance of making a good move."""
TRIALS, MORE_TRIALS, DOUBTFUL = 300, 1500, 0.935
"""A cell that looks doubtful is run again with more trials, to tell bad luck from a fault."""
LONG_RUN = 4000
_SECRET = [Stretch(1, 10**9, "", b"")]


class Cell(NamedTuple):
    kind: Kind
    skills: tuple[float, ...]
    schedule: str
    blocks: int


@cache
def _groups(size: int, bots: tuple[int, ...], **form: object) -> list[list[int]]:
    setup = Setup("", size, 1, {}, tuple(map(str, bots))).with_format(**form)
    return [list(map(int, block[0].bots)) for block in fixed_schedule(setup, _SECRET).blocks()]


def _fixed_groups(cell: Cell) -> list[list[int]]:
    size, blocks, everyone = (
        cell.kind.setup().group_size,
        cell.blocks,
        tuple(range(len(cell.skills))),
    )
    match cell.schedule:
        case "round-robin":
            return _groups(size, everyone, rounds=ceil(blocks / comb(7, size - 1)))
        case "gauntlet":
            rounds = ceil(blocks / comb(3, size - 2))
            bots = 7, 0, 2, 4, 6
            return _groups(size, bots, schedule="gauntlet", rounds=rounds, challengers=("7",))
        case "a late bot":
            late = (Extension(blocks // 2, 0, ("7",)),)
            return _groups(size, everyone, schedule="balanced", rounds=blocks, extensions=late)
        case "two runs together":
            runs = (everyone[:5], everyone[3:])
            return [
                g for bots in runs for g in _groups(size, bots, schedule="balanced", rounds=blocks)
            ]
    return _groups(size, everyone, schedule="balanced", rounds=blocks)


def _fixed(cell: Cell, rng: random.Random) -> Iterator[Results]:
    yield drawn(cell.kind, cell.skills, _fixed_groups(cell), rng)


def _stopped(cell: Cell, rng: random.Random) -> Iterator[Results]:
    """After the whole blocks come as many more, of which only the first rotation was played."""
    games = drawn(cell.kind, cell.skills, _fixed_groups(cell) * 2, rng)
    matches_before = np.cumsum(games.is_last) - games.is_last
    is_first = matches_before % cell.kind.setup().group_size == 0
    yield games.rows((games.block <= games.block[-1] // 2) | is_first)


def _staged(*stages: Callable[[int], Stage]) -> Callable[[Cell, random.Random], Iterator[Results]]:
    def play(cell: Cell, rng: random.Random) -> Iterator[Results]:
        real, names = cell.kind.setup(), tuple(map(str, range(len(cell.skills))))
        # To save time, the schedule is told each block's points as if they were one game's scores.
        setup = Setup("", real.group_size, 1, {}, names, ranking=RankingBasis("scores", "points"))
        planned = tuple(stage(cell.blocks) for stage in stages)
        setup = setup.with_format(schedule=STAGED, stages=planned, seeding="lot")
        schedule, done = StagedSchedule(setup, [Stretch(1, 10**9, "", rng.randbytes(32))]), 0
        while dealt := schedule.next_blocks():
            blocks = list(dealt.blocks)
            groups = [list(map(int, block[0].bots)) for block in blocks]
            games = drawn(cell.kind, cell.skills, groups, rng)
            points = np.zeros((len(groups), len(names)))
            np.add.at(points, (games.block[:, None] - 1, games.bots), _points(games, real))
            for (first, *_), group, own in zip(blocks, groups, points, strict=True):
                scores = tuple(own[group].tolist())
                places = tuple(1 + sum(other > score for other in scores) for score in scores)
                game = Record(first.match, 1, first.block, "", first.bots, (), (), (), places)
                schedule.add_result(replace(game, scores=scores))
            yield replace(games, block=games.block + done, unit=games.unit + done)
            done += len(groups)

    return play


def _points(games: Results, setup: Setup) -> np.ndarray:
    if setup.ranking.rank_by == "places":
        return -games.places
    return games.scores - games.luck if setup.ranking.luck else games.scores


SCHEDULES = {
    **dict.fromkeys(("round-robin", "gauntlet", "balanced"), _fixed),
    **dict.fromkeys(("a late bot", "two runs together"), _fixed),
    "stopped part-way": _stopped,
    "Swiss": _staged(lambda blocks: Stage("swiss", blocks)),
    "Swiss of 40": _staged(lambda blocks: Stage("swiss", blocks)),
    "league and knock-out": _staged(
        lambda blocks: Stage("balanced", blocks, 4), lambda _: Stage("knockout", 1)
    ),
}


def _ranking(cell: Cell, batches: Iterator[Results]) -> Ranking:
    setup, bots = cell.kind.setup(), len(cell.skills)
    tally = new_tally(setup)
    tally.grow(bots)
    tally.has_swiss = cell.schedule.startswith("Swiss")
    columns = zip(*(vars(batch).values() for batch in batches), strict=True)
    for games in only_whole([Results(*map(np.concatenate, columns))], setup.group_size):
        add_blocks(tally, games, setup)
    return Ranking.of(tally, list(map(str, range(bots))))


@cache
def _truth(cell: Cell) -> dict[str, float]:
    """However a schedule pairs by results, in the long run everyone meets everyone."""
    ranking = _ranking(cell, _fixed(cell, random.Random(0)))
    return {row.bot: row.figure[0] for row in ranking.rows if row.games}


def _holds(row: Standing, truth: float) -> bool:
    _, low, high = row.figure
    bound = row.bound if row.figure[0] == row.elo else None
    return (low <= truth or bound == "upper") and (truth <= high or bound == "lower")


def _role(cell: Cell, bot: int) -> object:
    """Bots with one role are interchangeable, so their trials are counted together."""
    is_special = bot == 7 and cell.schedule in ("gauntlet", "a late bot")
    run = (bot < 5, bot > 2) if cell.schedule == "two runs together" else None
    return cell.skills[bot], is_special, run


def worst_coverage(cell: Cell, trials: int) -> float:
    """Return how often the interval holds the truth, for the bot where that is least often."""
    if cell.schedule == "Swiss of 40":
        cell = cell._replace(skills=(*cell.skills[:-1] * 5, *cell.skills[:4], cell.skills[-1]))
    has_own_truth = cell.schedule in ("gauntlet", "two runs together")
    long_run = cell._replace(blocks=LONG_RUN, schedule=cell.schedule if has_own_truth else "")
    truth, rng, held = _truth(long_run), random.Random(trials), defaultdict(list)
    for _ in range(trials):
        for row in _ranking(cell, SCHEDULES[cell.schedule](cell, rng)).rows:
            if row.bot in truth:
                held[_role(cell, int(row.bot))].append(_holds(row, truth[row.bot]))
    return min(float(np.mean(each)) for each in held.values())


def main(kinds: Sequence[str]) -> None:
    print("| Results | Schedule | Blocks |", *(f"{name} |" for name in FIELDS))
    for name, schedule, blocks in product(kinds or KINDS, SCHEDULES, (20, 50)):
        if schedule == "Swiss of 40" and blocks > 20:
            continue
        found = []
        for skills in FIELDS.values():
            held = worst_coverage(cell := Cell(KINDS[name], skills, schedule, blocks), TRIALS)
            found.append(held if held >= DOUBTFUL else worst_coverage(cell, MORE_TRIALS))
        print(f"| {name} | {schedule} | {blocks} |", *(f"{x:.1%} |" for x in found), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
