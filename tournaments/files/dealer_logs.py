"""Reads the logs of the Annual Computer Poker Competition's dealer."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np

from referee.match import MAX_SCORE
from tournaments.files.results import MAX_NAME, MAX_PAIRS, new_tally
from tournaments.model.errors import InputError
from tournaments.results.ratings.tally import Tally

_Columns: TypeAlias = "tuple[array[int], array[int], array[float]]"

MAX_SEATS = 10
_STATE = re.compile(r"""(?im)^[ \t"]*STATE:(.*)""")


def is_dealer_log(text: str) -> bool:
    return bool(_STATE.search(text[:1_000_000]))


def read_dealer_logs(logs: Iterable[tuple[Path, str]]) -> tuple[list[str], Tally]:
    """Hands with one number and the same hole cards are one deal's duplicates, and so one block."""
    players, deals, pairs = dict[str, int](), dict[tuple[str, str], int](), 0
    by_size: dict[int, _Columns] = defaultdict(lambda: (array("i"), array("i"), array("d")))
    for path, text in logs:
        if not is_dealer_log(text):
            raise InputError(f"{path} has no STATE lines. Only ACPC logs can be rated together.")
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
    tally = new_tally(path, len(players), by_scores=True)
    for size, (blocks, seated, scores) in by_size.items():
        bots = np.array(seated, np.int64).reshape(-1, size)
        tally.add_scores(np.array(blocks, np.int64), bots, np.array(scores).reshape(-1, size))
    return list(players), tally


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
