"""Starts a tournament's store, or picks up the one that is there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from tournaments.bots.source import hash_of_files, narrow_hash, program_files
from tournaments.model import proof
from tournaments.model.errors import InputError, Problems
from tournaments.model.people import Student
from tournaments.model.proof import Amendment, Entry
from tournaments.model.setup import Setup, Tournament
from tournaments.model.sizes import total_blocks
from tournaments.model.stretches import SECRET_SETUP_AND_BOTS, Stretch, new_secret
from tournaments.model.text import plural
from tournaments.store import database
from tournaments.store.database import FILE_NAME
from tournaments.store.editor import Editor
from tournaments.store.naming import display_names_of
from tournaments.store.reader import Store, open_store
from tournaments.store.writer import Writer, open_writer


def field_as_begun(tournament: Tournament, folder: Path, say: Callable[[str], None]) -> Tournament:
    """Return the tournament with the field that it began with.

    The commitment names the bots, so a submission that came later cannot join.
    """
    with open_store(folder) as store:
        playing, before = store.setup.bots, {each.name: each for each in store.students()}
    as_before = {student.bot: "" for student in tournament.students if student.bot}
    for student in tournament.students:
        earlier = before.get(student.name, Student(""))
        if student.bot and earlier.bot in playing:
            as_before[student.bot] = earlier.bot
        elif student.bot and student.file != earlier.file:
            say(f"Warning: {student.file} came after this tournament began, and is left out.")
    names = {bot.name: as_before.get(bot.name, bot.name) for bot in tournament.bots}
    bots = [replace(bot, name=name) for bot in tournament.bots if (name := names[bot.name])]
    # The file's own bots keep its order, and the submissions follow in the order that they had.
    bots.sort(key=lambda bot: playing.index(bot.name) if bot.entry == "field" else -1)
    challengers = tuple(filter(None, map(names.get, tournament.setup.format.challengers)))
    setup = replace(tournament.setup, bots=tuple(b.name for b in bots)).with_format(
        challengers=challengers
    )
    return replace(tournament, setup=setup, bots=tuple(bots), students=tuple(before.values()))


def with_sandbox_as_begun(tournament: Tournament, folder: Path) -> Tournament:
    """If the file does not say whether there is a sandbox, a begun tournament's store does."""
    if tournament.states_sandbox or not (folder / FILE_NAME).exists():
        return tournament
    with open_store(folder) as store:
        return replace(tournament, setup=replace(tournament.setup, sandbox=store.setup.sandbox))


def discard_if_model_never_played(tournament: Tournament, folder: Path) -> None:
    """Start again if a model's name has been put right, and the store holds nothing of worth."""
    if not (any(bot.model for bot in tournament.bots) and (folder / FILE_NAME).exists()):
        return
    with open_store(folder) as store:
        entries = {each.name: each.entry for each in store.entries()}
        is_changed = any(
            bot.model and entries.get(bot.name) != bot.entry for bot in tournament.bots
        )
        is_empty = store.setup.bots == tournament.setup.bots and not store.count()
    if is_changed and is_empty:
        database.delete(folder / FILE_NAME)


def check_same(tournament: Tournament, folder: Path) -> None:
    """Refuse a folder that holds another tournament, without writing to it."""
    if not (folder / FILE_NAME).exists():
        return
    with open_store(folder) as store:
        store.check_soundness()
        if difference := _difference(tournament, store):
            raise InputError(
                f"{folder} holds a different tournament: {difference}. It has been left as it is. "
                "Choose another --out folder, or put the file back as it was to resume."
            )
        _check_same_programs(tournament, store)


def _check_same_programs(tournament: Tournament, store: Store) -> None:
    """One rating is of one program, so a bot whose files have changed cannot play on."""
    hashes = {each.name: each.source for each in store.entries()}
    hashes |= {each.bot: each.value for each in store.amendments() if each.what == "files"}
    submitted = {student.bot: student.file for student in store.students()}
    naming = display_names_of(store, public=False)
    with Problems() as problems:
        for bot in tournament.bots:
            stored = hashes[bot.name]
            if stored in ("", bot.source) or stored == hash_of_files(bot):
                continue
            if store.facts.private is None and stored == narrow_hash(bot):
                continue
            if bot.source:
                advice = f"Put {submitted.get(bot.name, 'its archive')} back as it was"
            else:
                files = sorted(program_files(bot), key=lambda path: path.lstat().st_mtime)
                latest = f" ({files[-1]} is the newest)" if files else ""
                advice = f"Put them back as they were{latest}"
            problems.add(
                InputError(
                    f"the files of {naming.shown(bot.name)} have changed since the tournament in "
                    f"{store.path.parent} began, and one rating must be of one program. {advice} "
                    "to resume, or choose another --out folder to rate the new version."
                )
            )


def _difference(tournament: Tournament, store: Store) -> str | None:
    old, new = store.setup, tournament.setup.as_begun(store.setup)
    if old.format.schedule == "ladder":
        return "it is a contest, which `croupier serve` runs"
    if new.format.rounds < old.format.rounds and not new.format.timed:
        return f"it has {old.format.rounds:,} rounds, and `rounds` can only be raised"
    # A start-up limit that proved too tight can be changed without starting again.
    comparable = new.with_format(
        rounds=old.format.rounds, deals=new.format.deals[: len(old.format.deals) or None]
    ).with_clocks(start_time=old.clocks.start_time)
    for (name, before), now in zip(old.keys().items(), comparable.keys().values(), strict=True):
        if before != now:
            if name in ("deals", "limits"):
                return f"its {name} differ"
            if name == "game_hash":
                return "the game's file has changed"
            return f"its `{name}` is {before!r:.200}, not {now!r:.200}"
    entries = {each.name: each.entry for each in store.entries()}
    for bot in tournament.bots:
        if entries.get(bot.name) != bot.entry:
            return f"its bot {bot.name!r} is `{entries.get(bot.name)}`, not `{bot.entry}`"
    seeded, first = tournament.seed is not None, store.stretch_of(1).secret
    if store.facts.seeded != seeded or (seeded and first != new_secret(tournament.seed, 0)):
        return "its `seed` differs"
    return None


def _add_stretch(store: Editor, seed: str | None) -> None:
    """Add a secret for the blocks that the setup has, and that no secret deals yet."""
    earlier, setup = store.stretches(), store.setup
    first = earlier[-1].last_block + 1 if earlier else 1
    secret = new_secret(seed, len(earlier))
    stretch = Stretch(first, total_blocks(setup), "", secret, SECRET_SETUP_AND_BOTS)
    pledge = proof.commitment(stretch, setup, [entry.public() for entry in store.entries()])
    store.add_stretches([replace(stretch, commitment=pledge)])


def _amend_start_time(setup: Setup, store: Editor) -> None:
    """It is the one setting that may differ from the last run."""
    given = [each.value for each in store.amendments() if each.what == "start_time"]
    if [f"{store.setup.clocks.start_time:g}", *given][-1] != (
        now := f"{setup.clocks.start_time:g}"
    ):
        store.amend([Amendment(store.count(), "start_time", "", now)])


@contextmanager
def open_for_play(
    tournament: Tournament, folder: Path, say: Callable[[str], None]
) -> Iterator[Writer[Editor]]:
    """Open the store for writing, after creating, mending or extending it as needed.

    Call `check_same` first.
    """
    setup, path = tournament.setup, folder / FILE_NAME

    def begin(store: Editor) -> None:
        store.facts.seeded = tournament.seed is not None
        store.facts.private = list(map(str, tournament.private))
        store.facts.one_off = tournament.one_off
        for bot in tournament.bots:
            store.add_bot(Entry(bot.name, bot.entry, bot.source or hash_of_files(bot)))
        _add_stretch(store, tournament.seed)
        store.facts.students = list(map(asdict, tournament.students))
        note_run(store)

    def note_run(store: Editor) -> None:
        store.facts.duration = max(tournament.duration, store.facts.duration)
        store.facts.sources = [bot.to_json() for bot in tournament.bots]

    def carry_on(store: Editor) -> None:
        if dropped := store.drop_games_after_gaps():
            say(
                "Some matches lack a game that could not be written. Each goes on from there, so "
                f"{plural(dropped, 'later game')} will be played again."
            )
        rounds = setup.format.rounds
        if setup.format.timed:
            longer = store.is_finished() and tournament.duration > store.facts.duration
            rounds = min(store.setup.format.rounds + longer, rounds)
        if rounds > store.setup.format.rounds:
            store.set_setup(store.setup.with_format(rounds=rounds, deals=setup.format.deals))
            _add_stretch(store, tournament.seed)
        note_run(store)
        if not store.is_finished():
            _amend_start_time(setup, store)

    if not (resumed := path.exists()):
        Editor.create(path, setup.with_format(rounds=1) if setup.format.timed else setup, begin)
    with open_writer(path, Editor) as writer:
        if resumed:
            writer.change_now(carry_on)
        yield writer
