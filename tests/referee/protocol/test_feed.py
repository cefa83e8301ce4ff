import hashlib
import hmac
import json
import random
from collections import Counter

import pytest
from google.protobuf.json_format import MessageToDict
from hypothesis import given
from hypothesis import strategies as st

from croupier.v1 import referee_pb2 as pb
from referee.cards import DECK
from referee.deals import commitment, shuffled
from referee.engine.match import Match, by_side
from referee.engine.records import Fixture
from referee.game import NOBODY, Event, Move, Pile, RangedMove, View
from referee.game import Counter as GameCounter
from referee.games.thirteen import Thirteen
from referee.protocol import wire
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset
from tests.support import ROOT
from tournaments.bots.transports import json_lines as lines

GAME = Thirteen()
SECRET = bytes(range(32))


def table(deal="1", match=1):
    hands = GAME.deal(shuffled(SECRET, deal), 3)
    fixture = Fixture(match, 1, 0, ("a", "b", "c"), "1", SECRET, (hands,))
    return Feed(Match(Ruleset.of(GAME, 3), fixture))


def decode(parts):
    return pb.PlayResponse.FromString(wire.batch(parts)).batch


def test_a_forfeit_is_last_and_the_others_keep_their_order():
    assert by_side((1, 4, 2, 3), range(4), {0}) == (4, 3, 1, 2)
    assert by_side((1, 4, 2, 3), range(4), {0, 2}) == (4, 2, 4, 1)
    assert by_side((1, 1, 1, 4), range(4), {1}) == (1, 4, 1, 3)


def test_the_next_lead_follows_the_play_and_not_the_forfeit():
    played = Match(Ruleset.of(GAME, 2), Fixture.friendly("ab", SECRET, (("3s",), ("4s",))))
    played.forfeit("crash")
    played.play_passively()
    assert played.record().places == (2, 1)
    played.next_game((("9s",), ("3s",)))
    assert (played.state.to_move, played.faults) == (0, [])


def test_joined_bytes_decode_to_the_view_and_to_protobufs_own_json():
    feed, rng = table(), random.Random(1)
    played = feed.match
    options = {"always_print_fields_with_no_presence": True}
    while (seat := played.state.to_move) != NOBODY:
        turn = decode([feed.turn(7)]).turns[0]
        assert (turn.id, turn.seat, turn.seats, turn.game) == (7, seat, 3, "thirteen")
        piles = [(pile.name, pile.owner, pile.size, tuple(pile.cards)) for pile in turn.piles]
        assert piles == played.state.view(seat).piles
        assert [Move(m.text, tuple(m.cards), m.kind) for m in turn.moves] == played.state.moves()
        unasked = {"history": [], "refusal": ""}
        assert json.loads(lines.turn_line(turn)) | unasked == MessageToDict(turn, **options)
        played.play(rng.choice(feed.encoder.offered))
    feed.finish_game()
    end = decode(feed.game_ends(0, closing=True)).ends[0]
    assert end.last and json.loads(lines.end_line(end)) == {"end": MessageToDict(end, **options)}


def test_a_seat_hears_each_event_once_and_a_new_process_hears_them_all_again():
    feed, heard = table(), []
    played = feed.match
    while played.state.to_move != NOBODY:
        if played.state.to_move == 1:
            heard += decode([feed.turn(1)]).turns[0].events
        played.play_passively()
    feed.finish_game()
    heard += decode(feed.game_ends(1)).ends[0].events
    assert [event.kind for event in heard] == [event.kind for event in played.events]
    assert not feed.game_ends(1)
    feed.rewind(1)
    assert list(decode(feed.game_ends(1)).ends[0].events) == heard


def test_ids_and_seeds_do_not_depend_on_the_deal_or_link_tables():
    def first_turn(feed):
        played = feed.match
        played.to_move = played.state.to_move = 0
        played.state._must_lead = 0
        return decode([feed.turn(1)]).turns[0]

    one, other_deal, other_match = map(first_turn, (table(), table("2"), table(match=2)))
    assert (one.table, one.seed) == (other_deal.table, other_deal.seed)
    assert one.table != other_match.table
    assert len(set(table().encoder._table_ids)) == 3


def test_the_shuffle_is_what_the_manual_says_and_matches_its_test_vector():
    blocks = (hmac.new(SECRET, f"deal/1/1/{n}".encode(), hashlib.sha256) for n in range(9))
    stream = iter(b"".join(block.digest() for block in blocks))
    deck = [rank + suit for rank in "23456789TJQKA" for suit in "scdh"]
    for n in range(52, 1, -1):
        pick = next(byte for byte in stream if byte < 256 // n * n) % n
        deck[n - 1], deck[pick] = deck[pick], deck[n - 1]
    assert list(shuffled(SECRET, "deal/1/1")) == deck
    manual = " ".join((ROOT / "docs/internals/fairness.md").read_text().split())
    assert " ".join(deck) in manual and commitment(SECRET) in manual


def test_the_shuffle_favours_no_card_in_any_position():
    decks = 5200
    seen = Counter(pair for n in range(decks) for pair in enumerate(shuffled(SECRET, str(n))))
    chi_square = sum((seen[place, card] - 100) ** 2 / 100 for place in range(52) for card in DECK)
    assert 2400 < chi_square < 2900  # Its mean is 2,652 and its deviation 73.


@pytest.mark.parametrize("size", [256, 257, 312, 70_000])
def test_the_shuffle_takes_any_number_of_cards(size):
    cards = tuple(map(str, range(size)))
    deck = shuffled(SECRET, "large", cards)
    assert deck != cards and sorted(deck) == sorted(cards)


def test_the_shuffle_of_a_large_deck_favours_no_card():
    cards = tuple(map(str, range(300)))
    last = Counter(shuffled(SECRET, str(n), cards)[-1] for n in range(3000))
    assert 230 < sum((last[card] - 10) ** 2 / 10 for card in cards) < 380  # 299, give or take 24.


@pytest.mark.parametrize("seen_by", [(), (1,), (1, NOBODY), (NOBODY,), (0, 2, 7)])
def test_an_events_cards_go_only_to_those_it_names(seen_by):
    (told,) = wire.events([Event("peek", 1, ("As", "Kd"), seen_by=seen_by)], 3)
    for seat in (0, 1, 2, NOBODY):
        (heard,) = pb.Turn.FromString(told[seat]).events
        assert (heard.size, list(heard.cards)) == (2, ["As", "Kd"] * (seat in seen_by))


@given(st.integers(-(2**31), 2**31 - 1) | st.integers(0, 2**22), st.integers(0, 2**22))
def test_any_amount_is_encoded_as_protobuf_would_encode_it(value, least):
    view = View([Pile("hand", 0, 2, ("As", "Td")), Pile("won", 1, 2, ("As", "é 7"))])
    view = view._replace(counters=[GameCounter("pot", -1, value)])
    event = wire.events([Event("bet", 0, value=value)], 2)[0][0]
    encoded = wire.turn(1, 1, b"", [event], view, [RangedMove("raise", least, 2 * least)])
    assert pb.Batch.FromString(encoded).turns[0] == pb.Turn(
        id=1,
        seed=1,
        events=[pb.Event(kind="bet", seat=0, target=-1, value=value)],
        piles=[pb.Pile(**pile._asdict()) for pile in view.piles],
        counters=[pb.Counter(name="pot", owner=-1, value=value)],
        moves=[pb.Move(text="raise", range=pb.Range(least=least, most=2 * least))],
    )
