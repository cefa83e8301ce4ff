"""Keeps language models' replies, and what they cost, in a store."""

from typing import TypeVar

from tournaments.llm.calls import Ledger
from tournaments.model.replies import Reply
from tournaments.model.setup import Spending
from tournaments.store.editor import Editor
from tournaments.store.writer import Writer

E = TypeVar("E", bound=Editor)


def ledger_in(writer: Writer[E], budget: Spending) -> Ledger:
    async def find(key: str) -> Reply | None:
        return await writer.change(lambda store: store.replies.get(key))

    async def keep(key: str, bot: str, reply: Reply) -> None:
        await writer.change(lambda store: store.replies.add(key, ids[bot], reply))

    ids = writer.store.ids()
    return Ledger(find, keep, writer.store.replies.total(), budget)
