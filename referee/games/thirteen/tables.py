"""Many games of Thirteen for training, as one kernel that deals, plays and observes them.

It writes the very numbers that `referee.learning.observations` would, and a test holds it to that.
"""

from referee.games.thirteen.combinations import SHAPES, TWOS, at_least
from referee.games.thirteen.kernel import (
    DEALT,
    FOR_POINTS,
    HANDS,
    LAST,
    MUST_LEAD,
    NO_TWOS,
    ONES,
    PASSED,
    PILE,
    PLAYED,
    SEATS,
    SIZE,
    TO_MOVE,
    is_chop,
    is_run,
    legal_moves,
    place_of,
    play,
    worth,
)
from referee.integers import Flags, Ints, Reals, any_card, copy, roll


def _first_actions() -> tuple[int, ...]:
    """For each kind and size, return the action that a top card of 3s would have."""
    first, count = [0] * 39, 1
    for kind, size, lowest, highest in SHAPES:
        first[13 * {"run": 1, "chop": 2}.get(kind, 0) + size] = count - lowest
        count += highest - lowest + 1
    return tuple(first)


_FIRST_ACTIONS = _first_actions()


def _action_of(move: int) -> int:
    if not move:
        return 0
    kind = 1 if is_run(move) else 2 if is_chop(move) else 0
    return _FIRST_ACTIONS[13 * kind + move.bit_count()] + move.bit_length() - 1


def _wins_at_once(hand: int) -> bool:
    pairs = at_least(hand, 2)
    low = pairs & NO_TWOS
    in_a_row = low & low >> 4 & low >> 8 & low >> 12 & low >> 16
    has_every_rank = at_least(hand, 1) & NO_TWOS == ONES & NO_TWOS
    return hand >> 4 * TWOS == 15 or has_every_rank or in_a_row > 0 or pairs.bit_count() > 5


def _deal(game: Ints, blank: Ints, dice: Ints) -> None:
    """Deal until no hand wins at once. The last number of the blank game says if any can."""
    is_over = True
    while is_over:
        copy(blank, 0, game, 0, SIZE)
        left, is_over, game[MUST_LEAD] = (1 << 52) - 1, False, 1 << 52
        for seat in range(game[SEATS]):
            hand = 0
            for _ in range(13):
                hand |= any_card(left & ~hand, dice)
            game[HANDS + seat], game[DEALT + seat], left = hand, 13, left ^ hand
            if hand & -hand < game[MUST_LEAD]:
                game[MUST_LEAD], game[TO_MOVE] = hand & -hand, seat
            is_over = is_over or (blank[SIZE] > 0 and _wins_at_once(hand))


def _mark(cards: int, numbers: Reals, start: int) -> None:
    """The numbers are in the order of the usual deck, which begins with the 2s."""
    while cards:
        numbers[start + ((cards & -cards).bit_length() + 3) % 52] = 1
        cards &= cards - 1


def _observe(game: Ints, numbers: Reals, start: int) -> None:
    viewer, seats, pile, played = game[TO_MOVE], game[SEATS], game[PILE], 0
    owners = start + 4 * 52 + seats
    passes, history = owners + seats + 1, owners + 5 * (seats + 1)
    for place in range(seats):
        seat = viewer + place - (seats if viewer + place >= seats else 0)
        numbers[start + 4 * 52 + place] = game[HANDS + seat].bit_count() / 13
        if pile and seat == game[LAST]:
            numbers[owners + place] = 1
        if game[PASSED] >> seat & 1:
            numbers[passes + 2 * place] = numbers[passes + 2 * place + 1] = 1
        _mark(game[PLAYED + seat], numbers, history + 52 * place)
        played |= game[PLAYED + seat]
    _mark(game[HANDS + viewer], numbers, start)
    _mark(pile, numbers, start + 52)
    _mark(played ^ pile, numbers, start + 2 * 52)
    _mark(pile & -pile, numbers, start + 3 * 52)


def _move_for(action: int, game: Ints, legal: Ints, pieces: Ints) -> int:
    """Return the move with the lowest suits, of those that an action stands for."""
    move = 1 << 52
    for index in range(legal_moves(game, legal, pieces) if action else 0):
        if legal[index] < move and _action_of(legal[index]) == action:
            move = legal[index]
    return move if action else 0


def step_thirteen(
    tables: int,
    actions: Ints,
    own_seats: Ints,
    to_move: Ints,
    observations: Reals,
    width: int,
    masks: Flags,
    choices: int,
    rewards: Reals,
    done: Flags,
    dice: Ints,
    games: Ints,
    blank: Ints,
    game: Ints,
    legal: Ints,
    pieces: Ints,
) -> int:
    """Do as the learning package's `Tables.step` says. The last three arrays are room to work."""
    for table in range(tables):
        if actions[table] == -1:
            continue
        copy(games, table * SIZE, game, 0, SIZE)
        has_played, seats = actions[table] >= 0, blank[SEATS]
        if has_played:
            play(game, _move_for(actions[table], game, legal, pieces))
        else:
            game[TO_MOVE] = -1
        while game[TO_MOVE] < 0 or 0 <= own_seats[table] != game[TO_MOVE]:
            if game[TO_MOVE] >= 0:
                play(game, legal[roll(dice, legal_moves(game, legal, pieces))])
                continue
            for seat in range(seats if has_played else 0):
                by_place = (seats + 1 - 2 * place_of(game, seat)) / (seats - 1)
                rewards[table * seats + seat] = worth(game, seat) if game[FOR_POINTS] else by_place
                done[table] = 1
            has_played = False
            _deal(game, blank, dice)
        copy(game, 0, games, table * SIZE, SIZE)
        to_move[table] = game[TO_MOVE]
        _observe(game, observations, table * width)
        for index in range(legal_moves(game, legal, pieces)):
            masks[table * choices + _action_of(legal[index])] = 1
    return 0
