"""What a language model has answered."""

from typing import NamedTuple

FAILED_CALL = "failed/"
"""The start of the key of a call that gave no reply. It is kept only for what it cost."""


class Reply(NamedTuple):
    text: str
    is_cut_off: bool
    """Whether it stopped at the limit on tokens."""
    tokens: int
    dollars: float
