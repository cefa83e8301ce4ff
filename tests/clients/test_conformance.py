"""One suite for every client, against the real server."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path

import psutil
import pytest
import trio

from croupier.v1 import referee_pb2 as pb
from croupier_bot.cards import DECK
from referee.game import Position
from referee.games import registry
from referee.positions import chosen_turn
from referee.protocol import wire
from referee.ruleset import Ruleset
from referee.service.server import serve
from tests.clients.building import WITH_CLIENTS, built_starter
from tests.support import (
    has_toolchain,
    need,
    wait_for,
)
from tournaments.bots import transports
from tournaments.bots.toolchains import LANGUAGES, environment, startable
from tournaments.config.bots import read_folder
from tournaments.simulator.service import SimulatorService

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


@pytest.fixture(scope="module", params=LANGUAGES)
def language(request):
    need(f"the toolchain for {request.param}", has_toolchain(request.param))
    return request.param


@pytest.fixture(scope="module")
def conforming(tmp_path_factory):
    @cache
    def built(language):
        folder = built_starter(language, tmp_path_factory)
        source, target = MAIN_FILES[language]
        shutil.copyfile(Path(__file__).parent / "conformance" / source, folder / target)
        (folder / "src" / "bot.ts").unlink(missing_ok=True)
        if language == "stdio":
            manifest = 'name = "stdio"\ncommand = ["python3", "stdio_bot.py"]\nprotocol = "stdio"'
            (folder / "bot.toml").write_text(manifest)
        found = read_folder(folder)
        if found.build:
            subprocess.run(found.build, cwd=folder, check=True)
        return found

    return built


@pytest.fixture(scope="module")
def bot(language, conforming):
    return conforming(language)


def argv_of(bot):
    return transports.command(bot.protocol, startable(bot.command, bot.folder), None)


def installed():
    return [each for each in LANGUAGES if os.environ.get("CI") or has_toolchain(each)]


class Dialogue:
    def __init__(self, connection, process, hello):
        self.connection, self.process, self.hello, self.notes = connection, process, hello, {}
        self.mixes = {}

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
            assert answers and all(answer.HasField("move") or answer.mix for answer in answers)
            self.mixes |= {answer.turn: dict(answer.mix) for answer in answers}
            self.notes |= {answer.turn: answer.note for answer in answers}
            messages.append(
                {a.turn: (a.move, a.amount) if a.HasField("amount") else a.move for a in answers}
            )
        return messages

    async def moves(self, turns, ends=()):
        answers = {k: v for message in await self.ask(turns, ends) for k, v in message.items()}
        return [answers[each.id] for each in turns]


@asynccontextmanager
async def dialogue(bot, address="127.0.0.1:0", through=None, welcome=None, **variables):
    offer, connections = trio.open_memory_channel(1)
    async with serve(address) as server:
        variables |= {
            **bot.variables(),
            "CROUPIER_ADDRESS": await through(server.address) if through else server.address,
            "CROUPIER_TOKEN": server.expect(offer.send_nowait),
        }
        options = {"cwd": bot.folder, "env": environment() | variables}
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(argv_of(bot), **options) as process, trio.fail_after(120):
            try:
                connection = await connections.receive()
                hello = pb.PlayRequest.FromString((await connection.receive())[0]).hello
                assert hello.client
                connection.send(
                    pb.PlayResponse(welcome=welcome or pb.Welcome(move_time=9)).SerializeToString()
                )
                yield Dialogue(connection, process, hello)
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
    done = subprocess.run(argv_of(bot), cwd=bot.folder, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "CROUPIER_ADDRESS" in done.stderr


CLIENTS = pytest.mark.parametrize("language", WITH_CLIENTS, indirect=True)


def words_in(note):
    """Each language prints its lists in its own way."""
    return " ".join(re.findall(r"[-\w]+", note))


def usual_deck_without(*cards):
    return " ".join(card for card in DECK if card not in cards)


SPADES_TURN = {
    "seat": 2,
    "seats": 4,
    "sides": [0, 1, 0, 1],
    "piles": [
        pb.Pile(name="pile", owner=-1, size=1, cards=["4d"]),
        *(pb.Pile(name="hand", owner=seat, size=3 - (seat == 1)) for seat in (0, 1, 3)),
        pb.Pile(name="hand", owner=2, size=3, cards=["2d", "2h", "As"]),
        *(pb.Pile(name="taken", owner=s, size=1, cards=[c]) for s, c in enumerate(["3c", "Kc"])),
    ],
    "counters": [pb.Counter(name="bid", owner=seat, value=4 + seat) for seat in (0, 1)],
    "moves": [pb.Move(text=card, cards=[card], kind="play") for card in ("2d", "2h")],
}
OWN_DECK_TURN = {
    "seats": 2,
    "piles": [
        pb.Pile(name="hand", owner=0, size=1, cards=["Ah"]),
        pb.Pile(name="stack", owner=1, size=2),
    ],
    "counters": [pb.Counter(name="pot", owner=-1, value=150)],
    "moves": [pb.Move(text="bid", kind="bid", range=pb.Range(least=1, most=7))],
}
HELPER_CASES = [
    (
        pb.Welcome(),
        pb.Turn(id=1, seed=3, **SPADES_TURN),
        "2d 2h As 4d Kc 5 0 3 2 3 3 "
        f"{usual_deck_without('2d', '2h', 'As', '4d', '3c', 'Kc')} 0 1 2 d 50 2 "
        "2d play 2d 0 2h play 2h 0",
    ),
    (
        pb.Welcome(),
        pb.Turn(id=2, seed=4, moves=[pb.Move(text="m")]),
        f"Ts 2h 9d 0 0 2 2 {usual_deck_without('Ts', '2h', '9d')} 2 T s 28 32 "
        "pass pass 0 give Ts give Ts 0 2h play 2h 0 raise raise 9",
    ),
    (
        pb.Welcome(deck=pb.Deck(cards=["Guard", "Ah", "Ah"])),
        pb.Turn(id=3, seed=3, **OWN_DECK_TURN),
        "Ah 0 150 1 2 Guard Ah -1 A h 47 51 bid bid 7",
    ),
]


@CLIENTS
def test_the_helpers_give_the_same_in_every_language(bot):
    async def main():
        for welcome, cases in groupby(HELPER_CASES, key=lambda case: case[0]):
            async with dialogue(bot, welcome=welcome) as talk:
                for _, asked, expected in cases:
                    await talk.ask([asked])
                    assert words_in(talk.notes[asked.id]) == expected

    trio.run(main)


@CLIENTS
def test_a_mix_is_sent_as_it_was_given(bot):
    moves = [pb.Move(text="pass"), pb.Move(text="raise", range=pb.Range(least=2, most=9))]

    async def main():
        async with dialogue(bot) as talk:
            await talk.ask([pb.Turn(id=n, seed=seed, moves=moves) for n, seed in ((1, 6), (2, 9))])
            assert talk.mixes == {1: {"pass": 0.25, "raise 7": 0.75}, 2: {}}

    trio.run(main)


@CLIENTS
def test_the_simulator_samples_applies_and_plays_out(bot):
    ruleset = Ruleset.of(registry.load("thirteen"), 2)
    asked = chosen_turn(ruleset, Position(("3s", "9d", "2h"), ("4h",)))
    asked.seed = 5
    told = pb.PlayResponse.FromString(wire.welcome(ruleset, 1, (60, 0, 0, 0))).welcome
    sample = SimulatorService().sample(pb.SampleRequest(welcome=told, turn=asked, seed=7))

    async def main():
        async with dialogue(replace(bot, params=(("search", True),)), welcome=told) as talk:
            assert talk.hello.wants_history
            (child,) = psutil.Process(talk.process.pid).children()
            await talk.ask([asked])
            guessed = " ".join(sample.position.hands[1].cards)
            assert words_in(talk.notes[asked.id]) == f"{guessed} 1 9d 3"
            talk.connection.finish()
            await trio.to_thread.run_sync(talk.process.communicate, None, 60)
            wait_for(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)

    trio.run(main)


@CLIENTS
def test_a_concurrent_bot_answers_a_quick_turn_before_the_slow_ones(bot):
    async def main():
        async with dialogue(replace(bot, params=(("concurrency", 9),))) as talk:
            assert talk.hello.concurrency == 9
            await talk.moves([turn(100, "warm-up")])
            slow = [turn(n, str(n), seed=1) for n in range(1, 9)]
            first, *others = await talk.ask([*slow, turn(9, "quick")])
            assert first == {9: 1} and len(others) == 8
            ends = [pb.GameEnd(table="1", places=[3]), pb.GameEnd(table="2", places=[1], last=True)]
            assert await talk.moves([turn(10, "1"), turn(11, "2")], ends) == [5, 1]

    trio.run(main)
