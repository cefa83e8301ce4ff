"""What a model is asked, and the move that its reply means."""

import re
from collections.abc import Sequence

from croupier.v1 import referee_pb2 as pb
from croupier_bot.answers import Answer, find_answer
from referee.protocol.prompt import HEADINGS, parts_of

DEFAULT_TEMPLATE = """\
You are playing a card game, and it is your turn.

{text}

Think briefly. Then end your reply with one line that gives one of the legal moves, like this:
MOVE: your move"""
PLACEHOLDERS = ("text", *HEADINGS)

_PLACEHOLDER = re.compile(r"\{\{? ?(" + "|".join(PLACEHOLDERS) + r") ?\}\}?")
_END_OF_THOUGHT = re.compile(r"(?i)</(?:think|thinking|thought|reasoning)>")
_MOVE_LINE = re.compile(
    r"(?im)(?:^[^\w\n]{0,8}(?:final |my )?move|(?-i:MOVE))"
    r"[*_`\" ]{0,4}[:：][*_` ]{0,4}\s{0,4}(.{1,300})$"
)
_DECORATION = re.compile(r"[*`$]|</?\w{1,20}>|\\boxed|[{}]|(?<=\d),(?=\d{3}\b)")
_AROUND_AN_AMOUNT = re.compile(r"(?i)\bto (?=\d+\b)|(?<=\d) chips$")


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


def read_reply(reply: str, moves: Sequence[pb.Move]) -> tuple[Answer, str]:
    """Return the one move that a reply gives and the rest of the reply, or raise `Unreadable`."""
    start = max((found.end() for found in _END_OF_THOUGHT.finditer(reply)), default=0)
    lines = list(_MOVE_LINE.finditer(reply, start))
    if not lines:
        if len(reply) - start < 300 and (answer := _meaning(reply[start:], moves)):
            return answer, reply[:start].strip()
        raise Unreadable("it has no line that begins with MOVE:")
    *earlier, answer = (_meaning(line[1], moves) for line in lines)
    if not answer:
        raise Unreadable(f"{lines[-1][1].strip()!r:.100} is not a legal move")
    if any(other and other != answer for other in earlier):
        raise Unreadable("it has MOVE: lines for two different moves")
    return answer, (reply[: lines[-1].start()] + reply[lines[-1].end() :]).strip()


def _meaning(words: str, moves: Sequence[pb.Move]) -> Answer | None:
    plain = _DECORATION.sub("", words).strip().strip("_-.!<>“” ")
    spellings = words.strip(), plain, _AROUND_AN_AMOUNT.sub("", plain), plain.removeprefix("play ")
    answer = next(filter(None, (find_answer(each, moves) for each in spellings)), None)
    if answer and answer[1] is None and (span := moves[answer[0]].range).least < span.most:
        return None  # To choose its amount would be a guess.
    return answer
