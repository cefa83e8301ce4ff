"""From a folder of downloads to the marks."""

import csv
import io
import json
import os
import signal
import tarfile
from collections import Counter

import pytest

from tests.support import (
    croupier,
    export,
    has_toolchain,
    house,
    need,
    need_sandbox,
    start,
    stored_games,
    verified,
    wait_for,
    write_tournament,
    zipped,
)
from tournaments.config.field import read_field
from tournaments.config.roster import Layout, labelled, parse_roster
from tournaments.config.times import moment_in, seconds_in
from tournaments.model.errors import InputError
from tournaments.schedules.timed import rounds_to_deal

pytestmark = pytest.mark.sandbox

BOT = "from croupier_bot import run\nrun(lambda turn: {})\n"
GOOD, STRONG = BOT.format(0), BOT.format("max(turn.moves, key=lambda m: len(m.cards))")
STDIO = "import sys\r\nfor line in sys.stdin:\r\n    print(0, flush=True)\r\n"
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Bot (77),Current Score
    Points Possible,,,,,10.00,(read only)
"Doe, Jane",1234,s1,jdoe,A,,
"Müller, Zoë",1235,s2,zm,A,,
"Absent, Abe",1236,s3,aa,B,,
"=cmd|calc, Eve",1237,s4,-1+1,B,,
"Student, Test",9,,abc,A,,
"""


def roster_of(text, **layout):
    return labelled(parse_roster(text.encode(), "it", Layout(**layout)))


def tarred(files):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))
    return out.getvalue()


def downloads(folder, files):
    for name, content in files.items():
        (path := folder / "downloads" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "downloads"


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    need_sandbox()
    folder = tmp_path_factory.mktemp("class")
    downloads(
        folder,
        {
            "doejane_1234_900_bot.zip": zipped({"bot.py": BOT.format("1 / 0")}),
            "doejane_LATE_1234_1000_bot-2.zip": zipped(
                {"My Bot/src/bot.py": STRONG, "__MACOSX/My Bot/._bot.py": "\0", "report.pdf": ""}
            ),
            "doejane_1234_1001_report.pdf": "%PDF",
            "mllerzo_1235_5_player.py": "import helper\n" + GOOD,
            "mllerzo_1235_6_helper-1.py": "",
            "Jose\u0301 Ruiz_71_assignsubmission_file/bot.tar.gz": tarred({"./x/main.py": STDIO}),
            "Li Wei_72_assignsubmission_file_/bot.zip": b"PK\x03\x04 cut short",
            "crashes.py": BOT.format("1 / 0"),
            "unclear/a.py": GOOD,
            "unclear/b.py": GOOD,
            "unbuilt/bot.toml": 'command = ["./bot"]\nbuild = ["false"]\n',
            "nosy/bot.py": BOT.format(f"99 * __import__('os').path.exists({str(folder)!r})"),
            "index.html": "",
            ".DS_Store": "",
        },
    )
    (folder / "roster.csv").write_text(CANVAS, encoding="utf-8-sig")
    field = {"folder": "downloads", "roster": "roster.csv"}
    file = write_tournament(folder, {"random": house("random")}, field=field, rounds=4)
    said = croupier("run", file, "--out", folder / "out").stderr
    croupier("marks", folder / "out", "--out", folder / "marks.csv")
    with (folder / "marks.csv").open(encoding="utf-8-sig") as sheet:
        return folder, said, {row["name"]: row for row in csv.DictReader(sheet)}


def test_every_kind_of_download_plays_or_is_set_aside_with_its_reason(marked):
    _, said, rows = marked
    by_status = {
        status: {n for n in rows if rows[n]["status"] == status}
        for status in ("played", "no submission")
    }
    assert by_status["played"] == {"Jane Doe", "Zoë Müller", "José Ruiz", "nosy"}
    assert by_status["no submission"] == {"Abe Absent", "Eve =cmd|calc"}
    for name, words in {
        "Li Wei": "not a zip file",
        "crashes": "ZeroDivisionError",
        "unclear": "could be any of a.py, b.py",
        "unbuilt": "failed to build",
    }.items():
        assert rows[name]["status"] == "set aside" and words in rows[name]["reason"]
        assert f"Set aside: {name}" in said
    assert len(rows) == 11


def test_marks_give_ranks_and_baselines_and_no_formula(marked):
    folder, _, rows = marked
    jane, zoe = rows["Jane Doe"], rows["Zoë Müller"]
    assert list(jane)[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert [jane[key] for key in ("rank", "worst_rank", "beat random", "late", "games")] == [
        "1",
        "1",
        "yes",
        "yes",
        "128",
    ]
    assert (zoe["best_rank"], zoe["worst_rank"], zoe["beat random"]) == ("2", "4", "no")
    assert not any(cell.startswith(tuple("=+-@")) for row in rows.values() for cell in row.values())
    pages = {page.stem: page.read_text() for page in (folder / "marks-feedback").iterdir()}
    assert len(pages) == 11 and "ZeroDivisionError" in pages["crashes"]
    assert "as Zoë Müller saw it" in pages["Zoë-Müller"] and "Jane" not in pages["Zoë-Müller"]
    assert verified(folder / "out").games == 320


@pytest.mark.parametrize("schedule", ["round-robin", "swiss"])
def test_a_late_submission_joins_unless_the_pairings_follow_from_results(tmp_path, schedule):
    need_sandbox()
    keys = {"field": {"folder": "downloads"}, "schedule": schedule, "rounds": 1, "games": 1}
    file, out = write_tournament(tmp_path, {"random": house("random")}, **keys), tmp_path / "out"
    for name in ("punctual.py", "late.py"):
        downloads(tmp_path, {name: GOOD})
        said = croupier("run", file, "--out", out).stderr
    assert ("came too late" in said) == (schedule == "swiss")
    assert verified(out).games == (2 if schedule == "swiss" else 6)
    croupier("marks", out, "--out", tmp_path / "marks.csv")
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as sheet:
        played = {row["name"] for row in csv.DictReader(sheet) if row["status"] == "played"}
    assert played == ({"punctual"} if schedule == "swiss" else {"punctual", "late"})


def test_a_link_or_a_bomb_in_a_download_is_set_aside(tmp_path):
    with tarfile.open(fileobj=(bomb := io.BytesIO()), mode="w:gz", compresslevel=1) as archive:
        (member := tarfile.TarInfo("bot.py")).size = 300 << 20
        with open("/dev/zero", "rb") as zeros:
            archive.addfile(member, zeros)
    files = {"bomb.tgz": bomb.getvalue(), "out.tgz": tarred({"../x.py": GOOD}), "sly/bot.py": GOOD}
    folder = downloads(tmp_path, files)
    (folder / "sly" / "key").symlink_to(tmp_path / "cup.toml")
    students, bots, _ = read_field(folder, [], [])
    problems = {student.name: student.problem for student in students}
    assert not bots and "more than" in problems["bomb"] and "outside" in problems["out"]
    assert "is a link" in problems["sly"]


def test_the_latest_of_several_counts_and_namesakes_stay_apart(tmp_path):
    folder = downloads(
        tmp_path,
        {
            "bob.zip": zipped({"bot.py": GOOD}),
            "bob (2).zip": zipped({"bot.py": GOOD}),
            "Kim Lee_1_assignsubmission_file/v9.zip": zipped({"bot.py": GOOD}),
            "Kim Lee_1_assignsubmission_file/v10.zip": zipped({"bot.py": GOOD}),
            "Kim Lee_2_assignsubmission_file_bot.py": GOOD,
            "planner/new.zip": zipped({"bot.py": GOOD}),
        },
    )
    for path in folder.rglob("*"):
        os.utime(path, (0, 0))
    students, bots, _ = read_field(folder, [], ["planner"])
    assert {student.name: student.file.rpartition("/")[2] for student in students} == {
        "bob": "bob (2).zip",
        "Kim Lee (1)": "v10.zip",
        "Kim Lee (2)": "Kim Lee_2_assignsubmission_file_bot.py",
        "planner (2)": "planner",
    }
    assert len(bots) == 4


def test_a_lone_compiled_file_is_built_and_a_starters_main_file_gets_its_starter(tmp_path):
    need("a C++ compiler", has_toolchain("cpp"))
    program = """#include <stdio.h>
int main() { for (int c; (c = getchar()) > 0;) if (c == 10) { puts("0"); fflush(stdout); } }"""
    (tmp_path / "one.zip").write_bytes(zipped({"my bot.c": program}))
    assert (
        "is sound"
        in croupier("check", tmp_path / "one.zip", "--game", "ledge", "--seats", 2).stdout
    )
    folder = downloads(tmp_path, {"ann_1_2_mine.go": "func main() { croupier.Run(f) }"})
    (bot,) = read_field(folder, [], [])[1]
    assert bot.build[0] == "go" and "Run(f)" in (bot.folder / "main.go").read_text()
    assert (bot.folder / "go.sum").exists() and not (bot.folder / "mine.go").exists()


@pytest.mark.parametrize(
    "text",
    [
        "First name;Last name;ID number;Email address;Groups\nJane;Doe;1;j@x;Tue\n\n;;;;\n",
        'Identifier,"Full name","Email address",Status,Grade\n"Participant 7","Jane Doe",j@x,,\n',
        "Class list, spring\n\nNAME\nDoe, Jane\n",
        "name\tteam\n Jane  Doe \t\nname\tteam\nJane Doe\t\n",
    ],
)
def test_a_roster_is_read_as_each_system_saves_it(text):
    assert [(person.name, person.team) for person in roster_of(text)] == [("Jane Doe", "")]


def test_an_unclear_roster_says_why_and_namesakes_get_their_ids():
    assert [p.name for p in roster_of("Name,ID\nKim,1\nKim,2")] == ["Kim (1)", "Kim (2)"]
    assert roster_of("Name\n\x1b[2JKim")[0].name.isprintable()
    for text, words in (("Ann\nBob", "no header"), ("Name,Team\nKim,a\nKim,b", "tells them apart")):
        with pytest.raises(InputError, match=words):
            roster_of(text)


def test_times_need_a_unit_or_a_zone():
    assert list(map(seconds_in, ("30m", "1h 30 min", "1,5H", "30", "3 months"))) == [
        1800,
        5400,
        5400,
        0,
        0,
    ]
    forms = ("2027-07-01 17:00 Europe/London", "2027-07-01T16:00Z", "2027-07-01 18:00 +02:00")
    assert set(map(moment_in, forms)) == {moment_in("2027-07-01 16:00 utc")}
    for unclear in (
        "2027-07-01 17:00",
        "2027-07-01 17:00 EST",
        "2027-10-31 01:30 Europe/London",
        "1/7/27",
    ):
        with pytest.raises(ValueError, match="such as"):
            moment_in(unclear)


@pytest.mark.parametrize(
    ("start_up", "each", "duration"), [(30, 1.5, 300), (0.5, 0.05, 20), (2, 40, 1800)]
)
def test_spells_fill_the_duration_and_hardly_overrun_it(start_up, each, duration):
    rounds, used, first = 1, 0, start_up + each
    while rounds:
        used += (seconds := start_up + each * rounds)
        rounds = rounds_to_deal(first, rounds, seconds, duration - used)
    assert duration - 1.5 * first <= used <= 1.05 * duration


def test_a_duration_ends_level_and_resumes_and_extends_and_verifies(tmp_path):
    bots = {f"bot {n}": house("lowest") for n in range(4)}
    file = write_tournament(tmp_path, bots, rounds=None, duration="8s", game="ledge")
    with start("run", file, "--out", tmp_path / "out") as running:
        wait_for(lambda: stored_games(tmp_path / "out"))
        running.send_signal(signal.SIGINT)
        assert "to resume" in running.communicate()[0]
    assert "whole rounds for 8 seconds" in croupier("run", file, "--out", tmp_path / "out").stderr
    before = export(tmp_path / "out")
    write_tournament(tmp_path, bots, rounds=None, duration="9s", game="ledge")
    croupier("run", file, "--out", tmp_path / "out")
    games = export(tmp_path / "out")
    assert games[: len(before)] == before != games
    assert len(set(Counter(bot for game in games for bot in game["bots"]).values())) == 1
    said = croupier("verify", tmp_path / "out").stdout
    assert said.count("Commitment") == 2 and "the clock decided" in said


def test_a_schedule_of_hours_is_warned_of_with_the_way_out(tmp_path):
    file = write_tournament(
        tmp_path, {f"b{n}": house("lowest") for n in range(60)}, seats=4, rounds=1
    )
    done = croupier("run", file, "--dry-run", "--jobs", 2)
    assert (
        "7,802,160 games" in done.stdout and "7 hours" in done.stderr and "duration" in done.stderr
    )


OWN = """from croupier_bot import run
def {f}({t}):
    {w} = sum(ord({c}[0]) * {a} + len({t}.pile) for {c} in {t}.hand) % {b}  # {note}
{body}
    return ({w} * {a} + {t}.seat) % len({t}.moves)
run({f})
"""
LINES = [
    "    {w} += max(map(len, ({c}.cards for {c} in {t}.moves))) * {a}",
    "    while {w} > {b}:\n        {w} = {w} // 2 - {a}",
    "    {w} ^= sum({t}.hand_sizes[:2]) << {a} % 3",
    "    if any({c}.kind == 'run' for {c} in {t}.moves):\n        {w} -= {b}",
    "    for {c} in sorted({t}.unseen)[:{a}]:\n        {w} += {c}.count('s') or -{b}",
    "    {w} = abs({w} - {b}) if {t}.pile and {t}.number > {a} else {w} + {a}",
]


def test_an_audit_finds_a_renamed_copy_among_twenty_and_nobody_else(tmp_path):
    def source(n, **names):
        body = "\n".join(LINES[(n + step * (1 + n // 6)) % 6] for step in range(3))
        values = {"a": 3 + n, "b": 101 + 7 * n, **names}
        return OWN.format(body=body.format(**values), **values)

    plain = {"f": "choose", "t": "turn", "w": "weight", "c": "card", "note": "Mine."}
    files = {f"s{n}.py": source(n, **plain) for n in range(17)} | {"idle.py": GOOD, "lazy.py": GOOD}
    files["copy.py"] = source(5, f="pick", t="state", w="n", c="x", note="All my own work.")
    downloads(tmp_path, files)
    keys = {"seats": 4, "games": 1, "schedule": "balanced", "sandbox": False, "duplicate": False}
    file = write_tournament(
        tmp_path, {"random": house("random")}, field={"folder": "downloads"}, rounds=1, **keys
    )
    croupier("run", file, "--out", tmp_path / "out")
    found = json.loads(croupier("audit", tmp_path / "out", "--json").stdout)
    assert [(lead["kind"], sorted(lead["bots"])) for lead in found["leads"]] == [
        ("source", ["copy", "s5"]),
        ("choices", ["copy", "s5"]),
    ]


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Mine"}, *code]})


def test_every_file_of_a_beginner_is_played_or_listed_with_its_reason(tmp_path):
    need_sandbox()
    choose, uuid = "def choose(turn):\n    return 0\n", "0f8fad5b-d9cb-469f-a165-70867728950e"
    files = {
        "noor.ipynb": notebook("!pip install croupier\n%matplotlib inline", "%%bash\nls", choose),
        "omar.py": choose + "if __name__ == '__main__':\n    raise SystemExit('a test')",
        "omar.pdf": "a report",
        "pia.py": "from croupier_bot import Bot\nclass Mine(Bot):\n def choose(s, turn): return 0",
        "quinn.pages": "not code",
        "ravi.ipynb": "{",
        f"sam_7_91_bot-{uuid}.py": "from helper import best\n" + BOT.format("best"),
        f"sam_7_92_helper-{uuid}.py": "best = 0",
        "sam_7_11_bot.py": "an early try",
        "tam_8_12_bot.ipynb": notebook(f"%%writefile bot.py\n{GOOD}"),
        "roster.csv": "Name,ID\nNoor,1\nSam,7",
    }
    downloads(tmp_path, files)
    field = {"folder": "downloads", "roster": "downloads/roster.csv"}
    file = write_tournament(tmp_path, {}, field=field, rounds=1, games=1, sandbox=None)
    said = croupier("run", file, "--out", tmp_path / "out").stderr
    assert "omar.pdf: it is not code" in said and "sam_7_11_bot.py: sam_7_92" in said
    croupier("marks", tmp_path / "out", "--out", tmp_path / "marks.csv")
    sheet = csv.DictReader(io.StringIO((tmp_path / "marks.csv").read_text("utf-8-sig")))
    assert {row["name"]: row["reason"] or row["status"] for row in sheet} == {
        **dict.fromkeys(("Noor", "omar", "pia", "Sam", "tam"), "played"),
        "quinn": "'quinn.pages' is not a kind of file that can be played",
        "ravi": "bot.ipynb is not a notebook that can be read",
    }
    for own in ("noor.ipynb", "omar.py"):
        answer = croupier("ask", tmp_path / "downloads" / own, "--hand", "3s", "--pile", "4h")
        assert answer.stdout.endswith("answers: pass\n")
