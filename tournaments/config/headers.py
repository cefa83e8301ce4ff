"""Finds the header of a CSV file, which may stand under a title and use any usual separator.

`csv.Sniffer` guesses from the whole text, and is misled by a title or by a single column.
"""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

TITLE_LINES = 100


class Header(NamedTuple):
    line: int
    """Its number, from 1."""
    separator: str
    cells: list[str]


def possible_headers(lines: Iterable[str], separators: str) -> Iterator[Header]:
    """Yield each of the first lines, split by each separator in turn."""
    for number, line in enumerate(islice(lines, TITLE_LINES), 1):
        for separator in separators:
            reader = csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)
            yield Header(number, separator, next(reader, []))
