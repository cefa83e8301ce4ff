"""A seed's games are a promise. These fingerprints were made by the first release."""

import pytest

from tests.support import house, play, verified

BOTS = {name: house(name) for name in ("planner", "shedder", "lowest", "random")}


@pytest.mark.parametrize(
    ("keys", "fingerprint"),
    [
        ({"seats": 4, "rounds": 12}, "01a7dca3a807c8c0"),
        ({"seats": 3, "rules": {"preset": "southern"}, "schedule": "balanced"}, "1a2344c6b7233fc0"),
        ({"game": "ledge", "seats": 4, "rounds": 1, "duplicate": False}, "81e22d6120fe7253"),
    ],
)
@pytest.mark.slow
def test_a_seed_gives_the_games_that_it_always_gave(tmp_path, keys, fingerprint):
    play(tmp_path, BOTS, **keys)
    assert verified(tmp_path / "out").fingerprint[:16] == fingerprint
