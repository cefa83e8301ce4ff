"""Standings, cross-tables and faults, as text."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TypeAlias

from tournaments.model import text
from tournaments.ratings.rows import HeadToHead, MatchStanding, ScoredSeat, SeatResult, Standing
from tournaments.ratings.wording import ROUGH, Measure, PairWording, Wording, chance, elo
from tournaments.records.brackets import bracket_text
from tournaments.store.contest import is_contest
from tournaments.store.naming import open_shown
from tournaments.store.reader import Store

GRID_BOTS = 8

Layout: TypeAlias = Callable[[Sequence[Sequence[object]], Collection[int]], str]
"""It is given a table's rows, and the columns that are set to the left."""


def standings_table(
    standings: Sequence[Standing], measure: Measure, layout: Layout = text.columns
) -> str:
    wording = Wording(standings, measure)
    played = [row for row in standings if row.games]
    groups = len({row.group for row in played})
    columns: dict[str, Callable[[Standing], object]] = {
        "#": lambda row: row.rank,
        "Bot": lambda row: row.bot,
        wording.heading: wording.rating,
        "95% interval": wording.interval,
        "Beats next": lambda row: chance(row.better_than_next),
        **({"Raw": wording.raw} if wording.corrected else {}),
        "Games": lambda row: f"{row.games:,}",
    }
    if matches := {row.bot: row.matches for row in played if isinstance(row, MatchStanding)}:
        columns["Matches"] = lambda row: f"{matches[row.bot]:,}"
    if any(row.win_rate != 1 for row in played):  # Otherwise no bot has had a rival.
        columns.setdefault("Elo", elo)
        columns["Place"] = lambda row: f"{row.mean_place:.2f}"
        columns["Wins"] = lambda row: f"{row.win_rate:.1%}"
    if any(row.move_ms is not None or row.faults for row in standings):
        columns["ms/move"] = lambda row: "" if row.move_ms is None else f"{row.move_ms:.2f}"
        columns["Faults"] = lambda row: f"{row.faults:,}"
    if groups > 1:
        columns["Group"] = lambda row: row.group
    if len({row.stage for row in played}) > 1:
        columns["Stage"] = lambda row: row.stage
    if any(row.retried or row.mended for row in standings):
        columns["Retried"] = lambda row: f"{row.retried:,}"
        columns["Mended"] = lambda row: f"{row.mended:,}"
    if any(row.calls for row in standings):
        columns["Illegal"] = lambda row: f"{row.illegal_rate:.1%}" if row.calls else ""
        columns["Tokens"] = lambda row: f"{row.tokens:,}" if row.calls else ""
    if any(row.dollars for row in standings):
        columns["Cost"] = lambda row: f"${row.dollars:,.4f}" if row.calls else ""
    cells = [[cell(row) for cell in columns.values()] for row in played]
    lines = [layout([list(columns), *cells], (1,))] if played else []
    if layout is not text.columns:
        return "".join(lines)
    if wording.corrected and played:
        lines.append(f"{wording.heading} has had the luck taken out. Raw has not.")
    for row in (row for row in standings if row.cut_off):
        cut_off = f"{row.cut_off:,} of its {row.calls:,} replies were cut off at the token limit"
        lines.append(text.harmless(f"{row.bot}: {cut_off}. Raise its `max_tokens`."))
    if any(row.stage for row in played):
        lines.append("The rows are in finishing order. The figures are from every stage's games.")
    if matches:
        lines.append("Elo, Place and Wins are of whole matches.")
    if any(row.bound for row in played) and "Elo" in columns:
        lines.append(ROUGH)
    if groups > 1:
        lines.append(
            f"Not comparable: these are {groups} groups that never met, even "
            "through others. Each is rated on its own scale."
        )
    if idle := [row.bot for row in standings if not row.games]:
        lines.append(text.harmless(f"No games yet: {', '.join(idle)}"))
    return "\n".join(lines)


def cross_table(
    cells: Sequence[HeadToHead], standings: Sequence[Standing], measure: Measure
) -> str:
    """Return a grid for a few bots, and a list of pairs for many."""
    rank, wording = (
        {row.bot: index for index, row in enumerate(standings)},
        PairWording(cells, measure),
    )
    shown = {(c.bot, c.rival): f"{wording.figure(c)} ({wording.interval(c)})" for c in cells}
    title = f"{wording.meaning}, with 95% intervals:\n"
    if len(rank) <= GRID_BOTS:
        grid = [[bot, *(shown.get((bot, rival), "") for rival in rank)] for bot in rank]
        return title + text.columns([["", *rank], *grid])
    pairs = sorted(
        (c for c in cells if rank[c.bot] < rank[c.rival]),
        key=lambda c: (rank[c.bot], rank[c.rival]),
    )
    rows = [(c.bot, c.rival, f"{c.games:,}", shown[c.bot, c.rival]) for c in pairs]
    heading = "Bot", "Rival", measure.counted.capitalize(), wording.heading
    return title + text.columns([heading, *rows], left=(0, 1))


def seat_table(seats: Sequence[SeatResult], measure: Measure) -> str:
    rows = [
        [
            s.seat,
            f"{s.games:,}",
            f"{s.mean_place:.2f}",
            f"{s.place_low:.2f} to {s.place_high:.2f}",
            f"{s.win_rate:.1%}",
            f"{s.win_low:.1%} to {s.win_high:.1%}",
        ]
        for s in seats
    ]
    heading = [
        "Seat",
        measure.counted.capitalize(),
        "Place",
        "95% interval",
        "Wins",
        "95% interval",
    ]
    if scored := [seat for seat in seats if isinstance(seat, ScoredSeat)]:
        digits = measure.digits(seat.score_high - seat.score for seat in scored)
        heading += measure.heading, "95% interval"
        for row, s in zip(rows, scored, strict=True):
            row += measure.number(s.score, digits), measure.span(s.score_low, s.score_high, digits)
    return "Results by seat:\n" + text.columns([heading, *rows])


def print_standings(folder: Path) -> None:
    """Print a tournament's table, and any bracket."""
    from tournaments.records.ranking import ranking_of  # It loads NumPy, which play does without.

    with open_shown(folder) as store:
        ranking = ranking_of(store)
        print(f"\n{standings_table(ranking.rows, Measure.of(store.setup))}")
        if ranking.ties:
            print(f"\n{bracket_text(ranking.ties, Measure.of(store.setup))}")


def print_notes(folder: Path) -> None:
    """Print what a reader of the standings should know, such as amendments and faults."""
    with open_shown(folder) as store:
        if amendments := store.history():
            print(text.harmless("".join(f"\nNote: {each}" for each in amendments)))
        if aside := [student.name for student in store.students() if student.problem]:
            print(text.harmless(f"\nSet aside: {', '.join(aside)}. `croupier marks` says why."))
        for name, reason in store.naming.disqualified:
            print(text.harmless(f"\n{name} is disqualified, and its games do not count: {reason}"))
        if is_contest(store):
            print("\nThis ranks every version. The site's leaderboard ranks those in play.")
        for bot, count in store.mended().items() if store.setup.on_illegal == "forfeit" else ():
            mended = f"{text.plural(count, 'illegal action')}, mended as its protocol's dealer does"
            print(text.harmless(f"\n{bot} made {mended}. `croupier logs` shows the first few."))
        if account := _fault_account(store, folder):
            print(f"\n{account}")


def _fault_account(store: Store, folder: Path) -> str:
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    firsts: dict[str, tuple[bool, str]] = {}
    place = shlex.quote(str(folder))
    for bot, match, number, fault in store.faults():
        kinds[bot][fault.kind] += 1
        # A game forfeited from the bench says nothing about the cause.
        if bot not in firsts or (firsts[bot][0] and not fault.from_bench):
            dashes = "-- " if bot.startswith("-") else ""
            account = (
                f"First in match {match}, game {number}, move {fault.move + 1}: {fault.detail}\n"
                f"croupier replay {place} {match} {number} --seat {fault.seat}\n"
                f"croupier logs {place} {dashes}{shlex.quote(bot)}"
            )
            firsts[bot] = (fault.from_bench, account)
    parts = []
    for bot, counts in kinds.items():
        summary = ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common())
        heading = f"{bot} forfeited {text.plural(counts.total(), 'game')} ({summary})."
        parts.append(f"{heading}\n{text.indent(firsts[bot][1], '  ')}")
    return text.harmless("\n\n".join(parts))
