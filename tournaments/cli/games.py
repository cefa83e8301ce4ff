"""`games`."""

import textwrap
from contextlib import suppress
from typing import Annotated

from typer import Argument

from referee.errors import GameError, RefereeError
from referee.game import Game
from referee.games import registry
from referee.options import rule_text
from referee.ruleset import Ruleset, seats_text, usual_seats
from tournaments.cli.options import completing
from tournaments.cli.streams import tell
from tournaments.config.rules import game_named
from tournaments.house import HOUSE_BOTS
from tournaments.model import text
from tournaments.model.setup import Setup
from tournaments.records.rules_text import lesson


def games(
    name: Annotated[
        str | None,
        Argument(metavar="[NAME]", help="One game.", autocompletion=completing(registry.installed)),
    ] = None,
) -> None:
    """Given a name, it prints that game's options and rules."""
    if name:
        game = game_named(name)
        ruleset = Ruleset.of(game, usual_seats(game, {}))
        paragraphs = [textwrap.fill(each, 100) for each in lesson(ruleset) if isinstance(each, str)]
        return tell("\n\n".join([_details(game), *paragraphs]))
    for each in registry.installed():
        try:
            tell(f"{_details(registry.load(each))}\n")
        except RefereeError as error:
            tell(f"{each}: {error}\n")
    for family in registry.families():
        try:
            tell(f"{_members(family)}\n")
        except GameError as error:
            tell(f"{family}:NAME: {error}\n")
    return tell(f"House bots:\n{_listed(list(HOUSE_BOTS.items()))}")


def _listed(rows: list[tuple[str, ...]]) -> str:
    return text.indent(text.columns(rows, left=range(4)), "  ")


def _outline(game: Game) -> tuple[str, str]:
    """Its seats, and what ranks it."""
    setup = Setup.of(Ruleset.of(game, usual_seats(game, {})))
    sides = ", all on one side" if setup.group_size == 1 else f", in {setup.group_size} sides"
    ranking = f"scores ({setup.ranking.unit})" if setup.ranking.rank_by == "scores" else "places"
    return seats_text(game.seats) + sides * bool(setup.sides), f"ranked by {ranking}"


def _details(game: Game) -> str:
    rows: list[tuple[str, ...]] = [(f"{o.name} = {o.allowed}", o.help) for o in game.options]
    for preset, rules in game.presets.items():
        settings = ", ".join(f"{name} = {rule_text(value)}" for name, value in rules.items())
        rows.append((f"preset = {preset}", settings))
    limits = (
        f"{text.plural(game.games, 'game')} in a match by default",
        f"at most {game.max_moves:,} moves in a game",
    )
    lines = [f"{game.name}: {game.summary}", f"  {'; '.join([*_outline(game), *limits])}"]
    return "\n".join([*lines, *([_listed(rows)] if rows else [])])


def _members(family: str) -> str:
    names, rows = registry.family(family).listed(), list[tuple[str, ...]]()
    for name in names:
        with suppress(RefereeError):
            rows.append((f"{family}:{name}", *_outline(registry.load(f"{family}:{name}"))))
    return (
        f"{family}: {len(rows)} card games. `croupier games {family}:NAME` gives a game's options."
        f"\n{_listed(rows)}"
    )
