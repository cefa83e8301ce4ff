"""The referee's end of a stream against the Python client's."""

import re
import threading
import time
from contextlib import asynccontextmanager, closing

import grpc
import pytest
import trio

from croupier_bot import calls as client
from referee.service.connection import UNREAD_MESSAGES
from referee.service.server import serve

on_thread = trio.to_thread.run_sync
OWN_CONNECTION = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
MESSAGES = [b"%d" % number * 500 for number in range(200)]


@asynccontextmanager
async def joined():
    offer, offered = trio.open_memory_channel(1)
    async with serve() as server:
        token = server.expect(offer.send_nowait)
        with client.open_channel(server.address, True) as channel:
            call = client.Call(channel, token)
            try:
                yield await offered.receive(), call
            finally:
                await on_thread(call.close)


def test_all_that_is_sent_comes_in_order_and_before_a_polite_end():
    async def main():
        async with joined() as (connection, call):
            for message in MESSAGES:
                connection.send(message)
            connection.finish()
            assert await on_thread(list, iter(call.receive, None)) == MESSAGES
            assert not await on_thread(call.problem)
            assert await on_thread(call.receive, b"too late") is None

    trio.run(main)


def test_a_flood_waits_with_its_sender_and_none_of_it_is_lost():
    async def main():
        async with joined() as (connection, call), trio.open_nursery() as nursery:
            nursery.start_soon(on_thread, list, map(call.send, MESSAGES))
            while connection._arrived < UNREAD_MESSAGES:
                await trio.sleep(0.01)
            await trio.sleep(0.2)
            taken_at, heard = time.perf_counter(), []

            def hear(*arrival):
                heard.append(arrival)
                if len(heard) == len(MESSAGES):
                    connection.hang_up()

            await connection.relay(hear)
            assert [message for message, _ in heard] == MESSAGES
            assert sum(arrived < taken_at for _, arrived in heard) == UNREAD_MESSAGES

    trio.run(main)


def test_each_end_hears_when_the_other_breaks_off():
    async def main():
        async with joined() as (connection, call):
            connection.abort()
            connection.send(b"to nobody")
            assert await on_thread(call.receive) is None
            assert await on_thread(call.problem)
        async with joined() as (connection, call):
            await on_thread(call.close)
            with pytest.raises(trio.EndOfChannel):
                await connection.receive()

    trio.run(main)


def test_a_wrong_token_is_explained():
    async def main():
        async with serve() as server:
            channel = client.open_channel(server.address, True)
            with channel, closing(client.Call(channel, "wrong")) as call:
                assert await on_thread(call.receive, b"hello") is None
                assert "token is wrong" in await on_thread(call.problem)

    trio.run(main)


def test_an_open_stream_holds_no_thread():
    async def main():
        async with serve() as server:
            before, opened = threading.active_count(), []
            for _ in range(40):
                token = server.expect(lambda connection: connection.send(b"hello"))
                channel = grpc.insecure_channel(server.address, OWN_CONNECTION)
                opened.append((channel, client.Call(channel, token)))
                assert await on_thread(opened[-1][1].receive) == b"hello"
            of_clients = re.compile(r"consume_request_iterator|channel_spin|\(_run\)")
            assert sum(not of_clients.search(t.name) for t in threading.enumerate()) - before < 15
            for _, call in opened:
                await on_thread(call.close)

    trio.run(main)
