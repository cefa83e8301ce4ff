import queue
from functools import partial

import grpc
import pytest
import trio
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from croupier.v1 import PLAY, SERVICE
from referee.errors import ListenError
from referee.service import server as module
from referee.service.server import serve


class Caller:
    def __init__(self, address, token):
        self.outbox = queue.Queue()
        self.channel = grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)])
        metadata = [("authorization", f"Bearer {token}")]
        self.call = self.channel.stream_stream(PLAY)(iter(self.outbox.get, None), metadata=metadata)

    async def hear(self):
        def receive():
            try:
                return next(self.call)
            except grpc.RpcError as error:
                return error.code()

        return await trio.to_thread.run_sync(receive)


def with_server(test):
    async def main():
        async with serve() as server:
            await test(server)

    trio.run(main)


def greeting(connection):
    connection.send(b"hello")


def test_it_listens_on_loopback_and_a_token_works_once():
    async def test(server):
        assert server.address.startswith("127.0.0.1:")
        token = server.expect(greeting)
        assert await Caller(server.address, "wrong").hear() == grpc.StatusCode.UNAUTHENTICATED
        assert await Caller(server.address, token).hear() == b"hello"
        assert await Caller(server.address, token).hear() == grpc.StatusCode.UNAUTHENTICATED

    with_server(test)


def test_a_port_in_use_is_reported_and_not_shared():
    async def test(server):
        with pytest.raises(ListenError, match="in use"):
            async with serve(server.address):
                pass

    with_server(test)


def test_many_streams_are_served_and_one_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(module, "MAX_STREAMS", 60)

    async def test(server):
        callers = []
        for _ in range(60):
            callers.append(Caller(server.address, server.expect(greeting)))
            assert await callers[-1].hear() == b"hello"
        extra = Caller(server.address, server.expect(greeting))
        assert await extra.hear() == grpc.StatusCode.RESOURCE_EXHAUSTED

    with_server(test)


def test_idle_reflection_streams_cannot_starve_play(monkeypatch):
    monkeypatch.setattr(module, "MAX_STREAMS", 1)

    async def test(server):
        method = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
        silent, options = queue.Queue(), [("grpc.use_local_subchannel_pool", 1)]
        channels = [grpc.insecure_channel(server.address, options) for _ in range(50)]
        calls = [channel.stream_stream(method)(iter(silent.get, None)) for channel in channels]
        await trio.sleep(0.5)
        assert await Caller(server.address, server.expect(greeting)).hear() == b"hello"
        for call in calls:
            call.cancel()
            silent.put(None)

    with_server(test)


def test_health_and_reflection_are_on():
    async def test(server):
        channel = grpc.insecure_channel(server.address)
        check = partial(health_pb2_grpc.HealthStub(channel).Check, health_pb2.HealthCheckRequest())
        assert (
            await trio.to_thread.run_sync(check)
        ).status == health_pb2.HealthCheckResponse.SERVING
        database = ProtoReflectionDescriptorDatabase(channel)
        assert SERVICE in await trio.to_thread.run_sync(database.get_services)
        found = await trio.to_thread.run_sync(database.FindFileContainingSymbol, SERVICE)
        assert found.service[0].method[0].name == "Play"

    with_server(test)
