from benchmarks.collusion import PAIR, false_alarms, made_up_flags
from tournaments.contest.audit.collusion import RATE


def test_a_planted_pair_is_found_in_each_of_twenty_fields():
    assert all(tuple(map(str, PAIR)) in flags for flags in made_up_flags(20, 1200, gain=0.6))


def test_an_honest_field_is_flagged_no_more_often_than_is_stated():
    assert false_alarms(200, 150) <= RATE
