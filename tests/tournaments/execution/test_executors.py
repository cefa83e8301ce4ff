"""One set of tests that every executor must pass, and the loop that drives them."""

import os
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import replace

import psutil
import pytest
import trio
from trio.testing import MockClock

from referee.engine.records import Output
from tests.in_process import InProcessExecutor, schedule_of, setup_of
from tests.support import ROOT, bad, free_port, house, house_process, wait_for, write_tournament
from tournaments.config.tournament import read_tournament
from tournaments.execution.choosing import (
    Options,
    Workload,
    _count_referees,
    cluster_client,
    open_executor,
)
from tournaments.execution.executors.chunks import ChunkLimits
from tournaments.execution.loop import play_schedule
from tournaments.ratings.duels import Hypotheses
from tournaments.schedules.schedule import NOT_YET, BlockSet, Schedule
from tournaments.schedules.sequential import RoundsInOrder, SequentialSchedule
from tournaments.schedules.timed import TimeBudget, TimedSchedule


@pytest.fixture(
    params=["one referee", "two referees", pytest.param("dask", marks=pytest.mark.cluster)]
)
def options(request, tmp_path):
    if request.param != "dask":
        yield Options(jobs=2, referees=1 if request.param == "one referee" else 2)
        return
    address, dask = f"tcp://127.0.0.1:{free_port()}", [sys.executable, "-m", "dask"]
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with (
        subprocess.Popen(
            [*dask, "scheduler", "--port", address.rpartition(":")[2], *quiet]
        ) as head,
        subprocess.Popen(
            [*dask, "worker", address, "--no-nanny", *quiet],
            cwd=tmp_path,
            env=os.environ | {"CROUPIER_CACHE": str(tmp_path / "worker")},
        ) as worker,
    ):
        yield Options(jobs=2, cluster=address)
        for process in (worker, head):
            process.kill()


@asynccontextmanager
async def opened(tournament, options, client, news):
    work = Workload(tournament.setup, tournament.bots, 100)
    async with open_executor(work, options, client, news.append) as executor:
        yield executor


def bot_processes():
    below = psutil.Process().children(recursive=True)
    return [
        each
        for each in below
        if each.status() != "zombie" and "tournaments.house" in each.cmdline()
    ]


def test_an_executor_gives_the_engines_games_keeps_its_bots_and_stops_them(tmp_path, options):
    bots = {"planner": house("planner"), "random": house_process("random")}
    tournament = read_tournament(write_tournament(tmp_path, bots, rounds=6, games=2))
    blocks, records, expected = list(schedule_of(tournament.setup).blocks()), [], []

    async def main(client):
        await InProcessExecutor(tournament.setup).play(BlockSet(blocks, 6), expected.append)
        async with opened(tournament, options, client, []) as executor:
            await executor.play(BlockSet(blocks[:3], 3), records.append)
            assert len(records) == 12 and bot_processes()
            await executor.play(BlockSet(iter(blocks[3:]), 3), records.append)
            await executor.stop_bots()
            assert not bot_processes()

    with cluster_client(options) as client:
        trio.run(main, client)
    assert sorted(records, key=lambda record: record.match) == expected


def test_an_executor_reports_faults_and_output_and_leaves_nothing_when_cancelled(tmp_path, options):
    bots = {"lowest": house("lowest"), "crasher": bad("playing", "crashes-first")}
    tournament = read_tournament(write_tournament(tmp_path, bots, rounds=100_000, games=1))
    records, news = [], []

    async def main(client):
        async with opened(tournament, options, client, news) as executor:
            with trio.CancelScope() as scope:

                def keep(record):
                    records.append(record)
                    if any(isinstance(each, Output) for each in news):
                        scope.cancel()

                await executor.play(schedule_of(tournament.setup).next_blocks(), keep)

    with cluster_client(options) as client:
        trio.run(main, client)
    wait_for(lambda: not bot_processes())
    assert {r.bots[fault.seat] for r in records for fault in r.faults} == {"crasher"}
    assert {each.bot for each in news} - {"The cluster"} == {"crasher"}


def played(schedule, executor):
    records = []
    trio.run(
        play_schedule, schedule, executor, records.append, clock=MockClock(autojump_threshold=0)
    )
    return records


@pytest.mark.parametrize("sandbox", [True, False])
def test_in_the_sandbox_no_process_lives_through_two_rotations_of_a_deal(sandbox):
    setup = replace(setup_of("thirteen", ["lowest", "random"], rounds=40, games=1), sandbox=sandbox)
    records = played(schedule_of(setup), executor := InProcessExecutor(setup))
    assert sorted(record.match for record in records) == list(range(1, 81))
    assert all(len(deals) == len(set(deals)) for deals in executor.deals_between_stops) == sandbox


def test_the_loop_keeps_as_many_sets_open_as_the_schedule_allows():
    setup = setup_of("thirteen", ["lowest", "random"], rounds=9, games=1)

    class Trickle(Schedule):
        sets_at_once, open_now, most_open, asked = 3, 0, 0, 0
        blocks = schedule_of(setup).blocks()

        def next_blocks(self):
            self.asked += 1
            if self.asked % 2:
                return NOT_YET
            self.open_now += 1
            self.most_open = max(self.most_open, self.open_now)
            return (block := next(self.blocks, None)) and BlockSet([block], 1)

        def end_blocks(self, blocks):
            self.open_now -= 1

    assert len(played(schedule := Trickle(), InProcessExecutor(setup, seconds_a_match=5))) == 18
    assert schedule.most_open == 3


def test_a_time_budget_plays_whole_rounds_until_it_is_nearly_spent():
    setup, saved = setup_of("thirteen", ["lowest", "random"], rounds=1, games=1), []

    async def main():
        budget, save = TimeBudget(400, 100, 10_000), lambda *state: saved.append(state)
        schedule = TimedSchedule(schedule_of(setup), budget, save, trio.current_time)
        await play_schedule(schedule, InProcessExecutor(setup, seconds_a_match=2), records.append)

    records = []
    trio.run(main, clock=MockClock(autojump_threshold=0))
    rounds, seconds = saved[-1]
    assert len(records) == 2 * rounds and 390 < seconds <= 400


def test_a_sequential_test_stops_at_its_verdict():
    setup = setup_of("thirteen", ["planner", "random"], rounds=1000, games=2)
    rounds = RoundsInOrder(setup, Hypotheses().duel(setup))
    records = played(
        SequentialSchedule(rounds, 4000, 0, schedule_of(setup)), InProcessExecutor(setup)
    )
    assert rounds.duel.test.verdict is True and len(records) == rounds.games < 400


def test_an_executor_plays_a_game_that_came_from_a_file(tmp_path, options):
    game = str(ROOT / "examples" / "night_market.py")
    tournament, records = read_tournament(write_tournament(tmp_path, game=game)), []

    async def main(client):
        async with opened(tournament, options, client, []) as executor:
            blocks = list(schedule_of(tournament.setup).blocks())
            await executor.play(BlockSet(blocks, 2), records.append)

    with cluster_client(options) as client:
        trio.run(main, client)
    assert [len(record.moves) for record in records] == [12] * 4


@pytest.mark.parametrize(("most", "stops"), [(1024, 2), (16, 4)])
def test_the_sandbox_restarts_its_bots_only_as_often_as_the_largest_chunk_needs(most, stops):
    setup = replace(setup_of("thirteen", ["lowest", "random"], rounds=40, games=1), sandbox=True)
    executor = InProcessExecutor(setup)
    executor.chunk_limits = ChunkLimits(4, most)
    assert len(played(schedule_of(setup), executor)) == 80
    assert len(list(filter(None, executor.deals_between_stops))) == stops


@pytest.mark.parametrize(("game", "referees"), [("thirteen", 4), ("spades", 1)])
def test_sandboxed_rotations_are_shared_among_referees_unless_there_are_partners(game, referees):
    bots = ["lowest", "random", "highest", "planner"]
    setup = replace(setup_of(game, bots if game == "thirteen" else bots[:2], 4), sandbox=True)
    assert _count_referees(Workload(setup, [], 100_000), Options(jobs=4)) == referees
