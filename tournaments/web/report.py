"""Writes a finished tournament, or a ladder so far, as static pages."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from tournaments.model.errors import InputError
from tournaments.platform.writing import writing_folder
from tournaments.results.chances import chances
from tournaments.results.ratings.breakdowns import by_seat
from tournaments.results.ratings.standings import ratings_of
from tournaments.results.ratings.stored import tally_store
from tournaments.results.replaying import Excerpt
from tournaments.results.wording import sandbox_note
from tournaments.store.contest import is_contest, reading
from tournaments.store.reader import Store, open_store
from tournaments.web.rendering import HEAT_BOTS, STATIC, HeatMap, leaderboard, render
from tournaments.web.scenes import with_twins

_MARK = ".croupier-report"


def write_report(place: Path, folder: Path, replays: int, force: bool = False) -> None:
    """Nothing is put in the folder until every page has been made."""
    outdated = ("game-*.html", "cross-*.html")
    with writing_folder(folder, _is_a_report, force, outdated=outdated) as draft:
        _draft(place, draft, replays)
        (draft / _MARK).touch()
        (draft / "static").mkdir()
        for file in STATIC.iterdir():
            shutil.copyfile(file, draft / "static" / file.name)


def _is_a_report(folder: Path) -> bool:
    return (folder / _MARK).exists()


def _draft(place: Path, folder: Path, replays: int) -> None:
    with open_store(place) as store:
        if not is_contest(store):
            if not store.is_finished():
                raise InputError(
                    f"the tournament in {store.path.parent} is not finished, and a replay could "
                    "give away a deal that is still to be played. Run it to its end first."
                )
            return _write_pages(store, folder, list(store.numbers()), replays, None)
    with reading(place) as contest:
        public = [block for block, over in contest.blocks(0).items() if over]
        return _write_pages(contest, folder, contest.public_games(), replays, public)


def _write_pages(
    store: Store,
    folder: Path,
    games: Sequence[tuple[int, int]],
    replays: int,
    ladder_blocks: Sequence[int] | None,
) -> None:
    """A ladder never ends, so its report is of the blocks that are over."""
    setup, names = store.setup, list(store.names().values())
    tally = tally_store(store, blocks=ladder_blocks)
    rows = ratings_of(tally).standings(names)

    def write(name: str, template: str, **values: object) -> None:
        title = f"{setup.game.capitalize()} {'tournament' if ladder_blocks is None else 'ladder'}"
        page = render(template, live=False, base="", title=title, setup=setup, **values)
        (folder / name).write_text(page, encoding="utf-8")

    total = len(games)
    count = min(replays, total)
    excerpts = [Excerpt.of(store, *games[index * total // count]) for index in range(count)]
    shown = [excerpt.last for excerpt in excerpts]  # Spread over the tournament.
    for excerpt, record in zip(excerpts, shown, strict=True):
        data = with_twins(excerpt, excerpt.twins(store), {}) | {"chances": chances(excerpt)}
        name = f"game-{record.match}-{record.number}.html"
        write(name, "replay", record=record, data=data, numbers=())
    starts = HeatMap.starts(rows)
    for start in starts:
        heat = HeatMap.of(rows, tally.pairs(), names, start, HEAT_BOTS)
        write(f"cross-{start}.html", "cross", heat=heat, starts=starts)
    write(
        "index.html",
        "leaderboard",
        board=leaderboard(rows, setup),
        games=total,
        heat=HeatMap.of(rows, tally.pairs(), names, 0, 10),
        records=shown,
        seats=by_seat(tally),
        commitments=[e.commitment for e in store.stretches()[:10]] if ladder_blocks is None else [],
        sandbox=sandbox_note(setup),
        amendments=store.amendments(),
    )
