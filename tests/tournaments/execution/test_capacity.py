import pytest

from referee.dispatch.settings import Capacity
from tests.support import export, house, write_tournament
from tournaments import api
from tournaments.execution import capacity, choosing, runner
from tournaments.model.setup import Setup


def field(bots, **more):
    return Setup("thirteen", 4, 1, {}, tuple(map(str, range(bots)))).with_format(**more)


def test_a_large_field_gets_the_processes_that_fit_and_tables_to_fill_their_messages():
    usual = Capacity(2, 160)
    assert capacity.widened(usual, field(4), 1000) == usual
    assert capacity.widened(usual, field(500), 1000).processes == 500
    assert capacity.widened(usual, field(500), 40).processes == 200
    assert capacity.widened(usual, field(500, pool=100), 1000).processes == 160
    assert capacity.widened(usual, field(1000), 1000).processes == capacity.MOST_PROCESSES
    assert capacity.widened(usual, field(60), 0).tables > usual.tables


@pytest.mark.parametrize("free", [0, 2**40])
@pytest.mark.slow
def test_a_field_over_the_budget_is_measured_and_the_host_hears_if_it_does_not_fit(
    tmp_path, monkeypatch, free
):
    monkeypatch.setattr(choosing, "process_budget", lambda: 4)
    monkeypatch.setattr(capacity, "memory", lambda: (2**30, free))
    bots, said = {name: house("lowest") for name in "abcdef"}, []
    monkeypatch.setattr(runner.ProgressTracker, "say", lambda _, text: said.append(text))
    file = write_tournament(tmp_path, bots, schedule="balanced", rounds=1, games=1)
    api.run(file, tmp_path / "out")
    assert len(export(tmp_path / "out")) == 6
    assert any("only 4 of the 6 processes" in text for text in said) == (not free)
