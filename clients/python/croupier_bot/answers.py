"""Works out which legal move an answer means. It is accepted if it can mean only one."""

import operator
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeAlias

from croupier.v1 import referee_pb2 as pb

Choice: TypeAlias = (
    pb.Move | int | str | Collection[str] | tuple[pb.Move | int | str, int] | Mapping[Any, float]
)
"""One of `turn.moves`, its index, its text or its cards. With an amount: `(move, 250)`.

Or a probability for each of some of those, as in `{"check": 0.7, "raise 200": 0.3}`.
"""

Answer: TypeAlias = tuple[int, int | None]
"""A move's index, and the amount if one was given. The referee checks the amount's range."""

_WITH_AMOUNT = re.compile(r"(.*\S)\s+(-?[0-9]{1,10})(?:\.0*)?")
_SYMBOLS = str.maketrans("♠♣♦♥,", "scdh ", "\ufe0e\ufe0f\"'[]")
_TEN = re.compile(r"\b10(?=[scdh]\b)")


# Protobuf's messages have no hash, and a move must have one to be a key of a mix.
setattr(pb.Move, "__hash__", lambda move: hash(move.text))  # noqa: B010


def find_mix(choice: Mapping[Any, Any], moves: Sequence[pb.Move]) -> dict[str, float]:
    """Return the probabilities by the moves' texts, or raise `ValueError` to say what is wrong.

    The referee checks the numbers.
    """
    mix: dict[str, float] = {}
    for key, given in choice.items():
        shown = key.text if isinstance(key, pb.Move) else key
        if not hasattr(given, "__float__") or not 0 <= given < 2:
            raise ValueError(
                f"it gave {shown!r:.60} a probability of {given!r:.30}, which is not from 0 to 1"
            )
        if found := find_answer(key, moves):
            text = moves[found[0]].text
            if found[1] is not None and moves[found[0]].HasField("range"):
                text += f" {found[1]}"
            mix[text] = mix.get(text, 0) + float(given)
        elif given:
            raise ValueError(f"its mix has {shown!r:.60}, which is not a legal move")
    if not mix:
        raise ValueError("its mix has no legal move, and its probabilities must add up to 1")
    return mix


def find_answer(choice: object, moves: Sequence[pb.Move]) -> Answer | None:
    """Return the move that a bot's choice means, or None if it means none or several."""
    choice = _plain(choice)
    if (index := _find_move(choice, moves)) is not None:
        return index, None
    if isinstance(choice, str) and (found := _WITH_AMOUNT.fullmatch(choice.strip('" '))):
        answer = _with_amount(_find_move(found[1], moves), int(found[2]))
        return answer if answer and moves[answer[0]].HasField("range") else None
    if isinstance(choice, tuple | list) and len(choice) == 2:
        return _find_pair(_plain(choice[0]), _plain(choice[1]), moves)
    return None


def _find_pair(move: object, amount: object, moves: Sequence[pb.Move]) -> Answer | None:
    """Read a move with its amount, unless the two could be a weight for each move, as `[0, 1]`."""
    answer = _with_amount(_find_move(move, moves), amount)
    if answer and isinstance(move, int):
        is_one_hot = {move, amount} == {0, 1} and len(moves) == 2
        if is_one_hot or not moves[answer[0]].HasField("range"):
            return None
    return answer


def _plain(value: object) -> object:
    """Turn a NumPy array or a tensor into a list, and a list of one thing into that thing."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return _plain(value[0]) if isinstance(value, tuple | list) and len(value) == 1 else value


def _with_amount(index: int | None, amount: object) -> Answer | None:
    if index is None or not isinstance(amount, int | float):
        return None
    return (index, int(amount)) if abs(amount) < 2**31 and amount == int(amount) else None


def _find_move(choice: object, moves: Sequence[pb.Move]) -> int | None:
    if isinstance(choice, pb.Move):
        choice = choice.text
    if isinstance(choice, str):
        return _find_text(choice, moves)
    if isinstance(choice, list | tuple | set | frozenset):
        if not all(isinstance(card, str) for card in choice):
            return None
        return _find_cards(_words(" ".join(choice)), moves)
    if hasattr(choice, "__index__") and 0 <= operator.index(choice) < len(moves):
        return operator.index(choice)
    return None


def _find_text(text: str, moves: Sequence[pb.Move]) -> int | None:
    for position, move in enumerate(moves):
        if move.text == text:
            return position
    words = _words(text)
    if not words:
        return None
    index = _only(moves, lambda move: _same_words(words, move))
    if index is None and words == ["call"]:  # A check is a call that costs nothing.
        index = _only(moves, lambda move: _words(move.text) == ["check"])
    return _find_cards(words, moves) if index is None else index


def _find_cards(cards: list[str], moves: Sequence[pb.Move]) -> int | None:
    wanted = sorted(cards)
    return _only(moves, lambda move: sorted(card.lower() for card in move.cards) == wanted)


def _same_words(words: list[str], move: pb.Move) -> bool:
    """Say whether these are the words of the move's text.

    Only its cards may be in another order.
    """
    own, cards = _words(move.text), {card.lower() for card in move.cards}
    in_order = [w for w in words if w not in cards] == [w for w in own if w not in cards]
    return in_order and sorted(words) == sorted(own)


def _words(text: str) -> list[str]:
    """Return the words in lower case, with cards such as `10♠` in the referee's spelling."""
    return _TEN.sub("t", text.lower().translate(_SYMBOLS)).split()


def _only(moves: Sequence[pb.Move], fits: Callable[[pb.Move], bool]) -> int | None:
    found = [index for index, move in enumerate(moves) if fits(move)]
    return found[0] if len(found) == 1 else None
