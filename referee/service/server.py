"""The gRPC server. grpcio runs on threads, and this is the only module that knows it."""

import hashlib
import math
import os
import queue
import secrets
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

# grpcio reads these on import. Bots are started with exec, so its fork handlers only do harm.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

import grpc
import trio
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from croupier.v1 import SERVICE
from croupier.v1 import referee_pb2 as _registered_for_reflection  # noqa: F401
from referee.errors import ListenError

LOOPBACK = "127.0.0.1:0"
MAX_STREAMS = 1024
PING = 10
"""Seconds. An idle stream is pinged this often, so a longer silence shows that it is broken."""

_TRANSPORT_LIMIT = 4 * 1024 * 1024  # Past this grpcio drops the stream without saying why.
_UNREAD_MESSAGES = 16
_SIDE_CALLS = 8

_OPTIONS = [
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", _TRANSPORT_LIMIT),
    ("grpc.max_concurrent_streams", 16),
    # Pings keep a remote bot's idle connection open. It is the clock that ends a silence, so the
    # wait for their reply is long: a bot stopped in a debugger sends none.
    ("grpc.keepalive_time_ms", 1000 * PING),
    ("grpc.keepalive_timeout_ms", 3_600_000),
    ("grpc.http2.ping_timeout_ms", 3_600_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.max_ping_strikes", 0),
]


@dataclass(frozen=True)
class Tls:
    certificate: bytes
    key: bytes


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Connection:
    """One bot's stream, from trio's side."""

    def __init__(self, cancel: Callable[[], object]) -> None:
        self._cancel = cancel
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._deliver, self._inbox = trio.open_memory_channel[tuple[bytes, float]](math.inf)
        self._room = threading.Semaphore(_UNREAD_MESSAGES)
        self.open = True

    def send(self, message: bytes) -> None:
        """Never blocks, even if the bot does not read."""
        self._outbox.put(message)

    async def receive(self) -> tuple[bytes, float]:
        """The next message and the `time.monotonic` of its arrival, or `trio.EndOfChannel`."""
        try:
            message = self._inbox.receive_nowait()
        except trio.WouldBlock:
            message = await self._inbox.receive()
        self._room.release()
        return message

    def finish(self) -> None:
        """End the stream politely, after what has been sent."""
        self._outbox.put(None)

    def abort(self) -> None:
        """End the stream now, freeing its threads."""
        self._cancel()
        self.finish()
        self._room.release()
        self.hang_up()

    def hang_up(self) -> None:
        """No more messages will come. Those that have arrived can still be received."""
        self.open = False
        self._deliver.close()

    def _arrive(self, message: bytes, when: float) -> None:
        if self.open:
            self._deliver.send_nowait((message, when))

    def _read(self, requests: Iterator[bytes], loop: trio.lowlevel.TrioToken) -> None:
        with suppress(trio.RunFinishedError):
            with suppress(grpc.RpcError):
                for message in requests:
                    loop.run_sync_soon(self._arrive, message, time.monotonic())
                    self._room.acquire()
                    if not self.open:
                        break
            loop.run_sync_soon(self.hang_up)


Admit = Callable[[Connection], None]


class Server:
    """Hands each stream with a known token to whoever expects it."""

    def __init__(self) -> None:
        self.address = self.public_address = ""
        self._loop = trio.lowlevel.current_trio_token()
        self._once: dict[str, Admit] = {}
        self.standing: dict[str, Admit] = {}
        """Tokens that can be used again and again, by `token_hash`."""
        self._connections: set[Connection] = set()

    def expect(self, admit: Admit) -> str:
        """A new token, good for one stream. `admit` is called in trio's thread."""
        token = secrets.token_hex(16)
        self._once[token_hash(token)] = admit
        return token

    def forget(self, token: str) -> None:
        self._once.pop(token_hash(token), None)

    def _play(self, requests: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
        given = dict(context.invocation_metadata()).get("authorization", "")
        key = token_hash(str(given).removeprefix("Bearer "))
        admit = self._once.pop(key, None) or self.standing.get(key)
        if admit is None:
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is wrong or has been used")
        if len(self._connections) >= MAX_STREAMS:
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"over {MAX_STREAMS} bots at once")
        connection = Connection(context.cancel)
        if not context.add_callback(connection.finish):
            return
        self._connections.add(connection)
        try:
            self._loop.run_sync_soon(admit, connection)
            reader = (requests, self._loop)
            threading.Thread(target=connection._read, args=reader, daemon=True).start()
            yield from iter(connection._outbox.get, None)
        finally:
            self._connections.discard(connection)


class _SideCalls(grpc.ServerInterceptor):
    """Health and reflection need no token, so they get few threads and cannot starve play."""

    def __init__(self, pool: ThreadPoolExecutor) -> None:
        self._pool = pool

    def intercept_service(self, continuation, handler_call_details):  # type: ignore[no-untyped-def]
        handler = continuation(handler_call_details)
        if handler is None or handler_call_details.method.startswith(f"/{SERVICE}/"):
            return handler
        kind = next(name for name in _KINDS if getattr(handler, name))
        inner = getattr(handler, kind)

        def behaviour(*arguments: object) -> object:
            return inner(*arguments)

        vars(behaviour).update(getattr(inner, "__dict__", {}), experimental_thread_pool=self._pool)
        return handler._replace(**{kind: behaviour})


_KINDS = ("unary_unary", "unary_stream", "stream_unary", "stream_stream")


@asynccontextmanager
async def serve(
    address: str = LOOPBACK, public: tuple[str, Tls | None] | None = None
) -> AsyncIterator[Server]:
    """Listen on `host:port` or `unix:PATH`, and perhaps on a second, public address.

    Port 0 picks a free one.
    """
    server = Server()
    # Each open stream holds a thread. The spare ones refuse streams that are over the limit.
    pool = ThreadPoolExecutor(MAX_STREAMS + 32, "stream")
    side_pool = ThreadPoolExecutor(_SIDE_CALLS, "side")
    play: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(server._play)
    inner = grpc.server(
        pool,
        [grpc.method_handlers_generic_handler(SERVICE, {"Play": play})],
        [_SideCalls(side_pool)],
        _OPTIONS,
    )
    healthy = health.HealthServicer()
    healthy.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(healthy, inner)
    names = (SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME)
    reflection.enable_server_reflection(names, inner)
    server.address = _listen(inner, address, None)
    server.public_address = _listen(inner, *public) if public else ""
    inner.start()
    try:
        yield server
    finally:
        for connection in list(server._connections):
            connection.abort()
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(inner.stop(None).wait)
        pool.shutdown(wait=False)
        side_pool.shutdown(wait=False)


def _listen(inner: grpc.Server, address: str, tls: Tls | None) -> str:
    try:
        if tls is None:
            port = inner.add_insecure_port(address)
        else:
            credentials = grpc.ssl_server_credentials([(tls.key, tls.certificate)])
            port = inner.add_secure_port(address, credentials)
    except RuntimeError:
        raise ListenError(
            f"cannot listen on {address}: it is in use or is not an address of this machine"
            + (", or the certificate and key are not a pair in PEM form" if tls else "")
        ) from None
    return address if address.startswith("unix:") else f"{address.rpartition(':')[0]}:{port}"
