"""A setup's rules, in words."""

import json
import re

from referee.options import Value
from referee.ruleset import Ruleset
from tournaments.model.setup import Setup

_CARD = re.compile(r"(?<![\w'’])([2-9TJQKA])([scdh])(?![\w'’])")
_SUITS = {"s": "♠", "c": "♣", "d": "♦", "h": "♥"}


def as_drawn(words: str) -> str:
    """Return the words with each card as it is drawn, such as 10♠ for `Ts`."""
    return _CARD.sub(lambda card: card[1].replace("T", "10") + _SUITS[card[2]], words)


def nearest_preset(ruleset: Ruleset) -> tuple[str | None, dict[str, Value]]:
    """Return the preset that is nearest to these rules, and the options that differ from it."""
    game = ruleset.game

    def changes(preset: str | None) -> dict[str, Value]:
        return {k: value for k, value in ruleset.rules.items() if value != game.rules(preset)[k]}

    preset = min(game.presets, key=lambda name: len(changes(name)), default=None)
    return preset, changes(preset)


def rules_lines(ruleset: Ruleset) -> str:
    """Return the lines of a `[rules]` section that give these rules."""
    preset, changed = nearest_preset(ruleset)
    given = {"preset": preset, **changed} if preset else changed
    return "".join(
        f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in given.items()
    )


def sandbox_note(setup: Setup, has_programs: bool = True) -> str:
    """Return what follows "Sandbox:" wherever results are checked or published."""
    if setup.sandbox:
        return "on. No bot could read the deals or its rivals' files."
    if not has_programs:
        return "not needed. No bot brought code of its own."
    return "off. The host trusted the bots not to read the deals or each other."
