"""Reads a position that someone has typed, or a turn that they have kept in a file."""

import json
import re
from pathlib import Path

from google.protobuf import json_format

from croupier.v1 import referee_pb2 as pb
from referee.cards import Cards, parse_card
from referee.game import Position
from referee.positions import chosen_turn
from referee.protocol.encoder import Extras
from referee.protocol.wire import MAX_TURN
from tournaments.config.reading import read_text
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup

_BETWEEN_MOVES = re.compile(r"[/;]|(?<!\d),|,(?!\d{3}\b)")
"""A comma inside an amount, as in `raise 1,000`, does not end a move."""


def read_position(setup: Setup, hand: str, pile: str, after: str) -> tuple[pb.Turn, str]:
    """Return the turn, and its text for a bot that asks for that."""
    ruleset = setup.ruleset()

    def cards(typed: str) -> Cards:
        words, deck = re.findall(r"[^\s,;]+", typed), ruleset.features.deck
        return tuple(word if word in deck else parse_card(word) for word in words)

    typed = _BETWEEN_MOVES.split(after.lower())
    moves = tuple(" ".join(move.split()) for move in typed if move.strip())
    try:
        position = Position(cards(hand), cards(pile), moves)
        return chosen_turn(ruleset, position), chosen_turn(
            ruleset, position, Extras(text=True)
        ).text
    except ValueError as error:
        raise InputError(f"that position cannot be set up: {error}") from None


def read_turn(path: Path) -> pb.Turn:
    """The turn may stand alone, or under the key `turn`, as in a case or an exported turn."""
    try:
        data = json.loads(read_text(path, 4 * MAX_TURN))
        if not isinstance(data, dict):
            raise ValueError("it is not an object")
        turn: pb.Turn = json_format.ParseDict(data.get("turn", data), pb.Turn())
    except (ValueError, TypeError, RecursionError, json_format.ParseError) as error:
        problem = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{path}: it is not one turn in JSON, as `croupier ask --json` prints it: {problem}"
        ) from None
    if not (turn.moves and 0 <= turn.seat < turn.seats):
        raise InputError(f"{path}: a turn needs some `moves`, its `seats`, and a `seat` among them")
    return turn
