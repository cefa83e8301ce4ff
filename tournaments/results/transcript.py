"""One game, as lines of text."""

from collections.abc import Mapping

from referee.game import NOBODY
from referee.games import registry
from tournaments.model import text
from tournaments.results import replaying
from tournaments.results.replaying import EVERYONE, Excerpt


def transcript(excerpt: Excerpt, viewer: int, remarks: Mapping[int, str]) -> str:
    setup, record = excerpt.setup, excerpt.last
    game, names = registry.load(setup.game), record.bots
    views = {NOBODY: "as the table saw it", EVERYONE: "with every hand shown"}
    view = views.get(viewer) or f"as {names[viewer]} saw it"
    labels = replaying.seat_labels(names)
    lines = [
        f"{setup.game.capitalize()}, {record.name}, {view}",
        "Seats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(names)),
    ]
    faults = {fault.move + 1: fault for fault in record.faults}
    for number, (frame,) in enumerate(replaying.frames(excerpt, [viewer])):
        mover = record.movers[number - 1] if number else NOBODY
        if fault := faults.get(number):
            # The detail can quote the bot's output, and so its hand.
            detail = f": {fault.detail}" if viewer in (fault.seat, EVERYONE) else ""
            lines.append(f"   !  {labels[fault.seat]} forfeits ({fault.kind}){detail}")
            lines.append(
                f"      The referee plays that {'side' if setup.sides else 'seat'} from here."
            )
        said = [replaying.caption(game, event, labels) for event in frame.events]
        if number and not said:
            said = [replaying.bare_caption(labels, mover, record.moves[number - 1], viewer)]
        for index, caption in enumerate(said):
            line = f"{number if number and not index else '':>4}  {caption}"
            held = [
                pile.cards for pile in frame.piles if pile[:2] == ("hand", mover) and pile.cards
            ]
            if not index and held:
                line += " " * (44 - text.width(line)) + f"  holds {' '.join(held[0])}"
            lines.append(line)
        if number and number in remarks:
            lines.append(text.indent(remarks[number], "      > "))
        if frame.text and (viewer == EVERYONE or frame.to_move in (viewer, NOBODY)):
            lines.append(text.indent(frame.text.strip("\n"), "      | "))
    if 0 in remarks:
        lines.append(text.indent(remarks[0], " end  > "))
    outcome = replaying.outcome(record)
    lines.append("Places: " + ", ".join(f"{place} {name}" for place, name, _ in outcome))
    if record.scores:
        scores = ", ".join(f"{name} {score:+,}" for _, name, score in outcome)
        lines.append(f"Scores, in {setup.unit}: {scores}")
    if record.luck and viewer == EVERYONE:  # It is worked out from every hand.
        luck = dict(zip(names, record.luck, strict=True))
        lines.append("Of which luck: " + ", ".join(f"{n} {luck[n]:+,.0f}" for _, n, _ in outcome))
    return "\n".join(lines)
