"""The gRPC server: where it listens, and whom it admits."""

import hashlib
import secrets
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

import grpc
import trio
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from croupier.v1 import SERVICE
from croupier.v1 import referee_pb2 as _registered_for_reflection  # noqa: F401
from referee.errors import ListenError
from referee.service.calls import Call, Respond
from referee.service.connection import Connection
from referee.service.inbox import Inbox

LOOPBACK = "127.0.0.1:0"
MAX_STREAMS = 1024
PING = 10
"""The seconds between pings on an idle stream. A longer silence shows that it is broken."""

_TRANSPORT_LIMIT = 4 * 1024 * 1024  # Past this grpcio drops the stream without saying why.
_THREADS = 8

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

    def _play(
        self, _requests: Iterator[bytes], context: grpc.ServicerContext, respond: Respond
    ) -> None:
        given = dict(context.invocation_metadata()).get("authorization", "")
        key = token_hash(str(given).removeprefix("Bearer "))
        admit = self._once.pop(key, None) or self.standing.get(key)
        if admit is None:
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is wrong or has been used")
        if len(self._connections) >= MAX_STREAMS:
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"over {MAX_STREAMS} bots at once")
        connection = Connection(Call(context, respond), self.inbox)

        def ended() -> None:
            self._connections.discard(connection)
            connection.let_go()

        self._connections.add(connection)
        if not context.add_callback(ended):
            return ended()
        self.inbox.put(partial(admit, connection))
        return connection.begin()

    # The call outlives its handler, so an open stream holds no thread. grpcio's own health
    # service is written this way.
    vars(_play)["experimental_non_blocking"] = True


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
    pool, side_pool = ThreadPoolExecutor(_THREADS, "door"), ThreadPoolExecutor(_THREADS, "side")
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
    try:
        server.address = _listen(inner, address, None)
        server.public_address = _listen(inner, *public) if public else ""
        inner.start()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(server.inbox.work)
            yield server
            nursery.cancel_scope.cancel()
    finally:
        for connection in list(server._connections):
            connection.abort()
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(inner.stop(None).wait)
        server.inbox.close()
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
