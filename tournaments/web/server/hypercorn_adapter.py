"""Accepts connections for Hypercorn, whose own loop lets one connection's error end them all."""

import logging
import socket
from pathlib import Path
from typing import Any, cast

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from starlette.types import ASGIApp

from tournaments.contest.supervision import errors_logged


async def serve_http(app: ASGIApp, listener: socket.socket, tls: tuple[Path, Path] | None) -> None:
    """`tls` is a certificate and its key."""
    config = Config()
    config.errorlog = logging.getLogger("croupier.http")
    config.errorlog.setLevel(logging.WARNING)
    config.include_server_header = False
    if tls:
        config.certfile, config.keyfile = map(str, tls)
    context = config.create_ssl_context()
    wrapped, worker = ASGIWrapper(cast(Any, app)), WorkerContext(None)

    async def close_when_cancelled(stream: trio.SocketStream) -> None:
        """Close the socket when the server stops.

        Hypercorn shields its sends, so a client that did not read could hold up a stop.
        """
        try:
            await trio.sleep_forever()
        finally:
            stream.socket.close()

    async def handle(plain: trio.SocketStream) -> None:
        stream: Any = plain
        with errors_logged("a connection", logging.WARNING):
            if context:
                stream = trio.SSLStream(plain, context, server_side=True, https_compatible=True)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(close_when_cancelled, plain)
                await TCPServer(wrapped, config, worker, {}, stream)
                nursery.cancel_scope.cancel()

    own = trio.socket.from_stdlib_socket(listener.dup())
    await trio.serve_listeners(handle, [trio.SocketListener(own)])
