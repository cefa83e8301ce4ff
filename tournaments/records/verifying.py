"""Checks that every deal follows from the secret, and every record from the rules."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial
from itertools import chain, count, groupby, islice

from referee.engine.luck import LUCKS_AT_ONCE, FinishedGame, with_luck
from referee.engine.match import Match
from referee.engine.mixes import is_sound
from referee.engine.records import Fixture, Record
from referee.errors import GameError, RefereeError
from referee.ruleset import Ruleset
from tournaments.bots.fragile_games import check_fragile_game
from tournaments.model import proof
from tournaments.model.errors import Failure
from tournaments.model.match_results import with_match_results
from tournaments.model.proof import Entry
from tournaments.model.setup import MAX_MATCH, Setup
from tournaments.model.sizes import blocks_before_extensions
from tournaments.model.stretches import (
    SECRET_BYTES,
    SECRET_ONLY,
    SECRET_SETUP_AND_BOTS,
    Stretch,
    stretch_of,
)
from tournaments.platform.parallel import spread
from tournaments.records.game_file import GameFile
from tournaments.records.publishing import Evidence
from tournaments.records.replaying import Broken, steps
from tournaments.records.sound_formats import has_sound_format
from tournaments.schedules.blocks import rotations
from tournaments.schedules.fixed import FixedSchedule, fixed_schedule
from tournaments.schedules.stage_rules import change_problems, why_closed
from tournaments.schedules.stages import StagedSchedule
from tournaments.store.reader import DamagedGame

_GAMES_TOGETHER = 1_000
_ALONE = 3
"""Lots of that many games that are checked before helpers are worth starting."""


class Unsound(Failure):
    """The evidence does not hold up."""


@dataclass(frozen=True)
class Verdict:
    games: int
    fingerprint: str
    """One hash of the setup and every game, for comparing copies of the tournament."""


def verify(evidence: Evidence, jobs: int = 1) -> Verdict:
    setup, games = evidence.setup, count()
    try:
        _check_setup(setup)
        _check_secrets(evidence)
        _check_amendments(evidence)
        changes = (each.rounds_before for each in setup.format.extensions)
        if evidence.paused_after and evidence.paused_after < max(changes, default=1):
            raise ValueError("it has a change after the round that it stopped at")
    except RefereeError as error:
        raise Unsound(str(error)) from None
    except (TypeError, ValueError, KeyError) as error:
        raise Unsound(f"its setup is malformed ({error})") from None
    matches = (_in_the_schedule if setup.format.kind.ends else _on_the_ladder)(evidence)
    lots, check = _in_lots(matches), partial(_check_lot, setup.with_format(deals=()))
    checked = chain(map(check, islice(lots, _ALONE)), spread(check, lots, jobs))
    checksums = (each for each, _ in zip(chain.from_iterable(checked), games, strict=False))
    try:
        fingerprint = proof.fingerprint(setup, checksums, evidence.amendments)
    except (Broken, DamagedGame, GameError) as error:
        raise Unsound(str(error)) from None
    return Verdict(next(games), fingerprint)


def verify_game(file: GameFile) -> None:
    """Raise `Unsound` unless the game and the earlier ones of its match hold up."""
    excerpt, stretch, last = file.excerpt, file.stretch, file.excerpt.last
    try:
        _check_setup(excerpt.setup)
        _check_commitment(stretch, excerpt.setup, file.bots)
        block, turn = divmod(last.match - 1, excerpt.setup.group_size)
        dealt = last.deal in (f"{last.block}", f"{last.block}.{turn}") and last.block == block + 1
        if not (dealt and stretch.first_block <= last.block <= stretch.last_block):
            raise Broken(last, "its deal is not the one for its match")
        numbers = [(record.match, record.number) for record in excerpt.records]
        if numbers != [(last.match, number) for number in range(1, last.number + 1)]:
            raise Broken(last, "the earlier games of its match are not all there")
        fixture = Fixture(last.match, last.block, 0, last.bots, last.deal, stretch.secret)
        list(_check_match(excerpt.setup, excerpt.setup.ruleset(), fixture, list(excerpt.records)))
        _check_match_result(excerpt.setup, excerpt.records)
    except (Broken, RefereeError) as error:
        raise Unsound(str(error)) from None
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise Unsound(f"it is malformed: {error}") from None


def _check_commitment(stretch: Stretch, setup: Setup, bots: Sequence[Entry]) -> None:
    blocks_named = f"blocks {stretch.first_block} to {stretch.last_block}"
    # With a longer secret, a commitment that covers the setup could pass for one that does not.
    forms = (SECRET_ONLY, SECRET_SETUP_AND_BOTS) if setup.format.kind.ends else (SECRET_ONLY,)
    if stretch.form not in forms or len(stretch.secret) != SECRET_BYTES:
        raise ValueError(f"the secret of {blocks_named} is not of a known form")
    if proof.commitment(stretch, setup, bots) != stretch.commitment:
        also = "" if stretch.form == SECRET_ONLY else ", the setup or a bot"
        raise Unsound(f"the secret of {blocks_named}{also} does not match its commitment")


def _check_setup(setup: Setup) -> None:
    counts = (setup.seats, setup.games, setup.format.rounds)
    if not all(type(each) is int and each > 0 for each in counts) or type(setup.game) is not str:
        raise ValueError("no tournament file gives it")
    check_fragile_game(setup.load_game(), setup.seats, setup.rules)
    ruleset = setup.ruleset()
    given = Setup.of(ruleset, rank_by=setup.ranking.rank_by, luck=setup.ranking.luck)
    sound = (
        (setup.sides, setup.ends_early) == (given.sides, given.ends_early)
        and (setup.ranking.unit, setup.ranking.rate) == (given.ranking.unit, given.ranking.rate)
        and setup.games <= MAX_MATCH
        and has_sound_format(setup)
    )
    if not sound:
        raise ValueError("no tournament file gives it")
    deck = ruleset.features.deck
    sizes, cards = list(map(len, ruleset.deal(deck))), Counter(deck)
    for number, deal in enumerate(setup.format.deals, 1):
        if list(map(len, deal)) != sizes or not Counter(chain(*deal)) <= cards:
            raise ValueError(f"fixed deal {number} is not a deal")


def _check_amendments(evidence: Evidence) -> None:
    for amendment in evidence.amendments:
        if tuple(map(type, astuple(amendment))) != (int, str, str, str):
            raise ValueError("an amendment is not a count of games and three texts")


def _check_secrets(evidence: Evidence) -> None:
    """Each takes over from the one before. On a ladder, there can be blocks between them."""
    setup, first, last = evidence.setup, 0, 0
    for stretch in evidence.stretches:
        blocks_named = f"blocks {stretch.first_block} to {stretch.last_block}"
        if not stretch.revealed:
            raise Unsound(f"the tournament is unfinished: the secret of {blocks_named} is not out")
        start = stretch.first_block
        follows = first < start <= last + 1 if setup.format.kind.ends else last < start
        if not (follows and start <= stretch.last_block):
            raise Unsound(f"the secret of {blocks_named} does not follow on from the one before")
        _check_commitment(stretch, setup, evidence.bots)
        first, last = start, stretch.last_block
        if (
            setup.format.kind.ends
            and proof.setup_at(stretch, setup).format.rounds > setup.format.rounds
        ):
            raise Unsound(f"the secrets cover {last} blocks, not the schedule's")
    if setup.format.kind.ends and not last:
        raise Unsound("it has no secret")


def _in_the_schedule(evidence: Evidence) -> Iterator[tuple[Fixture, list[Record]]]:
    """Where the pairings follow from the results, they are worked out again from those."""
    setup, stretches, last_round = evidence.setup, evidence.stretches, evidence.paused_after or None
    schedule = (
        StagedSchedule(setup, stretches, last_round=last_round)
        if setup.format.stages
        else fixed_schedule(setup.through(last_round), stretches)
    )
    changes_after = set(blocks_before_extensions(setup))
    record = next(evidence.records, None)
    for fixture in chain.from_iterable(schedule.blocks()):
        stretch = stretch_of(stretches, fixture.block)
        if fixture.block > stretch.last_block:
            raise Unsound(f"the secrets cover {stretch.last_block} blocks, not the schedule's")
        if fixture.block - 1 in changes_after and fixture.block != stretch.first_block:
            raise Unsound(f"no commitment covers the change before block {fixture.block}")
        records: list[Record] = []
        while not (records and setup.is_last_of_match(records[-1])):
            if record is None or (record.match, record.number) != (fixture.match, len(records) + 1):
                if isinstance(schedule, FixedSchedule) and schedule.is_dropped(fixture):
                    break
                found = f"; {record.name} stands in its place" if record else ""
                raise Unsound(f"match {fixture.match}, game {len(records) + 1} is missing{found}")
            records.append(record)
            record = next(evidence.records, None)
        if setup.format.stages:  # A game must be sound before it decides a pairing.
            for checked in _check_match(setup, setup.ruleset(), fixture, records):
                schedule.add_result(checked)
        if records:
            yield fixture, records
    if record:
        raise Unsound(f"{record.name} is not in the schedule")
    if isinstance(schedule, StagedSchedule):
        _check_changes(setup, schedule)


def _check_changes(setup: Setup, played: StagedSchedule) -> None:
    """Check that each change to a tournament in stages was allowed when it was made."""
    for index, extension in enumerate(setup.format.extensions):
        rounds, after = extension.rounds_before, setup.before_extension(index + 1).format.stages
        if played.round_ends[rounds : rounds + 1] != [extension.blocks_before]:
            raise Unsound(f"its change after round {rounds} does not come at that round's end")
        begun = played.rounds_by_stage(rounds)
        joined = set(extension.joined) - {new for _, new in extension.replaced}
        problems = [*change_problems(extension.stages_before, after, begun, joined)]
        if problem := next(iter(problems), "") or (joined and why_closed(after, begun)):
            raise Unsound(f"its change after round {rounds} was not allowed: {problem}")


def _on_the_ladder(evidence: Evidence) -> Iterator[tuple[Fixture, list[Record]]]:
    """It has no schedule, and a restart or a remote bot's leaving can cut a block short."""
    setup, secrets = evidence.setup, {s.first_block: s.secret for s in evidence.stretches}
    latest, groups = 0, dict[int, list[str]]()
    for match, games in groupby(evidence.records, lambda record: record.match):
        records = list(islice(games, setup.games + 1))
        (block, turn), first = divmod(match - 1, setup.group_size), records[0]
        whole = [record.number for record in records] == list(range(1, len(records) + 1))
        late = any(record.ends_match for record in records[:-1]) or len(records) > setup.games
        if block + 1 not in secrets or match <= latest or late or not whole:
            raise Unsound(f"match {match} lacks its secret or a game, or has one too many")
        by_side = list(dict.fromkeys(first.bots))
        if len(by_side) != setup.group_size:
            raise Broken(first, "its seating is not a table's")
        groups = {block: groups.get(block) or by_side[-turn:] + by_side[:-turn] * bool(turn)}
        duplicate = "." not in first.deal  # As the first release dealt.
        fixtures = rotations(
            block + 1, groups[block], secrets[block + 1], duplicate, (), setup.sides
        )
        latest = match
        yield fixtures[turn], records


def _in_lots(
    matches: Iterator[tuple[Fixture, list[Record]]],
) -> Iterator[list[tuple[Fixture, list[Record]]]]:
    """Yield the matches in lots.

    What was read before an error comes before it, so that the first fault is the one told.
    """
    lot, games = [], 0
    try:
        for match in matches:
            lot.append(match)
            if (games := games + len(match[1])) >= _GAMES_TOGETHER:
                yield lot
                lot, games = [], 0
    except (Unsound, Broken, DamagedGame):
        yield lot
        raise
    if lot:
        yield lot


def _check_lot(setup: Setup, lot: list[tuple[Fixture, list[Record]]]) -> list[str]:
    """Check some matches, and return each game's checksum."""
    ruleset = setup.ruleset()
    try:
        checksums = []
        for fixture, records in lot:
            checksums += [record.check for record in _check_match(setup, ruleset, fixture, records)]
            _check_match_result(setup, records)
        return checksums
    except (Broken, GameError) as error:
        raise Unsound(str(error)) from None


def _check_match_result(setup: Setup, records: Sequence[Record]) -> None:
    """Check any result that the games give for their match.

    A store has none, and nor has a file that an earlier release published.
    """
    if any(record.match_result for record in records):
        unmarked = (replace(record, match_result=None) for record in records)
        for given, true in zip(records, with_match_results(setup, unmarked), strict=True):
            if given.match_result != true.match_result:
                raise Broken(given, "its match's result is not what the games add up to")


def _replayed(
    setup: Setup, ruleset: Ruleset, fixture: Fixture, records: list[Record]
) -> Iterator[FinishedGame]:
    """Play a match's games again, and check their deals and their moves."""
    match = Match(ruleset, fixture)
    for number, record in enumerate(records, 1):
        if (record.block, record.deal, record.bots) != (fixture.block, fixture.deal, fixture.bots):
            raise Broken(record, "its block or its seating is not the schedule's")
        if number > 1:
            match.next_game()
        if record.hands != match.hands:
            source = "the fixed deal" if fixture.fixed else "what the secret deals"
            raise Broken(record, f"its hands are not {source}")
        replaced = set(record.mended if setup.on_illegal == "passive" else ())
        for index, move in enumerate(steps(match, record)):
            if index in replaced and move != match.passive_move():
                raise Broken(
                    record, f"its move {index + 1} was mended, but is not the most passive"
                )
            if (mix := record.mixes.get(index)) is not None:
                if not (is_sound(mix) and all(map(match.find, mix))):
                    raise Broken(record, f"its move {index + 1} has a mix that is not legal")
                if match.draw(mix) != move.text:
                    raise Broken(record, f"its move {index + 1} is not what the secret draws")
        yield FinishedGame(record, match.state, match.chance)


def _check_match(
    setup: Setup, ruleset: Ruleset, fixture: Fixture, records: list[Record]
) -> Iterator[Record]:
    games = _replayed(setup, ruleset, fixture, records)
    lots = iter(lambda: with_luck(ruleset, list(islice(games, LUCKS_AT_ONCE))), [])
    for record, again in zip(records, chain.from_iterable(lots), strict=True):
        if (luck := again.luck if ruleset.has_luck else None) != record.luck:
            raise Broken(record, f"its luck is {record.luck}, but its cards and moves give {luck}")
        if not {*record.mended, *record.retried, *record.notes} <= set(range(len(record.moves))):
            raise Broken(record, "a move that it says was mended or asked again is not there")
        if record.retried and max(Counter(record.retried).values()) > setup.retries:
            raise Broken(
                record, f"a turn was asked again more than `retries` = {setup.retries} times"
            )
        if record.check != record.checksum():
            raise Broken(record, "it has been changed since it was played: its checksum differs")
        yield record
