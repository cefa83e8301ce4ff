"""Where an author's runs are kept, so that their games can be replayed and asked again."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from referee.deals import commitment
from referee.records import Output, Record
from tournaments.model.proof import Entry
from tournaments.model.setup import Setup
from tournaments.model.stretches import Stretch
from tournaments.processes.cache import cache_folder
from tournaments.results.replaying import Excerpt
from tournaments.store.database import FILE_NAME
from tournaments.store.editor import Editor
from tournaments.store.rows import to_row

KEPT_RUNS = 20


def new_folder() -> Path:
    """In the cache, where the latest runs are kept."""
    runs = cache_folder() / "runs"
    runs.mkdir(parents=True, exist_ok=True)
    for old in sorted(runs.iterdir())[:-KEPT_RUNS]:
        if time.time() - old.stat().st_mtime > 86_400:  # A newer one may still be running.
            shutil.rmtree(old, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=runs))


def keep_match(excerpt: Excerpt) -> Path:
    """A folder whose store holds this match alone."""
    setup = replace(excerpt.setup, bots=tuple(dict.fromkeys(excerpt.last.bots)))
    keep_games(folder := new_folder(), setup, excerpt.secret, excerpt.records)
    return folder


def keep_games(
    folder: Path,
    setup: Setup,
    secret: bytes,
    records: Sequence[Record],
    outputs: Sequence[Output] = (),
) -> None:
    """As a store of their own, for games that belong to no schedule."""

    def fill(store: Editor) -> None:
        for name in setup.bots:
            store.add_bot(Entry(name, "", ""))
        last = max((record.block for record in records), default=1)
        store.add_stretches([Stretch(1, last, commitment(secret), secret, revealed=True)])
        store.add_games([to_row(record, store.per_match) for record in records])
        store.add_output(outputs)

    folder.mkdir(parents=True, exist_ok=True)
    Editor.create(folder / FILE_NAME, setup, fill)
