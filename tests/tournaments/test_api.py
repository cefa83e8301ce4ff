import asyncio
import gc
import json
import threading

import pytest
import trio

from tests.support import croupier, stored_games, survivors, write_tournament
from tournaments import api


def test_results_have_the_fields_of_the_commands_json(finished):
    printed = json.loads(croupier("standings", finished, "--json").stdout)["standings"]
    assert [row.to_json() for row in api.standings(str(finished))] == printed
    lines = croupier("export", finished).stdout.splitlines()
    games = list(api.games(finished))
    no_result = {"match_places": None, "match_scores": None, "retried": []}
    assert [vars(game) for game in games] == [no_result | json.loads(line) for line in lines]
    assert games[0].moves[0].move == games[0].moves[0]["move"] != ""
    assert api.standings(finished, anchor=("random", 1000))[-1].elo == 1000


@pytest.mark.parametrize("loop", [lambda main: asyncio.run(main()), trio.run])
def test_a_run_works_inside_an_event_loop_and_calls_back_on_the_callers_thread(tmp_path, loop):
    heard, threads, before = [], set(), gc.get_threshold()

    def progress(news):
        heard.append(news)
        threads.add(threading.current_thread())

    async def main():
        return api.run(write_tournament(tmp_path), out=tmp_path / "out", progress=progress)

    assert [(row.bot, row.games) for row in loop(main)] == [("lowest", 16), ("random", 16)]
    assert threads == {threading.current_thread()} and gc.get_threshold() == before
    assert [news.done for news in heard] == sorted(news.done for news in heard)
    assert (heard[-1].done, heard[-1].total) == (16, 16)
    assert any(news.note.startswith("Commitment") for news in heard)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_a_callback_that_raises_stops_the_run_and_loses_nothing(tmp_path, monkeypatch, error):
    seen = []

    def progress(news):
        if news.done:
            seen.append(news.done)
            raise error

    monkeypatch.setenv("TEST_MARK", str(tmp_path))
    with pytest.raises(error):
        api.run(write_tournament(tmp_path, rounds=9000), tmp_path / "out", progress=progress)
    assert seen[0] <= stored_games(tmp_path / "out") < 72_000 and not survivors(tmp_path)


@pytest.mark.slow
def test_a_comparison_gives_its_verdict_as_numbers_and_as_a_sentence():
    found = api.compare("planner", "lowest", seed="x")
    assert found.better and 0 < found.low < found.lead < found.high
    assert f"{found}\n" == croupier("compare", "planner", "lowest", "--seed", "x").stdout
    assert stored_games(found.folder) >= found.games


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: api.games("nowhere"), "does not exist"),
        (lambda: api.run("nothing.toml", "out"), "nothing.toml"),
        (lambda: api.run("cup.toml", "out", jobs=0), "jobs must be a whole number from 1"),
        (lambda: api.compare("lowest", "random", alpha=float("nan")), "alpha must be"),
        (lambda: api.compare("lowest", "random", elo0=30), "must be less than"),
        (lambda: api.compare("lowest", "random", seats=9), "2 to 4 seats"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(api.InputError, match=words):
        call()
