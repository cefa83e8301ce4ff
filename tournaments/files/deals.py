"""Reads a deals file: one deal on a line, with `/` between the hands."""

import re
from pathlib import Path

from referee.cards import DECK, Hands
from referee.game import Game
from referee.match import dealt
from tournaments.files.reading import read_text
from tournaments.model.errors import InputError, Problems
from tournaments.model.text import plural

MAX_BYTES = 32 * 1024 * 1024

_MOST_PROBLEMS = 20
_LINE = re.compile("(?m)^.*$")
_SEPARATORS = str.maketrans(',;\t"|', "    /", "\u200b\ufeff")
_CARD_OR_PATTERN = re.compile(r"(?i)(?<!\w)(10|[2-9tjqka])[scdh♠♣♦♥](?!\w)|[-jqka]{20}")


def read_deals(path: Path, game: Game, seats: int, most: int | None = None) -> list[Hands]:
    """The first `most` deals. The lines after those are not looked at."""
    deals: list[Hands] = []
    sizes, met = list(map(len, dealt(game, DECK, seats))), 0
    with Problems() as problems:
        for number, raw in enumerate(_LINE.finditer(read_text(path, MAX_BYTES)), 1):
            line = raw[0].partition("#")[0].translate(_SEPARATORS).strip()
            if not line or (not met and _is_title(line)):
                continue
            try:
                deals.append(_read_deal(line, game, sizes))
            except ValueError as error:
                problems.add(InputError(f"{path}, line {number}: {error}"))
            met += 1
            if met == most or len(problems.found) == _MOST_PROBLEMS:
                break
    return deals


def _is_title(line: str) -> bool:
    """Words above the first deal, or a rule under them. Anything like a deal is not a title."""
    found = [match[0] for match in _CARD_OR_PATTERN.finditer(line[:1000])]
    return not line.strip("-=") or (len(found) < 3 and all(len(each) <= 3 for each in found))


def _read_deal(line: str, game: Game, sizes: list[int]) -> Hands:
    if len(line) > 2000:
        raise ValueError("this is too long for one deal")
    written = line.split("/")
    if len(written) != len(sizes):
        raise ValueError(
            f"{plural(len(written), 'hand')} where {len(sizes)} are needed, with / between them"
        )
    hands = game.parse_deal(written)
    holder: dict[str, int] = {}
    for seat, hand in enumerate(hands):
        for card in hand:
            if card in holder:
                raise ValueError(f"{card} is dealt twice: to seat {holder[card]} and seat {seat}")
            holder[card] = seat
    for seat, (hand, size) in enumerate(zip(hands, sizes, strict=True)):
        if len(hand) != size:
            raise ValueError(
                f"seat {seat} has {plural(len(hand), 'card')}; {game.name} deals {size}"
            )
    return hands
