"""One two-way call on grpcio's server, with operations that never block.

The public interface blocks, so it needs two threads for each stream, and passing a message through
them costs more than a move does. `Direct` starts operations on the call beneath it. That is not
public, though it is the same from grpcio 1.49 to 1.86, so `Threaded` stands by for a grpcio without
it. Callbacks come on one of grpcio's threads, and only one operation of each kind may be under way.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any, TypeAlias

import grpc

Respond: TypeAlias = Callable[[bytes | None], None]
"""What grpcio gives a handler that does not block. `None` ends the call."""

_NOTHING_MORE = None, ()  # Tells grpcio's loop that the call goes on.


class Threaded:
    def __init__(self, requests: Iterator[bytes], context: Any, respond: Respond) -> None:
        self._requests, self._respond = requests, respond
        self._threads = ThreadPoolExecutor(2, "stream")
        self.cancel: Callable[[], object] = context.cancel

    def send(self, message: bytes, then: Callable[[], None]) -> None:
        def work() -> None:
            self._respond(message)
            then()

        self._threads.submit(work)

    def receive(self, then: Callable[[bytes | None], None]) -> None:
        """`then` gets `None` if no more will come."""

        def work() -> None:
            try:
                message = next(self._requests, None)
            except grpc.RpcError:
                message = None
            then(message)

        self._threads.submit(work)

    def finish(self) -> None:
        self._respond(None)


class Direct(Threaded):
    def __init__(self, requests: Iterator[bytes], context: Any, respond: Respond) -> None:
        cygrpc = import_module("grpc._cython.cygrpc")

        super().__init__(requests, context, respond)
        self._start = context._rpc_event.call.start_server_batch
        self._sending, self._receiving = cygrpc.SendMessageOperation, cygrpc.ReceiveMessageOperation
        context.send_initial_metadata(())

    def send(self, message: bytes, then: Callable[[], None]) -> None:
        def done(_: object) -> object:
            then()
            return _NOTHING_MORE

        self._start((self._sending(message, 0),), done)

    def receive(self, then: Callable[[bytes | None], None]) -> None:
        def done(event: Any) -> object:
            then(event.batch_operations[0].message())
            return _NOTHING_MORE

        self._start((self._receiving(0),), done)


def open_call(requests: Iterator[bytes], context: Any, respond: Respond) -> Threaded:
    try:
        return Direct(requests, context, respond)
    except (AttributeError, ImportError):
        return Threaded(requests, context, respond)
