"""The interface that every game implements.

Rules are pure: no I/O, clock, randomness or protobuf. The values here are named tuples, because
the referee hashes several of them on every move to find their encoded form.
"""

import pickle
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple, Protocol, Self, TypeAlias, TypeVar

from referee.cards import DECK, Card, Cards, Hands, parse_card
from referee.chance import Chance
from referee.errors import Misdeal
from referee.options import NumberOption, Option, Rules, TextOption, Value

__all__ = [
    "CHANCE",
    "HIDDEN",
    "NOBODY",
    "Arrangement",
    "Chance",
    "Counter",
    "Encoding",
    "Event",
    "Features",
    "Finished",
    "Game",
    "Move",
    "NumberOption",
    "Option",
    "Pile",
    "Position",
    "RandomSource",
    "RangedMove",
    "Rules",
    "Scoring",
    "Seen",
    "SimultaneousState",
    "Situation",
    "State",
    "TextOption",
    "View",
]

NOBODY = -1
CHANCE = -3
"""This stands in place of a seat to move when the game waits for `State.let_chance`."""
MAX_AMOUNT = 2**31 - 1


class Move(NamedTuple):
    """A legal move. Its text is unique within a turn and fits on one line."""

    text: str
    cards: Cards = ()
    kind: str = ""
    amount: int = 0
    """What was chosen for a `RangedMove`."""
    bounds: tuple[int, int] | None = None
    """The least and the most that a `RangedMove` allows."""


class RangedMove(Move):
    """A move that needs an amount. `State.play` gets it with the amount chosen, as `raise 250`."""

    __slots__ = ()
    bounds: tuple[int, int]

    def __new__(cls, text: str, least: int, most: int, cards: Cards = (), kind: str = "") -> Self:
        return tuple.__new__(cls, (text, cards, kind, 0, (least, most)))

    def __getnewargs__(self) -> tuple[str, int, int, Cards, str]:
        return self.text, self.least, self.most, self.cards, self.kind

    @property
    def least(self) -> int:
        return self.bounds[0]

    @property
    def most(self) -> int:
        return self.bounds[1]

    def at(self, amount: int) -> Move:
        """Return the move with its amount chosen."""
        return Move(f"{self.text} {amount}", self.cards, self.kind, amount)

    def __repr__(self) -> str:
        return f"RangedMove({self.text!r}, {self.least}, {self.most})"


_AMOUNT = re.compile(" (0|[1-9][0-9]{0,9})")


def find(moves: Sequence[Move], text: str) -> Move | None:
    """Return the legal move that is recorded as this text, with any amount that the text has."""
    for move in moves:
        if not isinstance(move, RangedMove):
            if move.text == text:
                return move
        elif text.startswith(move.text) and (found := _AMOUNT.fullmatch(text, len(move.text))):
            return move.at(int(found[1])) if move.least <= int(found[1]) <= move.most else None
    return None


class _Unset(int):
    """A 0 that was not given. Bots are sent 0, and a caption leaves it out."""

    def __reduce__(self) -> str:
        """Every copy is `NO_VALUE` itself, since it is recognised by its identity."""
        return "NO_VALUE"


NO_VALUE: int = _Unset()
HIDDEN: Card = "?"
"""This stands in an event for a card that the reader may not see."""


class Event(NamedTuple):
    """Something that happened. All seats hear of it, but its cards are hidden by default."""

    kind: str
    seat: int = NOBODY
    cards: Cards = ()
    target: int = NOBODY
    value: int = NO_VALUE
    public: bool = False
    seen_by: tuple[int, ...] = ()

    def cards_for(self, seat: int) -> Cards:
        """Return the cards that a seat may see. `NOBODY` is a spectator."""
        return self.cards if self.public or seat in self.seen_by else ()

    @property
    def cards_text(self) -> str:
        """The cards as a caption gives them, or how many there are if they are hidden."""
        if HIDDEN not in self.cards:
            return " ".join(self.cards)
        return "a card" if len(self.cards) == 1 else f"{len(self.cards)} cards"


class Pile(NamedTuple):
    """Cards in one place. `cards` holds only those that the viewer can see."""

    name: str
    owner: int
    size: int
    cards: Cards = ()


class Counter(NamedTuple):
    name: str
    owner: int
    value: int


class View(NamedTuple):
    """What one viewer knows of the table. Every card of the deck is counted in one pile."""

    piles: Sequence[Pile]
    counters: Sequence[Counter] = ()


@dataclass(frozen=True)
class Scoring:
    """How a game is scored. More is always better."""

    worst: float | Sequence[float]
    """No seat can score less in a game, and a forfeit scores this. It may be given by seat."""
    unit: str = "points"
    ranks: bool = True
    """Whether the standings go by scores, and not by places, unless `rank_by` says otherwise."""
    lead: float | None = None
    """A lead that `compare` should find. The default is a small part of the scores' spread."""
    swing: float | None = None
    """A loss that a bot might make once in a long while. The default is `worst`."""
    rate: tuple[str, float] | None = None
    """How people speak of a mean score, and what it is multiplied by for that."""
    luck: bool = False
    """Whether the game measures luck. If so, `State.luck` is called."""


@dataclass(frozen=True)
class Features:
    """What a game has under some rules, beyond one deck of 52 and a place for each seat."""

    deck: Cards = DECK
    """It may hold a card twice. A card is a short name, such as `Ts`, `Guard` or `red 7`."""
    sides: Sequence[int] = ()
    """Each seat's side, numbered from 0 in order of first appearance. One bot plays a side."""
    scoring: Scoring | None = None
    """How the game is scored, if it is. `State.scores` is then called."""
    ends_matches: bool = False
    """Whether the rules end a match. If so, `State.ends_match` is called.

    The number of games is then only a cap.
    """
    text: bool = False
    """Whether the game is told in words. If so, `State.text` is called."""


@dataclass(frozen=True)
class Situation:
    """A corner of the rules that chance seldom reaches, for `croupier check` to put a bot in."""

    name: str
    seat: int
    """The bot's."""
    deals: tuple[str, str]
    """A match of two games, as lines of a deals file. The bot plays the second."""
    opening: tuple[str, ...] = ()
    """How the first game begins. It goes on with the most passive moves."""


class Position(NamedTuple):
    """What someone has asked to see a bot play."""

    hand: Cards
    pile: Cards = ()
    after: tuple[str, ...] = ()
    """The texts of any moves that come just before, such as bets or bids."""


class Arrangement(NamedTuple):
    """A game that has just begun, and the texts of the moves that lead from it to a position."""

    state: "State"
    moves: Sequence[str]
    number: int = 1
    """The game's number in its match."""


class Finished(NamedTuple):
    """A stored game, to be written in one of its game's own formats."""

    match: int
    number: int
    bots: Sequence[str]
    hands: Hands
    moves: Sequence[str]
    forfeits: Sequence[int]
    """The seats that faulted."""
    scores: Sequence[float] = ()
    """The scores as they count in the standings, with the penalty for any forfeit."""


class Seen(NamedTuple):
    """All that one seat has been told, up to its turn. A hidden card in an event is `HIDDEN`."""

    seat: int
    seats: int
    number: int
    """The game's number in its match, from 1."""
    events: Sequence[Event]
    view: View
    previous: Sequence[Event]
    """As much of the game before as the seat has heard."""

    def counter(self, name: str, owner: int) -> int:
        return next((c.value for c in self.view.counters if c[:2] == (name, owner)), 0)


@dataclass(frozen=True)
class Encoding:
    """The game as numbers, for learning. An owner is counted leftwards from the viewer."""

    actions: Sequence[str]
    """Every name that `Game.actions` can give."""
    piles: Sequence[tuple[str, int | None]]
    """Each has a number for every card. An owner of None is anyone, or nobody."""
    counters: Mapping[str, float] = field(default_factory=dict)
    """Each has a number for every seat and for nobody: its value, over this."""
    sizes: Sequence[tuple[str, int | None]] = ()
    """More piles, each with a number for how many cards it holds."""
    words: int = 0
    """How many numbers stand for the words, in a game that is told in them."""


class RandomSource(Protocol):
    """A source of random choices, such as a `random.Random`."""

    def random(self) -> float: ...


_S = TypeVar("_S")
Played: TypeAlias = tuple[_S, Chance, Sequence[str], Mapping[int, Mapping[str, float]]]


class State(ABC):
    """One game in progress."""

    to_move: int
    """The seat to ask, or `CHANCE`, or `NOBODY` once the game is over."""

    opening: Sequence[Event] = ()
    """What happened before the first move."""

    def __init_subclass__(cls) -> None:
        # A variant that changes the moves or the luck must not inherit a shortcut to the old ones.
        if "moves" in vars(cls) and "legal" not in vars(cls):
            cls.legal = State.legal  # type: ignore[method-assign]
        if "luck" in vars(cls) and "luck_of_many" not in vars(cls):
            cls.luck_of_many = vars(State)["luck_of_many"]  # type: ignore[method-assign]
        if vars(cls).keys() & {"luck", "luck_of_many"} and "luck_with_draws" not in vars(cls):
            cls.luck_with_draws = vars(State)["luck_with_draws"]  # type: ignore[method-assign]

    @abstractmethod
    def moves(self) -> Sequence[Move]:
        """Return the legal moves, the most passive first."""

    @abstractmethod
    def play(self, move: Move) -> Sequence[Event]:
        """Play one of `moves()` and say what happened."""

    @abstractmethod
    def view(self, seat: int) -> View:
        """Build up what a seat may know. `NOBODY` is a spectator."""

    def places(self) -> Sequence[int]:
        """Return each seat's place in the finished game. 1 is best; tied seats share a place."""
        if (scores := self.scores()) is None:
            raise Misdeal("its state has neither `places` nor `scores`")
        return [1 + sum(other > score for other in scores) for score in scores]

    def scores(self) -> Sequence[float] | None:
        """Return each seat's score in the finished game. Partners have the same."""
        return None

    def luck(self, chance: Chance) -> Sequence[float]:
        """Return how much of each seat's score in the finished game was luck.

        Whatever the bots do, its mean must be zero. So add up, over chance events, a fixed value of
        what came less its mean over what could have come. `chance` can sample that mean.
        """
        raise Misdeal("its scoring has `luck`, but its state has none")

    @classmethod
    def luck_of_many(cls, games: Sequence[tuple[Self, Chance]]) -> Sequence[Sequence[float]]:
        """Return the `luck` of several finished games. Write it if they are quicker together."""
        return [state.luck(chance) for state, chance in games]

    @classmethod
    def luck_with_draws(cls, games: Sequence[Played[Self]]) -> Sequence[Sequence[float]]:
        """Like `luck_of_many`, but also count the luck of the moves that were drawn from a mix.

        Each game is its state, its chance, its moves' texts, and the mixes by their moves' indexes.
        """
        return cls.luck_of_many([game[:2] for game in games])

    def legal(self, text: str) -> Move | None:
        """Return the move with this text, if that is quicker to find than by listing `moves`.

        Return None to have them listed after all.
        """
        return None

    def clone(self) -> Self:
        """Return a copy that can be played on. Searching bots make many, so a quick one pays."""
        try:
            twin: Self = pickle.loads(pickle.dumps(self, -1))  # It is several times as quick.
        except (pickle.PicklingError, AttributeError, TypeError):
            return deepcopy(self)
        return twin

    def copy_with(self, *lists: str) -> Self:
        """Return a copy for `clone`, where play changes nothing in place but the named lists."""
        twin = object.__new__(type(self))
        twin.__dict__ = values = self.__dict__.copy()
        for name in lists:
            values[name] = values[name].copy()
        return twin

    def let_chance(self, chance: Chance) -> Sequence[Event]:
        """Shuffle or pick, while `to_move` is `CHANCE`, and say what happened."""
        raise Misdeal("`to_move` is CHANCE, but its state has no `let_chance`")

    def ends_match(self) -> bool:
        """Say whether the rules make this finished game the last of its match."""
        return False

    def text(self, seat: int) -> str:
        """Return what a seat may know, in words. `NOBODY` is a spectator."""
        return ""


class SimultaneousState(State):
    """A game in which several seats choose at once, as in a sealed bid or a draft.

    The choices are kept from your code until all are in, so that no view can give one away.
    """

    choosers: Sequence[int]
    """The seats that choose now. It may be one seat, or `[CHANCE]`. It is empty at the end."""
    _sealed: tuple[Move, ...] = ()

    @abstractmethod
    def choices(self, seat: int) -> Sequence[Move]:
        """Return the legal moves of one of the `choosers`, the most passive first."""

    @abstractmethod
    def reveal(self, chosen: Mapping[int, Move]) -> Sequence[Event]:
        """Play every chooser's move, set the next `choosers`, and say what happened."""

    def still_to_choose(self) -> Sequence[int]:
        return self.choosers[len(self._sealed) :]

    @property
    def to_move(self) -> int:  # type: ignore[override]
        """A record lists the choices one after another, in the order of `choosers`."""
        return next(iter(self.still_to_choose()), NOBODY)

    def moves(self) -> Sequence[Move]:
        return self.choices(self.to_move)

    def play(self, move: Move) -> Sequence[Event]:
        self._sealed += (move,)
        if self.still_to_choose():
            return ()
        chosen, self._sealed = dict(zip(self.choosers, self._sealed, strict=True)), ()
        return self.reveal(chosen)


_VERBS = {"deal": "is dealt", "pass": "passes", "play": "plays"}


class Game(ABC):
    """A set of rules. Register a subclass under the entry point group `croupier.games`."""

    name: str
    summary: str
    seats: range
    usual_seats: int | None = None
    """The default number of seats. Without it, the default is as near four as can be."""
    games: int = 1
    """The default length of a match."""
    max_moves: int = 100_000
    """A game that is not over after this many moves stops the run, as a fault of the rules."""
    stocks: int = 0
    """How many further lists of cards `deal` gives after the seats' hands, such as a draw pile."""
    options: Sequence[Option] = ()
    later_options: Sequence[str] = ()
    """The names of options that its first release lacked.

    At its default, such an option is not stored or hashed, so a seed keeps its fingerprint.
    """
    presets: Mapping[str, Rules] = MappingProxyType({})
    """Named sets of options. The first is the default."""
    preset_seats: Mapping[str, int] = MappingProxyType({})
    """The default number of seats for each preset that has its own."""
    guide: str = ""
    """The rules in a few plain paragraphs, for a contest's site."""
    formats: Sequence[str] = ()
    """What `write` can give, for `croupier export --format`."""
    refusal: str = ""
    """Why it may not be played, if it may not. Games of it that were stored can still be read."""
    plays_like: str = ""
    """The built-in game whose house bots can play it. A variant inherits this."""
    source_hash: str = ""
    """The SHA-256 of its file, if it came from one. Croupier sets this."""
    fragile: bool = False
    """Whether bad options can abort the process, so that they are first tried in another."""
    has_decisions: bool = True
    """Set it to False if every move is forced. A bot then gains nothing by knowing a deal."""

    def __init_subclass__(cls) -> None:
        # A variant must say so itself, since its own rules may bring a choice.
        cls.has_decisions = vars(cls).get("has_decisions", True)

    def features(self, rules: Rules, seats: int) -> Features:
        """Raise `ValueError`, saying why, if the game cannot be played so."""
        return Features()

    def seats_under(self, rules: Rules) -> range:
        return self.seats

    def deal(self, deck: Cards, seats: int) -> Hands:
        """Give each seat its cards from a shuffled deck."""
        raise Misdeal("it has neither `deal` nor `deal_under`")

    def deal_under(self, rules: Rules, deck: Cards, seats: int) -> Hands:
        """Write this in place of `deal` if the deal depends on an option."""
        return self.deal(deck, seats)

    @abstractmethod
    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        """Begin a game. `previous` is the finished game before it in the match."""

    def start_numbered(self, hands: Hands, rules: Rules, number: int) -> State | None:
        """Begin a match's game by its number, from 1, if nothing else carries over to it.

        With this, a late game of a long match can be shown without playing the earlier ones, and
        stateless bots can play many games of one match at once.
        """
        return None

    def parse_deal(self, hands: Sequence[str]) -> Hands:
        """Read the hands on one line of a deals file, or raise `ValueError`."""
        return tuple(tuple(parse_card(word) for word in hand.split()) for hand in hands)

    def describe(self, event: Event) -> str:
        """Return an event's caption. Wherever it says `seat N`, the reader sees that bot's name."""
        verb = _VERBS.get(event.kind)
        words = (
            "" if event.seat == NOBODY else f"seat {event.seat}{'' if verb else ':'}",
            verb or event.kind,
            event.cards_text,
            "" if event.target == NOBODY else f"to seat {event.target}",
            "" if event.value is NO_VALUE else f"({event.value})",
        )
        return " ".join(filter(None, words))

    def describe_counter(self, counter: Counter) -> str:
        """Return a counter's label on the drawn table."""
        return f"{counter.name} {counter.value}"

    def situations(self, rules: Rules, seats: int) -> Sequence[Situation]:
        return ()

    def imagine(
        self, rules: Rules, seen: Seen, rng: RandomSource
    ) -> tuple[State, Sequence[Move]] | None:
        """Return a random opening state, and the moves from it, that agree with all that a seat has
        seen.

        It may give None now and then, to be asked again. Bots can search without this, but more
        slowly.
        """
        raise NotImplementedError

    def arrange(
        self, rules: Rules, seats: int, position: Position, rng: RandomSource
    ) -> Arrangement:
        """Make up a game in which the seat to move has a chosen hand and pile, for `croupier ask`.

        Raise `ValueError`, saying why, if there can be none.
        """
        raise NotImplementedError

    def encoding(self, rules: Rules, seats: int) -> Encoding:
        """Describe the game as numbers, for `referee.learning`, in place of the default."""
        raise NotImplementedError

    def actions(self, view: View, moves: Sequence[Move]) -> Mapping[str, Move]:
        """Return what a learning bot chooses among: the legal moves or some of them, by lasting
        names.
        """
        return {move.text: move for move in moves}

    def write(self, form: str, rules: Rules, games: Iterable[Finished]) -> Iterator[str]:
        """Yield the lines of these games in one of `formats`.

        Raise `ValueError`, saying why, if the format cannot hold these rules.
        """
        raise Misdeal("it lists `formats`, but has no `write`")

    def rules(self, preset: str | None = None) -> dict[str, Value]:
        """Return every option's value under a preset."""
        chosen = self.presets[preset] if preset else next(iter(self.presets.values()), {})
        return {option.name: option.default for option in self.options} | dict(chosen)


MAX_CARD = 24
"""The most characters in a card's name."""
SOUND_CARDS: set[Card] = set(DECK)
"""Those that `check_cards` has passed."""


def check_cards(cards: Iterable[Card]) -> None:
    """Raise `Misdeal` unless each card is a short name on one line."""
    for card in cards:
        if card not in SOUND_CARDS:
            is_plain = isinstance(card, str) and card.isprintable() and "/" not in card
            if not is_plain or card != " ".join(card.split())[:MAX_CARD] or card in ("", HIDDEN):
                raise Misdeal(
                    f"{card!r:.40} is not a card: give it a name of up to {MAX_CARD} characters, "
                    "such as Ts or 'red 7', with no / and no spare spaces"
                )
            SOUND_CARDS.add(card)
