"""Lays the variants of a game side by side, for a terminal and for a page alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from tournaments.model import text
from tournaments.ratings.wording import Measure
from tournaments.tools.balance import Variant
from tournaments.tools.move_kinds import Figure


@dataclass(frozen=True)
class Section:
    """Some rows that share a scale. Each has a figure for each variant to which it applies."""

    title: str
    rows: dict[str, list[Figure | None]]
    is_share: bool = False

    @property
    def figures(self) -> list[Figure]:
        return [figure for row in self.rows.values() for figure in row if figure]

    def number(self, value: float) -> str:
        if self.is_share:
            return f"{value:.1%}"
        digits = Measure().digits(each.high - each.value for each in self.figures)
        return f"{value:z,.{digits}f}"

    def cell(self, figure: Figure | None) -> str:
        if not figure:
            return ""
        return (
            f"{self.number(figure.value)} ({self.number(figure.low)} to {self.number(figure.high)})"
        )


def sections(variants: Sequence[Variant]) -> Iterator[Section]:
    def table(rows_of: Callable[[Variant], dict[str, Figure]]) -> dict[str, list[Figure | None]]:
        columns = list(map(rows_of, variants))
        labels = dict.fromkeys(label for column in columns for label in column)
        return {label: [column.get(label) for column in columns] for label in labels}

    for unit in dict.fromkeys(variant.unit for variant in variants):

        def results(variant: Variant, unit: str = unit) -> dict[str, Figure]:
            seats = variant.seats if variant.unit == unit else ()
            return {f"seat {s.seat}": Figure(s.result, s.low, s.high) for s in seats}

        yield Section(f"Mean score, in {unit}" if unit else "Mean place", table(results))
    yield Section("Wins", table(lambda v: {f"seat {s.seat}": s.wins for s in v.seats}), True)
    shares = table(lambda v: {"drawn games": v.draws, "turns with one move": v.forced})
    yield Section("Draws and choices", shares, True)
    yield Section("Length", table(lambda v: {"moves in a game": v.moves}))
    yield Section("Skill: searcher over random", table(lambda v: {v.skill_unit: v.skill}))
    if kinds := table(lambda v: {each.kind: each.chosen for each in v.kinds}):
        yield Section("Chosen, when on offer", kinds, True)


def findings(variant: Variant) -> Iterator[str]:
    """Yield, in sentences, what the figures show clearly."""
    ordered = sorted(variant.seats, key=lambda seat: seat.result, reverse=bool(variant.unit))
    best, worst = ordered[0], ordered[-1]
    if max(best.low, worst.low) > min(best.high, worst.high):
        yield f"Seat {best.seat} has an edge over seat {worst.seat}."
    elif len(ordered) > 1:
        yield f"No seat has a clear edge in {text.plural(variant.games, 'game')}."
    yield "Skill matters." if variant.skill.low > 0 else "Skill makes no clear difference."
    if kinds := [f"`{each.kind}`" for each in variant.kinds if each.never_worth_making]:
        yield f"The search never found {text.listed(kinds)} worth making."
    if variant.forfeits:
        yield f"The players forfeited {text.plural(variant.forfeits, 'game')}, so take care."


def side_by_side(variants: Sequence[Variant]) -> str:
    rows = [["", *(variant.name for variant in variants)]]
    for section in sections(variants):
        rows.append([section.title, *[""] * len(variants)])
        rows += [[f"  {label}", *map(section.cell, row)] for label, row in section.rows.items()]
    said = [f"{variant.name}: {' '.join(findings(variant))}" for variant in variants]
    return "\n".join([text.columns(rows), "The brackets hold 95% intervals.", "", *said])
