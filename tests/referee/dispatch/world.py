"""A dispatcher among make-believe processes, which do as a test says, on its own time."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from math import inf

from croupier.v1 import referee_pb2 as pb
from referee.deals import derive
from referee.dispatch import events, orders
from referee.dispatch.bot_status import Trouble, Wishes
from referee.dispatch.clock import Usage
from referee.dispatch.dispatcher import Dispatcher
from referee.dispatch.settings import TableSettings
from referee.engine.records import Notice
from referee.game import NOBODY, Game, Move, State, View
from referee.ruleset import Ruleset
from tournaments.schedules.blocks import rotations

CRASH = Trouble("crash", "it fell over")


class TwiceRoundState(State):
    def __init__(self, seats):
        self.to_move, self.chosen, self.seats = 0, [], seats

    def moves(self):
        return [Move("low"), Move("high")]

    def play(self, move):
        self.chosen.append(move.text)
        self.to_move = (
            len(self.chosen) % self.seats if len(self.chosen) < 2 * self.seats else NOBODY
        )
        return []

    def view(self, seat):
        return View([])

    def places(self):
        return range(1, self.seats + 1)


class TwiceRound(Game):
    name, summary, seats = "twice-round", "", range(2, 5)

    def deal(self, deck, seats):
        return [deck[seat : seat + 1] for seat in range(seats)]

    def start(self, hands, rules, previous):
        return TwiceRoundState(len(hands))


def answering(*answers):
    return pb.PlayRequest(answers=pb.Answers(answers=answers)).SerializeToString()


def schedule(groups, duplicate=True, sides=()):
    numbered = enumerate(groups, 1)
    return [f for n, group in numbered for f in rotations(n, group, b"s", duplicate, (), sides)]


@dataclass
class Process:
    number: int
    bot: str
    joined: bool = False
    dropped: Trouble | None = None
    silent: bool = False
    ends: int = 0
    """How many it has been sent with its open turns."""
    turns: list = field(default_factory=list)
    tables_by_deal: dict = field(default_factory=dict)


class World:
    """It checks, as the orders come, what must hold whatever happens."""

    answer = 1
    usage = Usage
    may_meet_a_deal_twice = False

    def choose(self, turn):
        return self.answer

    def after_event(self):
        pass

    def __init__(
        self,
        fixtures,
        capacity,
        games=2,
        guests=(),
        game=None,
        poison=None,
        singles=(),
        times=(0.2, 0.4),
        warm_up=False,
        wishes=None,
        **settings,
    ):
        """Unless they are to `warm_up`, its processes answer their warm-up turns in no time."""
        seats = len(fixtures[0].bots)
        self.dispatcher = Dispatcher(
            TableSettings(Ruleset.of(game or TwiceRound(), seats), games, *times, **settings),
            capacity,
        )
        self.capacity, self.poison, self.guests = capacity, poison, guests
        self.warm_up, self.wishes = warm_up, defaultdict(Wishes, wishes or {})
        self.now, self.guest_numbers = 0.0, count(-1, -1)
        self.fixtures, self.unseated = fixtures, list(fixtures)
        self.deals = {
            derive(f.secret, f"table/{f.match}/{seat}")[:8].hex(): f.deal
            for f in fixtures
            for seat in range(seats)
        }
        self.ends_sent = []
        self.processes, self.records, self.closed = {}, [], []
        self.charged, self.starts, self.largest_batch = Counter(), Counter(), 0
        for bot in sorted({bot for fixture in fixtures for bot in fixture.bots}):
            self.tell(events.Enter(bot, bot in guests, bot in singles))

    def tell(self, event):
        replies = [self._obey(order) for order in self.dispatcher.handle(event, self.now)]
        local = [p for p in self.processes.values() if p.number > 0 and not p.dropped]
        thinking = [p for p in local if p.turns and not self.wishes[p.bot].concurrency]
        assert len(thinking) + sum(not p.joined for p in local) <= self.capacity.jobs
        for bot, wishes in self.wishes.items():
            assert self.open_turns(bot) <= (wishes.concurrency or inf)
        assert len(local) <= self.capacity.processes
        self.after_event()
        for reply in filter(None, replies):
            self.tell(reply)

    def _obey(self, order):
        match order:
            case orders.Start(number, bot):
                self.processes[number] = Process(number, bot)
                self.starts[bot] += 1
            case orders.Send(number, message):
                batch = pb.PlayResponse.FromString(message).batch
                if not any(turn.table.startswith("warm-up") for turn in batch.turns):
                    self._deliver(self.processes[number], batch)
                elif self.warm_up:
                    self.processes[number].turns += batch.turns
                else:
                    answers = [pb.Answer(turn=turn.id, move=0) for turn in batch.turns]
                    return events.Heard(number, answering(*answers), self.now)
            case orders.Measure(number):
                return events.Measured(number, self.usage())
            case orders.Drop(number, trouble):
                assert not self.processes[number].dropped, "it was dropped twice"
                self.processes[number].dropped = trouble
            case orders.Release(number, last_words):
                if last_words:
                    self._obey(last_words)
                released = self.processes.pop(number)
                assert not released.turns or self.wishes[released.bot].concurrency
            case orders.Closed():
                self.closed.append(order)
            case orders.GameEnded(_, record):
                self.records.append(record)
            case Notice(bot, "fault"):
                self.charged[bot] += 1
        return None

    def _deliver(self, process, batch):
        assert process.joined and not process.dropped
        assert self.wishes[process.bot].concurrency or not (process.turns and batch.turns)
        for told in (*batch.ends, *batch.turns):
            if told.table not in self.deals:  # After a time-out, a seat has a new id.
                assert self.wishes[process.bot].concurrency
                continue
            first = process.tables_by_deal.setdefault(self.deals[told.table], told.table)
            assert first == told.table or self.may_meet_a_deal_twice, "a process met a deal twice"
        process.turns += batch.turns
        process.ends = len(batch.ends)
        self.ends_sent += batch.ends
        self.largest_batch = max(self.largest_batch, len(batch.turns))

    def open_turns(self, bot):
        return sum(len(p.turns) for p in self.processes.values() if p.bot == bot and not p.dropped)

    # What can happen.

    def seat(self):
        while self.unseated and self.dispatcher.has_room():
            self.tell(events.Open(self.unseated.pop(0)))

    def tick(self):
        self.now += self.dispatcher.next_tick()
        self.tell(events.Tick())

    def arrive(self, guest):
        """As the ladder does, give a guest who comes back a clean record."""
        number = next(self.guest_numbers)
        self.processes[number] = Process(number, guest, joined=True)
        self.tell(events.Joined(number, guest))
        self.tell(events.Enter(guest, True))

    def behave(self, process, answers=1000):
        """Its next proper step."""
        if process.dropped:
            del self.processes[process.number]
            self.tell(events.Ended(process.number, process.dropped))
        elif process.silent:
            pass
        elif not process.joined:
            process.joined = True
            self.tell(events.Joined(process.number, process.bot, self.wishes[process.bot]))
        elif turns := process.turns[:answers]:
            if self.poison and any(self.poison(process.bot, turn) for turn in turns):
                return self.crash(process)  # The answers that it had ready are lost with it.
            del process.turns[:answers]
            self.say(process, [pb.Answer(turn=turn.id, move=self.choose(turn)) for turn in turns])
        return None

    def say(self, process, answers):
        self.tell(events.Heard(process.number, answering(*answers), self.now))

    def crash(self, process, trouble=CRASH):
        self.tell(events.Broke(process.number, trouble))

    def cheat(self, process):
        self.say(process, [pb.Answer(turn=process.turns[-1].id if process.turns else 7, move=9)])

    def hang(self, process):
        process.silent = True

    def wait(self):
        """Time passes, and every process that is able to keeps up."""
        for process in list(self.processes.values()):
            if process.number in self.processes:
                self.behave(process)
        self.tick()

    def finish(self):
        for _ in range(3000):
            self.seat()
            if len(self.closed) == len(self.fixtures):
                assert {id(each.fixture) for each in self.closed} == set(map(id, self.fixtures))
                return self
            self.wait()
        raise AssertionError(f"stuck, with {len(self.closed)} of {len(self.fixtures)} matches over")

    def faults(self):
        """Those that were not simply for being on the bench."""
        return [(r, f) for r in self.records for f in r.faults if not f.from_bench]
