"""Reads the logs of the Annual Computer Poker Competition's dealer."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np

from referee.engine.records import MAX_SCORE
from tournaments.config.results import MAX_NAME, MAX_PAIRS, check_spellings, new_tally
from tournaments.model.errors import InputError
from tournaments.ratings.tally import Tally

_Columns: TypeAlias = "tuple[array[int], array[int], array[float]]"

MAX_SEATS = 10
_STATE = re.compile(r"""(?im)^[ \t"]*STATE:(.*)""")
_RAISES = {
    "limit": re.compile(r"(?i)STATE:[^:\n]*:[^:\n]*?r(?!\d)"),
    "no-limit": re.compile(r"(?i)STATE:[^:\n]*:[^:\n]*?r\d"),
}


def is_dealer_log(text: str) -> bool:
    return bool(_STATE.search(text[:1_000_000]))


def read_dealer_logs(logs: Iterable[tuple[Path, str]]) -> tuple[list[str], Tally]:
    """Hands with one number and the same hole cards are one deal's duplicates, and so one block."""
    players, deals, pairs = dict[str, int](), dict[tuple[str, str], int](), 0
    by_size: dict[int, _Columns] = defaultdict(lambda: (array("i"), array("i"), array("d")))
    tables, last_hands = Counter[frozenset[str]](), dict[Path, list[str]]()
    betting: dict[str, Path] = {}
    for path, text in logs:
        if not is_dealer_log(text):
            raise InputError(f"{path} has no STATE lines. Only ACPC logs can be rated together.")
        _check_one_game(path, text, betting)
        for found in _STATE.finditer(text):
            try:
                deal, values, names = _hand(found[1])
                if (pairs := pairs + len(names) * (len(names) - 1) // 2) > MAX_PAIRS:
                    raise ValueError(f"the hands make over {MAX_PAIRS:,} pairs, which is the limit")
            except ValueError as error:
                line = text.count("\n", 0, found.start(1)) + 1
                raise InputError(f"{path}, line {line}: {error}") from None
            blocks, seated, scores = by_size[len(names)]
            blocks.append(deals.setdefault(deal, len(deals)))
            seated.extend([players.setdefault(name, len(players)) for name in names])
            scores.extend(values)
            tables[frozenset(names)] += 1
        if not text[found.end() :].strip():  # A whole log ends with its SCORE line.
            last_hands[path] = names
    for its_path, names in last_hands.items():
        if tables[frozenset(names)] == 1:
            _check_last_name(its_path, names, players)
    check_spellings(path, players)
    tally = new_tally(path, len(players), by_scores=True)
    for size, (blocks, seated, scores) in by_size.items():
        bots = np.array(seated, np.int64).reshape(-1, size)
        tally.add_scores(np.array(blocks, np.int64), bots, np.array(scores).reshape(-1, size))
    return list(players), tally


def _check_one_game(path: Path, text: str, betting: dict[str, Path]) -> None:
    """`betting` has the first log that was seen of each kind."""
    for kind, pattern in _RAISES.items():
        if pattern.search(text):
            betting.setdefault(kind, path)
    if len(betting) > 1:
        raise InputError(
            f"{betting['limit']} has hands of limit poker, and {betting['no-limit']} of no-limit, "
            "whose chips cannot be compared. Rate each game's hands by themselves."
        )


def _check_last_name(path: Path, names: list[str], players: Iterable[str]) -> None:
    """Check the names in a last hand whose players meet in no other hand."""
    for whole in (name for name in players if name.startswith(names[-1]) and name not in names):
        raise InputError(
            f"{path} seems to be cut off in its last line, where {names[-1]!r} is the start of "
            f"{whole!r}. Delete that line, or get the whole log."
        )


def _hand(line: str) -> tuple[tuple[str, str], list[float], list[str]]:
    fields = line.rstrip(' \t",;').split(":", 4)
    if len(fields) != 5:
        raise ValueError(
            "a hand needs its number, betting, cards, values and names. Is it cut short?"
        )
    number, _, cards, values, players = fields
    names, holes = [name.strip() for name in players.split("|")], cards.partition("/")[0]
    try:
        scores = list(map(float, values.split("|")))
    except ValueError:
        scores = []
    if len(scores) != len(names) or not all(abs(score) < MAX_SCORE for score in scores):
        raise ValueError(f"{values[:60]!r} is not a number for each of {len(names)} players")
    if not 2 <= len(set(names)) == len(names) <= MAX_SEATS:
        raise ValueError(f"a hand needs 2 to {MAX_SEATS} players, each with a name of its own")
    if not all(0 < len(name) <= MAX_NAME for name in names):
        raise ValueError(f"a player's name is missing, or longer than {MAX_NAME} characters")
    return (number, holes), scores, names
