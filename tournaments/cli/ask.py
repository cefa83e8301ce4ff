"""`ask`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from croupier.v1 import referee_pb2 as pb
from referee.games import DEFAULT
from tournaments.bots.preparing import require_sandbox, take_snapshots
from tournaments.bots.transports.json_lines import turn_line
from tournaments.cli.options import MoveTime, Preset, Rule, Seats, Wait, bot_argument, pairs
from tournaments.cli.play import Game
from tournaments.cli.streams import say, tell
from tournaments.config.bots import check_bots, game_of, read_argument
from tournaments.config.positions import read_position, read_turn
from tournaments.execution.event_loop import run_to_end
from tournaments.llm.bot import ModelBot
from tournaments.llm.prompts import prompt_for
from tournaments.model import text
from tournaments.model.bots import Program
from tournaments.model.errors import InputError
from tournaments.model.setup import WITH_A_MODEL
from tournaments.records import replaying
from tournaments.records.game_file import read_game_file
from tournaments.records.narrating import mix_in_words
from tournaments.records.verifying import verify_game
from tournaments.store.naming import open_shown
from tournaments.tools import single_turns
from tournaments.tools.quick_tournament import TableOptions
from tournaments.tools.single_turns import Question


def ask(
    typed: Annotated[str, bot_argument("BOT")],
    folder: Annotated[
        Path | None, Argument(metavar="[DIR]", help="The --out folder of a recorded game.")
    ] = None,
    numbers: Annotated[
        list[int] | None,
        Argument(metavar="[MATCH GAME MOVE]", help="The numbers that `replay` shows."),
    ] = None,
    hand: Annotated[
        str | None, Option(metavar="CARDS", help="The bot's cards in a position that you choose.")
    ] = None,
    pile: Annotated[
        str, Option(metavar="CARDS", help="With --hand: the play to beat, the trick or the board.")
    ] = "",
    after: Annotated[
        str, Option(metavar="MOVES", help="With --hand: earlier bets or bids, between commas.")
    ] = "",
    turn_file: Annotated[
        Path | None, Option("--turn", metavar="FILE", help="Ask a turn that --json has printed.")
    ] = None,
    game: Game = None,
    seats: Seats = None,
    preset: Preset = None,
    rule: Rule = None,
    move_time: MoveTime = 1.0,
    wait: Wait = False,
    sandbox: Annotated[
        bool | None,
        Option(
            "--sandbox/--no-sandbox",
            help="Whether to build and ask it in the sandbox.",
            show_default="as in the tournament, and always for an archive",
        ),
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Only print the turn, as a stdio bot reads it.")
    ] = False,
    show_prompt: Annotated[
        bool, Option("--prompt", help="Only print the prompt that a language model is sent.")
    ] = False,
) -> None:
    """Give a recorded turn, or --hand, or --turn. The last line has the bot's move.

    DIR may also be a game that you have downloaded from a contest. Only MOVE is needed then.

    Example: mybot --hand "3s 4d 5c 2h" --pile 4h
    """
    if sum(each is not None for each in (folder, hand, turn_file)) != 1:
        raise InputError(
            "give one turn: a recorded one as in `out 12 3 17`, a position as in "
            '--hand "3s 4d 5c 2h", or a file as in --turn turn.json'
        )
    if (pile or after) and hand is None:
        raise InputError("--pile and --after go with --hand")
    bot = read_argument(typed, sandbox)
    if folder:
        if game or seats or preset or rule:
            raise InputError("a recorded turn keeps its own game, seats and rules")
        question = _recorded(folder, numbers or [])
    else:
        turn = read_turn(turn_file) if turn_file else None
        own = game_of(bot).name if bot.game and not game else ""
        name = game or (turn and turn.game) or own or DEFAULT
        table = TableOptions(
            name, seats or (turn and turn.seats), preset, pairs(rule, "--rule"), move_time=move_time
        )
        setup = table.for_bot(bot, name).setup(name, 4).asking_for_mixes()
        if turn:
            question = Question.chosen(setup, turn, turn.text)
        else:
            position = read_position(setup, hand or "", pile, after)
            question = Question.chosen(setup, *position)
    if as_json:
        return print(turn_line(question.turn))
    if (bot.is_paid or show_prompt) and not question.words:
        raise InputError("a language model needs the turn in words, and this file has no `text`")
    if show_prompt:
        turn_in_words = pb.Turn(text=question.words)
        return tell(
            prompt_for(turn_in_words, bot.model.template if isinstance(bot, ModelBot) else "")
        )
    setup = question.setup
    if bot.is_paid:
        setup = setup.with_clocks(move_time=max(setup.clocks.move_time, WITH_A_MODEL["move_time"]))
    check_bots([bot], setup)
    if wait:
        setup = replace(setup, sandbox=False).with_clocks(move_time=0, start_time=0, time_bank=0)
    elif sandbox is not None:
        setup = replace(setup, sandbox=sandbox)
    if isinstance(bot, Program) and bot.needs_sandbox(setup):
        bot = replace(bot, confined=True, runs_in_place=False)
    if bot.needs_sandbox(setup):
        require_sandbox([bot], setup)
    (bot,) = take_snapshots([bot], setup, [folder] if folder else [])
    tell(f"{question.title}\n{text.indent(single_turns.turn_text(question.turn), '  ')}")
    answer = run_to_end(lambda: single_turns.ask(bot, replace(question, setup=setup), wait, say))
    if question.recorded:
        tell(f"Recorded: {question.recorded}")
    if mix := answer.mixes[-1]:
        tell(f"Its probabilities: {mix_in_words(mix)}")
    if answer.note:
        tell(f"Its note:\n{text.indent(answer.note, '  ')}")
    return tell(f"{bot.name} answers: {answer.last}")


def _recorded(place: Path, numbers: list[int]) -> Question:
    if file := read_game_file(place):
        verify_game(file)
        excerpt, last = file.excerpt, file.excerpt.last
        if not numbers or numbers[:-1] not in ([], [last.match, last.number]):
            raise InputError(f"{place} holds {last.name}, so give only the number of the move")
        # The bot is the entrant's own, on a machine that may have no sandbox.
        excerpt = replace(excerpt, setup=replace(excerpt.setup, sandbox=False))
        return Question.of(excerpt, numbers[-1])
    if len(numbers) != 3:
        raise InputError("give the numbers of the match, the game and the move, such as 12 3 17")
    with open_shown(place) as store:
        return Question.of(replaying.Excerpt.of(store, numbers[0], numbers[1]), numbers[2])
