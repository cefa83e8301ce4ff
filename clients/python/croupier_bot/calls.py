"""The two-way call to the referee.

grpcio's public interface passes each message through two more threads, which costs more than a move
does. `Direct` uses the call beneath it, on the bot's own thread. That is not public, though it is
the same from grpcio 1.49 to 1.86, so `Threaded` stands by for a grpcio without it. It also
serves a bot that answers from several threads.
"""

import os
import queue
from collections.abc import Sequence
from importlib import import_module
from typing import Any, TypeAlias

# grpcio reads these on import.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

import grpc

from croupier.v1 import PLAY

__all__ = ["Call", "grpc", "open_call", "open_channel"]

_Metadata: TypeAlias = tuple[tuple[str, str], ...]


class Threaded:
    def __init__(self, channel: grpc.Channel, metadata: _Metadata) -> None:
        self._outbox: queue.Queue[bytes | None] = queue.Queue()
        play: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(PLAY)
        self._responses = play(iter(self._outbox.get, None), metadata=metadata)

    def send(self, message: bytes) -> None:
        self._outbox.put(message)

    def receive(self, after: bytes = b"") -> bytes | None:
        """Return the next message, once `after` is sent. `None` if the call has ended."""
        if after:
            self.send(after)
        try:
            return next(self._responses, None)
        except grpc.RpcError:
            return None

    def problem(self) -> str:
        """Return why it has ended, if that was an error."""
        return self._responses.details() or ""

    def close(self) -> None:
        self._outbox.put(None)


class Direct:
    def __init__(self, channel: Any, metadata: _Metadata) -> None:
        cygrpc = import_module("grpc._cython.cygrpc")

        self._sending, self._receiving = cygrpc.SendMessageOperation, cygrpc.ReceiveMessageOperation
        self._status = cygrpc.ReceiveStatusOnClientOperation(0)
        batches = [
            [cygrpc.SendInitialMetadataOperation(metadata, 0)],
            [cygrpc.ReceiveInitialMetadataOperation(0)],
            [self._status],
        ]
        tagged = [(batch, batch) for batch in batches]
        self._call = channel._channel.segregated_call(
            0, PLAY.encode(), None, None, metadata, None, tagged
        )
        self._under_way = len(batches)  # With none, the call is freed and cannot be waited on.

    def send(self, message: bytes) -> None:
        self._do([self._sending(message, 0)])

    def receive(self, after: bytes = b"") -> bytes | None:
        receiving = self._receiving(0)
        if not self._do([self._sending(after, 0), receiving] if after else [receiving]):
            return None
        message: bytes | None = receiving.message()
        return message

    def problem(self) -> str:
        self._wait(self)
        return str(self._status.details())

    def close(self) -> None:
        self._call.cancel(grpc.StatusCode.CANCELLED.value[0], "")
        self._wait(self)

    def _do(self, batch: Sequence[object]) -> bool:
        self._under_way += self._call.operate(batch, batch)
        return self._wait(batch)

    def _wait(self, tag: object) -> bool:
        """Wait for the operation with this tag, and return False if all have ended without it."""
        while left := self._under_way:
            self._under_way = 0  # If a signal's handler raises, grpcio frees the call.
            event = self._call.next_event()
            self._under_way = left - 1
            if event.tag is tag:
                return True
        return False


Call: TypeAlias = Direct | Threaded


def open_call(channel: grpc.Channel, token: str, on_threads: bool = False) -> Call:
    metadata = (("authorization", f"Bearer {token}"),)
    if on_threads:
        return Threaded(channel, metadata)
    try:
        return Direct(channel, metadata)
    except (AttributeError, ImportError, TypeError):
        return Threaded(channel, metadata)


def open_channel(address: str, keepalive: bool) -> grpc.Channel:
    options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", 64 << 20)]
    if keepalive:  # Pings notice a connection that has died in silence, as when a laptop sleeps.
        options += [
            ("grpc.keepalive_time_ms", 10_000),
            ("grpc.keepalive_timeout_ms", 20_000),
            ("grpc.http2.ping_timeout_ms", 20_000),
            ("grpc.http2.max_pings_without_data", 0),
        ]
    elif "GRPC_EXPERIMENTS" not in os.environ:
        # With no pings to mind while the bot thinks, its own thread can read the socket. A pool of
        # threads would otherwise do it, and go on waking long after each message.
        os.environ["GRPC_EXPERIMENTS"] = "-event_engine_client"
        try:
            return grpc.insecure_channel(address, options)
        finally:
            del os.environ["GRPC_EXPERIMENTS"]
    return grpc.insecure_channel(address, options)
