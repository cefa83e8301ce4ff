"""Reads game results from a CSV file, as spreadsheets save it."""

import csv
import io
import math
import re
import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from referee.engine.records import MAX_SCORE
from referee.memo import Memo
from tournaments.config.headers import TITLE_LINES, Header, possible_headers
from tournaments.model.errors import InputError, Problems
from tournaments.model.text import as_seen, plural
from tournaments.ratings.tally import Ints, Tally

MAX_BYTES = 256 * 1024 * 1024
MAX_PLAYERS = 5_000
MAX_SCORED = 2_000
MAX_PAIRS = 10_000_000
MAX_NAME = 200

_DUELS = ("player1", "player2", "result")
_BATTLES = ("modela", "modelb", "winner")
_PLACINGS = ("game", "player", "place")
_SCORINGS = ("game", "player", "score")
_MINUS = str.maketrans("−–—", "---")
_SCORES = {"1/2": 0.5, "½": 0.5, "=": 0.5, "draw": 0.5, "tie": 0.5, "win": 1.0, "loss": 0.0}
_WINNERS = {"modela": 1.0, "modelb": 0.0, "tie": 0.5, "tiebothbad": 0.5, "bothbad": 0.5}


def read_results(
    path: Path, text: str, say: Callable[[str], None] = print
) -> tuple[list[str], Tally]:
    """Return the players' names, and their games."""
    sheet = _Sheet(path, text)
    try:
        tally = (
            _read_duels(sheet, say) if sheet.shape in (_DUELS, _BATTLES) else _read_placings(sheet)
        )
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {sheet.line}: {error}") from None
    names = list(sheet.players)
    if not names:
        raise InputError(f"{path}: there are no results under its header")
    check_spellings(path, names)
    return names, tally


def check_spellings(path: Path, names: Iterable[str]) -> None:
    """Stop at names that may be one player's, since rating them either way would be a guess."""
    spellings: dict[str, str] = {}
    with Problems() as problems:
        for name in names:
            plain = unicodedata.normalize("NFKC", as_seen(name)).casefold().rstrip(".,;")
            if (first := spellings.setdefault(plain, name)) != name:
                problems.add(
                    InputError(
                        f"{path}: {first!r} and {name!r} look like one player. Spell them alike if "
                        "they are, and give one of them another name if they are not."
                    )
                )


def new_tally(path: Path, players: int, by_scores: bool) -> Tally:
    if by_scores and players > MAX_SCORED:
        raise InputError(
            f"{path}: {players:,} players with scores is over the limit of {MAX_SCORED:,}"
        )
    return Tally(players, by_scores=by_scores)


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell).lower()


class _Sheet:
    """The rows under the header, cut down to the columns that matter."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self._lines = io.StringIO(text)
        self.players: dict[str, int] = {}
        self.player = Memo(self._player, 10 * MAX_PLAYERS)
        self._skipped = 0
        if not any(map(self._is_header, possible_headers(self._lines, ",;\t|: "))):
            raise InputError(
                f"{path}: no header in its first {TITLE_LINES} lines. It needs the columns "
                f"{','.join(_DUELS)} or model_a,model_b,winner or {','.join(_PLACINGS)} or "
                f"{','.join(_SCORINGS)}."
            )
        for name in self.shape:
            if self._header.count(name) > 1:
                raise InputError(f"{path}, line {self._skipped}: two columns are called {name!r}")
        self._reader = csv.reader(self._lines, delimiter=self._separator, skipinitialspace=True)
        number = r'\d,\d+"' if self._separator == "," else r"\d,\d"
        self.may_have_decimal_commas = self._separator == ";" or bool(re.search(number, text))

    def _is_header(self, header: Header) -> bool:
        """If it is, the sheet takes its columns from it."""
        self._skipped, self._separator = header.line, header.separator
        self._header = [_heading(cell) for cell in header.cells]
        for shape in (_DUELS, _BATTLES, _PLACINGS, _SCORINGS):
            if set(shape) <= set(self._header):
                self.shape: tuple[str, str, str] = shape
                return True
        return False

    @property
    def line(self) -> int:
        return self._skipped + self._reader.line_num

    def rows(self) -> Iterator[tuple[str, str, str, str]]:
        """Yield the shape's three cells, and the optional `block` cell."""
        header = self._header
        one, two, three = map(header.index, self.shape)
        block = header.index("block") if "block" in header else None
        width = max(index for index, name in enumerate(header) if name) + 1
        for row in self._reader:
            if len(row) != width:
                row = self._fitted(row, width, three)
            if row[three][:1].isdigit() or not self._is_filler(row):
                yield row[one], row[two], row[three], "" if block is None else row[block].strip()

    def _fitted(self, row: list[str], width: int, value: int) -> list[str]:
        extra = [cell for cell in row[width:] if cell.strip()]
        if extra and self._separator == "," and value == width - 1 and row[value:] == ["0", "5"]:
            return [*row[:value], "0.5"]  # A decimal comma without quotes.
        if extra:
            raise ValueError(
                f"it has more cells than the header ({extra[0][:40]!r}). Put quotes round a name "
                f"or number that holds {self._separator!r}."
            )
        return (row + [""] * width)[:width]

    def _is_filler(self, row: Sequence[str]) -> bool:
        """Say whether this is an empty row, a rule, a comment, or the header again."""
        cells = [_heading(cell) for cell in row]
        comment = row[0].startswith("#") and not any(cells[1:])
        return comment or not any(cells) or cells == self._header[: len(cells)]

    def _player(self, cell: str) -> int:
        name = unicodedata.normalize("NFC", " ".join(cell.replace("\u200b", "").split()))
        if not 0 < len(name) <= MAX_NAME:
            raise ValueError(f"a player's name is missing, or longer than {MAX_NAME} characters")
        number = self.players.setdefault(name, len(self.players))
        if number >= MAX_PLAYERS:
            raise ValueError(f"there are more than {MAX_PLAYERS:,} players, which is the limit")
        return number


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return _SCORES.get(cell, math.nan)


def _result(cell: str) -> float:
    first, *second = map(
        _number, re.split("(?<!e)[-–—−:]", "".join(cell.split()).lower().lstrip("'"))
    )
    if first in (0, 0.5, 1) and second in ([], [1 - first]):
        return first
    date = " A spreadsheet may have turned it into a date." if re.search(r"\d\d", cell) else ""
    raise ValueError(f"the result {cell[:40]!r} is not 1, 0, 0.5, 1-0, 0-1 or 1/2-1/2.{date}")


def _place(cell: str) -> float:
    place = _number(re.sub(r"(?i)^[='#]|(st|nd|rd|th|\.|=)$", "", cell.strip()))
    if not 0 <= place <= 1e6 or cell.strip().lower() in _SCORES:
        raise ValueError(f"the place {cell[:40]!r} is not a number such as 1 (the best) or 2")
    return place


def _score(doubtful: str, cell: str) -> float:
    """Read a score as any spreadsheet writes it, unless one of the `doubtful` marks could make it
    two numbers.
    """
    plain = re.sub(r"[\s'’$€£]", "", cell).translate(_MINUS)
    plain = re.sub(r"^\((.*)\)$", r"-\1", plain)
    if found := re.fullmatch(rf"([-+]?[1-9]\d{{0,2}})[{doubtful}](\d{{3}})", plain):
        either = f"{found[1]}{found[2]} or {found[1]}.{found[2]}"
        raise ValueError(f"the score {cell!r} could be {either}. Save it with no separators.")
    if re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+\.\d*|[-+]?\d{1,3}(,\d{3}){2,}", plain):
        plain = plain.replace(",", "")
    elif re.fullmatch(r"[-+]?\d{1,3}(\.\d{3})+,\d*", plain):
        plain = plain.replace(".", "")
    score = _number(plain)
    if not abs(score) < MAX_SCORE or plain in _SCORES:
        raise ValueError(f"the score {cell[:40]!r} is not a number such as 250 or -12.5")
    return score


def _ints(values: "array[int]") -> Ints:
    return np.array(values, np.int64)


def _plain_result(cell: str) -> float | ValueError:
    try:
        return _WINNERS[_heading(cell)] if _heading(cell) in _WINNERS else _result(cell)
    except ValueError as error:
        return error


def _named_result(plain: float | ValueError, cell: str, one: str, other: str) -> float:
    """The cell may name the winner. If it could be that or another result, it is refused."""
    name = as_seen(cell).casefold()
    named = [
        score for score, each in ((1.0, one), (0.0, other)) if as_seen(each).casefold() == name
    ]
    if isinstance(plain, ValueError):
        if not named:
            raise ValueError(f"{plain} It may also be the winner's name, or draw.")
        return named[0]
    if named and named[0] != plain and not name.isdigit():  # Players may simply be numbered.
        raise ValueError(f"the result {cell[:40]!r} is also a player's name. Rename that player.")
    return plain


def _read_duels(sheet: _Sheet, say: Callable[[str], None]) -> Tally:
    players, blocks, scores = array("i"), array("i"), array("f")
    player, result, named = sheet.player, Memo(_plain_result), dict[str, int]()
    unfinished = 0
    for index, (one, other, outcome, block) in enumerate(sheet.rows()):
        if outcome.strip() == "*":
            unfinished += 1
            continue
        first, second = player[one], player[other]
        if first == second:
            raise ValueError(f"{one.strip()!r} plays against itself")
        if index >= MAX_PAIRS:
            raise ValueError(f"there are more than {MAX_PAIRS:,} results, which is the limit")
        players.append(first)
        players.append(second)
        if isinstance(plain := result[outcome], ValueError) or outcome in (one, other):
            plain = _named_result(plain, outcome, one, other)
        scores.append(plain)
        blocks.append(named.setdefault(block, index) if block else index)
    if unfinished:
        say(f"Left out {plural(unfinished, 'unfinished game')}, marked *.")
    tally, score = Tally(len(sheet.players)), np.array(scores)
    if scores:
        places = np.column_stack([1 + (score < 0.5), 1 + (score > 0.5)])
        tally.add(_ints(blocks), _ints(players).reshape(-1, 2), places)
    return tally


def _read_placings(sheet: _Sheet) -> Tally:
    games, players, blocks, lines, places = (*(array("i") for _ in range(4)), array("d"))
    by_scores = sheet.shape == _SCORINGS
    score = partial(_score, ",." if sheet.may_have_decimal_commas else ",")
    known, named, place = dict[str, int](), dict[str, int](), Memo(score if by_scores else _place)
    for game, player, placed, block in sheet.rows():
        if not (game := unicodedata.normalize("NFKC", game).strip()):
            raise ValueError("the game is missing. Give it on every row.")
        games.append(known.setdefault(game, len(known)))
        players.append(sheet.player[player])
        places.append(place[placed])
        blocks.append(named.setdefault(block, games[-1]) if block else games[-1])
        lines.append(sheet.line)

    order = np.lexsort((_ints(players), _ints(games)))
    game_of, player_of, sizes = (
        _ints(games)[order],
        _ints(players)[order],
        np.bincount(_ints(games)),
    )
    twice = np.append(False, (np.diff(game_of) == 0) & (np.diff(player_of) == 0))[: len(order)]
    for wrong, problem in (
        (twice, "lists this player twice"),
        (sizes[game_of] < 2, "has one player"),
    ):
        if wrong.any():
            row = int(order[wrong].min())
            raise InputError(
                f"{sheet.path}, line {lines[row]}: game {list(known)[games[row]]!r} {problem}"
            )
    if (sizes * (sizes - 1) // 2).sum() > MAX_PAIRS:
        raise InputError(
            f"{sheet.path}: its games make over {MAX_PAIRS:,} pairs, which is the limit"
        )
    tally, block_of, place_of = (
        new_tally(sheet.path, len(sheet.players), by_scores),
        _ints(blocks)[order],
        np.array(places)[order],
    )
    for size in np.unique(sizes):
        rows = np.flatnonzero(sizes[game_of] == size).reshape(-1, size)
        add = tally.add_scores if by_scores else tally.add
        add(block_of[rows[:, 0]], player_of[rows], place_of[rows])
    return tally
