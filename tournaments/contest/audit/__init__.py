"""Points a host at pairs of bots that are worth a look. It gives evidence, and never a verdict."""

import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from tournaments.bots.archive import unpack
from tournaments.bots.preparing import require_sandbox, take_snapshots
from tournaments.bots.program import ProgramBot
from tournaments.config.bots import read_folder
from tournaments.contest.audit import choices, collusion, likeness
from tournaments.contest.audit.leads import Lead
from tournaments.execution.event_loop import run_to_end
from tournaments.execution.executors.executor import ignore
from tournaments.model.bots import Bot, Program
from tournaments.model.errors import InputError
from tournaments.model.people import DisplayNames
from tournaments.store.contest import is_contest, reading
from tournaments.store.naming import display_names_of
from tournaments.store.reader import Store, open_store


@dataclass(frozen=True)
class Audit:
    leads: Sequence[Lead]
    notes: Sequence[str]
    """What was looked at, and what could not be."""


def audit(folder: Path, jobs: int, say: Callable[[str], None]) -> Audit:
    with open_store(folder) as store, ExitStack() as stack:
        # In a folder of its own, since a running contest discards its builds as it pleases.
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="croupier-")))
        sources, built, notes = run_to_end(partial(_gather, folder, store, scratch))
        leads: list[Lead] = []
        tests: Mapping[str, Callable[[], tuple[list[Lead], str]]] = {
            "Source": partial(likeness.compare, sources),
            "Choices": lambda: run_to_end(partial(choices.compare, store, built, jobs)),
            "Results": partial(collusion.in_store, store),
        }
        for name, test in tests.items():
            say(f"Looking at the {name.lower()}")
            found, note = test()
            leads += found
            notes.append(f"{name}: {note}")
        naming = display_names_of(store, public=False)
    return Audit([_as_shown(lead, naming) for lead in leads], notes)


def _as_shown(lead: Lead, naming: DisplayNames) -> Lead:
    """Return the lead with the names that the host knows, in its evidence too."""
    either = "|".join(map(re.escape, sorted(lead.bots, key=len, reverse=True)))
    evidence = re.sub(either, lambda name: naming.shown(name[0]), lead.evidence)
    return replace(
        lead, bots=(naming.shown(lead.bots[0]), naming.shown(lead.bots[1])), evidence=evidence
    )


async def _gather(
    folder: Path, store: Store, scratch: Path
) -> tuple[list[Program], list[Bot], list[str]]:
    """Return the bots as they were handed in, and as they can be started."""
    setup, found, built, notes = store.setup, list[Bot](), list[Bot](), []
    if is_contest(store):
        with reading(folder) as contest:
            chosen = contest.submissions.chosen()
            for each in chosen:
                unpack(contest.submissions.archive_of(each), scratch / str(each.id), submitted=True)
        for each in chosen:
            found.append(replace(read_folder(scratch / str(each.id), True), name=each.name))
    else:
        if store.facts.sources is None:
            notes.append("It does not say where its bots are. Run it again, and it will.")
        for data in (each for each in store.facts.sources or () if each["folder"]):
            if Path(data["folder"]).is_dir():
                found.append(ProgramBot.from_json(data))
            else:
                notes.append(f"The files of {data['name']} are gone. Run the tournament again.")
    require_sandbox(found, setup)
    sources = take_snapshots(found, setup, [folder, *map(Path, store.facts.private or ())])
    for bot in sources:
        try:
            built.append(await bot.prepared(setup, ignore))
        except InputError:
            notes.append(f"{bot.name} could not be built again, so its choices are left out.")
    return [bot for bot in sources if isinstance(bot, Program)], built, notes
