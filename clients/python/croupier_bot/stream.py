"""The stream to the referee: the handshake, batches in and answers out."""

import os
import queue
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# grpcio reads these on import.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

import grpc

from croupier.v1 import PLAY
from croupier.v1 import referee_pb2 as pb

SEND_EVERY = 0.025
"""Seconds that a ready answer may wait for others to share its message."""

_OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", 64 << 20)]
# Pings notice a connection that has died in silence, as when a laptop sleeps.
_KEEPALIVE = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
]


class Stream:
    def __init__(self, channel: grpc.Channel, token: str, client: str) -> None:
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._outbox.put(pb.PlayRequest(hello=pb.Hello(client=client)).SerializeToString())
        play: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(PLAY)
        metadata = (("authorization", f"Bearer {token}"),)
        self._responses = play(iter(self._outbox.get, None), metadata=metadata)
        self.welcome = pb.PlayResponse.FromString(next(self._responses)).welcome
        self._begin_message()

    def batches(self) -> Iterator[pb.Batch]:
        """Each batch, until the referee goes away. Its answers are sent before the next."""
        try:
            for response in self._responses:
                self._begin_message()
                yield pb.PlayResponse.FromString(response).batch
                self._send()
        except grpc.RpcError:
            return

    def answer(self, turn: int, move: int, amount: int | None = None, mended: bool = False) -> None:
        self._answers.add(turn=turn, move=move, amount=amount, mended=mended)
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

    def _send(self) -> None:
        if self._answers:
            self._outbox.put(self._request.SerializeToString())
            self._begin_message()

    def close(self) -> None:
        self._outbox.put(None)


def mark(written: bytes) -> None:
    """Before each end and turn of a batch, and after them all. It tags what the bot prints."""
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
    options = _OPTIONS + _KEEPALIVE * (os.environ.get("CROUPIER_KEEPALIVE") != "0")
    with grpc.insecure_channel(address, options) as channel:
        try:
            stream = Stream(channel, token, client)
        except grpc.RpcError as error:
            sys.exit(f"cannot join the referee at {address}: {error.details()}")
        except StopIteration:
            sys.exit(f"the referee at {address} ended the stream without a welcome")
        try:
            yield stream
        finally:
            stream.close()
