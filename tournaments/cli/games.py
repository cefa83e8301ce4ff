"""`games`."""

import json
import textwrap
from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from referee import positions
from referee.errors import GameError, RefereeError
from referee.game import Event, Game
from referee.games import DEFAULT, registry
from referee.options import rule_text
from referee.protocol.prompt import lesson
from referee.ruleset import Ruleset, seats_text, usual_seats
from tournaments.bots.transports.json_lines import turn_line
from tournaments.cli.options import Preset, Rule, Seats, completing, pairs
from tournaments.cli.streams import tell
from tournaments.config.rules import game_given
from tournaments.house import HOUSE_BOTS
from tournaments.model import text
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup
from tournaments.tools.quick_tournament import TableOptions


def games(
    name: Annotated[
        str | None,
        Argument(
            metavar="[NAME]",
            help="One game, or its .py file.",
            autocompletion=completing(registry.installed),
        ),
    ] = None,
    cases: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            max=1_000_000,
            help="Print this many positions as JSON lines, to test your own copy of the rules.",
        ),
    ] = None,
    seats: Seats = None,
    preset: Preset = None,
    rule: Rule = None,
    seed: Annotated[str, Option(metavar="TEXT", help="Another seed gives other cases.")] = "cases",
) -> None:
    """Given a name, it prints that game's options and rules.

    Example: mygame.py --seats 3
    """
    if not name and (cases or seats or preset or rule):
        raise InputError(f"name the game too, as in `croupier games {DEFAULT} --cases 1000`")
    if name:
        name = game_given(name).name
        ruleset = TableOptions(name, seats, preset, pairs(rule, "--rule")).setup(name, 4).ruleset()
        if cases:
            return _print_cases(ruleset, cases, seed)
        game = ruleset.game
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


def _print_cases(ruleset: Ruleset, count: int, seed: str) -> None:
    def plain(events: list[Event]) -> list[dict[str, object]]:
        keys = ("kind", "seat", "target", "cards", "value")
        return [{key: getattr(event, key) for key in keys} for event in events]

    for case in positions.cases(ruleset, count, seed):
        fields = {
            "rules": ruleset.rules,
            **case._asdict(),
            "turn": json.loads(turn_line(case.turn)),
        }
        print(json.dumps(fields | {"before": plain(case.before), "after": plain(case.after)}))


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
