"""One suite for every client, against the real server."""

import os
import shutil
import socket
import subprocess
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pytest
import trio

from croupier.v1 import referee_pb2 as pb
from referee.service.server import serve
from tests.support import (
    croupier,
    export,
    faults_by_bot,
    has_toolchain,
    house,
    need,
    play,
    standings,
)
from tournaments.bots.toolchains import LANGUAGES, environment
from tournaments.config.bots import read_folder

pytestmark = pytest.mark.clients

MAIN_FILES = {
    "python": ("bot.py", "bot.py"),
    "go": ("main.go", "main.go"),
    "rust": ("main.rs", "src/main.rs"),
    "java": ("Main.java", "src/main/java/Main.java"),
    "typescript": ("bot.js", "src/bot.js"),
    "cpp": ("bot.cc", "bot.cc"),
    "stdio": ("stdio_bot.py", "stdio_bot.py"),
}


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    root = tmp_path_factory.mktemp("starters")

    @cache
    def written(language):
        croupier("new", language, root / language)
        assert "is sound" in croupier("check", root / language).stdout
        return root / language

    return written


@pytest.fixture(scope="module", params=LANGUAGES)
def language(request):
    need(f"the toolchain for {request.param}", has_toolchain(request.param))
    return request.param


@pytest.fixture(scope="module")
def conforming(starter, tmp_path_factory):
    @cache
    def built(language):
        folder = tmp_path_factory.mktemp(language) / "bot"
        shutil.copytree(starter(language), folder, symlinks=True)
        source, target = MAIN_FILES[language]
        shutil.copyfile(Path(__file__).parent / "conformance" / source, folder / target)
        (folder / "src" / "bot.ts").unlink(missing_ok=True)
        if language == "stdio":
            (folder / "bot.sh").write_text("exec python3 stdio_bot.py")
        found = read_folder(folder)
        if found.build:
            subprocess.run(found.build, cwd=folder, check=True)
        return found

    return built


@pytest.fixture(scope="module")
def bot(language, conforming):
    return conforming(language)


def installed():
    return [each for each in LANGUAGES if os.environ.get("CI") or has_toolchain(each)]


class Dialogue:
    def __init__(self, connection, process):
        self.connection, self.process = connection, process

    async def ask(self, turns, ends=(), mark=""):
        """Each message of answers, as a dict from turn to move."""
        self.connection.send(
            pb.PlayResponse(batch=pb.Batch(turns=turns, ends=ends, mark=mark)).SerializeToString()
        )
        messages = []
        while sum(map(len, messages)) < len(turns):
            answers = pb.PlayRequest.FromString(
                (await self.connection.receive())[0]
            ).answers.answers
            assert answers and all(answer.HasField("move") for answer in answers)
            messages.append(
                {a.turn: (a.move, a.amount) if a.HasField("amount") else a.move for a in answers}
            )
        return messages

    async def moves(self, turns, ends=()):
        answers = {k: v for message in await self.ask(turns, ends) for k, v in message.items()}
        return [answers[each.id] for each in turns]


@asynccontextmanager
async def dialogue(bot, address="127.0.0.1:0", through=None, **variables):
    offer, connections = trio.open_memory_channel(1)
    async with serve(address) as server:
        variables |= {
            **bot.variables(),
            "CROUPIER_ADDRESS": await through(server.address) if through else server.address,
            "CROUPIER_TOKEN": server.expect(offer.send_nowait),
        }
        options = {"cwd": bot.folder, "env": environment() | variables}
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(bot.argv(), **options) as process, trio.fail_after(120):
            try:
                connection = await connections.receive()
                assert pb.PlayRequest.FromString((await connection.receive())[0]).hello.client
                connection.send(
                    pb.PlayResponse(welcome=pb.Welcome(move_time=9)).SerializeToString()
                )
                yield Dialogue(connection, process)
            finally:
                process.kill()


def turn(number, table="t", moves=50, **fields):
    return pb.Turn(
        id=number, table=table, moves=[pb.Move(text=f"m{n}") for n in range(moves)], **fields
    )


def test_each_table_has_its_own_memory_which_hears_ends_and_is_dropped(bot):
    async def main():
        async with dialogue(bot) as talk:
            piles = [
                pb.Pile(name="hand", owner=0),
                pb.Pile(name="hand", owner=1, cards=["3s", "4s"]),
            ]
            rich = turn(
                2,
                "b",
                seat=1,
                events=[pb.Event()],
                piles=[*piles, pb.Pile(name="pile", cards=["5s"])],
            )
            assert await talk.moves([turn(1, "a"), rich, turn(3, "c", moves=1)]) == [1, 5, 0]
            ends = [pb.GameEnd(table="a", places=[3]), pb.GameEnd(table="b", places=[1], last=True)]
            assert await talk.moves([turn(4, "a"), turn(5, "b")], ends) == [5, 1]
            assert await talk.ask([], [pb.GameEnd(table="new", places=[7])]) == []
            assert await talk.moves([turn(6, "new")]) == [8]

    trio.run(main)


def test_an_amount_goes_with_a_move_that_has_a_range_and_with_no_other(bot):
    async def main():
        async with dialogue(bot) as talk:
            ranged = turn(1, "a")
            ranged.moves[1].range.CopyFrom(pb.Range(least=0, most=2**31 - 1))
            assert await talk.moves([ranged, turn(2, "b")]) == [(1, 2**31 - 2), 1]

    trio.run(main)


def test_a_slow_bot_sends_each_answer_while_it_works_on_the_next(bot):
    async def main():
        async with dialogue(bot) as talk:
            slow = [turn(n, str(n), seed=1) for n in range(1, 4)]
            assert await talk.ask(slow) == [{1: 1}, {2: 1}, {3: 1}]
            # Killed while it works on the later turns, it has already sent the first.
            turns = [turn(n, str(n), seed=1) for n in range(4, 104)]
            talk.connection.send(pb.PlayResponse(batch=pb.Batch(turns=turns)).SerializeToString())
            await talk.connection.receive()
            talk.process.kill()
            later = 0
            with pytest.raises(trio.EndOfChannel):
                while await talk.connection.receive():
                    later += 1
            assert later < 50

    trio.run(main)


def test_a_batch_over_grpcs_default_size_and_an_unknown_message_are_fine(bot):
    async def main():
        async with dialogue(bot) as talk:
            talk.connection.send(b"\x7a\x03new")  # A body from some later version.
            turns = [turn(n, f"{n}{'x' * 10_000}") for n in range(1, 513)]
            assert await talk.moves(turns) == [1] * 512

    trio.run(main)


def test_what_it_prints_without_flushing_is_out_before_it_is_killed(bot):
    async def main():
        async with dialogue(bot) as talk:
            await talk.moves([turn(1, seed=2)])
            talk.process.kill()
            assert talk.process.stdout.readline() == b"thinking\n"

    trio.run(main)


def test_it_reads_its_parameters_and_marks_what_it_prints_when_asked(bot):
    async def main():
        given = (("depth", 3), ("bold", True), ("style", "12 é"))
        async with dialogue(replace(bot, params=given)) as talk:
            turns = [turn(1, "a"), turn(2, "b", seed=2), turn(3, "c")]
            await talk.ask(turns, [pb.GameEnd(table="a", places=[1])], mark="|")
            await talk.ask([turn(4, "d")])
            talk.process.kill()
            expected = "|||thinking\n3 0.5 true 12 é\n||".encode()
            assert talk.process.stdout.read(len(expected)) == expected

    trio.run(main)


def test_every_client_leaves_a_connection_that_has_died_in_silence(conforming):
    """All at once, as each takes half a minute to be sure."""

    async def one(bot):
        carrying = trio.CancelScope()

        async def pump(source, target):
            async for data in source:
                await target.send_all(data)

        async def relay(address, near):
            async with await trio.open_tcp_stream("127.0.0.1", int(address.split(":")[1])) as far:
                with carrying:
                    async with trio.open_nursery() as pumps:
                        pumps.start_soon(pump, near, far)
                        pumps.start_soon(pump, far, near)
                await trio.sleep_forever()

        async def through(address):
            listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
            nursery.start_soon(trio.serve_listeners, partial(relay, address), listeners)
            return f"127.0.0.1:{listeners[0].socket.getsockname()[1]}"

        async with trio.open_nursery() as nursery:
            async with dialogue(bot, through=through) as talk:
                await talk.moves([turn(1)])
                carrying.cancel()
                while talk.process.poll() is None:
                    await trio.sleep(0.2)
                left.append((bot.name, talk.process.returncode))
            nursery.cancel_scope.cancel()

    async def main():
        async with trio.open_nursery() as nursery:
            for bot in bots:
                nursery.start_soon(one, bot)

    bots, left = [conforming(language) for language in installed()], []
    trio.run(main)
    assert sorted(left) == sorted((language, 0) for language in installed())


def test_it_connects_over_a_unix_socket(bot, tmp_path_factory):
    async def main():
        async with dialogue(bot, f"unix:{tmp_path_factory.mktemp('s')}/s") as talk:
            assert await talk.moves([turn(1)]) == [1]

    trio.run(main)


def test_it_ignores_proxy_variables(bot):
    async def main():
        with socket.create_server(("127.0.0.1", 0)) as deaf:
            names = (
                "http_proxy",
                "https_proxy",
                "grpc_proxy",
                "HTTP_PROXY",
                "HTTPS_PROXY",
                "GRPC_PROXY_EXP",
            )
            proxies = dict.fromkeys(names, f"http://127.0.0.1:{deaf.getsockname()[1]}")
            async with dialogue(bot, **proxies, no_proxy="", NO_PROXY="") as talk:
                assert await talk.moves([turn(1)]) == [1]

    trio.run(main)


@pytest.mark.parametrize("leave", ["finish", "abort"])
def test_it_exits_cleanly_when_the_referee_goes_away(bot, leave):
    async def main():
        async with dialogue(bot) as talk:
            await talk.moves([turn(1)])
            getattr(talk.connection, leave)()
            complaints = (await trio.to_thread.run_sync(talk.process.communicate, None, 60))[0]
            assert (talk.process.returncode, complaints) == (0, b"")

    trio.run(main)


def test_with_no_referee_it_says_what_is_missing(bot):
    env = {k: v for k, v in environment().items() if k in ("PATH", "JAVA_HOME", "HOME")}
    done = subprocess.run(bot.argv(), cwd=bot.folder, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "CROUPIER_ADDRESS" in done.stderr


@pytest.fixture(scope="module")
def shedders_games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shedder")
    play(folder, {"mine": house("shedder"), "random": house("random")}, rounds=20)
    return export(folder / "out")


def test_every_starter_plays_the_same_games_and_beats_random(
    language, starter, shedders_games, tmp_path
):
    play(tmp_path, {"mine": {"path": str(starter(language))}, "random": house("random")}, rounds=20)
    assert export(tmp_path / "out") == shedders_games
    rows = standings(tmp_path / "out")
    assert rows["mine"]["low"] > rows["random"]["high"]


def test_every_starter_plays_holdem_and_raises_an_amount_with_a_pair(language, starter, tmp_path):
    (tmp_path / "deals").write_text("9s 9h / 7c 2d / Ks Qh 4d 4c Js\n")
    bots = {"mine": {"path": str(starter(language))}, "caller": house("caller")}
    play(tmp_path, bots, game="holdem", rounds=1, games=1, deals="deals")
    with_a_pair, without = ([move.move for move in g["moves"]] for g in export(tmp_path / "out"))
    assert with_a_pair[:3] == ["call", "raise 400", "call"] and set(without) == {"call", "check"}


def test_all_the_starters_meet_in_one_tournament(starter, tmp_path):
    present = installed()
    bots = {each: {"path": str(starter(each))} for each in present}
    play(
        tmp_path,
        bots | {f"house {n}": house("random") for n in range(4 - len(bots))},
        seats=4,
        rounds=1,
    )
    games = export(tmp_path / "out")
    assert {bot for game in games for bot in game["bots"]} >= set(present) and not faults_by_bot(
        games
    )
