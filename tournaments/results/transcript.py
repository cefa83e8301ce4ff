"""One game, as lines of text."""

from collections.abc import Sequence

from referee.game import NOBODY
from referee.games import registry
from referee.records import Record
from tournaments.model import text
from tournaments.model.setup import Setup
from tournaments.results import replaying


def transcript(setup: Setup, records: Sequence[Record], viewer: int) -> str:
    """The last of a match's games."""
    game, record, names = registry.load(setup.game), records[-1], records[-1].bots
    views = {NOBODY: "as the table saw it", replaying.EVERYONE: "with every hand shown"}
    view = views.get(viewer) or f"as {names[viewer]} saw it"
    lines = [
        f"{setup.game.capitalize()}, {record.name}, {view}",
        "Seats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(names)),
    ]
    faults = {fault.move + 1: fault for fault in record.faults}
    for number, frame in enumerate(replaying.frames(setup, records, viewer)):
        if fault := faults.get(number):
            # The detail can quote the bot's output, and so its hand.
            detail = f": {fault.detail}" if viewer in (fault.seat, replaying.EVERYONE) else ""
            lines.append(f"   !  {names[fault.seat]} forfeits ({fault.kind}){detail}")
            lines.append("      The referee plays that seat from here.")
        for index, event in enumerate(frame.events):
            caption = replaying.caption(game, event, names)
            line = f"{number if number and not index else '':>4}  {caption}"
            held = [p.cards for p in frame.piles if p[:2] == ("hand", event.seat) and p.cards]
            if number and not index and held and event.seat == record.movers[number - 1]:
                line += " " * (44 - text.width(line)) + f"  holds {' '.join(held[0])}"
            lines.append(line)
    placed = sorted(zip(record.places, names, strict=True))
    lines.append("Places: " + ", ".join(f"{place} {name}" for place, name in placed))
    return "\n".join(lines)
