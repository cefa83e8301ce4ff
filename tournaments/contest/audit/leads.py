"""What an audit finds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lead:
    kind: str
    """`source`, `choices` or `collusion`."""
    bots: tuple[str, str]
    evidence: str
