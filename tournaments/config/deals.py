"""Reads a deals file: one deal on a line, with `/` between the hands."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from referee.cards import DECK, Card, Hands, parse_card
from referee.game import MAX_CARD, Game
from referee.ruleset import Ruleset
from tournaments.config.reading import read_text
from tournaments.model.errors import InputError, Problems
from tournaments.model.text import plural

MAX_BYTES = 32 * 1024 * 1024

_MOST_PROBLEMS = 20
_LINE = re.compile("(?m)^.*$")
_SEPARATORS = str.maketrans(',;\t"|', "    /", "\u200b\ufeff")
_CARD_OR_PATTERN = re.compile(r"(?i)(?<!\w)(10|[2-9tjqka])[scdh♠♣♦♥](?!\w)|[-jqka]{20}")


def read_deals(path: Path, ruleset: Ruleset, most: int | None = None) -> list[Hands]:
    """Return the first `most` deals. The lines after those are not looked at."""
    deals: list[Hands] = []
    if not (deck := Counter(ruleset.features.deck)):
        raise InputError(f"{path}: {ruleset.game.name} deals for itself, and takes no fixed deals")
    sizes, met = list(map(len, ruleset.deal(ruleset.features.deck))), 0
    own = {} if deck.keys() <= set(DECK) else _spellings(deck)
    with Problems() as problems:
        for number, raw in enumerate(_LINE.finditer(read_text(path, MAX_BYTES)), 1):
            line = raw[0].partition("#")[0].translate(_SEPARATORS).strip()
            if not line or (not met and _is_title(line) and not (own and "/" in line)):
                continue
            try:
                deals.append(_read_deal(line, ruleset.game, sizes, deck, own))
            except ValueError as error:
                problems.add(InputError(f"{path}, line {number}: {error}"))
            met += 1
            if met == most or len(problems.found) == _MOST_PROBLEMS:
                break
    return deals


def _is_title(line: str) -> bool:
    """Say whether the line is words above the first deal, or a rule under them.

    Anything like a deal is not a title.
    """
    found = [match[0] for match in _CARD_OR_PATTERN.finditer(line[:1000])]
    return not line.strip("-=") or (len(found) < 3 and all(len(each) <= 3 for each in found))


def _spellings(deck: Iterable[Card]) -> dict[str, Card]:
    """Return a game's own cards, in any letter case that cannot mean two of them."""
    alike = Counter(card.lower() for card in deck)
    return {card.lower(): card for card in deck if alike[card.lower()] == 1} | {c: c for c in deck}


def _own_cards(words: list[str], own: dict[str, Card]) -> Iterator[Card]:
    """Yield the cards that these words spell. A name may be of several words: the longest wins."""
    start = 0
    while start < len(words):
        for end in range(min(len(words), start + MAX_CARD // 2), start, -1):
            name = " ".join(words[start:end])
            if card := own.get(name) or own.get(name.lower()):
                break
        yield card or parse_card(name)
        start = end


def _read_deal(
    line: str, game: Game, sizes: list[int], deck: Counter[Card], own: dict[str, Card]
) -> Hands:
    if len(line) > 2000 + (MAX_CARD + 4) * deck.total():
        raise ValueError("this is too long for one deal")
    written = line.split("/")
    if len(written) != len(sizes):
        raise ValueError(
            f"{plural(len(written), 'hand')} where {len(sizes)} are needed, with / between them"
        )
    if own:
        hands = tuple(tuple(_own_cards(hand.split(), own)) for hand in written)
    else:
        hands = game.parse_deal(written)
    for card in Counter(chain(*hands)) - deck:
        seats = [f"seat {seat}" for seat, hand in enumerate(hands) for each in hand if each == card]
        if not deck[card]:
            raise ValueError(f"{card} is not in {game.name}'s deck")
        often = "twice" if len(seats) == 2 else f"{len(seats)} times"
        raise ValueError(f"{card} is dealt {often}: to {' and '.join(seats[:9])}")
    for seat, (hand, size) in enumerate(zip(hands, sizes, strict=True)):
        if len(hand) != size:
            raise ValueError(
                f"seat {seat} has {plural(len(hand), 'card')}; {game.name} deals {size}"
            )
    return hands
