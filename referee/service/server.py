"""The gRPC server: where it listens, and whom it admits."""

import asyncio
import hashlib
import secrets
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

import grpc
import trio
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from croupier.v1 import SERVICE
from croupier.v1 import referee_pb2 as _registered_for_reflection  # noqa: F401
from referee.errors import ListenError
from referee.service.connection import Connection
from referee.service.inbox import Inbox

T = TypeVar("T")

LOOPBACK = "127.0.0.1:0"
MAX_STREAMS = 1024
PING = 10
"""The seconds between pings on an idle stream. A longer silence shows that it is broken."""

_TRANSPORT_LIMIT = 4 * 1024 * 1024  # Past this grpcio drops the stream without saying why.

_starting = threading.Lock()

_OPTIONS = [
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", _TRANSPORT_LIMIT),
    ("grpc.max_concurrent_streams", 16),
    # Pings keep a remote bot's idle connection open. It is the clock that ends a silence, so the
    # wait for their reply is weeks: a bot that is frozen, or stopped in a debugger, sends none.
    ("grpc.keepalive_time_ms", 1000 * PING),
    ("grpc.keepalive_timeout_ms", 2_000_000_000),
    ("grpc.http2.ping_timeout_ms", 2_000_000_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.max_ping_strikes", 0),
]


@dataclass(frozen=True)
class Tls:
    certificate: bytes
    key: bytes


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


Admit = Callable[[Connection], None]


class Server:
    """Hands each stream with a known token to whoever expects it."""

    def __init__(self) -> None:
        self.address = self.public_address = ""
        self.inbox = Inbox()
        self._once: dict[str, Admit] = {}
        self.standing: dict[str, Admit] = {}
        """Tokens that can be used again and again, by `token_hash`."""
        self._connections: set[Connection] = set()

    def expect(self, admit: Admit) -> str:
        """Return a new token, good for one stream. `admit` is called in trio's thread."""
        token = secrets.token_hex(16)
        self._once[token_hash(token)] = admit
        return token

    def forget(self, token: str) -> None:
        self._once.pop(token_hash(token), None)

    async def _play(self, _requests: object, call: grpc.aio.ServicerContext[bytes, bytes]) -> None:
        given = dict(call.invocation_metadata() or ()).get("authorization", "")
        key = token_hash(str(given).removeprefix("Bearer "))
        admit = self._once.pop(key, None) or self.standing.get(key)
        if admit is None:
            await call.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is wrong or has been used")
        if len(self._connections) >= MAX_STREAMS:
            await call.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"over {MAX_STREAMS} bots at once")
        self._connections.add(connection := Connection(self.inbox))
        self.inbox.put(partial(admit, connection))
        try:
            await connection.serve(call)
        finally:
            self._connections.discard(connection)

    async def start(self, address: str, public: tuple[str, Tls | None] | None) -> grpc.aio.Server:
        play: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(
            self._play
        )
        handler = grpc.method_handlers_generic_handler(SERVICE, {"Play": play})
        inner = grpc.aio.server(handlers=[handler], options=_OPTIONS)
        healthy = health.aio.HealthServicer()
        await healthy.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(healthy, inner)
        names = (SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME)
        reflection.enable_server_reflection(names, inner)
        self.address = _listen(inner, address, None)
        self.public_address = _listen(inner, *public) if public else ""
        await inner.start()
        return inner


@asynccontextmanager
async def serve(
    address: str = LOOPBACK, public: tuple[str, Tls | None] | None = None
) -> AsyncIterator[Server]:
    """Listen on `host:port` or `unix:PATH`, and perhaps on a second, public address.

    Port 0 picks a free one.
    """
    server = Server()
    inner = await _under_asyncio(server.start(address, public))
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(server.inbox.work)
            yield server
            nursery.cancel_scope.cancel()
    finally:
        await _under_asyncio(inner.stop(None))
        server.inbox.close()


@cache
def _asyncio_loop() -> asyncio.AbstractEventLoop:
    """Start the one loop that all of this process's servers share, for as long as it lives.

    grpcio has one poller, which prints errors if it has several loops, or is shut down in use.
    """
    loop = asyncio.new_event_loop()
    loop.call_soon(grpc.aio.init_grpc_aio)
    threading.Thread(target=loop.run_forever, name="server", daemon=True).start()
    return loop


async def _under_asyncio(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine under asyncio, which grpcio supports as it does not trio."""
    with _starting:
        future = asyncio.run_coroutine_threadsafe(work, _asyncio_loop())
    with trio.CancelScope(shield=True):
        await trio.to_thread.run_sync(future.exception)
    return future.result()


def _listen(inner: grpc.aio.Server, address: str, tls: Tls | None) -> str:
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
