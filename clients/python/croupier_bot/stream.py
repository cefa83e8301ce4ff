"""The stream to the referee: the handshake, batches in and answers out."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from croupier.v1 import referee_pb2 as pb
from croupier_bot.calls import Call, open_call, open_channel

SEND_EVERY = 0.025
"""Seconds that a ready answer may wait for others to share its message."""


class Stream:
    def __init__(self, call: Call, welcome: pb.Welcome) -> None:
        self._call, self.welcome = call, welcome
        self._begin_message()

    def batches(self) -> Iterator[pb.Batch]:
        """Yield each batch, until the referee goes away. Its answers are sent before the next."""
        while (response := self._call.receive(self._ready())) is not None:
            self._begin_message()
            yield pb.PlayResponse.FromString(response).batch

    def answer(self, turn: int, move: int, amount: int | None = None, mended: bool = False) -> None:
        answer = self._answers.add()
        answer.turn, answer.move = turn, move
        if amount is not None:
            answer.amount = amount
        if mended:
            answer.mended = True
        if time.monotonic() >= self._due:
            self._send()

    def give_up(self, turn: int, problem: str) -> None:
        """Forfeit a game, with an explanation for the bot's author."""
        self._answers.add(turn=turn, problem=problem[:1000])
        self._send()

    def _begin_message(self) -> None:
        self._request = pb.PlayRequest()
        self._answers = self._request.answers.answers
        self._due = time.monotonic() + SEND_EVERY

    def _ready(self) -> bytes:
        return self._request.SerializeToString() if self._answers else b""

    def _send(self) -> None:
        self._call.send(self._ready())
        self._begin_message()


def mark(written: bytes) -> None:
    """Write the mark that tags what the bot prints.

    It goes before each end and turn of a batch, and after them all.
    """
    if written:
        with suppress(OSError):
            os.write(2, written)


@contextmanager
def connect(client: str) -> Iterator[Stream]:
    """Connect to the referee named by the environment, or exit saying why not."""
    address, token = os.environ.get("CROUPIER_ADDRESS"), os.environ.get("CROUPIER_TOKEN")
    if not address or not token:
        sys.exit(
            "CROUPIER_ADDRESS and CROUPIER_TOKEN are not set. A referee starts this bot: "
            "try `croupier play` on its folder or file."
        )
    keepalive = os.environ.get("CROUPIER_KEEPALIVE") != "0"
    with open_channel(address, keepalive) as channel, closing(open_call(channel, token)) as call:
        response = call.receive(pb.PlayRequest(hello=pb.Hello(client=client)).SerializeToString())
        if response is None and (problem := call.problem()):
            sys.exit(f"cannot join the referee at {address}: {problem}")
        if response is None:
            sys.exit(f"the referee at {address} ended the stream without a welcome")
        yield Stream(call, pb.PlayResponse.FromString(response).welcome)
