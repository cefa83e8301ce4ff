"""The final: an ordinary tournament, on fresh deals, among everyone's latest good bots."""

import math
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tournaments.config.tournament import MAX_GAMES, POOL, with_most_rounds
from tournaments.contest.folder import file_of, read_this_season
from tournaments.contest.submissions import uploads
from tournaments.contest.submissions.deadlines import Deadlines, still_open_for
from tournaments.execution.event_loop import run_to_end
from tournaments.model.bots import Bot
from tournaments.model.errors import InputError
from tournaments.model.formats import STAGED
from tournaments.model.people import DisplayNames
from tournaments.model.setup import NO_BUDGET, Spending
from tournaments.model.sizes import total_games
from tournaments.model.text import plural
from tournaments.model.tournament import Tournament
from tournaments.ratings.ranking import Ranking
from tournaments.records.ranking import ranking_of
from tournaments.schedules.stage_rules import bye_problem, stages_problem
from tournaments.store.contest import ContestStore, changing, reading
from tournaments.store.database import FILE_NAME
from tournaments.store.naming import ShownStore

MOST_IN_A_ROUND_ROBIN = 200_000
"""The most games in a round-robin. A final that starts by itself is balanced if it has more."""


class Obstacle(NamedTuple):
    reason: str
    advice: str = ""
    """What to do about it, for someone at the command line."""


def obstacle(store: ContestStore) -> Obstacle | None:
    """Return why the final cannot be played yet."""
    if Deadlines.of(store).state != "closed":
        advice = f"First run: croupier contest close {store.path.parent}"
        return Obstacle("submissions are still open.", advice)
    if late := still_open_for(store):
        return Obstacle(f"{late[0]} has an extension that has not run out.")
    if queued := store.submissions.queued():
        name = store.people.display_names(public=False).shown(queued[-1].name)
        return Obstacle(f"{name} is still to be built.", "Let `croupier serve` finish it.")
    return None


def note_place(folder: Path, out: Path, who: str) -> None:
    """Record where a final is played, for the site and for backups."""
    with changing(folder) as store:
        if inside := out.resolve().parent == folder.resolve():
            store.facts.final = out.name
        else:
            store.facts.finals = sorted({*(store.facts.finals), str(out.resolve())})
            store.facts.final = str(out.resolve())
        store.actions.add(who, f"started the final, in {out.name if inside else out}")


def final_tournament(
    folder: Path,
    rounds: int | None,
    balanced: bool | None,
    with_house: bool,
    say: Callable[[str], None],
) -> Tournament:
    """Return the tournament for a final.

    With `balanced` None, it is whichever suits the size of the field.
    """
    with reading(folder) as store:
        setup, file, off = store.setup, file_of(store), store.ladder.disabled()
        latest = [each for each in store.submissions.chosen() if each.entrant not in off]
        ladder = ranking_of(ShownStore(store, DisplayNames(struck=store.people.struck())))
        spent = store.replies.total()

    async def gather() -> list[Bot]:
        ordered = sorted(latest, key=lambda submission: submission.entrant)
        return [await uploads.made_ready(folder, each, setup.limits) for each in ordered]

    bots = run_to_end(gather)
    given = (
        read_this_season(file, folder)[0]
        if file.is_file() or with_house or len(bots) < setup.group_size
        else None
    )
    if given and (with_house or len(bots) < setup.group_size):
        own = [bot for bot in given.bots if bot.name not in off]
        own = own if with_house else own[: setup.group_size - len(bots)]
        say(f"From the contest's file: {', '.join(bot.name for bot in own) or 'no bots'}")
        bots += own
    if len(bots) < setup.group_size:
        raise InputError(
            f"the final has {plural(len(bots), 'bot')} for a table of {setup.group_size}"
        )
    setup = replace(setup, bots=tuple(bot.name for bot in bots)).with_format(
        rounds=rounds or setup.format.rounds, schedule="balanced" if balanced else "round-robin"
    )
    duration = given.duration if given and not rounds else 0
    if given and given.final_stages:
        if rounds or balanced:
            raise InputError(
                "the contest's file gives the final's stages, so it takes no other schedule"
            )
        bots = _seeded(bots, ladder)
        setup = replace(setup, bots=tuple(bot.name for bot in bots)).with_format(
            schedule=STAGED, stages=given.final_stages, rounds=1, seeding="order"
        )
        if problem := stages_problem(setup) or bye_problem(setup):
            raise InputError(f"the final cannot be played: {problem}")
    elif duration:
        pool = POOL * (len(bots) > 2 * POOL)
        setup = with_most_rounds(setup.with_format(schedule="balanced", timed=True, pool=pool))
    elif balanced is None and total_games(setup) > MOST_IN_A_ROUND_ROBIN:
        setup = setup.with_format(schedule="balanced")
        setup = with_most_rounds(setup, MOST_IN_A_ROUND_ROBIN)
    if total_games(setup) > MAX_GAMES:
        raise InputError(
            f"that final means {total_games(setup):,} games, over the limit of {MAX_GAMES:,}. "
            "Lower --rounds, or use --balanced."
        )
    # No seed, whatever the file says: nobody can have seen these deals.
    private, most = (file, folder.resolve() / FILE_NAME), given.budget if given else NO_BUDGET
    left = Spending(most.tokens - spent.tokens, most.dollars - spent.dollars)
    return Tournament(setup, tuple(bots), None, private, duration, budget=left)


def _seeded(bots: Sequence[Bot], ladder: Ranking) -> list[Bot]:
    """Return the bots in the ladder's order. A lot decides between those that are level."""
    ranks = {row.bot: row.rank for row in ladder.rows}
    return sorted(bots, key=lambda bot: (ranks.get(bot.name, math.inf), secrets.token_bytes()))
