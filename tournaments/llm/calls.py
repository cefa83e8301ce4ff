"""Makes the calls for all of a run's models: none twice, and none past the budget."""

import random
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import trio

from referee.engine.records import Notice
from tournaments.llm.chat import Chat, Messages, ServerTrouble
from tournaments.model.bots import ModelSpec
from tournaments.model.errors import SAFE_TO_RESUME, BudgetSpent, Failure
from tournaments.model.replies import FAILED_CALL, Reply
from tournaments.model.setup import NO_BUDGET, Spending

LONGEST_BACKOFF = 60
LONGEST_RETRY_AFTER = 15 * 60
"""A server that asks for a longer wait stops the run."""
_WORTH_TELLING = 8
"""A pause of this many seconds is announced, so that the run does not seem to hang."""


class ServerDown(Failure):
    """A model's server has failed for longer than it is worth waiting."""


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

    @property
    def is_spent(self) -> bool:
        return self.spent.tokens >= self.budget.tokens or self.spent.dollars >= self.budget.dollars


class ModelCalls:
    def __init__(self, ledger: Ledger, seconds: float, report: Callable[[Notice], None]) -> None:
        self._ledger, self._seconds, self._report = ledger, seconds, report
        self._chats: dict[str, Chat] = {}
        self._in_flight = 0
        self._stop: Failure | None = None

    def connect(self, bot: str, model: ModelSpec) -> None:
        if bot not in self._chats:
            self._chats[bot] = Chat(bot, model, model.call_time or self._seconds)

    async def close(self) -> None:
        with trio.move_on_after(2, shield=True):
            for chat in self._chats.values():
                await chat.close()

    async def reply(self, bot: str, key: str, messages: Messages) -> Reply:
        """Return the model's reply. It raises `Failure` when the run must stop."""
        if stored := await self._ledger.find(key):
            return stored
        chat = self._chats[bot]
        failures, replies = 0, chat.replies
        while not self._must_stop():
            try:
                return await self._call(bot, key, messages)
            except ServerTrouble as trouble:
                if chat.replies > replies and not trouble.bill:
                    failures = 0  # Other calls get through, so this one has only had to queue.
                failures, replies = failures + 1, chat.replies
                await self._pause_or_give_up(bot, trouble, failures)
        while self._in_flight:  # Those calls will be paid for, so their replies are stored first.
            await trio.sleep(0.05)
        assert self._stop
        raise self._stop

    def _must_stop(self) -> bool:
        if self._ledger.is_spent:
            self._stop = self._stop or BudgetSpent(
                "the budget is spent. The standings count the blocks that are whole. Raise "
                "`[budget]` and run the same command to go on."
            )
        return bool(self._stop)

    async def _call(self, bot: str, key: str, messages: Messages) -> Reply:
        self._in_flight += 1
        try:
            reply = await self._chats[bot].reply(messages)
            await self._pay(bot, key, reply)
            return reply
        except ServerTrouble as trouble:
            if trouble.bill:
                await self._pay(bot, FAILED_CALL + secrets.token_hex(16), trouble.bill)
            raise
        finally:
            self._in_flight -= 1

    async def _pay(self, bot: str, key: str, reply: Reply) -> None:
        ledger, spent = self._ledger, self._ledger.spent
        ledger.spent = Spending(spent.tokens + reply.tokens, spent.dollars + reply.dollars)
        with trio.CancelScope(shield=True):
            await ledger.keep(key, bot, reply)

    async def _pause_or_give_up(self, bot: str, trouble: ServerTrouble, failures: int) -> None:
        backoff = min(2 ** (failures - 1), LONGEST_BACKOFF) * random.uniform(1, 1.25)
        pause, cause = trouble.retry_after or backoff, trouble.cause
        if pause > LONGEST_RETRY_AFTER:
            cause += f", and asks for a wait of {pause / 60:,.0f} minutes"
        if failures > trouble.retries or pause > LONGEST_RETRY_AFTER:
            where = f"the server of {bot}, at {self._chats[bot].model.base_url},"
            failure = ServerDown(f"{where} {cause}. No game was forfeited. {SAFE_TO_RESUME}")
            self._stop = self._stop or failure
            return
        if pause >= _WORTH_TELLING:
            news = f"waits {pause:.0f} s to try again, since its server {cause}"
            self._report(Notice(bot, "server", news))
        await trio.sleep(pause)
