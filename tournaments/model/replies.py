"""What a language model has answered."""

from typing import NamedTuple


class Reply(NamedTuple):
    text: str
    is_cut_off: bool
    """Whether it stopped at the limit on tokens."""
    tokens: int
    dollars: float
