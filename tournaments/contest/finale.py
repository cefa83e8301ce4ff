"""Starts the final from the server: when the host asks, or by itself at the close."""

import logging
from itertools import count
from pathlib import Path
from typing import Any

import trio

from tournaments.contest.errands import run_command
from tournaments.contest.final import obstacle
from tournaments.contest.ladder import Contest
from tournaments.contest.results import place_of_final
from tournaments.model.errors import InputError
from tournaments.store.contest import ContestStore, reading
from tournaments.store.reader import open_store

log = logging.getLogger("croupier")


def ask_for_final(
    store: ContestStore, who: str, rounds: int | None, balanced: bool | None, with_house: bool
) -> None:
    """An unfinished one is resumed. After a finished one, there is a new one."""
    if found := obstacle(store):
        raise InputError(found.reason)
    if store.fact("final_wanted"):
        raise InputError("The final is being played already.")
    folder, latest = store.path.parent, place_of_final(store)
    names = ("final" + f"-{number}" * (number > 1) for number in count(1))
    out = next(folder / name for name in names if not (folder / name / store.path.name).exists())
    if latest and not _is_finished(latest) and not store.fact("final_problem"):
        out = latest
    words = ["--out", str(out.resolve()), "--who", who, *["--with-house"] * with_house]
    words += ["--rounds", str(rounds)] if rounds else []
    words += ["--balanced"] if balanced else ["--to-suit"] * (balanced is None)
    store.set_fact("final_wanted", words)
    store.set_fact("final_problem", None)


def _is_finished(place: Path) -> bool:
    with open_store(place) as final:
        return final.is_finished()


async def keep_watch(contest: Contest, jobs: int) -> None:
    def read() -> tuple[Any, bool]:
        with reading(contest.folder) as store:
            tried = place_of_final(store) or store.fact("final_problem")
            due = contest.settings.final and not (tried or obstacle(store))
            return store.fact("final_wanted"), due

    while True:
        wanted, due = await trio.to_thread.run_sync(read)
        if wanted:
            await _play(contest, [*wanted, "--jobs", str(jobs)])
        elif due:
            await contest.writer.change(lambda s: ask_for_final(s, "the clock", None, None, False))
        else:
            await trio.sleep(1)


async def _play(contest: Contest, words: list[str]) -> None:
    log.info("the final begins")
    _, problem = await run_command("contest", "final", *words, contest.folder.resolve())

    def note(store: ContestStore) -> None:
        store.set_fact("final_wanted", None)
        store.set_fact("final_problem", problem)

    await contest.writer.change(note)
    log.info("the final %s", f"failed: {problem}" if problem else "is over")
