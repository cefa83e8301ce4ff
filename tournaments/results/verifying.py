"""Checks that every deal follows from the secret, and every record from the rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import chain, count

from referee.errors import GameError, RefereeError
from referee.games import registry
from referee.match import Match
from referee.records import Fixture, Record
from referee.ruleset import Ruleset
from referee.table import hands_for
from tournaments.model import proof
from tournaments.model.errors import Failure
from tournaments.model.schedule.groups import SCHEDULES, total_blocks
from tournaments.model.schedule.matches import blocks
from tournaments.model.setup import MAX_BOTS, MAX_MATCH, Setup
from tournaments.model.stretches import SECRET_BYTES, SECRET_ONLY, SECRET_SETUP_AND_BOTS
from tournaments.processes.vetting import vet
from tournaments.results.publishing import Evidence
from tournaments.results.replaying import Broken, steps
from tournaments.store.reader import DamagedGame


class Unsound(Failure):
    """The evidence does not hold up."""


@dataclass(frozen=True)
class Verdict:
    games: int
    fingerprint: str
    """One hash of the setup and every game, for comparing copies of the tournament."""


def verify(evidence: Evidence) -> Verdict:
    setup, games = evidence.setup, count()
    try:
        ruleset = _check_setup(setup)
        _check_secrets(evidence)
        _check_amendments(evidence)
    except RefereeError as error:
        raise Unsound(str(error)) from None
    except (TypeError, ValueError, KeyError) as error:
        raise Unsound(f"its setup is malformed ({error})") from None
    checksums = (
        record.check
        for block in blocks(setup, evidence.stretches)
        for fixture in block
        for record, _ in zip(
            _check_match(setup, ruleset, fixture, evidence.records), games, strict=False
        )
    )
    try:
        fingerprint = proof.fingerprint(setup, checksums, evidence.amendments)
        if extra := next(evidence.records, None):
            raise Unsound(f"{extra.name} is not in the schedule")
    except (Broken, DamagedGame, GameError) as error:
        raise Unsound(str(error)) from None
    return Verdict(next(games), fingerprint)


def _check_setup(setup: Setup) -> Ruleset:
    if setup.schedule == "ladder":
        raise Unsound("this is a contest's ladder, which has no schedule. Verify its final.")
    counts = (setup.seats, setup.games, setup.rounds)
    if not all(type(each) is int and each > 0 for each in counts) or type(setup.game) is not str:
        raise ValueError("no tournament file gives it")
    vet(registry.load(setup.game), setup.seats, setup.rules)
    ruleset = setup.ruleset()
    given = Setup.of(ruleset, rank_by=setup.rank_by, luck=setup.luck)
    sound = (
        all(getattr(setup, k) == getattr(given, k) for k in ("sides", "unit", "rate", "ends_early"))
        and setup.games <= MAX_MATCH
        and setup.schedule in SCHEDULES
        and setup.group_size <= len(set(setup.bots)) == len(setup.bots) <= MAX_BOTS
        and set(setup.challengers) <= set(setup.bots)
        and len(setup.deals) in (0, setup.rounds * setup.games)
        and (not setup.common_deals or setup.schedule == "gauntlet")
        and total_blocks(setup) > 0
    )
    if not sound:
        raise ValueError("no tournament file gives it")
    deck = ruleset.features.deck
    sizes, cards = list(map(len, ruleset.deal(deck))), Counter(deck)
    for number, deal in enumerate(setup.deals, 1):
        if list(map(len, deal)) != sizes or not Counter(chain(*deal)) <= cards:
            raise ValueError(f"fixed deal {number} is not a deal")
    return ruleset


def _check_amendments(evidence: Evidence) -> None:
    for amendment in evidence.amendments:
        if tuple(map(type, astuple(amendment))) != (int, str, str, str):
            raise ValueError("an amendment is not a count of games and three texts")


def _check_secrets(evidence: Evidence) -> None:
    covered = 0
    for stretch in evidence.stretches:
        blocks_named = f"blocks {stretch.first_block} to {stretch.last_block}"
        if not stretch.revealed:
            raise Unsound(f"the tournament is unfinished: the secret of {blocks_named} is not out")
        if not stretch.first_block == covered + 1 <= stretch.last_block:
            raise Unsound(f"the secret of {blocks_named} does not follow on from the one before")
        # With a longer secret, a commitment that covers the setup could pass for one that does not.
        forms = (SECRET_ONLY, SECRET_SETUP_AND_BOTS)
        if stretch.form not in forms or len(stretch.secret) != SECRET_BYTES:
            raise ValueError(f"the secret of {blocks_named} is not of a known form")
        if proof.commitment(stretch, evidence.setup, evidence.bots) != stretch.commitment:
            also = "" if stretch.form == SECRET_ONLY else ", the setup or a bot"
            raise Unsound(f"the secret of {blocks_named}{also} does not match its commitment")
        covered = stretch.last_block
    if covered != total_blocks(evidence.setup):
        raise Unsound(f"the secrets cover {covered} blocks, not the schedule's")


def _check_match(
    setup: Setup, ruleset: Ruleset, fixture: Fixture, records: Iterator[Record]
) -> Iterator[Record]:
    match = Match(ruleset, hands_for(ruleset, fixture, 1), fixture.secret, fixture.deal)
    for number in range(1, setup.games + 1):
        record = next(records, None)
        if record is None or (record.match, record.number) != (fixture.match, number):
            found = f"; {record.name} stands in its place" if record else ""
            raise Unsound(f"match {fixture.match}, game {number} is missing{found}")
        if (record.block, record.deal, record.bots) != (fixture.block, fixture.deal, fixture.bots):
            raise Broken(record, "its block or its seating is not the schedule's")
        if number > 1:
            match.deal(hands_for(ruleset, fixture, number))
        if record.hands != match.hands:
            source = "the fixed deal" if fixture.fixed else "what the secret deals"
            raise Broken(record, f"its hands are not {source}")
        for _ in steps(match, record):
            pass
        if (luck := match.luck()) != record.luck:
            raise Broken(record, f"its luck is {record.luck}, but its cards and moves give {luck}")
        if not set(record.mended) <= set(range(len(record.moves))):
            raise Broken(record, "a move that it says was mended is not there")
        if record.check != record.checksum():
            raise Broken(record, "it has been changed since it was played: its checksum differs")
        yield record
        if record.ends_match:
            return
