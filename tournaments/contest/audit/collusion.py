"""Finds pairs that do better together than their strengths explain.

As in the collusion tables of Mazrooei, Archibald and Bowling (2013), it asks what each bot's
presence does for each other. Here that is read from results, so that it needs no value function.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from tournaments.contest.audit.leads import Lead
from tournaments.ratings.scores import fit_leads
from tournaments.ratings.tally import Floats, Ints, Scores, total
from tournaments.records.ranking import counted_games
from tournaments.store.reader import Store

RATE = 0.05
"""The most often that an honest field has any pair flagged."""
LEAST_BLOCKS = 8


def in_store(store: Store) -> tuple[list[Lead], str]:
    setup, names = store.setup, list(store.names().values())
    if setup.group_size < 3:
        return [], "with fewer than three sides at a table, two bots have nobody to gang up on."
    by_scores, sides, parts = setup.ranking.rank_by == "scores", setup.first_seats, []
    for games in counted_games(store):
        results = games.scores if by_scores else -1.0 * games.places
        results = results - games.luck if by_scores and setup.ranking.luck else results
        parts.append(Scores.of(games.unit, games.bots[:, sides], results[:, sides]))
    if not parts:
        return [], "there are no games yet."
    return colluding(Scores.joined(parts), names, setup.ranking.unit if by_scores else "places")


def colluding(totals: Scores, names: Sequence[str], unit: str) -> tuple[list[Lead], str]:
    """Return the pairs that do better together than their strengths explain.

    Each pair is tested for its joint gain, and for either's own, which the other may pay for.
    """
    bots, members = len(names), totals.bots
    effects, _ = fit_leads([totals], bots, 0, members.shape[1])
    surplus = totals.sums / totals.games[:, None] - effects[members]
    surplus -= surplus.mean(axis=1, keepdims=True)
    left, right = np.triu_indices(members.shape[1], 1)
    pairs, pair = np.unique(members[:, left] * bots + members[:, right], return_inverse=True)
    blocks = total(pair, None, len(pairs))
    if not (tested := blocks >= LEAST_BLOCKS).any():
        return [], f"no two bots have shared {LEAST_BLOCKS} blocks, which is too few to tell."
    found: dict[tuple[str, str], tuple[float, str]] = {}
    tests = (
        (surplus[:, left] + surplus[:, right], 0.6, "they did, between them,"),
        (surplus[:, left], 0.2, "the first of them did"),
        (surplus[:, right], 0.2, "the second of them did"),
    )
    for values, share, who in tests:
        gains, errors = _gains(values, pair, blocks, tested)
        for index in (each for each in np.argsort(-gains / errors) if tested[each]):
            tail = float(stdtr(4 * blocks[index], -gains[index] / errors[index]))
            if (chance := tail * tested.sum() / share) >= RATE:
                break
            both = names[pairs[index] // bots], names[pairs[index] % bots]
            evidence = (
                f"In {blocks[index]:,.0f} blocks with both {both[0]} and {both[1]}, {who} "
                f"{gains[index]:.2f} ± {1.96 * errors[index]:.2f} {unit} a game better than their "
                "strengths explain. Chance alone shows as much for some pair in "
                f"{max(chance, 0.001):.1%} of fields, or fewer."
            )
            found[both] = min(found.get(both, (1, "")), (chance, evidence))
    leads = [
        Lead("collusion", both, found[both][1]) for both in sorted(found, key=found.__getitem__)
    ]
    rate = f"An honest field has one flagged at most {RATE:.0%} of the time."
    return leads, f"{tested.sum():,} pairs tested. {rate}"


def _gains(
    values: Floats, pair: Ints, blocks: Floats, tested: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """Return each pair's mean, and its standard error."""
    gains = total(pair, values, len(blocks)) / blocks
    # A pair's own spread counts where it is wider than the field's.
    own = (total(pair, values**2, len(blocks)) - blocks * gains**2) / np.maximum(blocks - 1, 1)
    errors = np.sqrt(np.maximum(np.maximum(own, values.var()), 1e-12) / blocks)
    # Honest styles also suit each other a little, and with many games that would show.
    if tested.sum() >= 45:
        errors *= max(1.0, float(np.median(np.abs(gains / errors)[tested])) / 0.6745)
    return gains, errors
