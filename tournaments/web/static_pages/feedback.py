"""A page for each student. It stands alone, and names no classmate."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from referee.engine.records import Fault
from tournaments.contest.marks.sheet import Mark, Marks
from tournaments.model.output import last_lines
from tournaments.ratings.wording import Measure, Wording
from tournaments.records.replaying import Excerpt, remarks_of
from tournaments.records.transcript import transcript
from tournaments.store.naming import ShownStore, open_shown
from tournaments.web.drawing.rendering import STATIC, render


def pages(marks: Marks) -> Iterator[tuple[str, str]]:
    """Yield each one's file name, and the page."""
    with open_shown(marks.place, naming=marks.naming) as store:
        faults: dict[str, list[tuple[int, int, Fault]]] = defaultdict(list)
        for bot, match, number, fault in store.faults():
            faults[bot].append((match, number, fault))
        wording = Wording([m.row for m in marks.marks if m.row], Measure.of(store.setup))
        style, used = (STATIC / "site.css").read_text(), Counter[str]()
        for mark in marks.marks:
            name = re.sub(r"[^\w()]+", "-", mark.student.name).strip("-")[:60] or "student"
            used[name.casefold()] += 1
            again = f"~{used[name.casefold()]}" * (used[name.casefold()] > 1)
            own = [each for each in faults[mark.bot] if not each[2].from_bench]
            page = render(
                "feedback",
                mark=mark,
                marks=marks,
                setup=store.setup,
                wording=wording,
                style=style,
                faults=own[:5],
                log=last_lines(store.log(store.bot_id(mark.bot)), 30) if mark.row else "",
                game=_a_loss(store, marks, mark, own[0][:2] if own else None) if mark.row else "",
            )
            yield f"{name}{again}.html", page


def _a_loss(store: ShownStore, marks: Marks, mark: Mark, forfeit: tuple[int, int] | None) -> str:
    """Only once its deal can be played no more."""
    for game in [forfeit] if forfeit else store.games_played_by(mark.bot, 20, store.struck_bots()):
        excerpt = Excerpt.of(store, *game)
        last, seat = excerpt.last, excerpt.seats_of(mark.bot)[0]
        if store.stretch_of(last.block).revealed and last.places[seat] > min(last.places):
            shown = {mark.bot, *(row.bot for row in marks.baselines)}
            names = tuple(b if b in shown else f"rival {n}" for n, b in enumerate(last.bots))
            masked = replace(excerpt, records=[replace(r, bots=names) for r in excerpt.records])
            return transcript(masked, seat, remarks_of(store, last, seat))
    return ""
