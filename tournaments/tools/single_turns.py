"""Puts one turn to a bot: a recorded one, or one that was chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

from croupier.v1 import referee_pb2 as pb
from referee.dispatch.settings import Capacity
from referee.dispatch.table import Rehearsal
from referee.engine.records import Fixture, Notice, Output
from referee.protocol.encoder import Extras
from referee.protocol.feed import Feed, FixedTurn
from tournaments.bots.preparing import prepare_all
from tournaments.execution.sessions import Answers, Debugged, bot_session, wait_for_author
from tournaments.execution.trials import practice_fixture
from tournaments.model import text
from tournaments.model.bots import Bot, RemoteBot
from tournaments.model.errors import Failure, InputError
from tournaments.model.output import last_lines
from tournaments.model.setup import Setup
from tournaments.records.replaying import Excerpt, steps

Say: TypeAlias = Callable[[str], None]


@dataclass(frozen=True)
class Question:
    """A turn to ask, and the match that leads up to it."""

    setup: Setup
    title: str
    turn: pb.Turn
    words: str
    """The turn's text, for a bot that asks for that."""
    fixture: Fixture
    move: int = 0
    """The index of the turn's move, in the fixture's last stored game."""
    recorded: str = ""
    """The move that was played, unless the turn was chosen."""

    @classmethod
    def of(cls, excerpt: Excerpt, move: int) -> Self:
        turn, last = turn_at(excerpt, move), excerpt.last
        title = f"Seat {turn.seat} in {last.name}, move {move}"
        words = turn_at(excerpt, move, in_words=True).text
        return cls(
            excerpt.setup, title, turn, words, excerpt.as_fixture(), move - 1, last.moves[move - 1]
        )

    @classmethod
    def chosen(cls, setup: Setup, turn: pb.Turn, words: str) -> Self:
        title = f"Seat {turn.seat} of {turn.seats}, in {setup.game}"
        return cls(setup, title, turn, words, practice_fixture("", setup.seats))


def turn_at(excerpt: Excerpt, move: int, in_words: bool = False) -> pb.Turn:
    """Return what the seat was sent for one move (from 1) of the excerpt's last game.

    The turn has its history, so that it can be asked on its own.
    """
    records, last = excerpt.records, excerpt.last
    if not 1 <= move <= len(last.moves):
        raise InputError(f"{last.name} has moves 1 to {len(last.moves)}, and no move {move}")
    match, seat, turn_id = excerpt.at_first_game(), last.movers[move - 1], 0
    feed = Feed(match)
    for record in records:
        if record.number > 1:
            feed.finish_game()
            match.next_game()
        for index, _ in enumerate(steps(match, record), 1):
            is_wanted = record is last and index == move
            if is_wanted or (match.to_move == seat and seat not in match.forfeited):
                turn_id += 1
                turn = feed.decoded_turn(turn_id, extras=Extras(is_wanted and in_words, is_wanted))
            if is_wanted:
                break
    return turn


def turn_text(turn: pb.Turn) -> str:
    piles = [f"{pile.name}: {' '.join(pile.cards)}" for pile in turn.piles if pile.cards]
    moves = [
        f"{m.text} {m.range.least} to {m.range.most}" if m.HasField("range") else m.text
        for m in turn.moves
    ]
    sizes = [pile.size for pile in turn.piles if pile.name == "hand"]
    table = [f"cards held: {' '.join(map(str, sizes))}"] * (len(set(sizes)) > 1)
    if counters := [c for c in turn.counters if c.value or c.name == "bid"]:
        table.append(
            ", ".join(f"{c.name}{f'[{c.owner}]' * (c.owner >= 0)} {c.value}" for c in counters)
        )
    return "\n".join(
        [*turn.text.strip("\n").splitlines(), *piles, *table, "moves: " + ", ".join(moves)]
    )


async def ask(bot: Bot, question: Question, wait: bool, say: Say) -> Answers:
    """Return the move that the bot chooses. With `wait`, its author starts it by hand."""
    setup, rehearsal = (
        question.setup,
        Rehearsal(0, [FixedTurn(question.turn, lambda: question.words)]),
    )
    fixture = practice_fixture("", setup.seats)
    if (
        question.recorded and not bot.is_paid
    ):  # A model keeps no memory, so it is asked nothing else.
        fixture, rehearsal = question.fixture, Rehearsal(question.move)
    (bot,) = await prepare_all(setup, [bot], say)
    news: list[Notice | Output] = []
    entered = RemoteBot(bot.name) if wait else bot
    async with bot_session(setup, [entered], Capacity(jobs=1, processes=1), news.append) as session:
        if wait:
            await wait_for_author(session.executor, Debugged.of(bot, say))
        answers = await session.rehearse(bot.name, fixture, rehearsal)
    if answers.fault:
        raise Failure(f"{bot.name} faults ({answers.fault.kind}): {answers.fault.detail}")
    if output := b"".join(each.data for each in news if isinstance(each, Output)):
        say(f"Its last output:\n{text.indent(last_lines(output, 20))}")
    return answers
