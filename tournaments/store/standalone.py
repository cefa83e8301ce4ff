"""Stores games that belong to no tournament, so that they can be replayed."""

from collections.abc import Sequence
from pathlib import Path

from referee.deals import commitment
from referee.engine.records import Output, Record
from tournaments.model.proof import Entry
from tournaments.model.setup import Setup
from tournaments.model.stretches import Stretch
from tournaments.store.database import FILE_NAME
from tournaments.store.editor import Editor
from tournaments.store.rows import to_row


def save_games(
    folder: Path,
    setup: Setup,
    secret: bytes,
    records: Sequence[Record],
    outputs: Sequence[Output] = (),
) -> None:
    """Write a new store that holds only these games."""

    def fill(store: Editor) -> None:
        for name in setup.bots:
            store.add_bot(Entry(name, "", ""))
        last = max((record.block for record in records), default=1)
        store.add_stretches([Stretch(1, last, commitment(secret), secret, revealed=True)])
        store.add_games([to_row(record, store.per_match) for record in records])
        store.add_output(outputs)

    folder.mkdir(parents=True, exist_ok=True)
    Editor.create(folder / FILE_NAME, setup, fill)
