"""The two-way call to the referee."""

import os
import queue

# grpcio reads these on import.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

import grpc

from croupier.v1 import PLAY

__all__ = ["Call", "grpc", "open_channel"]


class Call:
    """One thread can receive from it while others send."""

    def __init__(self, channel: grpc.Channel, token: str) -> None:
        metadata = (("authorization", f"Bearer {token}"),)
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
