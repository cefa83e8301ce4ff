"""One game, as lines of text."""

from collections.abc import Iterator, Mapping

from referee.game import NOBODY
from tournaments.model import text
from tournaments.records import replaying
from tournaments.records.announcing import Announcer, points
from tournaments.records.narrating import EVERYONE, Frame, Narrator, frames, seat_labels
from tournaments.records.replaying import Excerpt


def transcript(excerpt: Excerpt, viewer: int, remarks: Mapping[int, str]) -> str:
    setup, record, names = excerpt.setup, excerpt.last, excerpt.last.bots
    views = {NOBODY: "as the table saw it", EVERYONE: "with every hand shown"}
    view = views.get(viewer) or f"as {names[viewer]} saw it"
    labels = seat_labels(names)
    narrator = Narrator(setup.ruleset(), record.number, labels)
    lines = [
        f"{setup.game.capitalize()}, {record.name}, {view}",
        "Seats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(names)),
    ]
    faults = {fault.move + 1: fault for fault in record.faults}
    for number, (frame,) in enumerate(frames(excerpt, [viewer])):
        mover = record.movers[number - 1] if number else NOBODY
        if fault := faults.get(number):
            # The detail can quote the bot's output, and so its hand.
            detail = f": {fault.detail}" if viewer in (fault.seat, EVERYONE) else ""
            lines.append(f"   !  {labels[fault.seat]} forfeits ({fault.kind}){detail}")
            lines.append(
                f"      The referee plays that {'side' if setup.sides else 'seat'} from here."
            )
        for index, (caption, _) in enumerate(narrator.lines(frame)):
            line = f"{number if number and not index else '':>4}  {caption}"
            held = [p.cards for p in frame.view.piles if p[:2] == ("hand", mover) and p.cards]
            if not index and held:
                line += " " * (44 - text.width(line)) + f"  holds {' '.join(held[0])}"
            lines.append(line)
        if frame.note:
            lines.append(text.indent(frame.note, "      # "))
        if number and number in remarks:
            lines.append(text.indent(remarks[number], "      > "))
        lines += _texts(frame, labels, is_first=not number)
    if 0 in remarks:
        lines.append(text.indent(remarks[0], " end  > "))
    return "\n".join([*lines, *_results(excerpt, viewer)])


def _texts(frame: Frame, labels: list[str], is_first: bool) -> Iterator[str]:
    """Yield what the seat to move has been told, and at each end of the game what all have."""
    is_an_end = frame.to_move == NOBODY or (is_first and len(frame.texts) > 1)
    for seat, told in frame.texts.items():
        if told and (is_an_end or seat == frame.to_move):
            whose = f"{labels[seat]} sees:\n" if len(frame.texts) > 1 else ""
            yield text.indent(whose + told.strip("\n"), "      | ")


def _results(excerpt: Excerpt, viewer: int) -> Iterator[str]:
    setup, record, names = excerpt.setup, excerpt.last, excerpt.last.bots
    outcome = replaying.outcome(record)
    yield "Places: " + ", ".join(f"{place} {name}" for place, name, _ in outcome)
    if record.scores:
        scores = ", ".join(f"{name} {score:+,}" for _, name, score in outcome)
        yield f"Scores, in {setup.ranking.unit}: {scores}"
    if record.luck and viewer == EVERYONE:  # It is worked out from every hand.
        luck = dict(zip(names, record.luck, strict=True))
        yield "Of which luck: " + ", ".join(f"{n} {luck[n]:+,.0f}" for _, n, _ in outcome)
    if setup.games == 1:
        return
    announcer, board = Announcer(setup, names), excerpt.scoreboard()
    places, totals = board.result()
    if totals:
        what, figures = "Totals", list(map(points, totals))
    elif setup.group_size == 2:
        what, figures = "Games won", list(map(points, board.wins))
    else:
        what, figures = "Sums of places", list(map(points, board.place_sums))
    seats = sorted(setup.first_seats, key=places.__getitem__)
    standing = ", ".join(f"{names[seat]} {figures[seat]}" for seat in seats)
    yield f"{what} after {announcer.heading(record.number).lower()}: {standing}"
    if closing := announcer.match(board) if setup.is_last_of_match(record) else announcer.goal():
        yield closing
