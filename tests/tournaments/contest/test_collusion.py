from benchmarks.collusion import PAIR, false_alarms, flagged
from tournaments.contest.audit.collusion import RATE


def test_a_planted_pair_is_found_among_twenty_bots():
    assert flagged(1, 1200, plot=True) == [tuple(map(str, PAIR))]


def test_an_honest_field_is_flagged_no_more_often_than_is_stated():
    assert false_alarms(400, 150) <= RATE
