"""A knock-out's ties, round by round, in the words that the terminal and the pages share."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from tournaments.model import text
from tournaments.ratings.rows import WALKOVER, Tie
from tournaments.ratings.wording import Measure, chance


class DrawnTie(NamedTuple):
    lines: list[tuple[str, str, bool]]
    """Each bot, its points and whether it won."""
    remark: str


class DrawnRound(NamedTuple):
    title: str
    ties: list[DrawnTie]


def points_in_words(points: float, measure: Measure) -> str:
    """Write what a bot has won at one table."""
    if not measure.unit:
        return f"{points:,.1f}".removesuffix(".0")
    figure = f"{points:+z,.{int(abs(points) < 10)}f}".removesuffix(".0")
    return f"{figure} {measure.unit}"


def meaning_of_points(measure: Measure) -> str:
    if measure.unit:
        luck = ", with the luck taken out, and so not what changed hands" * measure.without_luck
        return f"Each figure at a table is a bot's total there{luck}."
    what = "match" if measure.counted == "matches" else "game"
    return f"At a table, a bot gets 1 for each rival that it beats in a {what}, and half for a tie."


def bracket(ties: Sequence[Tie], measure: Measure) -> list[DrawnRound]:
    """Each round's ties are in the order of the later ties that their winners went on to."""
    has_several = len({tie.stage for tie in ties}) > 1
    rounds = [list(each) for _, each in groupby(ties, lambda tie: (tie.stage, tie.title))]
    position: dict[str, int] = {}
    for own in reversed(rounds):
        own.sort(key=lambda tie: position.get(tie.bots[0], len(position)))
        position |= {bot: index for index, bot in enumerate(b for tie in own for b in tie.bots)}
    return [
        DrawnRound(
            f"Stage {own[0].stage}: {own[0].title}" if has_several else own[0].title,
            [drawn_tie(tie, measure) for tie in own],
        )
        for own in rounds
    ]


def drawn_tie(tie: Tie, measure: Measure) -> DrawnTie:
    lines = [
        (bot, points_in_words(points, measure), place < tie.going_on)
        for place, (bot, points) in enumerate(zip(tie.bots, tie.points, strict=True))
    ]
    how = f"level, so decided by {tie.tie_break}" if tie.tie_break else f"{chance(tie.sure)} sure"
    how = WALKOVER if tie.tie_break == WALKOVER else how
    more = f", after {text.plural(tie.more_blocks, 'more block')}" if tie.more_blocks else ""
    return DrawnTie(lines, how + more)


def bracket_text(ties: Sequence[Tie], measure: Measure) -> str:
    """Draw each tie as a bracket that leads to whoever won it."""
    rows: list[tuple[str, ...]] = []
    for title, drawn in bracket(ties, measure):
        rows.append((f"{title}:", "", ""))
        for lines, remark in drawn:
            winners = text.listed([bot for bot, _, has_won in lines if has_won])
            joints = [f"┬─ {winners} ({remark})", *"┤" * (len(lines) - 2), "┘"]
            rows += [
                (f"  {bot}", points, f"─{joint}")
                for (bot, points, _), joint in zip(lines, joints, strict=True)
            ]
    return f"{text.columns(rows, left=(0, 2))}\n{meaning_of_points(measure)}"
