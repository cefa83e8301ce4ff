import pytest

from tournaments.platform.parallel import spread


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_before_an_error_in_making_a_later_task(jobs):
    def tasks():
        yield from ("1", "2")
        raise LookupError

    results = spread(int, tasks(), jobs)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(LookupError):
        next(results)
