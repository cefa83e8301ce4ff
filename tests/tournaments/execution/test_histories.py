"""Draws whole tournaments and what happens to them, to show that the features compose.

`HISTORIES=2000 pytest` on this file tries that many fresh ones, in place of a few seeded ones.
"""

import csv
import io
import os
import shutil
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, event, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from referee.engine.records import Record
from tests.support import export, house, house_process, verified, write_tournament
from tests.tournaments.llm.chat_server import chat_server
from tournaments import api
from tournaments.config.tournament import read_tournament
from tournaments.contest.marks.sheet import marks_of
from tournaments.execution import runner
from tournaments.execution.plan import Request
from tournaments.model.errors import InputError, Interrupted, Question
from tournaments.records.publishing import publish
from tournaments.store.reader import open_store
from tournaments.store.writer import Writer
from tournaments.web.static_pages.report import write_report

GAMES = [
    {"game": "thirteen", "seats": 2},
    {"game": "thirteen", "seats": 3},
    {"game": "holdem", "seats": 2},
    {"game": "hearts", "seats": 4},
    {"game": "spades", "seats": 4},
]
LEAGUES = ["round-robin", "balanced", "swiss", "swiss"]
ROUNDS = st.integers(2, 4)


def stage(schedules, advances=(None,)):
    keys = {
        "schedule": st.sampled_from(schedules),
        "rounds": ROUNDS,
        "advance": st.sampled_from(advances),
    }
    return st.fixed_dictionaries(keys)


CUP = st.sampled_from(["knockout", "double-knockout"]).map(lambda name: {"schedule": name})
FORMATS = st.one_of(
    stage([*LEAGUES, "knockout"]),
    st.builds(dict, challengers=st.just(["bot 0", "bot 1"]), rounds=ROUNDS),
    st.builds(dict, duration=st.just("1h"), rounds=ROUNDS),
    st.tuples(stage(LEAGUES, (None, 4)), CUP | stage(LEAGUES)).map(
        lambda stages: {"stages": list(stages), "rounds": None}
    ),
)
KINDS = st.sampled_from(["lowest", "random", "highest"] * 6 + ["program", "model"])
SLIPS = [{"games": 3}, {"seed": "other"}, {"move_time": 7}, {"duplicate": False}]
STOPS = st.none() | st.tuples(st.sampled_from(["stop", "kill"]), st.integers(1, 12))


class Season(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack, self.numbers = ExitStack(), count()
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.server = self.stack.enter_context(chat_server())
        self.out, self.games, self.away, self.round = self.folder / "out", [], {}, 0

    def teardown(self):
        self.stack.close()

    def bot(self, kind):
        if kind == "model" and not self.is_level:
            return {"model": "test", "base_url": self.server.url}
        if kind == "program":
            return house_process("lowest")
        return house("lowest" if self.is_level else kind)

    @initialize(
        game=st.sampled_from(GAMES),
        form=FORMATS,
        kinds=st.lists(KINDS, min_size=5, max_size=6),
        is_level=st.booleans(),
        stop=STOPS,
    )
    def begin(self, game, form, kinds, is_level, stop):
        self.is_level, self.keys = is_level, {"games": 1, "move_time": 60} | game | form
        self.keys |= {"retries": 0, "on_illegal": "forfeit"}
        for each in self.keys.get("stages", ()):
            if game["seats"] > 2 and game["game"] != "spades":
                each["schedule"] = each["schedule"].removeprefix("double-")
        self.bots = {f"bot {next(self.numbers)}": self.bot(kind) for kind in kinds}
        assert self.attempt(self.bots, self.keys, stop, 1)

    def attempt(self, bots, keys, stop=None, rounds=None, **asked):
        """Run this file, and say whether it was accepted. `rounds` is how many more to play."""
        challengers = [bot for bot in keys.get("challengers", ()) if bot in bots]
        file = write_tournament(self.folder, bots, **keys | {"challengers": challengers or None})
        through = None if rounds is None else max(self.round + rounds, 1)
        before = self.dump()
        try:
            runner.dry_run(read_tournament(file), self.out, Request(through, **asked))
            is_foreseen = False
        except InputError:
            is_foreseen = True
        assert self.dump() == before
        try:
            with self.stopping(stop):
                api.run(file, self.out, jobs=1, through_round=through, **asked)
            is_at_rest = True
        except InputError as error:
            event(f"refused: {str(error).partition('- ')[2][:12]}")
            assert is_foreseen and self.dump() == before
            self.refusal = error
            return False
        except Interrupted:
            is_at_rest = False
        assert not is_foreseen
        self.bots, self.keys, games = bots, keys, export(self.out)
        assert all(game in games for game in self.games), "a stored game was lost"
        self.games = games
        if is_at_rest:
            self.check_outputs(through)
        return True

    def stopping(self, stop):
        """Ctrl-C comes after some games. A kill also loses the last that were to be written."""
        how, games = stop or ("", 0)
        add, seen = Writer.add, count(1)

        def add_until_stopped(writer, news):
            number = next(seen) if isinstance(news, Record) else 0
            if how != "kill" or number <= games:
                add(writer, news)
            if how and number == games + 1:
                raise KeyboardInterrupt

        return mock.patch.object(Writer, "add", add_until_stopped)

    def dump(self):
        if not (path := self.out / "tournament.db").exists():
            return None
        with closing(sqlite3.connect(path)) as database:
            return list(database.iterdump())

    def check_outputs(self, through):
        with open_store(self.out) as store:
            publish(store, file := self.folder / "published.jsonl")
            paused, stretches = store.facts.paused_after, store.stretches()
        assert verified(self.out) == verified(file) and verified(file).games == len(self.games)
        assert len({each.secret for each in stretches}) == len(stretches)
        games = list(api.games(self.out))
        assert [(g.stage, g.round) for g in games] == [(g.stage, g.round) for g in api.games(file)]
        self.round = paused or max(game.round for game in games)
        assert not paused or max(through, *(game.round for game in games)) <= paused
        event("paused" if paused else "finished")

        rows = [row for row in api.standings(self.out) if row.games]
        order = [(row.bot, row.rank, row.figure) for row in rows]
        assert order == [(r.bot, r.rank, r.figure) for r in api.standings(file) if r.games]
        write_report(self.out, site := self.folder / "site", 0, False)
        page = (site / "index.html").read_text().partition("<tbody")[2]
        found = [page.index(f">{row.bot}<") for row in rows]
        assert found == sorted(found)
        shutil.rmtree(site)
        if not paused:
            sheet = csv.DictReader(io.StringIO(marks_of(self.out, grade="finish").as_csv()))
            ranks = {row.bot.partition(" [")[0]: row.rank for row in reversed(rows)}
            marked = [ranks[each["name"]] for each in sheet if each["rank"]]
            assert marked == sorted(marked) or any("[v" in row.bot for row in rows)
        if self.is_level:
            assert len({row.figure[0] for row in rows if row.group == rows[0].group}) == 1

    @rule(stop=STOPS, rounds=st.sampled_from([0, 1, 1, 2, None]))
    def run_the_same_file(self, stop, rounds):
        assert self.attempt(self.bots, self.keys, stop, rounds), self.refusal

    @rule(kind=KINDS, stop=STOPS, rounds=st.integers(0, 1))
    def join(self, kind, stop, rounds):
        if len(self.bots) < 7:
            bots = self.bots | {f"bot {next(self.numbers)}": self.bot(kind)}
            assert self.attempt(bots, self.keys, stop, rounds) or self.has_stages

    @rule(data=st.data(), stop=STOPS, rounds=st.integers(0, 1))
    def withdraw(self, data, stop, rounds):
        name, bots = data.draw(st.sampled_from(list(self.bots))), dict(self.bots)
        entry = bots.pop(name)
        if self.attempt(bots, self.keys, stop, rounds):
            self.away[name] = entry

    @rule(stop=STOPS, rounds=st.integers(0, 1))
    def come_back(self, stop, rounds):
        if self.attempt(self.bots | self.away, self.keys, stop, rounds):
            self.away = {}
        else:
            assert "half played" in str(self.refusal)

    @rule(data=st.data(), kind=KINDS, stop=STOPS, rounds=st.integers(0, 1))
    def change_a_bot(self, data, kind, stop, rounds):
        name = data.draw(st.sampled_from(list(self.bots)))
        if (bots := self.bots | {name: self.bot(kind)}) != self.bots and self.games:
            assert not self.attempt(bots, self.keys) and "--new-versions" in str(self.refusal)
            is_taken = self.attempt(bots, self.keys, stop, rounds, new_versions=True)
            assert is_taken or "half played" in str(self.refusal)

    @rule(which=st.integers(0, 1), stop=STOPS, rounds=st.integers(0, 1))
    def add_a_round(self, which, stop, rounds):
        stages = [dict(each) for each in self.keys.get("stages", ())]
        keys = self.keys | ({"stages": stages} if stages else {})
        changed = stages[which] if stages else keys
        changed["rounds"] = changed.get("rounds", 1) + 1
        assert self.attempt(self.bots, keys, stop, rounds) or self.has_stages

    @rule(slip=st.sampled_from(SLIPS))
    def mistype_a_setting(self, slip):
        if self.games:
            assert not self.attempt(self.bots, self.keys | slip)
            assert next(iter(slip)) in str(self.refusal)

    @rule()
    def mistype_a_name(self):
        *others, (name, entry) = self.bots.items()
        if self.games and name not in self.keys.get("challengers", ()):
            assert not self.attempt(dict(others) | {f"{name}x": entry}, self.keys)
            assert isinstance(self.refusal, Question) or self.has_stages

    @property
    def has_stages(self):
        return "stages" in self.keys or self.keys.get("schedule") in ("swiss", "knockout")


WANTED = int(os.environ.get("HISTORIES", "0"))
TestSeason = pytest.mark.timeout(0 if WANTED else 600)(Season.TestCase)
TestSeason.settings = settings(
    max_examples=WANTED or 20,
    stateful_step_count=8,
    derandomize=not WANTED,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
