"""Makes the calls for all of a run's models: none twice, and none past the budget."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import TYPE_CHECKING

import trio

from tournaments.model.bots import BotSpec
from tournaments.model.errors import BudgetSpent, Failure, missing_extra
from tournaments.model.replies import Reply
from tournaments.model.setup import NO_BUDGET, Spending

if TYPE_CHECKING:
    from tournaments.llm.chat import Chat


async def _find_nothing(_key: str) -> None:
    """Outside a tournament there is no store."""


async def _keep_nothing(_key: str, _bot: str, _reply: Reply) -> None:
    """Outside a tournament there is no store."""


@dataclass
class Ledger:
    """Where replies are kept, and what they have cost."""

    find: Callable[[str], Awaitable[Reply | None]] = _find_nothing
    keep: Callable[[str, str, Reply], Awaitable[None]] = _keep_nothing
    """It is given the reply's key, the bot's name and the reply, and returns once that is safe."""
    spent: Spending = field(default_factory=Spending)
    budget: Spending = NO_BUDGET


def check_installed(bots: Iterable[BotSpec]) -> None:
    if any(bot.model for bot in bots) and not find_spec("openai"):
        raise missing_extra("a language model needs its extra", "llm")


class ModelCalls:
    def __init__(self, ledger: Ledger, seconds: float) -> None:
        self._ledger, self._seconds = ledger, seconds
        self._chats: dict[str, Chat] = {}
        self._in_flight = 0
        self._stop: Failure | None = None

    def prepare(self, bot: BotSpec) -> None:
        """Load the library and read the key, before any bot is on a clock."""
        check_installed([bot])
        from tournaments.llm.chat import Chat

        assert bot.model
        self._chats[bot.name] = Chat(bot.name, bot.model, self._seconds)

    async def close(self) -> None:
        with trio.move_on_after(2, shield=True):
            for chat in self._chats.values():
                await chat.close()

    async def reply(self, bot: str, key: str, messages: list[dict[str, str]]) -> Reply:
        ledger = self._ledger
        if stored := await ledger.find(key):
            return stored
        if (
            ledger.spent.tokens >= ledger.budget.tokens
            or ledger.spent.dollars >= ledger.budget.dollars
        ):
            self._stop = self._stop or BudgetSpent(
                "the budget is spent. The standings count the blocks that are whole. Raise "
                "`[budget]` and run the same command to go on."
            )
        if not self._stop:
            self._in_flight += 1
            try:
                reply = await self._chats[bot].reply(messages)
                spent = ledger.spent
                ledger.spent = Spending(spent.tokens + reply.tokens, spent.dollars + reply.dollars)
                with trio.CancelScope(shield=True):
                    await ledger.keep(key, bot, reply)
                return reply
            except Failure as failure:
                self._stop = self._stop or failure
            finally:
                self._in_flight -= 1
        while self._in_flight:  # Those calls will be paid for, so their replies are stored first.
            await trio.sleep(0.05)
        raise self._stop
