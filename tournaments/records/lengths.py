"""How long a tournament's games were, and which were drawn."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate

from tournaments.model.text import plural
from tournaments.store.reader import Store
from tournaments.store.unplayed import open_records

LISTED = 5


@dataclass(frozen=True)
class Length:
    match: int
    number: int
    moves: int

    def __str__(self) -> str:
        return f"match {self.match}, game {self.number} ({plural(self.moves, 'move')})"


@dataclass(frozen=True)
class Lengths:
    """The figures are in moves. A deal that went the same way again is listed once."""

    shortest: int
    median: int
    mean: float
    longest: list[Length]
    drawn_games: int
    """How many games had their first place shared between sides."""
    drawn: list[Length]
    """The first few of those."""

    def __str__(self) -> str:
        lines = [
            f"Moves in a game: shortest {self.shortest:,}, median {self.median:,}, "
            f"mean {self.mean:,.1f}, longest {self.longest[0].moves:,}.",
            f"Longest: {'; '.join(map(str, self.longest))}.",
        ]
        named = f", such as {'; '.join(map(str, self.drawn))}" if self.drawn else ""
        return "\n".join(
            [*lines, f"Drawn for first place: {plural(self.drawn_games, 'game')}{named}."]
        )


def lengths_in(store: Store) -> Lengths | None:
    counts, sides, drawn_games = Counter[int](), store.setup.first_seats, 0
    longest: dict[object, Length] = {}
    drawn: dict[object, Length] = {}
    for record in open_records(store):
        game = Length(record.match, record.number, len(record.moves))
        counts[game.moves] += 1
        longest.setdefault(key := (record.hands, game.moves), game)
        if len(longest) > LISTED:
            del longest[min(reversed(longest), key=lambda each: longest[each].moves)]
        if [record.places[seat] for seat in sides].count(1) > 1:
            drawn_games += 1
            if len(drawn) < LISTED:
                drawn.setdefault(key, game)
    if not counts:
        return None
    ordered, games = sorted(counts), counts.total()
    so_far = accumulate(counts[moves] for moves in ordered)
    median = next(moves for moves, seen in zip(ordered, so_far, strict=True) if 2 * seen >= games)
    mean = round(sum(moves * count for moves, count in counts.items()) / games, 2)
    by_length = sorted(longest.values(), key=lambda game: -game.moves)
    return Lengths(ordered[0], median, mean, by_length, drawn_games, list(drawn.values()))
