"""One two-way call on grpcio's server, with operations that never block.

The public interface blocks, so it needs two threads for each stream, and passing a message through
them costs more than a move does. This starts operations on the call beneath it instead. That is
private to grpcio, so `pyproject.toml` has an upper pin for it.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeAlias

Respond: TypeAlias = Callable[[bytes | None], None]
"""What grpcio gives a handler that does not block. `None` ends the call."""

_cygrpc = import_module("grpc._cython.cygrpc")
_NOTHING_MORE = None, ()  # This tells grpcio's loop that the call goes on.


class Call:
    """Callbacks come on one of grpcio's threads. Only one send and one receive may be under way."""

    def __init__(self, context: Any, respond: Respond) -> None:
        self._respond = respond
        self._start = context._rpc_event.call.start_server_batch
        self.cancel: Callable[[], object] = context.cancel
        context.send_initial_metadata(())

    def send(self, message: bytes, then: Callable[[], None]) -> None:
        def done(_: object) -> object:
            then()
            return _NOTHING_MORE

        self._start((_cygrpc.SendMessageOperation(message, 0),), done)

    def receive(self, then: Callable[[bytes | None], None]) -> None:
        """`then` is given the next message, or `None` if no more will come."""

        def done(event: Any) -> object:
            then(event.batch_operations[0].message())
            return _NOTHING_MORE

        self._start((_cygrpc.ReceiveMessageOperation(0),), done)

    def finish(self) -> None:
        self._respond(None)
