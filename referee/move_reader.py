"""Reads a move that a person or a language model has written in their own words.

It never guesses. Words that could mean two moves, or that leave an amount open, mean none.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from referee.cards import RANKS
from referee.errors import blaming
from referee.game import Game, Move, RangedMove, View, find
from referee.teaching import teacher_of

MAX_WORDS = 300
"""The most characters that are read."""

_RANK_NAMES = "two three four five six seven eight nine ten jack queen king ace"
_RANKS = dict(zip(_RANK_NAMES.split(), RANKS.lower(), strict=True)) | {"10": "t", "deuce": "2"}
_CARD_IN_WORDS = re.compile(
    rf"\b([2-9tjqka]|{'|'.join(_RANKS)})(?: of)? (spade|club|diamond|heart)s?\b"
)
_SYMBOLS = str.maketrans("♠♣♦♥♤♧♢♡", "scdh" * 2, "\ufe0e\ufe0f")
_TEN = re.compile(r"\b10(?=[scdh]\b)")
_CARD = re.compile(r"[2-9tjqka][scdh]")
_MARKUP = re.compile(r"</?\w{1,20}>|\\\w+|(?<=\d),(?=\d{3}\b)|(?<=\d)\.0+\b")
_WORD = re.compile(r"(?<!\w)-\d+\b|\d+\.\d+|[^\W_]+")
_BREAK = re.compile(r" [-–]+ |[—(),;:!]|\.(?!\d)|\b(?=(?:because|since)\b)")
_FILLERS = {"a", "and", "chips", "go", "i", "ll", "of", "play", "the", "to", "will"}
_SECOND_THOUGHTS = {"actually", "but", "maybe", "no", "or", "then", "wait"}
_AMOUNT = "N"
"""In a phrase, this stands for any whole number. Every other word is put in lower case."""


class MoveReader:
    """Reads the moves of one turn."""

    def __init__(self, game: Game, view: View, seat: int, moves: Sequence[Move]) -> None:
        self._moves = moves
        with blaming(game.name):
            own = list(teacher_of(game).phrases(view, seat, moves).items())
        self._phrases = [(_phrase_words(text), move) for text, move in (*_usual(moves), *own)]

    def read(self, text: str, may_have_remark: bool = True) -> Move | None:
        """Return the one legal move that the text names, with its amount chosen.

        A remark may follow it, as in `fold - too weak`, unless that could change its meaning.
        """
        if move := find(self._moves, text.strip()):
            return move
        if len(text) > MAX_WORDS:
            return None
        parts = [words for part in _BREAK.split(_plain(text)) if (words := _WORD.findall(part))]
        for end in range(len(parts), 0, -1) if may_have_remark else [len(parts)]:
            if named := self._named([word for part in parts[:end] for word in part]):
                move = named.pop()
                return move if not named and self._is_remark(parts[end:], move) else None
        return None

    def _is_remark(self, parts: list[list[str]], move: Move) -> bool:
        for part in parts:
            words = [word for word in part if word not in _SECOND_THOUGHTS]
            if part[0] == "or" or self._named(words) - {move}:
                return False
        if not parts or self._named(parts[0]):
            return True
        words = [word for word in parts[0] if word not in _FILLERS]
        if words[:1] == ["as"] and words[1:]:  # That is seldom the card `As`.
            del words[0]
        return not (words and (_CARD.fullmatch(words[0]) or "".join(words).isdecimal()))

    def _named(self, words: list[str]) -> set[Move]:
        """Return the moves that these words name. An exact phrase comes before a loose one."""
        exact = _moves_fitting((words, phrase, move) for phrase, move in self._phrases)
        return exact or _moves_fitting(
            (_loosely(words, phrase, move), _loosely(phrase, phrase, move), move)
            for phrase, move in self._phrases
        )


def _usual(moves: Sequence[Move]) -> Iterator[tuple[str, Move]]:
    """Yield the phrases that name a move in any game."""
    for move in moves:
        amounts = ["", f" {_AMOUNT}"] if isinstance(move, RangedMove) else [""]
        cards = " ".join(move.cards)
        for text in [move.text, cards, f"{move.kind} {cards}"] if cards else [move.text]:
            yield from ((text.lower() + amount, move) for amount in amounts)


def _plain(text: str) -> str:
    """Return the text in lower case, with no markup, and with each card in the form `ts`."""
    text = _TEN.sub("t", _MARKUP.sub("", text.lower().translate(_SYMBOLS)))
    return _CARD_IN_WORDS.sub(lambda card: _RANKS.get(card[1], card[1]) + card[2][0], text)


def _phrase_words(text: str) -> list[str]:
    pieces = (_WORD.findall(_plain(piece)) for piece in re.split(rf"\b{_AMOUNT}\b", text))
    return [word for piece in pieces for word in (_AMOUNT, *piece)][1:]


def _loosely(words: list[str], phrase: list[str], move: Move) -> list[str]:
    """Drop the small words that the phrase lacks, and put the move's cards last, in one order."""
    cards = {card.lower() for card in move.cards}
    kept = [word for word in words if word in phrase or word not in _FILLERS]
    return [w for w in kept if w not in cards] + sorted(w for w in kept if w in cards)


def _moves_fitting(trials: Iterable[tuple[list[str], list[str], Move]]) -> set[Move]:
    return set(filter(None, (_fitted(*trial) for trial in trials)))


def _fitted(words: list[str], phrase: list[str], move: Move) -> Move | None:
    """Return the move, with the amount that the words give it, if they are the phrase's."""
    if not words or len(words) != len(phrase):
        return None
    amount = None
    for word, wanted in zip(words, phrase, strict=True):
        if wanted == _AMOUNT and word.isdecimal():
            amount = int(word)
        elif word != wanted:
            return None
    if not isinstance(move, RangedMove):
        return move
    if amount is None:
        return move.at(move.least) if move.least == move.most else None
    return move.at(amount) if move.least <= amount <= move.most else None
