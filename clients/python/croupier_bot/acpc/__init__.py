"""Runs an unchanged ACPC 2.0 poker player: `python -m croupier_bot.acpc COMMAND`."""

from collections.abc import Mapping

GAME = "holdem"


def objection(game: str, rules: Mapping[str, str]) -> str | None:
    if game != GAME:
        return f'protocol = "acpc" is for {GAME}, and not for {game}'
    if rules["ante"] != "0" or rules["stacks"]:
        return 'protocol = "acpc" cannot tell a player of antes, or of stacks by seat'
    return None
