"""The secrets that a tournament is dealt from."""

import secrets
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from referee.deals import derive

SECRET_BYTES = 32

# The forms of a commitment: what it covers.
SECRET_ONLY = 1
SECRET_SETUP_AND_BOTS = 2


@dataclass(frozen=True)
class Stretch:
    """A run of blocks dealt from one secret. Once revealed, the secret deals nothing more."""

    first_block: int
    last_block: int
    """The last that it was to deal. A later stretch can take over sooner."""
    commitment: str
    secret: bytes
    form: int = SECRET_ONLY
    revealed: bool = False


def new_secret(seed: str | None, index: int) -> bytes:
    """Return the secret for a tournament's stretch number `index`, from 0."""
    if seed is None:
        return secrets.token_bytes(SECRET_BYTES)
    return derive(seed.encode(), f"secret/{index}")


def stretch_of(stretches: Sequence[Stretch], block: int) -> Stretch:
    return stretches[bisect(stretches, block, key=lambda stretch: stretch.first_block) - 1]
