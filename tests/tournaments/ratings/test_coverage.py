"""A few cells of `benchmarks.coverage`, on real games. Each limit allows for its trials' noise."""

import pytest

from benchmarks import coverage
from benchmarks.block_pools import KINDS
from benchmarks.coverage import FIELDS, Cell, worst_coverage

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.mark.parametrize(
    ("kind", "field", "schedule", "trials"),
    [
        ("other scores", "equal", "gauntlet", 300),
        ("places, two seats", "one standout", "league and knock-out", 200),
        ("zero-sum scores", "equal", "stopped part-way", 200),
        ("zero-sum scores", "equal", "Swiss of 40", 20),
    ],
)
def test_the_worst_bots_interval_holds_the_truth(monkeypatch, kind, field, schedule, trials):
    monkeypatch.setattr(coverage, "LONG_RUN", 1000)
    cell = Cell(KINDS[kind]._replace(blocks=100), FIELDS[field], schedule, 20)
    assert 0.9 < worst_coverage(cell, trials) < 0.99
