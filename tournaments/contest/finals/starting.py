"""Starts the final from the server: when the host asks, or by itself at the close."""

import logging
from itertools import count
from pathlib import Path
from typing import Any

import trio

from tournaments.contest.finals.results import place_of_final
from tournaments.contest.finals.tournament import obstacle
from tournaments.contest.subcommands import run_command
from tournaments.model.errors import InputError
from tournaments.store.contest import ContestStore, reading
from tournaments.store.reader import open_store
from tournaments.store.writer import Writer

log = logging.getLogger("croupier")


def ask_for_final(
    store: ContestStore, who: str, rounds: int | None, balanced: bool | None, with_house: bool
) -> None:
    """An unfinished one is resumed. After a finished one, there is a new one."""
    if found := obstacle(store):
        raise InputError(found.reason)
    if store.facts.final_wanted:
        raise InputError("The final is being played already.")
    folder, latest = store.path.parent, place_of_final(store)
    names = ("final" + f"-{number}" * (number > 1) for number in count(1))
    out = next(folder / name for name in names if not (folder / name / store.path.name).exists())
    if latest and not _is_finished(latest) and not store.facts.final_problem:
        out = latest
    words = ["--out", str(out.resolve()), "--who", who, *["--with-house"] * with_house]
    words += ["--rounds", str(rounds)] if rounds else []
    words += ["--balanced"] if balanced else ["--to-suit"] * (balanced is None)
    store.facts.final_wanted = words
    store.facts.final_problem = None


def _is_finished(place: Path) -> bool:
    with open_store(place) as final:
        return final.is_finished()


async def start_finals_when_due(writer: Writer[ContestStore], by_itself: bool, jobs: int) -> None:
    """Play each final that the host asks for. With `by_itself`, play one at the close too."""

    def read() -> tuple[Any, bool]:
        with reading(writer.store.path.parent) as store:
            tried = place_of_final(store) or store.facts.final_problem
            due = by_itself and not (tried or obstacle(store))
            return store.facts.final_wanted, due

    while True:
        wanted, due = await trio.to_thread.run_sync(read)
        if wanted:
            await _play(writer, [*wanted, "--jobs", str(jobs)])
        elif due:
            await writer.change(lambda s: ask_for_final(s, "the clock", None, None, False))
        else:
            await trio.sleep(1)


async def _play(writer: Writer[ContestStore], words: list[str]) -> None:
    log.info("the final begins")
    _, problem = await run_command("contest", "final", *words, writer.store.path.parent.resolve())

    def note(store: ContestStore) -> None:
        store.facts.final_wanted = None
        store.facts.final_problem = problem

    await writer.change(note)
    log.info("the final %s", f"failed: {problem}" if problem else "is over")
