"""A language model, as a kind of bot."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Self

from referee.service.link import Running
from referee.service.local_bot import LocalBot
from tournaments.llm.calls import ModelCalls
from tournaments.llm.chat import key_of
from tournaments.llm.seat import ModelSeat
from tournaments.model.bots import Bot, BotHost, ModelSpec
from tournaments.model.setup import Setup


@dataclass(frozen=True)
class ModelBot(Bot):
    model: ModelSpec = field(kw_only=True)

    is_paid = True

    @property
    def turns_at_once(self) -> int:
        return self.model.concurrency

    async def prepared(self, setup: Setup, say: Callable[[str], None]) -> Self:
        """A key that is missing is reported before any game."""
        key_of(self.name, self.model)
        return self

    async def start(self, host: BotHost, variables: Mapping[str, str]) -> Running:
        (calls := host.shared(ModelCalls)).connect(self.name, self.model)
        seat = ModelSeat(self.name, self.model, host.setup.ruleset().game, calls)
        return LocalBot(host.nursery, seat.play)
