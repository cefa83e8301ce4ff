"""The ladder's own bookkeeping, apart from the site."""

import pytest
import trio
import trio.testing

from referee.floor.terms import Capacity
from referee.match import Fault
from referee.records import Output, Record
from tests.support import write_tournament
from tournaments.contest import recess
from tournaments.contest.board import Board
from tournaments.contest.client import Tunnel
from tournaments.contest.embargo import Embargo
from tournaments.contest.intake import Intake
from tournaments.contest.keeping import open_to_serve
from tournaments.contest.ladder import Contest, Ladder
from tournaments.contest.submissions import workspace
from tournaments.files.contest import read_contest
from tournaments.model.bots import house
from tournaments.model.stretches import Stretch
from tournaments.running.venue import open_venue
from tournaments.store.contest import Submission
from tournaments.store.writer import Reveal


def begin(embargo, block, *bots):
    embargo.begin(Stretch(block, block, "", b""), bots)


def test_output_waits_for_every_block_that_its_bot_had_open_and_keeps_its_order():
    written = []
    embargo = Embargo(written.append)
    for block in (1, 2, 3):
        begin(embargo, block, "a", "b")
        embargo.add(Output("a", b"%d" % block))
    embargo.add(Output("idle", b"at once"))

    def released():
        return b" ".join(each.data for each in written if isinstance(each, Output))

    embargo.end(2)
    assert released() == b"at once"
    embargo.end(1)
    assert released() == b"at once 1"
    embargo.lift()
    assert released() == b"at once 1 23"


def test_a_block_with_a_fault_is_shown_only_after_the_blocks_that_its_detail_could_quote():
    written = []
    embargo = Embargo(written.append)
    begin(embargo, 1, "a", "b")
    begin(embargo, 2, "a", "c")
    embargo.add(Record(1, 1, 1, "", ("a", "b"), (), [], [], (2, 1), (Fault(0, "crash", 0, "3s"),)))
    embargo.end(1)
    assert Reveal(1) not in written
    embargo.end(2)
    assert written[-2:] == [Reveal(1), Reveal(2)]


@pytest.fixture
def with_ladder(tmp_path):
    """Ana's versions stand on house bots, so that nothing needs a sandbox."""

    def run(test):
        async def main():
            embargo, intake = Embargo(writer.add), Intake(tmp_path, tournament.setup, writer)
            board = Board(tmp_path, writer)
            parts = (tournament.bots, writer, embargo, board, intake, 0)
            contest = Contest(tmp_path, settings, *parts)
            setup = type(tournament.setup)(**vars(tournament.setup) | {"sandbox": False})
            async with open_venue(setup, [], Capacity(2, 20), embargo.add) as venue:
                with trio.fail_after(120):
                    await test(contest, venue, Ladder(contest, venue))

        bots = {"lowest": {"house": "lowest"}}
        tournament, settings = read_contest(write_tournament(tmp_path, bots, games=1))
        with open_to_serve(tournament, settings, tmp_path) as writer:
            for version in (1, 2):
                writer.change_now(lambda store, v=version: store.enrol(f"Ana v{v}", "Ana", ""))
            trio.run(main)

    return run


def make_ready(contest, version):
    submission = Submission(version, "Ana", version, 0, "ready", "")
    contest.intake.ready["Ana"] = submission, house(submission.name, "random")
    (place := workspace(contest.folder, submission)).mkdir(parents=True)
    return place


def test_a_build_is_removed_only_once_its_version_cannot_play(with_ladder):
    async def test(contest, venue, ladder):
        first, dismiss = make_ready(contest, 1), venue.referee.dismiss

        async def with_a_new_version_meanwhile(bots):
            venue.referee.dismiss = dismiss
            make_ready(contest, 2)

        venue.referee.dismiss = with_a_new_version_meanwhile
        await ladder.call_roll()
        assert "Ana v1" in contest.board.snapshot.roll.playing and first.exists()
        begin(contest.embargo, 1, "Ana v1", "lowest")
        await ladder.call_roll()
        assert "Ana v1" not in contest.board.snapshot.roll.playing and first.exists()
        contest.embargo.end(1)
        await ladder.call_roll()
        assert not first.exists()

    with_ladder(test)


def test_the_ladder_has_no_process_during_a_final_and_goes_on_after_it(with_ladder):
    async def test(contest, venue, ladder):
        def final():
            with recess.call(contest.folder, print):
                return venue.referee.has_process("Ana v1"), len(contest.embargo), contest.last_block

        make_ready(contest, 1)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(ladder.run)
            while not venue.referee.has_process("Ana v1"):
                await trio.sleep(0.02)
            alive, open_blocks, last = await trio.to_thread.run_sync(final)
            assert (alive, open_blocks) == (False, 0)
            while contest.last_block == last:
                await trio.sleep(0.02)
            nursery.cancel_scope.cancel()

    with_ladder(test)


def test_a_tunnel_lasts_while_it_is_pinged_and_gives_up_on_silence():
    clock, said = trio.testing.MockClock(autojump_threshold=0.05), []

    async def referee(stream):
        for _ in range(6):
            await trio.sleep(10)
            await stream.send_all(b"ping")
        await trio.sleep_forever()

    async def main():
        async with trio.open_nursery() as nursery:
            listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
            nursery.start_soon(trio.serve_listeners, referee, listeners)
            tunnel = Tunnel(
                "127.0.0.1", listeners[0].socket.getsockname()[1], None, 31, said.append
            )
            assert not await tunnel.relay(trio.testing.memory_stream_pair()[0])
            nursery.cancel_scope.cancel()
        return trio.current_time()

    assert trio.run(main, clock=clock) == pytest.approx(91) and "connection is lost" in said[0]
