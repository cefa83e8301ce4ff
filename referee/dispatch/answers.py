"""Reads what a bot has sent."""

from collections.abc import Sequence

from google.protobuf.message import DecodeError

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import list_moves, settled
from referee.engine.mixes import Mix, as_mix
from referee.game import Move, RangedMove, find

MAX_MESSAGE = 256 * 1024
"""The longest message that a bot may send."""


class Illegal(Exception):
    """A message that is not one legal answer to each of some open turns."""


def parse(message: bytes) -> pb.PlayRequest:
    if len(message) > MAX_MESSAGE:
        raise Illegal(f"it sent {len(message):,} bytes; the limit is {MAX_MESSAGE:,}")
    try:
        return pb.PlayRequest.FromString(message)
    except DecodeError:
        raise Illegal("it sent bytes that are not a PlayRequest") from None


def chosen_mix(answer: pb.Answer, legal: Sequence[Move]) -> Mix:
    listed, ranged = {move.text: move for move in legal}, [move for move in legal if move.bounds]
    try:
        mix = as_mix(answer.mix)
    except ValueError as problem:
        raise _refusal(str(problem), legal) from None
    for text in list(mix):
        if not (move := listed.get(text) or find(ranged, text)):
            raise _refusal(f"its mix has {text!r:.60}, which is not a legal move", legal)
        if move.bounds:
            mix[settled(move).text] = min(mix.get(settled(move).text, 0) + mix.pop(text), 1)
    return mix


def chosen_move(answer: pb.Answer, legal: Sequence[Move]) -> Move:
    index = answer.move
    if not (index or answer.HasField("move")):
        raise _refusal(answer.problem[:300] or "its answer held no move", legal)
    if index >= len(legal):
        raise _refusal(f"it answered {index}, but the moves are 0 to {len(legal) - 1}", legal)
    move = legal[index]
    if type(move) is not RangedMove or not answer.HasField("amount"):
        return move
    if not move.least <= answer.amount <= move.most:
        allowed = f"the amount must be from {move.least} to {move.most}"
        raise _refusal(f"it answered {move.text} {answer.amount}, but {allowed}", legal)
    return move.at(answer.amount)


def _refusal(problem: str, legal: Sequence[Move]) -> Illegal:
    """Return an error that says what the answer was, and what it could have been."""
    return Illegal(f"{problem}\nThe legal moves were: {list_moves(legal)}")
