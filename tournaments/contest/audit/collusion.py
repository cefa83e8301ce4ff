"""Finds pairs that do better together than their strengths explain.

As in the collusion tables of Mazrooei, Archibald and Bowling (2013), it asks what each bot's
presence does for each other. Here that is read from results, so that it needs no value function.
"""

from collections.abc import Sequence

import numpy as np

from tournaments.contest.audit.leads import Lead
from tournaments.results.ratings import student
from tournaments.results.ratings.arrays import total
from tournaments.results.ratings.scores import lead_surplus
from tournaments.results.ratings.sittings import Sittings
from tournaments.results.ratings.stored import sittings_in
from tournaments.store.reader import Store

RATE = 0.05
"""The most often that an honest field has any pair flagged."""
LEAST_BLOCKS = 8


def in_store(store: Store) -> tuple[list[Lead], str]:
    setup, names = store.setup, list(store.names().values())
    if setup.group_size < 3:
        return [], "with fewer than three sides at a table, two bots have nobody to gang up on."
    if not (sittings := sittings_in(store)):
        return [], "there are no games yet."
    return colluding(sittings, names, setup.unit if setup.rank_by == "scores" else "places")


def colluding(sittings: Sittings, names: Sequence[str], unit: str) -> tuple[list[Lead], str]:
    bots, members = len(names), sittings.members
    surplus = lead_surplus(sittings, bots) / sittings.games[:, None]
    left, right = np.triu_indices(members.shape[1], 1)
    pairs, pair = np.unique(members[:, left] * bots + members[:, right], return_inverse=True)
    joint = surplus[:, left] + surplus[:, right]
    blocks = total(pair, None, len(pairs))
    gains = total(pair, joint, len(pairs)) / blocks
    if not (tested := blocks >= LEAST_BLOCKS).any():
        return [], f"no two bots have shared {LEAST_BLOCKS} blocks, which is too few to tell."
    # A pair's own spread counts where it is wider than the field's.
    own = (total(pair, joint**2, len(pairs)) - blocks * gains**2) / np.maximum(blocks - 1, 1)
    errors = np.sqrt(np.maximum(np.maximum(own, joint.var()), 1e-12) / blocks)
    # Honest styles also suit each other a little, and with many games that would show.
    if tested.sum() >= 45:
        errors *= max(1.0, float(np.median(np.abs(gains / errors)[tested])) / 0.6745)
    leads = []
    for index in np.argsort(-gains / errors)[:100]:
        chance = (
            1 - student.cdf(float(gains[index] / errors[index]), 4 * blocks[index])
        ) * tested.sum()
        if tested[index] and chance < RATE:
            one, other = divmod(int(pairs[index]), bots)
            evidence = (
                f"In {blocks[index]:,.0f} blocks together they did {gains[index]:.2f} ± "
                f"{1.96 * errors[index]:.2f} {unit} a game better, between them, than their "
                "strengths explain. Chance alone shows as much for some pair in "
                f"{max(chance, 0.001):.1%} of fields, or fewer."
            )
            leads.append(Lead("collusion", (names[one], names[other]), evidence))
    rate = f"An honest field has one flagged at most {RATE:.0%} of the time."
    return leads, f"{tested.sum():,} pairs tested. {rate}"
