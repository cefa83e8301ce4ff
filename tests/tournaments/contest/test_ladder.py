"""The ladder's own bookkeeping, apart from the site."""

from dataclasses import replace

import pytest
import trio
import trio.testing

from referee.dispatch.settings import Capacity
from referee.engine.records import Fault, Output, Record
from tests.support import write_tournament
from tournaments.config.contest import read_contest
from tournaments.contest.folder import open_to_serve
from tournaments.contest.ladder import pausing
from tournaments.contest.ladder.delayed_output import DelayedOutput
from tournaments.contest.ladder.live_ratings import LiveRatings
from tournaments.contest.ladder.runner import Ladder, LadderPlay
from tournaments.contest.remote_play import Tunnel
from tournaments.contest.submissions.build_queue import BuildQueue
from tournaments.contest.submissions.uploads import workspace
from tournaments.execution.executors.local import local_executor
from tournaments.house.bot import house
from tournaments.model.stretches import Stretch
from tournaments.store.contest.submissions import Submission
from tournaments.store.writer import Reveal


def begin(delayed_output, block, *bots):
    delayed_output.begin(Stretch(block, block, "", b""), bots)


def test_output_waits_for_every_block_that_its_bot_had_open_and_keeps_its_order():
    written = []
    delayed_output = DelayedOutput(written.append)
    for block in (1, 2, 3):
        begin(delayed_output, block, "a", "b")
        delayed_output.add(Output("a", b"%d" % block))
    delayed_output.add(Output("idle", b"at once"))

    def released():
        return b" ".join(each.data for each in written if isinstance(each, Output))

    delayed_output.end(2)
    assert released() == b"at once"
    delayed_output.end(1)
    assert released() == b"at once 1"
    delayed_output.end_all()
    assert released() == b"at once 1 23"


def test_a_block_with_a_fault_is_shown_only_after_the_blocks_that_its_detail_could_quote():
    written = []
    delayed_output = DelayedOutput(written.append)
    begin(delayed_output, 1, "a", "b")
    begin(delayed_output, 2, "a", "c")
    delayed_output.add(
        Record(1, 1, 1, "", ("a", "b"), (), [], [], (2, 1), (Fault(0, "crash", 0, "3s"),))
    )
    delayed_output.end(1)
    assert Reveal(1) not in written
    delayed_output.end(2)
    assert written[-2:] == [Reveal(1), Reveal(2)]


@pytest.fixture
def with_ladder(tmp_path):
    """Ana's versions stand on house bots, so that nothing needs a sandbox."""

    def run(test):
        async def main():
            setup, delayed_output = (
                replace(tournament.setup, sandbox=False),
                DelayedOutput(writer.add),
            )
            parts = writer, BuildQueue(tmp_path, setup, writer), LiveRatings(tmp_path, writer)
            contest = Ladder(tmp_path, setup, settings, tournament.bots, *parts, delayed_output)
            async with local_executor(setup, [], Capacity(2, 20), delayed_output.add) as executor:
                with trio.fail_after(120):
                    await test(contest, executor, LadderPlay(contest, executor))

        bots = {"lowest": {"house": "lowest"}}
        tournament, settings = read_contest(write_tournament(tmp_path, bots, games=1))
        with open_to_serve(tournament, settings, tmp_path) as writer:
            for version in (1, 2):
                writer.change_now(
                    lambda store, v=version: store.ladder.enrol(f"Ana v{v}", "Ana", "")
                )
            trio.run(main)

    return run


def make_ready(contest, version):
    submission = Submission(version, "Ana", version, 0, "ready", "")
    contest.builds.ready["Ana"] = submission, house(submission.name, "random")
    (place := workspace(contest.folder, submission)).mkdir(parents=True)
    return place


def test_a_build_is_removed_only_once_its_version_cannot_play(with_ladder):
    async def test(contest, executor, ladder):
        first, dismiss = make_ready(contest, 1), executor.referee.dismiss

        async def with_a_new_version_meanwhile(bots):
            executor.referee.dismiss = dismiss
            make_ready(contest, 2)

        executor.referee.dismiss = with_a_new_version_meanwhile
        await ladder._refresh()
        assert "Ana v1" in contest.ratings.snapshot.status.playing and first.exists()
        begin(contest.delayed_output, 1, "Ana v1", "lowest")
        await ladder._refresh()
        assert "Ana v1" not in contest.ratings.snapshot.status.playing and first.exists()
        contest.delayed_output.end(1)
        await ladder._refresh()
        assert not first.exists()

    with_ladder(test)


def test_the_ladder_has_no_process_during_a_final_and_goes_on_after_it(with_ladder):
    async def test(contest, executor, ladder):
        def final():
            with pausing.paused(contest.folder, print):
                return (
                    executor.referee.has_process("Ana v1"),
                    len(contest.delayed_output),
                    contest.delayed_output.last_block,
                )

        make_ready(contest, 1)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(ladder.run)
            while not executor.referee.has_process("Ana v1"):
                await trio.sleep(0.02)
            alive, open_blocks, last = await trio.to_thread.run_sync(final)
            assert (alive, open_blocks) == (False, 0)
            while contest.delayed_output.last_block == last:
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
