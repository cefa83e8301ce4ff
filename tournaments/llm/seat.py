"""Plays a language model's turns. It is sent the same bytes as any other bot."""

import hashlib
import json

import trio

from croupier.v1 import referee_pb2 as pb
from croupier_bot.answers import find_answer
from referee.dispatch.table import MAX_NOTE
from referee.game import Game
from referee.move_reader import MoveReader
from referee.service.transport import MemoryTransport
from referee.simulation import moves_of, view_of
from tournaments.llm import prompts
from tournaments.llm.calls import ModelCalls
from tournaments.model.bots import ModelSpec

_TABLES_REMEMBERED = 4096


def reader_for(game: Game, turn: pb.Turn) -> MoveReader:
    return MoveReader(game, view_of(turn), turn.seat, moves_of(turn))


class ModelSeat:
    def __init__(self, bot: str, model: ModelSpec, game: Game, calls: ModelCalls) -> None:
        self._bot, self._model, self._game, self._calls = bot, model, game, calls
        self._chats: dict[str, list[dict[str, str]]] = {}
        """The messages of each table's latest turn, in case that is asked again."""

    async def play(self, stream: MemoryTransport) -> None:
        async def answer(turn: pb.Turn) -> None:
            stream.say(pb.PlayRequest(answers=pb.Answers(answers=[await self._answer(turn)])))

        concurrency = self._model.concurrency
        await stream.join(
            pb.Hello(client="model", concurrency=concurrency, wants_text=True, skips_ends=True)
        )
        async with trio.open_nursery() as nursery:
            async for batch in stream:
                for turn in batch.turns:
                    nursery.start_soon(answer, turn)

    async def _answer(self, turn: pb.Turn) -> pb.Answer:
        answer, first = pb.Answer(turn=turn.id), turn.moves[0]
        if len(turn.moves) == 1 and first.range.least == first.range.most:
            answer.move = 0
            return answer
        messages = self._messages(turn)
        key = json.dumps([turn.table, turn.number, turn.seed, messages])
        reply = await self._calls.reply(
            self._bot, hashlib.sha256(key.encode()).hexdigest(), messages
        )
        self._chats[turn.table] = [*messages, {"role": "assistant", "content": reply.text or "…"}]
        if len(self._chats) > _TABLES_REMEMBERED:
            del self._chats[next(iter(self._chats))]
        try:
            if reply.is_cut_off:  # Even a MOVE line may have lost its end.
                raise prompts.Unreadable("it was cut off at the token limit")
            move, note = prompts.read_reply(reply.text, reader_for(self._game, turn))
            found = find_answer(move.text, turn.moves)
            assert found
            answer.move, amount = found
            if amount is not None:
                answer.amount = amount
        except prompts.Unreadable as problem:
            answer.problem = str(problem)
            note = f"{reply.text}\n[This reply is illegal: {problem}.]"
        answer.note = note[-MAX_NOTE:]
        return answer

    def _messages(self, turn: pb.Turn) -> list[dict[str, str]]:
        earlier = self._chats.pop(turn.table, None)
        if turn.refusal and earlier:
            return [*earlier, {"role": "user", "content": prompts.second_prompt(turn.refusal)}]
        return [{"role": "user", "content": prompts.prompt_for(turn, self._model.template)}]
