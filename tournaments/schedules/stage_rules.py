"""Which stages can be played, and how they may change once some rounds have begun."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import repeat

from tournaments.model.formats import STAGE_SCHEDULES, Stage
from tournaments.model.setup import Setup
from tournaments.model.sizes import groups_in_a_round, stage_setups, total_blocks
from tournaments.schedules import knockout

MAX_STAGES = 20
MAX_SWISS_ROUNDS = 1_000


def stages_problem(setup: Setup) -> str:
    """Return why a setup's stages cannot be played, if they cannot."""
    size, stages = setup.group_size, setup.format.stages
    if len(stages) > MAX_STAGES:
        return f"{len(stages):,} stages is over the limit of {MAX_STAGES}"
    for number, (stage, own) in enumerate(zip(stages, stage_setups(setup), strict=True), 1):
        if stage.schedule not in STAGE_SCHEDULES or stage.rounds < 1 or stage.advance < 0:
            return f"stage {number} is not one that a file gives"
        if size < 2:
            return "all the seats of this game are one side, so no bot can beat another"
        if len(own.bots) < size or not total_blocks(own):
            return f"stage {number} has {len(own.bots)} bots, too few for its tables of {size}"
        if stage.kind.lives > 1 and size > 2:
            return "a double knock-out is for two sides at a table. Lower `seats`"
        if stage.kind.pairs_by_points and stage.rounds > MAX_SWISS_ROUNDS:
            return f"a Swiss can have up to {MAX_SWISS_ROUNDS:,} rounds"
        if stage.challengers and number > 1:
            return "only the first stage can be a gauntlet, since its challengers must be known"
    return ""


def bye_problem(setup: Setup) -> str:
    """Return why new stages should not begin with this field, if they should not."""
    for stage, own in zip(setup.format.stages, stage_setups(setup), strict=True):
        byes = len(own.bots) % setup.group_size
        if stage.kind.pairs_by_points and stage.rounds == 1 and byes:
            return (
                f"in one round of a Swiss, {byes} of {len(own.bots)} bots would have a bye, and be "
                "ranked with no games. Give it at least 2 `rounds`"
            )
    return ""


def change_problems(
    before: Sequence[Stage], after: Sequence[Stage], begun: Sequence[int], joined: Collection[str]
) -> Iterator[str]:
    """Yield each reason why the stages cannot change so.

    `begun` has the number of rounds that have begun, for each stage that has.
    """
    for number, rounds in enumerate(begun, 1):
        if number > min(len(before), len(after)):
            yield f"stage {number} has begun, so it cannot be taken out"
            continue
        old, new = before[number - 1], after[number - 1]
        new = new._replace(challengers=tuple(bot for bot in new.challengers if bot not in joined))
        if number < len(begun) and new != old:
            yield f"stage {number} is over, so it must stay {old}"
        elif new._replace(rounds=old.rounds, advance=old.advance) != old:
            yield f"stage {number} has begun, so only its `rounds` and `advance` can change"
        elif old.kind.lives and new.rounds != old.rounds:
            yield f"stage {number} has begun, so its ties must keep `rounds = {old.rounds}`"
        elif not (old.kind.lives or rounds <= old.rounds <= new.rounds):
            yield f"stage {number} has {old.rounds:,} rounds, and `rounds` can only be raised"


def why_closed(stages: Sequence[Stage], begun: Sequence[int]) -> str:
    """Return why no bot can join any more, if none can."""
    if not begun:
        return ""
    if len(begun) > 1:
        return f"stage {len(begun)} has begun, which is for the bots that went on from the first"
    if stages[0].kind.lives:
        return "its knock-out has begun"
    return "" if begun[0] < stages[0].rounds else "its first stage has no round left to play"


def blocks_by_round(setup: Setup) -> Iterator[int]:
    """Yield how many blocks each round has, if no tie is level and no favourite loses."""
    for stage, own in zip(setup.format.stages, stage_setups(setup), strict=True):
        if not stage.kind.lives:
            yield from repeat(groups_in_a_round(own), stage.rounds)
            continue
        bracket = knockout.bracket(own.bots, setup.group_size, stage.kind.lives)
        pairings = next(bracket)
        with suppress(StopIteration):
            while True:
                yield len(pairings) * stage.rounds
                pairings = bracket.send([list(each.bots) for each in pairings])
