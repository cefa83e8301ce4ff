"""Decides what a run will change in a store, before anything is changed.

`plan_run` only reads. It returns the changes, or raises a refusal that names every obstacle.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tournaments.execution.class_list import set_aside, with_stored_names
from tournaments.execution.differences import differences
from tournaments.execution.field_changes import FieldChanges
from tournaments.model.errors import InputError, Question, check_range
from tournaments.model.proof import Entry
from tournaments.model.setup import MAX_BOTS, Setup
from tournaments.model.sizes import groups_in_a_round, total_blocks
from tournaments.model.text import listed, plural
from tournaments.model.tournament import Tournament
from tournaments.schedules.stage_rules import (
    bye_problem,
    change_problems,
    stages_problem,
    why_closed,
)
from tournaments.store.naming import display_names_for_host
from tournaments.store.reader import Store
from tournaments.store.unplayed import RoundsBegun

_MOST_NAMED = 20


@dataclass(frozen=True)
class Request:
    """What the host asks for, besides what the file says."""

    through_round: int | None = None
    new_versions: bool = False
    force: bool = False
    """Whether to replace a tournament that cannot be resumed."""
    yes: bool = False
    """Whether to go on with what looks like a slip."""
    failed: Mapping[str, str] = field(default_factory=dict)
    """Why each submission that has failed its check may not play, by its hash."""

    def __post_init__(self) -> None:
        if self.through_round is not None:
            check_range("the last round", self.through_round, 1, 10**9)


@dataclass(frozen=True)
class Plan:
    tournament: Tournament
    """What is to be played. Its bots have the names of their versions."""
    setup: Setup
    """The setup to store, with its history."""
    new_bots: Sequence[Entry]
    last_round: int | None
    """The round to stop after, if that is not the last of all."""
    new_secret_from: int = 1
    """The first block that a new secret is to deal. It is 0 if there is to be none."""
    is_new: bool = True
    """Whether it begins a store, in place of any that is there."""


class Refusal(InputError):
    """The folder holds a tournament that this one does not continue."""


def plan_run(tournament: Tournament, store: Store | None, asked: Request) -> Plan:
    """The snapshots of the tournament's bots must have been taken."""
    if store and not store.setup.format.kind.ends:
        raise InputError(
            f"{store.path.parent} holds a contest, which `croupier serve` runs. It has been left "
            "as it is. Choose another --out folder."
        )
    if store:
        is_empty = not (store.count() or store.replies.exist())
        try:
            return _Resumption(tournament, store, asked, is_empty).plan()
        except Refusal:
            if not (asked.force or is_empty):
                raise
    tournament = set_aside(tournament, _failed(tournament, asked))
    _check_field(setup := tournament.setup)
    last_round = _last_round(setup, asked.through_round)
    if setup.format.timed or setup.format.deals:
        setup = setup.through(1 if setup.format.timed else last_round)
    entries = [Entry(bot.name, bot.entry, bot.program_hash) for bot in tournament.bots]
    return Plan(tournament, setup, entries, last_round)


def _failed(tournament: Tournament, asked: Request) -> dict[str, str]:
    submitted = (bot for bot in tournament.bots if bot.entry == "field")
    return {bot.name: why for bot in submitted if (why := asked.failed.get(bot.program_hash))}


def _last_round(setup: Setup, wanted: int | None) -> int | None:
    return wanted if wanted and (setup.format.stages or wanted < setup.format.rounds) else None


def _check_field(setup: Setup) -> None:
    """Bots that were set aside can leave too few."""
    if len(setup.bots) < setup.group_size or not groups_in_a_round(setup):
        raise InputError(
            f"only {plural(len(setup.bots), 'bot')} can play, too few for the schedule"
        )
    if problem := stages_problem(setup):
        raise InputError(f"without the bots that are set aside, {problem}")
    if problem := bye_problem(setup):
        raise InputError(problem)


class _Resumption:
    """Compares a file with the tournament that a store holds."""

    def __init__(
        self,
        tournament: Tournament,
        store: Store,
        asked: Request,
        is_empty: bool,
    ) -> None:
        self._store, self._begun, self._asked, self._is_empty = store, store.setup, asked, is_empty
        if tournament.students:
            tournament = with_stored_names(tournament, store.students())
        self._tournament = tournament
        self._programs = {bot.name: bot for bot in tournament.bots}
        self._shown = display_names_for_host(tournament.students).shown

    @cached_property
    def _rounds(self) -> RoundsBegun:
        return RoundsBegun.of(self._store)

    def plan(self) -> Plan:
        if found := list(differences(self._tournament, self._store)):
            raise self._refusal([*found, *self._changed_programs(self._changes())])
        self._tournament = set_aside(self._tournament, self._cannot_play())
        changes, wanted = self._changes(), self._tournament.setup
        setup = changes.applied(wanted)
        is_extended = bool(changes) or setup.format.stages != self._begun.format.stages
        if found := list(self._obstacles(changes, setup) if is_extended else self._moved(setup)):
            raise self._refusal(found)
        self._ask_about_slips(changes)
        last_round = self._last_round()
        setup = replace(setup, format=replace(setup.format, deals=wanted.format.deals))
        if not setup.format.stages:
            setup = setup.with_rounds(self._rounds_to_store(last_round, is_extended))
        if is_extended:
            has_more = setup.format.rounds > self._rounds.count
            extension = changes.extension(self._rounds, self._store.count(), has_more)
            setup = setup.with_format(extensions=(*setup.format.extensions, extension))
        new = {bot: changes.versions.get(bot, bot) for bot in (*changes.joined, *changes.changed)}
        entries = [
            Entry(name, self._programs[bot].entry, self._programs[bot].program_hash)
            for bot, name in new.items()
        ]
        first = self._first_new_block(setup, is_extended)
        tournament = self._tournament.renamed(changes.versions)
        return Plan(tournament, setup, entries, last_round, first, is_new=False)

    def _changes(self) -> FieldChanges:
        now = {bot: self._programs[bot] for bot in self._tournament.setup.bots}
        return FieldChanges.between(self._begun, self._store.latest_entries(), now)

    def _cannot_play(self) -> dict[str, str]:
        """Return the reason for each submission that is to be set aside."""
        changes, problems = self._changes(), _failed(self._tournament, self._asked)
        before = {(each.bot, each.source): each.problem for each in self._store.students()}
        for bot in (bot for bot in self._tournament.bots if bot.entry == "field"):
            earlier = before.get((bot.name, bot.program_hash))
            if bot.name in changes.joined and (why := self._why_closed()):
                problems[bot.name] = earlier or f"it came too late, since {why}"
            elif bot.name in changes.changed and earlier and not self._asked.new_versions:
                problems[bot.name] = earlier
        return problems

    def _why_closed(self) -> str:
        """Return why no bot can join, if none can."""
        form = self._tournament.setup.format
        if form.stages:
            return why_closed(form.stages, self._rounds.by_stage)
        is_spent = form.deals and form.rounds <= self._rounds.count
        return "every deal of its file has been played" if is_spent else ""

    def _obstacles(self, changes: FieldChanges, setup: Setup) -> Iterator[str]:
        """Yield each reason why the field or the stages cannot change as the file has them."""
        wanted, begun = self._tournament.setup, self._begun
        is_fixed = self._tournament.one_off and (changes.joined or changes.withdrawn)
        if is_fixed or self._is_empty or changes.latest.keys().isdisjoint(wanted.bots):
            yield f"its bots are {self._named(begun.playing)}"
        yield from self._changed_programs(changes)
        yield from self._moved(setup)
        if changes.joined and (why := self._why_closed()):
            yield f"{self._named(changes.joined)} cannot join, since {why}"
        if len(set(setup.bots)) < len(setup.bots):
            yield "a bot's own name is that of another's version, such as `mine [v2]`"
        if max(len(setup.bots), len(begun.format.extensions) + 1) > MAX_BOTS:
            yield f"it can have no more than {MAX_BOTS:,} versions of bots, and as many changes"
        if len(wanted.bots) < wanted.group_size or not groups_in_a_round(wanted):
            yield "too few of its bots would be left for a table"
        if not begun.sandbox and "sandbox" in self._tournament.unstated:
            new = [
                b.name
                for b in self._tournament.bots
                if b.runs_own_code and b.name in changes.joined
            ]
            if new:
                yield (
                    f"it began with no sandbox, so {self._named(new)} would play outside one. If "
                    "you trust that, put `sandbox = false` in the file"
                )
        if stages := begun.format.stages:
            rounds = self._rounds
            yield from change_problems(stages, setup.format.stages, rounds.by_stage, changes.joined)
            is_in_a_tie = rounds.unfinished and stages[len(rounds.by_stage) - 1].kind.lives
            if is_in_a_tie or any(bot in rounds.unfinished for bot in changes.leaving):
                yield (
                    f"round {rounds.count:,} is half played, and this change must come between "
                    f"rounds. Run the file as it was with --through-round {rounds.count} first"
                )

    def _changed_programs(self, changes: FieldChanges) -> Iterator[str]:
        """One rating is of one program."""
        if self._asked.new_versions:
            return
        advice = (
            "" if self._tournament.one_off else ". With --new-versions it goes on as a new version"
        )
        for bot in changes.changed:
            before, now = changes.latest[bot].entry, self._programs[bot].entry
            if before == now:
                yield f"the files of {self._shown(bot)} have changed{advice}"
            else:
                yield f"its bot {bot!r} is `{before}`, not `{now}`{advice}"

    def _moved(self, setup: Setup) -> Iterator[str]:
        before = self._begun.format.challengers
        if tuple(bot for bot in setup.format.challengers if bot in self._begun.bots) != before:
            yield f"its `challengers` are {self._named(before)}"

    def _ask_about_slips(self, changes: FieldChanges) -> None:
        pairs = dict(changes.renames(self._programs))
        submitted = {student.bot for student in self._tournament.students}
        slips = [
            f"{new} is the same program as {old}"
            for old, new in pairs.items()
            if new not in submitted
        ]
        if slips and not self._asked.yes:
            raise Question(
                f"{listed(slips[:_MOST_NAMED])}, which is no longer in the file. If that is a "
                "slip, put the name back. If not, the old name withdraws and the new one joins."
            )

    def _last_round(self) -> int | None:
        """A round that has begun is always finished."""
        wanted, asked = self._tournament.setup, self._asked.through_round
        last = _last_round(wanted, asked and max(asked, self._rounds.count))
        if last and wanted.format.deals and last < self._begun.format.rounds:
            raise InputError(
                f"the commitment in {self._store.path.parent} covers the deals of "
                f"{self._begun.format.rounds:,} rounds, so it cannot be published before them. "
                "Raise --through-round, or leave it out."
            )
        return last

    def _rounds_to_store(self, last_round: int | None, is_extended: bool) -> int:
        wanted, store = self._tournament.setup, self._store
        if wanted.format.deals:
            return last_round or wanted.format.rounds
        if not wanted.format.timed:
            return wanted.format.rounds
        has_time = not store.is_finished() or self._tournament.duration > store.facts.duration
        if is_extended or store.secrets_are_out():
            rounds = self._rounds.count + has_time
        else:
            rounds = self._begun.format.rounds
        most = last_round or wanted.format.rounds
        return rounds if rounds <= most else max(most, self._rounds.count)

    def _first_new_block(self, setup: Setup, is_extended: bool) -> int:
        """A secret that has been shown, or that was pledged for another field, deals no more."""
        if is_extended or self._store.facts.paused_after:
            return self._rounds.blocks + 1
        before = total_blocks(self._begun)
        return before + 1 if total_blocks(setup) > before else 0

    def _named(self, bots: Sequence[str]) -> str:
        more = [f"{len(bots) - _MOST_NAMED:,} more"] * (len(bots) > _MOST_NAMED)
        return listed([*map(self._shown, bots[:_MOST_NAMED]), *more]) if bots else "none"

    def _refusal(self, reasons: Sequence[str]) -> Refusal:
        lines = "".join(f"\n- {reason}." for reason in reasons)
        what = "command" if self._tournament.one_off else "file"
        return Refusal(
            f"{self._store.path.parent} holds a different tournament, and has been left as it is:"
            f"{lines}\nTo resume it, put the {what} and the bots back as they were. Or choose "
            "another --out folder, or replace its games with --force."
        )
