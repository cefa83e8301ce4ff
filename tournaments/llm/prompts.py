"""What a model is asked, and the move that its reply means."""

import json
import re
from contextlib import suppress
from typing import Any

from croupier.v1 import referee_pb2 as pb
from referee.game import Move
from referee.move_reader import MoveReader
from referee.protocol.prompt import HEADINGS, parts_of

CHARACTERS_IN_A_TOKEN = 3
"""Lists of cards and numbers take more tokens than prose does."""
REPLY_TOKENS = 300
DEFAULT_TEMPLATE = """\
You are playing a card game, and it is your turn.

{text}

Think briefly. Then end your reply with one line that gives one of the legal moves, like this:
MOVE: your move"""
PLACEHOLDERS = ("text", *HEADINGS)

_PLACEHOLDER = re.compile(r"\{\{? ?(" + "|".join(PLACEHOLDERS) + r") ?\}\}?")
_THOUGHT = "(?:think|thinking|thought|reasoning)"
_START_OF_THOUGHT = re.compile(rf"(?i)[<\[]{_THOUGHT}[>\]]")
_END_OF_THOUGHT = re.compile(rf"(?i)[<\[]/{_THOUGHT}[>\]]")
_LINE_START = r"^[^\w\n]{0,8}(?:final |my )?"
_AFTER_LABEL = r"[*_`\" ]{0,4}[:：][*_` ]{0,4}\s{0,4}(.{1,300})$"
_MOVE_LINE = re.compile(rf"(?im)(?:{_LINE_START}move|(?-i:MOVE)){_AFTER_LABEL}")
_ANSWER_LINE = re.compile(
    rf"(?im)(?:{_LINE_START}(?:answer|action|decision)|final answer){_AFTER_LABEL}"
)
_JSON_OBJECT = re.compile(r"\{[^{}]{1,4000}\}")
_MOVE_KEYS = ("move", "action", "answer", "decision")
_DETAIL_KEY = re.compile(r"(raise|bet)?_?(amount|size|to)|chips|bet|bid|cards?")


class Unreadable(Exception):
    """Why a reply gives no single legal move."""


def has_placeholder(template: str) -> bool:
    return bool(_PLACEHOLDER.search(template))


def prompt_for(turn: pb.Turn, template: str = "") -> str:
    """Fill a template in from the turn's text. Any other braces in it stay as they are."""
    parts = parts_of(turn.text) | {"text": turn.text}
    return _PLACEHOLDER.sub(lambda found: parts[found[1]], template or DEFAULT_TEMPLATE)


def second_prompt(refusal: str) -> str:
    return (
        f"That reply cannot be used: {refusal}\nEnd your reply with a line MOVE: and a legal move."
    )


def read_reply(reply: str, reader: MoveReader) -> tuple[Move, str]:
    """Return the one move that a reply gives and the rest of the reply, or raise `Unreadable`."""
    start = max((found.end() for found in _END_OF_THOUGHT.finditer(reply)), default=0)
    unfinished = _START_OF_THOUGHT.search(reply, start)
    end = unfinished.start() if unfinished else len(reply)
    said = _JSON_OBJECT.sub(lambda found: _as_move_line(found[0], reader), reply[start:end])
    lines = list(_MOVE_LINE.finditer(said)) or list(_ANSWER_LINE.finditer(said))[-1:]
    if not lines:
        if move := reader.read(said, may_have_remark=False):
            return move, reply[:start].strip()
        if unfinished:
            raise Unreadable("it ends in the middle of its reasoning")
        raise Unreadable("it has no line that begins with MOVE:")
    *earlier, move = (reader.read(line[1]) for line in lines)
    if not move:
        raise Unreadable(f"{lines[-1][1].strip()!r:.100} is not a legal move")
    if any(other and other != move for other in earlier):
        raise Unreadable("it has MOVE: lines for two different moves")
    before, line, after = reply.rpartition(lines[-1][0])
    return move, (before + after).strip() if line else reply.strip()


def _as_move_line(text: str, reader: MoveReader) -> str:
    """Turn `{"action": "raise", "amount": 250}` into a MOVE line, and leave other text as it is."""
    with suppress(ValueError, RecursionError, StopIteration):
        fields = {key.lower(): value for key, value in json.loads(text).items()}
        name = _in_words(next(fields[key] for key in _MOVE_KEYS if key in fields))
        details = [_in_words(v) for key, v in fields.items() if _DETAIL_KEY.fullmatch(key)]
        words, move = " ".join([name, *details]), reader.read(name)
        # Beside a move that is whole already, an amount may only repeat its own, or be nothing.
        if move and (not move.amount or set(details) <= {"", "0", str(move.amount)}):
            words = words if reader.read(words) else move.text
        return f"\nMOVE: {words}\n"
    return text


def _in_words(value: Any) -> str:
    words = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return "" if value is None else " ".join(words.split())
