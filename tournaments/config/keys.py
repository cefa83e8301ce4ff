"""Every key that a user's file may have, with its default and its meaning.

The readers refuse any key that is not here, and the manual's reference is written from here.
"""

from typing import NamedTuple

from referee.games import DEFAULT
from tournaments.model.bots import ModelSpec
from tournaments.model.formats import Format
from tournaments.model.setup import MB, WITH_A_MODEL, Clocks, ContestSettings, Limits


class Key(NamedTuple):
    """Both texts are Markdown. A key with no default is optional, unless its meaning says not."""

    meaning: str
    default: str = ""


def _size(count: int) -> str:
    return f'`"{count // 1024 // MB} GB"`' if count >= 1024 * MB else f'`"{count // MB} MB"`'


TOURNAMENT = {
    "game": Key(
        "The game to play, or its `.py` file. It is required. `croupier games` lists the choices."
    ),
    "title": Key("What its report is called.", "the game's name"),
    "seats": Key(
        "How many sit at each table.", "the game's usual number, or the number of bots if fewer"
    ),
    "rounds": Key(
        "How many rounds to play. Raise it to extend a finished tournament.", f"{Format.rounds}"
    ),
    "duration": Key('Play whole rounds for this long, such as `"30m"`. `rounds` is then a cap.'),
    "games": Key(
        "How many games make a match. Where the rules end a match, it is only a cap.", "the game's"
    ),
    "schedule": Key(
        'Who meets whom: `"round-robin"`, `"gauntlet"`, `"balanced"`, `"swiss"`, `"knockout"` or '
        '`"double-knockout"`.',
        '`"round-robin"`, or `"balanced"` with a `duration`',
    ),
    "stages": Key(
        "A section `[[stages]]` for each stage, in order. In a contest, they are the final's."
    ),
    "challengers": Key("The bots that play every group of the others, in a gauntlet."),
    "pool": Key(
        "In a large balanced field, only this many bots meet each other for 25 rounds on end, so "
        "that their processes can stay alive."
    ),
    "duplicate": Key("Whether every rotation of a block gets the same deals.", "`true`"),
    "deals": Key("A file of fixed deals, to play in place of shuffled ones."),
    "seed": Key(
        "Any text. The same seed gives the same deals. A contest ignores it.", "a fresh secret"
    ),
    "rank_by": Key(
        'What the standings go by: `"places"`, `"scores"`, or `"matches"` where the rules end a '
        "match.",
        "the game's",
    ),
    "luck": Key(
        "Whether luck is taken out of the scores, in a game that can measure it.", "`true`"
    ),
    "move_time": Key(
        "The seconds that a bot has for each move.",
        f"{Clocks.move_time:g}; {WITH_A_MODEL['move_time']:g} with a model; "
        "none beside a `time_bank`",
    ),
    "start_time": Key("The seconds that a bot has to start.", f"{Clocks.start_time:g}"),
    "time_bank": Key("The seconds that a bot has for a whole match."),
    "retries": Key(
        "How often a turn is asked again after an illegal answer, up to 10.",
        f"0, or {WITH_A_MODEL['retries']} with a model",
    ),
    "on_illegal": Key(
        'What follows those: `"forfeit"`, or `"passive"` to play the most passive move.',
        '`"forfeit"`, or `"passive"` with a model',
    ),
    "sandbox": Key(
        "`false` says that you trust every bot, and runs them outside the sandbox.",
        "`true`, unless all are house bots or models",
    ),
    "rules": Key("A section with the game's options. `croupier games NAME` lists them."),
    "bots": Key("A section `[bots.NAME]` for each bot."),
    "params": Key("A section with parameters for every bot but the house bots."),
    "field": Key("A section that enters a folder of submissions."),
    "limits": Key("A section that says what a bot may use in the sandbox."),
    "budget": Key("A section that limits what the language models may use."),
    "contest": Key("A section for `croupier serve`."),
}

STAGE = {
    "schedule": Key("Any schedule.", '`"round-robin"`'),
    "rounds": Key("How many rounds it has, or in a knock-out how many blocks make a tie.", "1"),
    "advance": Key("How many of its best bots go on to the next stage.", "all"),
    "challengers": Key("The challengers, if the first stage is a gauntlet."),
}

MODEL = {
    "model": Key("A language model's name, as its server knows it."),
    "base_url": Key("The address of a chat server that speaks OpenAI's protocol.", "OpenAI's"),
    "api_key_env": Key(
        "The variable that holds the server's key.", '`"OPENAI_API_KEY"` for OpenAI, or else none'
    ),
    "concurrency": Key("How many calls may be in flight at once.", f"{ModelSpec.concurrency}"),
    "prompt": Key("A file with your own template for the prompt."),
    "max_tokens": Key("The longest reply.", "the server's"),
    "temperature": Key("How much the replies vary.", "the server's"),
    "price": Key("The dollars for a million tokens, as in `{ input = 0.15, output = 0.60 }`."),
}

BUDGET = {
    "tokens": Key("The most tokens that all of the models may use, over the whole tournament."),
    "dollars": Key("The most that they may cost. Each model then needs a `price`."),
}

BOT_ENTRY = {
    "house": Key("The name of a house bot. Give one of `house`, `command`, `path` and `model`."),
    "command": Key("The command that starts the bot: a list of words, or one string."),
    "path": Key("A folder with a `bot.toml`, or a zip or tar file of one, or `FOLDER@REVISION`."),
    "samples": Key('With `house = "searcher"`: a fixed effort, which makes its games repeatable.'),
    "protocol": Key('With `command`: `"grpc"`, `"stdio"` or `"acpc"`.', '`"grpc"`'),
    "folder": Key("With `command`: the folder in which it runs.", "the tournament file's"),
    "files": Key(
        "With `command`: the files that it needs besides those that it names and imports, as in "
        '`["weights*.txt", "tables/"]`.'
    ),
    "params": Key("The bot's parameters, such as `{ depth = 3 }`. They override `bot.toml`."),
}

FIELD = {
    "folder": Key("The folder that holds the submissions. It is required."),
    "roster": Key("A CSV or Excel file that lists the students."),
    "name_column": Key("The roster's column of names. Give several with commas between."),
    "id_column": Key("The roster's column of IDs."),
    "teams": Key("The roster's column that makes teams.", '`"Team"`'),
    "family_first": Key("Whether family names go before given names.", "`false`"),
}

LIMITS = {
    "memory": Key("The memory of all of a bot process's children together.", _size(Limits.memory)),
    "processes": Key("How many child processes it may have.", f"{Limits.processes}"),
    "scratch": Key("What it may write to `/tmp` and `/dev/shm` together.", _size(Limits.scratch)),
    "output": Key("What it may print before it next finishes a game.", _size(Limits.output)),
    "build_time": Key(
        "The seconds that a build may take, also with no sandbox.", f"{Limits.build_time:g}"
    ),
    "build_size": Key("The disk space that a build may use.", _size(Limits.build_size)),
    "build_memory": Key("The memory that a build may use.", _size(Limits.build_memory)),
    "build_network": Key("Whether a build may use the host's network.", "`false`"),
    "packages": Key("`true`, or a list of names, to fetch the packages that bots need.", "`false`"),
}

CONTEST = {
    "title": Key("The site's title.", "the game's name"),
    "opens": Key('When submissions open, with a zone: `"2027-03-01 17:00 Europe/London"`.'),
    "closes": Key("When submissions close, in the same form or as `2027-03-01T17:00:00+01:00`."),
    "final": Key("Whether the final starts by itself once submissions have closed.", "`false`"),
    "join_code": Key("A code of 6 to 60 characters, with which anyone can enter themselves."),
    "upload": Key("The largest upload. It can be up to 256 MB.", _size(ContestSettings.upload)),
    "submissions_per_hour": Key(
        "How often each entrant may submit. Only one of theirs may be waiting at a time.",
        f"{ContestSettings.submissions_per_hour}",
    ),
    "settle_games": Key(
        "The ladder plays as fast as it can while any bot has fewer games than this.",
        f"{ContestSettings.settle_games}",
    ),
    "games_per_minute": Key(
        "The ladder's pace at other times, which limits how fast the store grows.",
        f"{ContestSettings.games_per_minute}",
    ),
    "backup_every": Key("The time between automatic backups, or `false` for none.", '`"1h"`'),
    "backups_kept": Key("How many of them are kept.", f"{ContestSettings.backups_kept}"),
    "reads_per_minute": Key(
        "How many requests one address may make, and a fifth of them at once. A slow page counts "
        "as several.",
        f"{ContestSettings.reads_per_minute:,}",
    ),
}

MANIFEST = {
    "name": Key("The bot's name in the standings.", "its folder's name"),
    "command": Key("The command that starts the bot, in its folder. It is required."),
    "build": Key("A command that is run once before play, in the bot's folder."),
    "protocol": Key('`"grpc"`, `"stdio"`, or `"acpc"` for a poker player.', '`"grpc"`'),
    "game": Key(
        "The game for `check`, `play`, `compare` and `tune`, or its `.py` file.", f'`"{DEFAULT}"`'
    ),
    "seats": Key("The number of seats for those commands."),
    "rules": Key("A section with the game's options for those commands."),
    "params": Key("A section with the bot's parameters."),
    "display_name": Key("What a class's public results call you."),
}

PARAMETER = {
    "value": Key("The value with which the bot plays."),
    "min": Key("The lowest value that `tune` may try."),
    "max": Key("The highest value that `tune` may try."),
    "log": Key("Whether `tune` searches that range on a logarithmic scale.", "`false`"),
    "choices": Key("A list of the values that `tune` may try, in place of a range."),
}
