"""Prints the service's address and token on one line, and serves until its input is closed."""

import gc
import os
import secrets
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from croupier.v1 import SIMULATOR
from croupier.v1 import referee_pb2 as pb
from croupier_bot.calls import grpc
from referee.errors import RefereeError
from tournaments.simulator.service import SimulatorService


def _handler(method: Callable[[Any], Any], request_type: Any, token: str) -> Any:
    def handle(request: Any, context: grpc.ServicerContext) -> bytes:
        given = str(dict(context.invocation_metadata()).get("authorization", ""))
        if not secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is wrong")
        try:
            response: bytes = method(request).SerializeToString()
        except (ValueError, RefereeError) as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        return response

    return grpc.unary_unary_rpc_method_handler(handle, request_type.FromString)


def main() -> None:
    service, token = SimulatorService(), secrets.token_hex(16)
    methods = {
        "PlayOut": _handler(service.play_out, pb.PlayOutRequest, token),
        "Sample": _handler(service.sample, pb.SampleRequest, token),
        "Expand": _handler(service.expand, pb.ExpandRequest, token),
        "Apply": _handler(service.apply, pb.ApplyRequest, token),
    }
    # Python runs one thread at a time, so more of them would only need locks.
    server = grpc.server(
        ThreadPoolExecutor(1),
        [grpc.method_handlers_generic_handler(SIMULATOR, methods)],
        options=[("grpc.so_reuseport", 0)],
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    gc.set_threshold(50_000, 20, 20)
    print(f"127.0.0.1:{port} {token}", flush=True)
    sys.stdout = sys.stderr  # Nobody reads the pipe any more, and a game's own code may print.
    sys.stdin.read()
    os._exit(0)


main()
