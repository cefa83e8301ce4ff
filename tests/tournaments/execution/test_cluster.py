import json
import re
import signal
import subprocess
import sys

import pytest

from tests.support import (
    croupier,
    export,
    faults_by_bot,
    free_port,
    house,
    marked,
    start,
    stored_games,
    survivors,
    wait_for,
    write_bot,
    write_tournament,
)
from tests.tournaments.llm.chat_server import chat_server

pytestmark = pytest.mark.cluster

SLOW = """
import os, time
from croupier_bot import run
print("threads", os.getenv("OMP_NUM_THREADS"))
run(lambda turn: time.sleep(0.001) or len(turn.moves) - 1)
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def dask(self, *words):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        # As Dask's nanny sets it.
        env = marked(self.folder) | {"OMP_NUM_THREADS": "1"}
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=env))
        return self.processes[-1]

    def add_worker(self):
        place = self.folder / "dask" / str(len(self.processes))
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", place]
        return self.dask("worker", self.address, *options)

    def run(self, file):
        return start("run", file, "--out", self.folder / "out", "--cluster", self.address)


@pytest.fixture
def cluster(tmp_path):
    # The scheduler picks its own port. One chosen here could be taken before it listens.
    made, file = Cluster(tmp_path), tmp_path / "scheduler.json"
    try:
        made.scheduler = made.dask("scheduler", "--port", "0", "--scheduler-file", str(file))
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        made.address = json.loads(file.read_text())["address"]
        yield made
    finally:
        for process in made.processes:
            process.kill()
            process.wait()
    wait_for(lambda: not survivors(tmp_path), 30)


def test_a_cluster_gives_a_local_runs_games_even_when_every_worker_is_replaced(tmp_path, cluster):
    workers, out = [cluster.add_worker(), cluster.add_worker()], tmp_path / "out"
    write_bot(tmp_path / "bot", SLOW, build=f"pwd >> {tmp_path}/builds && true")
    file = write_tournament(
        tmp_path, {"mine": {"path": "bot"}, "random": house("random")}, rounds=30
    )
    with cluster.run(file) as runner:
        wait_for(lambda: stored_games(out) or runner.poll() is not None)
        for worker in workers:
            worker.kill()
        assert stored_games(out) < 240
        cluster.add_worker()
        said = runner.communicate()[0]
    assert runner.returncode == 0 and "Traceback" not in said, said
    builds = (tmp_path / "builds").read_text().split()
    assert len(set(builds)) == len(builds) >= 1 and str(tmp_path / "bot") not in builds
    assert set(croupier("logs", out, "mine").stdout.splitlines()) == {"threads None"}

    croupier("run", file, "--out", tmp_path / "local")
    games = export(out)
    assert games == export(tmp_path / "local") and not faults_by_bot(games)


def test_a_frozen_worker_holds_up_no_signal_and_a_lost_scheduler_gets_one_sentence(
    tmp_path, cluster
):
    worker, out = cluster.add_worker(), tmp_path / "out"
    file = write_tournament(tmp_path, rounds=5000)
    with cluster.run(file) as runner:
        wait_for(lambda: stored_games(out))
        worker.send_signal(signal.SIGSTOP)
        runner.terminate()
        said = runner.communicate(timeout=60)[0]
    assert runner.returncode == 143 and "same command to resume" in said, said

    worker.send_signal(signal.SIGCONT)
    before = stored_games(out)
    with cluster.run(file) as runner:
        wait_for(lambda: stored_games(out) > before)
        cluster.scheduler.kill()
        said = runner.communicate(timeout=60)[0]
    *progress, last = said.splitlines()
    assert runner.returncode == 1 and last.startswith("croupier: the connection to the Dask sch")
    assert all(re.match(r"Thirteen|Commitment|Resuming|[\d,]+/", line) for line in progress), said


def test_an_unreachable_scheduler_gets_a_clear_error(tmp_path):
    words = ("--out", tmp_path / "out", "--cluster", f"tcp://127.0.0.1:{free_port()}")
    said = croupier("run", write_tournament(tmp_path), *words, code=2).stderr
    assert "cannot reach a Dask scheduler" in said and "Traceback" not in said


def test_a_model_plays_beside_a_cluster_and_gives_a_local_runs_games(tmp_path, cluster):
    cluster.add_worker()
    with chat_server() as server:
        bots = {name: house(name) for name in ("lowest", "random")}
        file = write_tournament(tmp_path, bots | {"m": {"model": "m", "base_url": server.url}})
        runner = cluster.run(file)
        assert "The models have used" in runner.communicate()[0] and not runner.returncode
        croupier("run", file, "--out", tmp_path / "local")
    assert export(tmp_path / "out") == export(tmp_path / "local")
