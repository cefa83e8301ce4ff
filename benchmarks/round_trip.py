"""A bare gRPC round trip between two Python processes, with nothing of Croupier's in it."""

import queue
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc

_TURN = bytes(400)


def a_second(seconds: float) -> float:
    rates: queue.Queue[float] = queue.Queue()

    def ask(answers: Iterator[bytes], _context: object) -> Iterator[bytes]:
        next(answers)
        began, trips = time.monotonic(), 0
        while time.monotonic() - began < seconds:
            yield _TURN
            next(answers)
            trips += 1
        rates.put(trips / seconds)

    handler: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(ask)
    server = grpc.server(
        ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler("b", {"a": handler})]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    subprocess.run([sys.executable, __file__, str(port)], check=True)
    server.stop(None).wait()
    return rates.get()


def _answer(port: str) -> None:
    outbox: queue.Queue[bytes | None] = queue.Queue()
    outbox.put(b"hello")
    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        call: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream("/b/a")
        for _ in call(iter(outbox.get, None)):
            outbox.put(b"answer")
    outbox.put(None)


if __name__ == "__main__":
    _answer(sys.argv[1])
