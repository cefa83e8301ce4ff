"""Starts a tournament's store, or picks up the one that is there."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from tournaments.bots.source import hash_of_files, narrow_hash, program_files
from tournaments.model import proof
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError, Problems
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


def with_defaults_as_begun(tournament: Tournament, folder: Path) -> Tournament:
    """Where the file does not give the seats or the sandbox, a begun tournament's store does."""
    if not (folder / FILE_NAME).exists():
        return tournament
    with open_store(folder) as store:
        begun, setup = store.setup, tournament.setup
    if not tournament.states_seats and begun.game == setup.game:
        setup = replace(setup, seats=begun.seats, sides=begun.sides)
    if not tournament.states_sandbox:
        late = (bot for bot in tournament.bots if bot.name not in begun.bots)
        if not begun.sandbox and (stranger := next((bot for bot in late if bot.command), None)):
            raise InputError(
                f"the tournament in {folder} began with no sandbox, so {stranger.name} would play "
                "outside one. If you trust it, put `sandbox = false` in the file. If not, choose "
                "another --out folder."
            )
        setup = replace(setup, sandbox=begun.sandbox)
    return replace(tournament, setup=setup)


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
            stored = hashes.get(bot.name, "")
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
                    "to resume. To rate the new version beside the old one, give it a new name."
                )
            )


def _difference(tournament: Tournament, store: Store) -> str | None:
    old, new = store.setup, tournament.setup.as_begun(store.setup)
    if old.format.schedule == "ladder":
        return "it is a contest, which `croupier serve` runs"
    if new.format.rounds < old.format.rounds and not new.format.timed:
        return f"it has {old.format.rounds:,} rounds, and `rounds` can only be raised"
    # A start-up limit that proved too tight can be changed without starting again.
    comparable = (
        new.before_extension(len(old.format.extensions))
        .with_format(
            rounds=old.format.rounds, deals=new.format.deals[: len(old.format.deals) or None]
        )
        .with_clocks(start_time=old.clocks.start_time)
    )
    for (name, before), now in zip(old.keys().items(), comparable.keys().values(), strict=True):
        if before != now:
            if name in ("deals", "limits", "stages"):
                return f"its {name} differ"
            if name == "game_hash":
                return "the game's file has changed"
            return f"its `{name}` is {before!r:.200}, not {now!r:.200}"
    entries = {each.name: each.entry for each in store.entries()}
    for bot in tournament.bots:
        if entries.get(bot.name, bot.entry) != bot.entry:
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
        add_bots(store, tournament.bots)
        _add_stretch(store, tournament.seed)
        note_run(store)

    def add_bots(store: Editor, bots: Sequence[BotSpec]) -> None:
        for bot in bots:
            store.add_bot(Entry(bot.name, bot.entry, bot.source or hash_of_files(bot)))

    def note_run(store: Editor) -> None:
        store.facts.students = list(map(asdict, tournament.students)) or store.facts.students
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
        begun, form = store.setup, setup.format
        if form.extensions != begun.format.extensions:
            say(str(form.extensions[-1]))
            add_bots(store, [bot for bot in tournament.bots if bot.name not in begun.bots])
            store.set_setup(
                replace(begun, bots=setup.bots).with_format(
                    rounds=rounds, challengers=form.challengers, extensions=form.extensions
                )
            )
        elif rounds > begun.format.rounds:
            store.set_setup(begun.with_format(rounds=rounds, deals=form.deals))
        if total_blocks(store.setup) > total_blocks(begun):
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
