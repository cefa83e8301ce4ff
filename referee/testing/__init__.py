"""The checks that every game must pass. A plug-in's own pytest suite inherits them:

class TestMine(GameChecks):
    game = Mine()
    knowledge = Knowledge(public=("play",), private=("draw",))
"""

import pickle
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import islice
from statistics import fmean, pstdev

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import Match
from referee.errors import BadRules
from referee.game import NOBODY, Event, Move, NumberOption, RangedMove, State, find
from referee.games.registry import load_file
from referee.protocol.feed import ReceivedTurn
from referee.ruleset import Ruleset
from referee.simulation import Beliefs, Simulation, has_own_sampler
from referee.testing.leak_checks import HidingChecks, Knowledge
from referee.testing.random_play import Played, as_failure, positions, with_amount

__all__ = ["GameChecks", "Knowledge", "load_file"]

LONG_MATCH = 1000


class GameChecks(HidingChecks):
    def _positions(self, over: bool) -> Iterator[Match]:
        """Yield the match at each game's end if `over`, and otherwise before each move."""
        for ruleset, played, _ in self._matches():
            for match in (feed.match for feed in positions(ruleset, played)):
                if (match.to_move == NOBODY) == over:
                    yield match

    @as_failure()
    def test_the_referee_can_finish_any_game(self) -> None:
        """The referee plays the first move for a seat that has forfeited.

        That must end within the cap.
        """
        for ruleset, played, rng in self._matches():
            for start in (0, rng.randint(0, len(played[-1].moves))):
                cut = Played(played[-1].hands, played[-1].moves[:start])
                *_, feed = positions(ruleset, [*played[:-1], cut])
                match = feed.match
                while match.to_move != NOBODY:
                    match.play_passively()
                feed.finish_game()

    @as_failure()
    def test_random_play_ends_with_places_for_all(self) -> None:
        """Partners share a place. It may count the seats or the sides that did better."""
        for match in self._positions(over=True):
            places, by_side = list(match.state.places()), list(match.places())
            by_seat = [1 + sum(other < place for other in places) for place in places]
            sound = places == by_seat or (match.ruleset.features.sides and places == by_side)
            assert sound, f"{places} are not places: 1 + the seats ahead"

    @as_failure()
    def test_scores_agree_with_places_and_none_is_worse_than_a_forfeit(self) -> None:
        for match in self._positions(over=True):
            if scores := match.scores():
                ranked = sorted(
                    zip(match.places(), scores, strict=True), key=lambda e: (e[0], -e[1])
                )
                in_order = [score for _, score in ranked] == sorted(scores, reverse=True)
                assert in_order, f"the places {match.places()} go against the scores {scores}"

    @as_failure()
    def test_luck_is_zero_on_average(self) -> None:
        """Only a large bias can show in so few games. The argument for it is yours to make."""
        for ruleset in self._rulesets():
            if ruleset.has_luck:
                rng, lucks = random.Random(0), []
                for _ in range(10 * self.matches):
                    *_, feed = positions(ruleset, self._play(ruleset, 1, rng))
                    lucks.append(feed.match.record().luck or ())
                for seat, luck in enumerate(zip(*lucks, strict=True)):
                    fair = abs(fmean(luck)) <= 4.5 * pstdev(luck) / len(luck) ** 0.5
                    assert fair, f"seat {seat}'s luck is {fmean(luck):g} on average, and not 0"

    def test_move_texts_are_unique_single_lines(self) -> None:
        for match in self._positions(over=False):
            texts = [move.text for move in match.state.moves()]
            assert len(set(texts)) == len(texts), f"two moves share a text: {texts}"
            plain = all(t.isprintable() and t.strip() and not t.isdigit() for t in texts)
            assert plain, f"a move's text must be one line, and not a number: {texts}"

    def test_a_move_that_is_found_by_its_text_is_legal(self) -> None:
        """`State.legal` is asked for the moves of this turn, and of the turns before it."""
        texts: dict[str, None] = {}
        for match in self._positions(over=False):
            moves = match.state.moves()
            texts |= dict.fromkeys(move.text for move in moves)
            for text in list(texts)[-300:]:
                found = match.state.legal(text)
                assert found is None or found == find(moves, text), f"{text!r} is found as {found}"

    def test_a_move_with_an_amount_reads_as_no_other(self) -> None:
        for match in self._positions(over=False):
            moves = match.state.moves()
            for ranged in (move for move in moves if isinstance(move, RangedMove)):
                like = [m.text for m in moves if m.text.rstrip("0123456789") == f"{ranged.text} "]
                assert not like, f"{like} could be taken for {ranged!r} with an amount"

    def test_cards_are_conserved(self) -> None:
        for ruleset, played, _ in self._matches():
            deck = Counter(ruleset.features.deck)
            for match in (feed.match for feed in positions(ruleset, played)):
                for seat in (NOBODY, max(match.to_move, 0)):
                    piles = match.state.view(seat).piles
                    counted = sum(pile.size for pile in piles)
                    assert counted == deck.total(), f"the piles hold {counted} cards: {piles}"
                    extra = Counter(card for pile in piles for card in pile.cards) - deck
                    assert not extra, f"a card is doubled, or is not in the deck: {list(extra)}"
                    assert all(len(pile.cards) <= pile.size for pile in piles), piles

    def test_replays_repeat(self) -> None:
        """All chance must come from the deck, or through `let_chance`."""
        for ruleset, played, _ in self._matches():
            first, second = (list(self._moments(ruleset, played, 0)) for _ in range(2))
            whole = len(first) == sum(len(game.moves) + 1 for game in played)
            assert whole, "the same deals and moves did not give the same game"
            assert first == second, "the same deals and moves gave a seat different bytes"

    def test_a_clone_plays_on_by_itself(self) -> None:
        self._check_copies("a clone", lambda state: state.clone())

    def test_a_deep_copy_plays_on_by_itself(self) -> None:
        self._check_copies("a deep copy", deepcopy)

    def test_a_pickled_state_plays_on_by_itself(self) -> None:
        """Bots that search on several cores send their states to other processes."""
        self._check_copies("a pickled state", _through_pickle)

    def _check_copies(self, name: str, copy: Callable[[State], State]) -> None:
        """A copy must give the same game as its source does, and leave its source alone."""
        for ruleset, played, rng in self._matches():
            stop = rng.randrange(len(played[0].moves) + 1)
            match, other = (
                next(islice(positions(ruleset, played), stop, None)).match for _ in range(2)
            )
            twin = Simulation(ruleset, copy(match.state), b"")
            original = Simulation(ruleset, other.state, b"")
            before = _describe(match.state, ruleset)
            assert _describe(twin.state, ruleset) == before, f"{name} looks different"
            while not original.over:
                assert list(twin.moves()) == list(original.moves()), f"{name} has other moves"
                move = with_amount(self.choose(original.moves(), rng), rng)
                captions = [list(map(self.game.describe, s.play(move))) for s in (twin, original)]
                assert captions[0] == captions[1], f"{name} gives other events"
            same = _describe(twin.state, ruleset) == _describe(original.state, ruleset)
            assert same, f"{name} comes to another end"
            assert _describe(match.state, ruleset) == before, f"playing {name} changed its source"

    def test_a_sample_agrees_with_what_its_seat_has_seen(self) -> None:
        """Its history must be legal, and give the seat the same events, view and moves."""
        for ruleset, played, rng in self._matches() if has_own_sampler(self.game) else ():
            beliefs = [Beliefs(ruleset) for _ in range(ruleset.seats)]
            share = 40 / sum(len(game.moves) for game in played)
            for feed in positions(ruleset, played):
                match = feed.match
                if (seat := match.to_move) != NOBODY:
                    beliefs[seat].see(ReceivedTurn(feed.decoded_turn(), pb.Welcome()))
                    if rng.random() < share or len(match.moves) < 3:
                        _check_sample(match, *beliefs[seat].history(rng))

    def test_a_match_that_the_rules_end_does_end(self) -> None:
        for ruleset in self._rulesets():
            if ruleset.features.ends_matches:
                games = len(self._play(ruleset, LONG_MATCH, random.Random(0)))
                assert games < LONG_MATCH, f"a match was not over after {games:,} games"

    def test_each_end_of_a_number_option_plays_or_is_refused(self) -> None:
        game = self.game
        for option in (each for each in game.options if isinstance(each, NumberOption)):
            assert option.allows(option.default), f"{option.name}'s default is outside its range"
            for value in (option.low, option.high):
                rules = game.rules() | {option.name: value}
                for seats in game.seats_under(rules):
                    try:
                        ruleset = Ruleset.of(game, seats, rules)
                    except BadRules:
                        continue
                    self._play(ruleset, 2, random.Random(0))


def _through_pickle(state: State) -> State:
    try:
        copy: State = pickle.loads(pickle.dumps(state))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise AssertionError(f"the state cannot be pickled: {error}") from None
    return copy


def _describe(state: State, ruleset: Ruleset) -> list[str]:
    """Return what each viewer sees, and the captions of the events that opened the game."""
    views = [repr(state.view(seat)) for seat in range(NOBODY, ruleset.seats)]
    return [*views, *map(ruleset.game.describe, state.opening)]


def _check_sample(match: Match, state: State, moves: Sequence[Move]) -> None:
    seat, sample, events = match.to_move, Simulation(match.ruleset, state, b""), list(state.opening)
    for move in moves:
        try:
            events += sample.play(move.text)
        except ValueError as error:
            raise AssertionError(f"a sample's history is not legal: {error}") from None

    def heard(told: Sequence[Event]) -> list[object]:
        return [(e.kind, e.seat, e.target, e.value, len(e.cards), e.cards_for(seat)) for e in told]

    assert heard(events) == heard(match.events), f"a sample tells seat {seat} other events"
    assert sample.to_move == seat, f"in a sample it is not seat {seat}'s turn"
    views = [list(map(list, each.view(seat))) for each in (sample, match)]
    assert views[0] == views[1], f"a sample gives seat {seat} another view"
    assert list(sample.moves()) == list(match.legal_moves()), (
        f"a sample gives seat {seat} other moves"
    )
