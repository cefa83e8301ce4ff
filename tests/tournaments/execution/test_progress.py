import re
from types import SimpleNamespace

import pytest

from tournaments.execution import progress

GAME = SimpleNamespace(moves=[], ends_match=False)


@pytest.mark.parametrize(
    ("total", "words"),
    [(400, []), (6300, ["about 10 minutes more"]), (3_000_000, ["Warning", "`duration"])],
)
def test_the_estimate_is_given_once_and_leaves_out_a_slow_beginning(monkeypatch, total, words):
    clock, notes = SimpleNamespace(now=0, monotonic=lambda: clock.now), []
    monkeypatch.setattr(progress, "time", clock)
    tracker = progress.ProgressTracker(lambda report: notes.append(report.note))
    tracker.begin(0, total, 4)
    for gap in [2] * 7 + [0.1] * 380:
        clock.now += gap
        tracker.game(GAME)
    said = list(filter(None, notes))
    assert len(said) == bool(words) and all(each in said[0] for each in words)


def test_a_large_field_is_not_judged_by_the_time_that_its_batches_take_to_fill(monkeypatch):
    clock, reports = SimpleNamespace(now=0, monotonic=lambda: clock.now), []
    monkeypatch.setattr(progress, "time", clock)
    tracker = progress.ProgressTracker(reports.append)
    tracker.begin(0, 200_000, 4)
    for gap in [100] + [0.5] * 200 + [0.01] * 12_000:
        clock.now += gap
        tracker.game(GAME)
    (said,) = (report.note for report in reports if report.note)
    assert "about 32 minutes more" in said
    assert not any("left" in report.status for report in reports if report.seconds < 299)
    assert re.search(r", 31:\d\d left$", reports[-1].status)
