"""Makes a plan's changes to a store, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from tournaments.execution.plan import Plan
from tournaments.model import proof
from tournaments.model.bots import Program
from tournaments.model.proof import Amendment
from tournaments.model.sizes import total_blocks
from tournaments.model.stretches import SECRET_SETUP_AND_BOTS, Stretch, new_secret
from tournaments.store.database import FILE_NAME
from tournaments.store.editor import Editor
from tournaments.store.reader import open_store
from tournaments.store.writer import Writer, open_writer


@contextmanager
def applied(plan: Plan, folder: Path) -> Iterator[Writer[Editor]]:
    """Apply the plan, and keep the store open for writing."""
    path = folder / FILE_NAME

    def begin(store: Editor) -> None:
        store.facts.seeded = plan.tournament.seed is not None
        store.facts.private = list(map(str, plan.tournament.private))
        store.facts.one_off = plan.tournament.one_off
        _apply(plan, store)
        if path.exists():  # What models have cost still counts against the budget.
            with open_store(path) as replaced:
                store.replies.take_over(replaced.replies)

    if plan.is_new:
        Editor.create(path, plan.setup, begin)
    with open_writer(path, Editor) as writer:
        if not plan.is_new:
            writer.change_now(lambda store: _apply(plan, store))
        yield writer


def _apply(plan: Plan, store: Editor) -> None:
    tournament = plan.tournament
    store.set_setup(plan.setup)
    for entry in plan.new_bots:
        store.add_bot(entry)
    if first := plan.new_secret_from:
        store.drop_stretches_after(first - 1)
        store.facts.paused_after = 0
        if first <= (last := total_blocks(plan.setup)):
            secret = new_secret(tournament.seed, len(store.stretches()))
            stretch = Stretch(first, last, "", secret, SECRET_SETUP_AND_BOTS)
            pledge = proof.commitment(stretch, plan.setup, [e.public() for e in store.entries()])
            store.add_stretches([replace(stretch, commitment=pledge)])
    store.facts.students = list(map(asdict, tournament.students)) or store.facts.students
    store.facts.title = tournament.title
    store.facts.duration = max(tournament.duration, store.facts.duration)
    store.facts.sources = [bot.to_json() for bot in tournament.bots if isinstance(bot, Program)]
    # A limit on starting that proved too tight can be changed, and the change is recorded.
    given = [each.value for each in store.amendments() if each.what == "start_time"]
    before = [f"{plan.setup.clocks.start_time:g}", *given][-1]
    if (now := f"{tournament.setup.clocks.start_time:g}") != before and not store.is_finished():
        store.amend([Amendment(store.count(), "start_time", "", now)])
