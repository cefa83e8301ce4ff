"""Games as numbers, for bots that learn. Only `environment` needs PettingZoo."""

from referee.learning.observations import choice_of, observe

__all__ = ["choice_of", "observe"]
