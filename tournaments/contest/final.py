"""The final: an ordinary tournament, on fresh deals, among everyone's latest good bots."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tournaments.contest import submissions
from tournaments.contest.keeping import file_of
from tournaments.files.contest import read_contest
from tournaments.files.tournament import MAX_GAMES
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError
from tournaments.model.schedule.groups import total_games
from tournaments.model.setup import Tournament
from tournaments.model.text import plural
from tournaments.running.blocking import run_to_end
from tournaments.store.contest import changing, reading


def check_ready(folder: Path) -> None:
    with reading(folder) as store:
        if not store.fact("closed"):
            raise InputError(
                f"submissions are still open. First run: croupier contest close {folder}"
            )
        if queued := store.queued():
            raise InputError(
                f"{queued[-1].name} is still to be built. Let `croupier serve` finish it."
            )


def note_place(folder: Path, out: Path) -> None:
    """So that a backup finds a final that is not directly inside the contest's folder."""
    if out.resolve().parent != folder.resolve():
        with changing(folder) as store:
            store.set_fact("finals", sorted({*(store.fact("finals") or ()), str(out.resolve())}))


def final_tournament(
    folder: Path, rounds: int | None, balanced: bool, with_house: bool, say: Callable[[str], None]
) -> Tournament:
    with reading(folder) as store:
        setup, file, off = store.setup, file_of(store), store.disabled()
        latest = [each for each in store.latest_good() if each.entrant not in off]

    async def gather() -> list[BotSpec]:
        ordered = sorted(latest, key=lambda submission: submission.entrant)
        return [await submissions.made_ready(folder, each, setup.limits) for each in ordered]

    bots = run_to_end(gather)
    if with_house or len(bots) < setup.group_size:
        own = [bot for bot in read_contest(file)[0].bots if bot.name not in off]
        own = own if with_house else own[: setup.group_size - len(bots)]
        say(f"From the contest's file: {', '.join(bot.name for bot in own) or 'no bots'}")
        bots += own
    if len(bots) < setup.group_size:
        raise InputError(
            f"the final has {plural(len(bots), 'bot')} for a table of {setup.group_size}"
        )
    setup = replace(
        setup,
        bots=tuple(bot.name for bot in bots),
        rounds=rounds or setup.rounds,
        schedule="balanced" if balanced else "round-robin",
    )
    if total_games(setup) > MAX_GAMES:
        raise InputError(
            f"that final means {total_games(setup):,} games, over the limit of {MAX_GAMES:,}. "
            "Lower --rounds, or use --balanced."
        )
    # No seed, whatever the file says: nobody can have seen these deals.
    return Tournament(setup, tuple(bots), None, (file, folder.resolve() / "tournament.db"))
