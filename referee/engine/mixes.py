"""Answers that give a probability for each move, from which the referee draws one.

Stored tournaments are verified against the draw, so it can never change.
"""

import math
from collections.abc import Mapping
from typing import TypeAlias

from referee.deals import derive

Mix: TypeAlias = Mapping[str, float]
"""The probability of each move, by its recorded text. None is 0, and they add up to 1."""

TOLERANCE = 0.02
"""How far from 1 a bot's probabilities may add up, as when it has rounded them."""
_DIGITS = 9


def as_mix(given: Mapping[str, float]) -> dict[str, float]:
    """Return a bot's probabilities as they are recorded, or raise `ValueError` with their fault."""
    for text, probability in given.items():
        if not 0 <= probability < math.inf:
            raise ValueError(
                f"it gave {text!r:.60} a probability of {probability:g}, which is not from 0 to 1"
            )
    if not abs((total := sum(given.values())) - 1) <= TOLERANCE:
        raise ValueError(f"its probabilities add up to {total:g}, and they must add up to 1")
    rounded = {text: round(given[text] / total, _DIGITS) for text in sorted(given)}
    return {text: probability for text, probability in rounded.items() if probability}


def is_sound(mix: Mix) -> bool:
    """Say whether `as_mix` could have given this."""
    are_positive = all(0 < probability <= 1 for probability in mix.values())
    return are_positive and abs(math.fsum(mix.values()) - 1) <= len(mix) * 10**-_DIGITS + 1e-6


def drawn(mix: Mix, secret: bytes, label: str) -> str:
    """Return the move that the secret draws. The moves lie in the order of their texts."""
    lot = int.from_bytes(derive(secret, label)[:6]) / 2**48 * math.fsum(mix.values())
    for text in (texts := sorted(mix)):
        if (lot := lot - mix[text]) < 0:
            return text
    return texts[-1]
