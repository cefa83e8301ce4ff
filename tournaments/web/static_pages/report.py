"""Writes a finished tournament, or a contest's whole history, as static pages."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tournaments.contest.finals.results import Result, Season, entrants_bots
from tournaments.model.errors import InputError
from tournaments.model.text import listed
from tournaments.platform.writing import writing_folder
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.wording import Measure
from tournaments.records.brackets import bracket
from tournaments.records.chances import chances
from tournaments.records.publishing import publish
from tournaments.records.ranking import ranking_of
from tournaments.records.replaying import Excerpt
from tournaments.records.rounds import round_with, rounds_of
from tournaments.records.rules_text import sandbox_note
from tournaments.records.winners import winner_of
from tournaments.store.contest import ContestStore, is_contest, reading
from tournaments.store.naming import ShownStore, open_shown, reading_shown
from tournaments.store.unplayed import DealsToCome
from tournaments.web.drawing.history import history
from tournaments.web.drawing.rendering import STATIC, HeatMap, leaderboard, render
from tournaments.web.drawing.scenes import with_twins

_MARK = ".croupier-report"


def write_report(place: Path, folder: Path, replays: int, force: bool = False) -> None:
    """Nothing is put in the folder until every page has been made."""
    outdated = (
        "game-*.html",
        "cross-*.html",
        "bracket.html",
        "round-*.html",
        "season-*/*.html",
        "season-*/*.jsonl.gz",
    )
    with writing_folder(folder, _is_a_report, force, outdated=outdated) as draft:
        _draft(place, draft, replays)
        (draft / _MARK).touch()
        (draft / "static").mkdir()
        for file in STATIC.iterdir():
            shutil.copyfile(file, draft / "static" / file.name)


def _is_a_report(folder: Path) -> bool:
    return (folder / _MARK).exists()


def _draft(place: Path, folder: Path, replays: int) -> None:
    with open_shown(place, public=True) as store:
        if is_contest(store):
            return _write_archive(store.path.parent, folder, replays)
        if not store.secrets_are_out():
            raise InputError(
                f"the tournament in {store.path.parent} is not finished, and a replay could "
                "give away a deal that is still to be played. Run it to its end first, or "
                "to the end of a round with --through-round."
            )
        title = store.facts.title or f"{store.setup.game.capitalize()} tournament"
        title += f", after round {paused:,}" if (paused := store.facts.paused_after) else ""
        return _write_pages(store, folder, list(store.numbers()), replays, title)


def _write_archive(contest: Path, folder: Path, replays: int) -> None:
    """Return a page of every season's results, and a folder for each final and each ladder."""
    with reading(contest) as store:
        latest, setup = store.facts.season, store.setup
    seasons = [Season.read(contest, number) for number in range(latest, 0, -1)]
    seasons = [replace(s, finals=[each for each in s.finals if each.headline]) for s in seasons]
    for season in seasons:
        for name, result in season.parts:
            (own := folder / f"season-{season.number}-{name}").mkdir()
            _write_result(result, own, replays, season.title)
    boards = {
        season.number: leaderboard(last.ranking.rows, last.setup)
        for season in seasons
        if (last := season.result) and last.ranking
    }
    values = {"title": seasons[0].title, "setup": setup, "seasons": seasons, "boards": boards}
    page = render("seasons", live=False, base="", **values)
    (folder / "index.html").write_text(page, encoding="utf-8")


def _write_result(result: Result, folder: Path, replays: int, title: str) -> None:
    place, naming = result.place, result.naming
    opened = reading_shown(place, naming) if result.is_ladder else open_shown(place, naming=naming)
    with opened as store:
        if not result.has_real_names:
            publish(store.stored, folder / result.file_name)
        if isinstance(store, ContestStore):
            return _write_pages(store, folder, store.ladder.public_games(), replays, title, result)
        return _write_pages(store, folder, list(store.numbers()), replays, title, result)


def _winner(store: ShownStore, ranking: Ranking) -> tuple[str, str]:
    """In a class, the host's own bots cannot win."""
    entrants = entrants_bots(store) or set(ranking.names)
    if not store.facts.paused_after:
        return winner_of(ranking, store.setup, entrants, "the tournament")
    first = [row.bot for row in ranking.among(entrants).rows if row.rank == 1]
    return f"{listed(first)} {'are' if first[1:] else 'is'} top of the table so far.", ""


def _write_pages(
    store: ShownStore,
    folder: Path,
    games: Sequence[tuple[int, int]],
    replays: int,
    title: str,
    result: Result | None = None,
) -> None:
    """Write a store's pages. A ladder never ends, so its pages are of the blocks that are over.

    With a `result`, they are one folder of a contest's archive.
    """
    ranking = result.ranking if result and result.ranking else ranking_of(store)
    setup, rows = store.setup, ranking.rows
    rounds = result.rounds if result else rounds_of(store)

    def write(name: str, template: str, **values: object) -> None:
        shared = {"title": title, "setup": setup, "root": "../" if result else ""}
        page = render(template, live=False, base="", **shared, **values)
        (folder / name).write_text(page, encoding="utf-8")

    total, drawn = len(games), bracket(ranking.ties, Measure.of(setup))
    count = min(replays, total)
    shown, hidden = [], DealsToCome(store)
    for index in range(count):  # They are spread over the tournament.
        excerpt = Excerpt.of(store, *games[index * total // count], hidden)
        shown.append(record := excerpt.last)
        data = with_twins(excerpt, excerpt.twins(store), {}) | {"chances": chances(excerpt)}
        name = f"game-{record.match}-{record.number}.html"
        write(
            name,
            "replay",
            record=record,
            data=data,
            numbers=(),
            round=round_with(rounds, record.block),
        )
    for each in rounds:
        own, board = (
            [e for e in shown if e.block in each.blocks],
            leaderboard(each.standings, setup),
        )
        write(
            f"round-{each.number}.html",
            "round",
            round=each,
            rounds=rounds,
            board=board,
            records=own,
        )
    kinds = {each.entry.partition(" ")[0] for each in store.entries()}
    starts = HeatMap.starts(rows)
    for start in starts:
        heat = HeatMap.of(ranking, setup, start)
        write(f"cross-{start}.html", "cross", heat=heat, starts=starts)
    write(
        "index.html",
        "leaderboard",
        board=leaderboard(rows, setup),
        games=ranking.games,
        winner=(result.headline, result.remark) if result else _winner(store, ranking),
        rounds=rounds,
        disqualified=store.naming.disqualified,
        heat=HeatMap.of(ranking, setup),
        records=shown,
        seats=ranking.seats,
        commitments=[] if is_contest(store) else [e.commitment for e in store.stretches()[:10]],
        sandbox=sandbox_note(setup, has_programs=not kinds <= {"house", "model"}),
        amendments=store.history(),
        bracket=drawn,
        history=history(store),
    )
    if drawn:
        write("bracket.html", "bracket", bracket=drawn, home="index.html")
