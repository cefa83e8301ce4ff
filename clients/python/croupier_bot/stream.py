"""The stream to the referee: the handshake, batches in and answers out."""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from croupier.v1 import referee_pb2 as pb
from croupier_bot.answers import find_answer, find_mix
from croupier_bot.calls import Call, open_channel
from croupier_bot.turn import Turn

SEND_EVERY = 0.025
"""Seconds that a ready answer may wait for others to share its message."""
LONG_ANSWER = 300
"""An answer of more bytes than this is sent at once, to keep messages small."""
MAX_NOTE = 16_000


class Stream:
    def __init__(self, call: Call, hello: pb.Hello, welcome: pb.Welcome) -> None:
        self._call, self.hello, self.welcome = call, hello, welcome
        self._begin_message()

    def batches(self) -> Iterator[pb.Batch]:
        """Yield each batch, until the referee goes away. Its answers are sent before the next."""
        while (response := self._call.receive(self._ready())) is not None:
            self._begin_message()
            yield pb.PlayResponse.FromString(response).batch

    def batches_alone(self) -> Iterator[pb.Batch]:
        """Like `batches`, while other threads answer with `reply_now`."""
        while (response := self._call.receive()) is not None:
            yield pb.PlayResponse.FromString(response).batch

    def reply(self, turn: Turn, choice: object) -> None:
        """Answer with a bot's choice. It may wait a moment for others to share its message."""
        answer = self._answers.add()
        fill_answer(answer, turn, choice)
        if is_urgent(answer) or time.monotonic() >= self._due:
            self._send()

    def reply_now(self, turn: Turn, choice: object) -> None:
        """Send a bot's choice in a message of its own. Any thread may call this."""
        fill_answer(answer := pb.Answer(), turn, choice)
        self._send_alone(answer)

    def send(self, request: pb.PlayRequest) -> None:
        """Send answers that are already made. Any thread may call this."""
        self._call.send(request.SerializeToString())

    def give_up(self, turn: int, problem: str) -> None:
        """Forfeit a game, with an explanation for the bot's author. Any thread may call this."""
        self._send_alone(pb.Answer(turn=turn, problem=problem[:1000]))

    def put_off_sending(self) -> None:
        """Let the answers that follow share a message, however long the bot has thought."""
        self._due = time.monotonic() + SEND_EVERY

    def _begin_message(self) -> None:
        self._request = pb.PlayRequest()
        self._answers = self._request.answers.answers
        self.put_off_sending()

    def _ready(self) -> bytes:
        return self._request.SerializeToString() if self._answers else b""

    def _send(self) -> None:
        self._call.send(self._ready())
        self._begin_message()

    def _send_alone(self, answer: pb.Answer) -> None:
        self.send(pb.PlayRequest(answers=pb.Answers(answers=[answer])))


def is_urgent(answer: pb.Answer) -> bool:
    return bool(answer.problem) or answer.ByteSize() > LONG_ANSWER


def fill_answer(answer: pb.Answer, turn: Turn, choice: object) -> None:
    """Put a bot's choice into an answer, or else the reason why it is no legal move."""
    answer.turn = turn.message.id
    if turn.noted:
        answer.note = turn.noted[:MAX_NOTE].encode(errors="replace").decode()
    if type(choice) is int and 0 <= choice < len(turn.moves):
        answer.move = choice
    elif isinstance(choice, Mapping):
        try:
            answer.mix.update(find_mix(choice, turn.moves))
        except ValueError as problem:
            answer.problem = str(problem)
    elif found := find_answer(choice, turn.moves):
        answer.move, amount = found
        if amount is not None:
            answer.amount = amount
    else:
        advice = ". Is a `return` missing?" if choice is None else ""
        answer.problem = f"it returned {_shown(choice)!r:.200}, which is not a legal move{advice}"


def _shown(choice: object) -> object:
    if isinstance(choice, tuple):
        return tuple(map(_shown, choice))
    return choice.text if isinstance(choice, pb.Move) else choice


def mark(written: bytes) -> None:
    """Write the mark that tags what the bot prints.

    It goes before each end and turn of a batch, and after them all.
    """
    if written:
        with suppress(OSError):
            os.write(2, written)


@contextmanager
def connect(hello: pb.Hello) -> Iterator[Stream]:
    """Connect to the referee named by the environment, or exit saying why not."""
    address, token = os.environ.get("CROUPIER_ADDRESS"), os.environ.get("CROUPIER_TOKEN")
    if not address or not token:
        sys.exit(
            "CROUPIER_ADDRESS and CROUPIER_TOKEN are not set. A referee starts this bot: "
            "try `croupier play` on its folder or file."
        )
    keepalive = os.environ.get("CROUPIER_KEEPALIVE") != "0"
    with (
        open_channel(address, keepalive) as channel,
        closing(Call(channel, token)) as call,
    ):
        response = call.receive(pb.PlayRequest(hello=hello).SerializeToString())
        if response is None and (problem := call.problem()):
            sys.exit(f"cannot join the referee at {address}: {problem}")
        if response is None:
            sys.exit(f"the referee at {address} ended the stream without a welcome")
        yield Stream(call, hello, pb.PlayResponse.FromString(response).welcome)
