"""How a large field is divided. Stored tournaments rest on this, so it can never change."""

SEASON = 25
"""Rounds for which a pool stays together."""


def pool_cuts(bots: int, seats: int, pool: int) -> list[int]:
    """Return the table of a round at which each pool begins, and then the number of tables."""
    tables = -(-bots // seats)
    pools = -(-tables // (pool // seats))
    return [tables * number // pools for number in range(pools + 1)]
