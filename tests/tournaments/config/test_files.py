import random
from dataclasses import replace

import pytest

from referee.deals import shuffled
from referee.games import registry
from referee.ruleset import Ruleset
from tests.support import ROOT, croupier, house, write_tournament
from tournaments.config.dealer_logs import read_dealer_logs
from tournaments.config.deals import read_deals
from tournaments.config.reading import read_text
from tournaments.config.results import read_results
from tournaments.config.section import Section
from tournaments.config.tournament import read_tournament
from tournaments.model.errors import InputError
from tournaments.ratings.tally import by_size

CLEAN = """\
game = "thirteen"
seats = 2
rounds = 1
games = 2
sandbox = false
deals = "deals.txt"

[rules]
preset = "southern"
lockout = false

[bots.sam]
house = "planner"

[bots."Tiến"]
house = "random"
"""
THIRTEEN = registry.load("thirteen")
DEALS = "".join(" / ".join(map(" ".join, THIRTEEN.deal(shuffled(b"", n), 2))) + "\n" for n in "ab")


def read(folder, tournament=CLEAN, deals=DEALS, encode=str.encode):
    (folder / "cup.toml").write_bytes(encode(tournament))
    (folder / "deals.txt").write_bytes(encode(deals))
    return read_tournament(folder / "cup.toml")


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16-le"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "  \n\n").encode(),
    ],
)
def test_files_saved_in_other_ways_give_the_same_tournament(tmp_path, encode):
    assert read(tmp_path, encode=encode) == read(tmp_path)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        (f"```toml\n{CLEAN}```\n", "line 1: .* code block"),
        (CLEAN.replace(" = ", "\u00a0=\u00a0"), "no-break space"),
        (CLEAN.replace("false", "False"), "lower case"),
    ],
)
def test_a_slip_that_toml_does_not_allow_is_named_with_its_cure(tmp_path, typed, advice):
    with pytest.raises(InputError, match=advice):
        read(tmp_path, typed)


def test_text_inside_a_string_is_left_as_it_is(tmp_path):
    program = "\ndebug = True\n```\nx\u00a0= 1\n"
    (tmp_path / "bot.toml").write_text(f"command = ['python3', '-c', '''#{program}''']")
    assert Section.read(tmp_path / "bot.toml").command("command")[2] == f"#{program}"


def test_letter_case_matters_only_in_names(tmp_path):
    shouted = CLEAN.upper().replace("DEALS.TXT", "deals.txt").replace("FALSE", "false")
    assert read(tmp_path, shouted, DEALS.upper()).setup == replace(
        read(tmp_path).setup, bots=("SAM", "TIẾN")
    )


@pytest.mark.parametrize(
    "deals",
    [
        "Club night, as dealt 3/4/2026\n=====\n\n" + DEALS,
        DEALS.replace(" ", ", "),
        DEALS.replace(" ", "\t").replace("\n", "\n;;;\n"),
        DEALS.replace("T", "10").translate(str.maketrans("scdh", "♠♣♦♥")),
    ],
)
def test_deals_as_people_type_them(tmp_path, deals):
    assert read(tmp_path, deals=deals) == read(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("rounds", "ronds", "line 3: ronds: unknown key. Did you mean 'rounds'?"),
        (
            '"thirteen"',
            '"thirten"',
            "line 1: game: there is no game 'thirten'. Did you mean 'thirteen'?",
        ),
        ("lockout", "lokout", "line 10: rules.lokout: unknown key. Did you mean 'lockout'?"),
        ("lockout = false", 'chops = "two"', "Did you mean 'twos'?"),
        ("lockout = false", "seed = 1", "belongs at the top"),
        ('"southern"', '"south"', "Did you mean 'southern'?"),
        (
            '"planner"',
            '"planer"',
            "line 13: bots.sam.house: 'planer' is unknown. Did you mean 'planner'?",
        ),
        ("seats = 2", "seats = 5", "from 2 to 4, not 5"),
        ("rounds = 1", "rounds = 1.5", "a whole number"),
        ("rounds = 1", "rounds = nan", "a whole number"),
        ("rounds = 1", "rounds = 2", "has 2 deals, but 2 rounds of 2 games need 4"),
        ("rounds = 1", "rounds = 1\nRounds = 2", "given twice"),
        ('[bots."Tiến"]\nhouse = "random"', "", "2 seats, but the file has 1 bot"),
        (
            'house = "planner"',
            'command = "pythn3 x"',
            "no command 'pythn3'. Did you mean 'python3'?",
        ),
        ('house = "planner"', 'command = "python3 mine.py"', "there is no file"),
        ('house = "planner"', 'path = "nowhere"', "there is no folder"),
        ('house = "planner"', 'house = "planner"\npath = "."', "exactly one of"),
        ("deals.txt", "deal.txt", "Did you mean 'deals.txt'?"),
        ('"planner"', "“planner”", "straight quotes"),
        ("bots.sam", "bots.my bot", "needs quotes"),
        ("bots.sam", 'bots."\\u001b[2J"', "control characters"),
        ("game =", "Spring cup\ngame =", "line 1"),
        ("game =", "a." * 5000 + "b =", "too long"),
        ("rounds = 1", "rounds = " + "[" * 5000, "nested too deeply"),
        ("rounds = 1", "rounds = 0x" + "f" * 5000, "so large a number"),
        ("rounds = 1", "# padding\n" * 110_000, "over the limit of 1 MB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_names_the_file_the_place_and_the_nearest_choice(tmp_path, old, new, words):
    with pytest.raises(InputError, match=r"cup\.toml") as caught:
        read(tmp_path, CLEAN.replace(old, new))
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda line: line[:-2] + line[:2], "is dealt twice"),
        (lambda line: line[:-3], "seat 1 has 12 cards"),
        (lambda line: line[:-2] + "1x", "'1x' is not a card"),
        (lambda line: line.replace("/", ""), "1 hand where 2 are needed"),
    ],
)
def test_a_mistake_in_a_deal_names_its_line(tmp_path, change, words):
    first, second = DEALS.splitlines()
    with pytest.raises(InputError, match=rf"deals\.txt, line 2: .*{words}"):
        read(tmp_path, deals=f"\n{change(first)}\n{second}")


def test_bad_input_exits_2_before_anything_is_written(tmp_path):
    file = write_tournament(tmp_path, game="poker")
    assert "poker" in croupier("run", file, "--out", tmp_path / "out", code=2).stderr
    assert (
        "cannot read"
        in croupier("run", tmp_path / "none", "--out", tmp_path / "out", code=2).stderr
    )
    assert not (tmp_path / "out").exists()


def test_an_absurd_schedule_is_refused_and_a_dry_run_counts_games(tmp_path):
    bots = {f"bot {n}": house("random") for n in range(100)}
    said = croupier(
        "run", write_tournament(tmp_path, bots, seats=4, rounds=1), "--dry-run", code=2
    ).stderr
    assert "62,739,600 games" in said and 'schedule = "balanced"' in said
    file = write_tournament(tmp_path, bots, seats=4, rounds=33, schedule="balanced")
    assert "13,200 games" in croupier("run", file, "--dry-run").stdout
    with pytest.raises(InputError, match="over the limit of 1,000"):
        read_tournament(write_tournament(tmp_path, {str(n): house("random") for n in range(1001)}))


PIECES = [
    *'[]{}=",.#/\\\n\r\0 -;',
    "1e999",
    "\ud7ff",
    "true",
    "[bots]",
    "[[bots]]",
    "''",
    "9" * 30,
    "½",
    "path",
    "command",
    "limits.memory",
]


@pytest.mark.parametrize(
    ("clean", "parse"),
    [
        (CLEAN, read_tournament),
        (DEALS, lambda path: read_deals(path, Ruleset.of(THIRTEEN, 2))),
        (
            (ROOT / "examples/ledge-records.txt").read_text(),
            lambda path: read_deals(path, Ruleset.of(registry.load("ledge"), 2)),
        ),
        (
            "player1,player2,result\na,b,1\nb,c,0.5\n",
            lambda path: read_results(path, read_text(path, 2**28)),
        ),
        (
            "game;player;place\n1;a;1\n1;b;2\n2;a;2\n2;c;1\n",
            lambda path: read_results(path, read_text(path, 2**28)),
        ),
    ],
    ids=["tournament", "thirteen", "ledge", "duels", "placings"],
)
@pytest.mark.slow
def test_fuzzed_files_are_read_or_refused_and_never_crash(tmp_path, clean, parse):
    (tmp_path / "deals.txt").write_text(DEALS)
    rng, refused = random.Random(0), 0
    for _ in range(600):
        data = bytearray(clean.encode())
        for _ in range(rng.randint(1, 3)):
            at, piece = rng.randrange(len(data) + 1), rng.choice([*PIECES, ""]).encode()
            data[at : at + rng.choice([0, 1, 1, 4, 12])] = rng.choice(
                [piece, piece, rng.randbytes(1)]
            )
        (tmp_path / "fuzzed").write_bytes(data)
        try:
            parse(tmp_path / "fuzzed")
        except InputError:
            refused += 1
    assert 0 < refused < 600


def test_every_problem_in_a_file_is_reported_at_once(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken.zip").write_text("not a zip")
    (tmp_path / "deals").write_text("3s 4s 5s / 1x\n3s 4s 5s 6s\n")
    bots = {
        "a": {"path": "nowhere"},
        "b": {"path": "empty"},
        "c": {"path": "broken.zip"},
        "d": house("planer"),
        "d\u200b": {"command": "py bot.py", "protocol": "pipe"},
    }
    keys = {"move_time": -1, "colour": 1, "rules": {"chops": "all", "x": 1}, "deals": "deals"}
    with pytest.raises(InputError) as caught:
        read_tournament(write_tournament(tmp_path, bots, limits={"memory": 3}, **keys))
    lines = str(caught.value).splitlines()
    wanted = ["colour", "rules.x", "rules.chops", "move_time", "limits.memory", "looks just like"]
    wanted += ["nowhere", "has no bot.toml", "not a zip", "'planner'", "'pipe'", "Write python3"]
    wanted += ["deals, line 1", "deals, line 2"]
    assert lines[0] == "there are 14 problems."
    assert all(words in line for words, line in zip(wanted, lines[1:], strict=True)), lines


def test_only_the_deals_that_are_needed_are_read(tmp_path):
    deck = shuffled(b"", "")
    line = f"{' '.join(deck[:13])} / {' '.join(deck[13:26])}\n"
    (tmp_path / "deals").write_text(line * 8 + "3s 4s 5s, which is no deal\n")
    assert len(read_tournament(write_tournament(tmp_path, deals="deals")).setup.format.deals) == 8


@pytest.mark.parametrize(
    ("cell", "score"),
    [
        ("-12,5", -12.5),
        ("−1 200", -1200),
        ("(1,200.50)", -1200.5),
        ("1.200,5", 1200.5),
        ("+3e2", 300),
    ],
)
def test_a_score_is_read_as_spreadsheets_write_it(cell, score):
    _, tally = read_results(ROOT, f"game;player;score\n1;a;{cell}\n1;b;0\n")
    assert tally.scores[0].sums.tolist() == [[score, 0]]


@pytest.mark.parametrize(
    ("cell", "words"),
    [("1,200", "could be 1200 or 1.200"), ("-1.200", "could be -1200"), ("win", "not a number")],
)
def test_a_score_that_could_mean_two_things_or_none_is_refused(cell, words):
    with pytest.raises(InputError, match=f"line 2: .*{words}"):
        read_results(ROOT, f"game;player;score\n1;a;{cell}\n1;b;0\n")


def test_the_duplicates_in_dealers_logs_are_one_block_and_a_cut_line_is_named():
    hand = "# a comment\nSTATE:0:f:5d5c|9hQd:50|-50:{}\nSCORE:50|-50:{}\n"
    logs = [(ROOT, hand.format(names, names)) for names in ("A|B", "B|A")]
    names, tally = read_dealer_logs(logs)
    assert names == ["A", "B"] and by_size(tally.scores)[0].games.tolist() == [2]
    with pytest.raises(InputError, match=r"line 4: .*cut short"):
        read_dealer_logs([(ROOT, logs[0][1] + "STATE:1:cc/r")])
