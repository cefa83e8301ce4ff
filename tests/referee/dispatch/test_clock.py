import pytest

from referee.dispatch.clock import PATIENCE, Clock, Usage


def wait(answer_at, usage=lambda now: Usage(), stall=0, is_shared=False):
    """When an answer is accepted, or minus when the clock gives up, on a limit of 1 s."""
    clock, now = Clock(1, 0, is_shared), 0
    while not clock.ran_out:
        now += clock.next_tick()
        if now > 0.2:
            now, stall = now + stall, 0
        if now >= answer_at:
            return answer_at
        if clock.tick(now):
            clock.measure(usage(now))
    return -now


def test_an_answer_just_in_time_is_taken():
    assert wait(0.999) == pytest.approx(0.999)


def test_silence_is_cut_off_at_the_limit():
    assert wait(1.02) == pytest.approx(-1, abs=0.01)


def test_a_stalled_referee_does_not_count_its_own_delay():
    assert wait(60.5, stall=60) == pytest.approx(60.5)


def test_waiting_for_a_processor_is_given_back():
    def starved(now):
        return Usage(running=0.2 * now, waiting={1: 0.8 * now})

    assert wait(4, starved) == pytest.approx(4)
    assert -5.1 < wait(6, starved) < -4


def test_a_bot_cannot_buy_time_by_crowding_itself_with_threads():
    assert wait(2, lambda now: Usage(running=2 * now, waiting={1: 20 * now})) == pytest.approx(
        -1, abs=0.01
    )


def test_patience_has_an_end():
    assert wait(999, lambda now: Usage(waiting={1: 2 * now})) == pytest.approx(
        -1 - PATIENCE, abs=0.1
    )


def test_an_open_turn_is_not_given_the_waits_of_the_other_turns_threads():
    def crowded(now):
        return Usage(0.05 * now, dict.fromkeys(range(64), 0.02 * now))

    assert wait(3, crowded, is_shared=True) == pytest.approx(-1.02, abs=0.01)
    assert wait(4, lambda now: Usage(0.2 * now, {1: 0.8 * now}), is_shared=True) == 4


def test_a_wait_that_has_not_ended_yet_is_given_back_too():
    assert wait(9, lambda now: Usage(running=min(now, 0.1), is_ready=True)) == 9


def test_a_bot_that_sleeps_and_then_computes_does_not_get_its_time_twice():
    def late(now):
        return Usage(running=max(now - 0.9, 0), is_ready=now > 0.9)

    assert wait(1.8, late) == pytest.approx(-1.05, abs=0.01)
