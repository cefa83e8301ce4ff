"""A person is known by an id, whatever the rosters, the downloads and the keyboard say."""

import csv
import io
import json
import unicodedata

import pytest
from openpyxl import Workbook

from referee.engine.records import Output
from tests.support import croupier, house, play, write_bot, write_tournament, zipped
from tests.tournaments.contest.test_class import GOOD, STRONG, downloads
from tournaments.config.bots import read_folder
from tournaments.config.contest import read_contest
from tournaments.config.field import read_field
from tournaments.config.roster import Layout, parse_roster
from tournaments.contest.audit import likeness
from tournaments.contest.folder import open_to_serve
from tournaments.contest.host_actions import HostActions
from tournaments.contest.marks.sheet import marks_of
from tournaments.contest.people import roster_import
from tournaments.contest.seasons import change_season
from tournaments.contest.submissions.deadlines import Deadlines
from tournaments.model.errors import InputError
from tournaments.store.contest import changing
from tournaments.store.naming import display_names_of_season

VIETNAMESE = "Vu\u0303 Đư\u0301c Thă\u0301ng"
"""As Windows-1258 holds it, with the tones apart."""


def roster(text, **layout):
    return parse_roster(text if isinstance(text, bytes) else text.encode(), "it", Layout(**layout))


@pytest.fixture
def club(tmp_path):
    (tmp_path / "club").mkdir()
    with open_to_serve(*read_contest(write_tournament(tmp_path)), tmp_path / "club"):
        return tmp_path / "club"


@pytest.fixture
def actions(club):
    with changing(club) as store:
        yield HostActions(store, "the host")


def enrol(actions, text):
    """Each row's token, which is empty for someone who had one."""
    sheet = actions.invite_all(roster(text), "", renew=False).lstrip("\ufeff")
    return [row["token"] for row in csv.DictReader(io.StringIO(sheet))]


def listed(actions):
    people = actions.store.people.all().values()
    return sorted((p.name, *list(p.columns.values())[1:]) for p in people if not p.is_team)


def test_a_later_namesake_is_another_person_and_the_same_roster_again_is_nobody_new(actions):
    enrol(actions, "Name,ID,Email\nSam Lee,1,a@x")
    assert all(enrol(actions, "Name,ID,Email\nSam Lee,2,b@x"))
    assert enrol(actions, "Name,ID,Email\nSam Lee,2,b@x\nSam Lee,1,a@x\nTotal,2,") == ["", ""]
    assert listed(actions) == [("Sam Lee", "1", "a@x"), ("Sam Lee", "2", "b@x")]
    with pytest.raises(InputError, match="could be 2 people"):
        actions.revoke("Sam Lee")
    assert "Sam Lee (b@x) can no longer" in actions.revoke("2")
    with pytest.raises(InputError, match="could be any of 2"):
        enrol(actions, "Name\nSam Lee")


def test_the_same_id_with_a_corrected_name_is_shown_first_and_then_renamed(actions):
    enrol(actions, "Name,ID\nLê Hoà,1\nBo,2")
    found = roster_import.preview(actions.store, roster(later := "Name,ID\nBob,2\nLê Hòa,3"))
    assert found.changes == ["Renamed: Bo becomes Bob", "New: Lê Hòa"]
    assert "Lê Hòa and Lê Hoà look alike" in found.twins[0] and len(listed(actions)) == 2
    assert list(map(bool, enrol(actions, later))) == [False, True]
    assert [name for name, _ in listed(actions)] == ["Bob", "Lê Hoà", "Lê Hòa"]


def test_no_invitation_or_join_takes_over_an_account(actions):
    enrol(actions, "Name,ID\nSam Lee,1")
    with pytest.raises(InputError, match="in the contest already"):
        actions.invite("sam lee")
    actions.invite("Cy Oh", joined=True)
    assert all(enrol(actions, "Name,ID\nCy Oh,7")) and len(listed(actions)) == 3


def test_an_emptied_team_and_a_removed_person_get_no_marks(club):
    with changing(club) as store:
        enrol(actions := HostActions(store, "the host"), "Name,Team\nAn,Aces\nBo,")
        actions.team("An", "")
        actions.remove("Bo")
        with pytest.raises(InputError, match="is a team"):
            actions.renew("Aces")
    with pytest.raises(InputError, match="--ladder"):
        marks_of(club)
    assert [mark.student.name for mark in marks_of(club, from_ladder=True).marks] == ["An"]


def test_a_corrected_roster_applies(actions):
    heading = "Name,ID,Nickname,Team\n"
    enrol(actions, heading + "Sam Lee,1,,Aces\nSam Lee,2,,\nBo,3,Bee,")
    actions.rename("Aces", "Kings", display=True)
    actions.rename("Bo", "Own choice", display=True)
    later = heading + "Sam Lee,1,Sammy,Aces\nSam Lee,20,,\nBo,3,Bee,"
    assert roster_import.preview(actions.store, roster(later)).changes == [
        "Changed: Sam Lee (1) is shown as Sammy",
        "Changed: Sam Lee (20) gets 20 in place of 2",
    ]
    assert enrol(actions, later) == enrol(actions, later.replace("Aces", "Asse")) == ["", "", ""]
    assert listed(actions) == [("Bo", "3"), ("Sam Lee", "1"), ("Sam Lee", "20")]
    shown = {person.display for person in actions.store.people.all().values()}
    assert len(shown) == 4 and shown > {"Kings", "Sammy", "Own choice"}


def test_a_team_with_no_members_stops_playing(actions):
    enrol(actions, "Name,Team\nAn,Aces")
    team = actions.store.people.team_called("Aces").id
    actions.team("An", "")
    assert actions.store.ladder.disabled() == {team}
    actions.team("An", "Aces")
    assert not actions.store.ladder.disabled()


def test_removing_someone_erases_them_from_every_season(club, tmp_path):
    with changing(club) as store:
        enrol(actions := HostActions(store, "the host"), "Name,Email,Nickname\nZoe Quill,zq@x,Zed")
        actions.extend("Zed", "2100-01-01 00:00 UTC")
        (person,) = store.people.all().values()
        submission = store.submissions.add(person.id, b"a secret plan")
        store.ladder.enrol(submission.name, person.id, "submission 1")
        store.add_output([Output(submission.name, b"a secret plan")])
    (club / "bots" / "1").mkdir(parents=True)
    change_season(club, "the host", tmp_path / "cup.toml")
    assert "as those of Former entrant" in croupier("contest", "remove", club, "Zed").stdout
    kept = b"".join(path.read_bytes() for path in club.rglob("*") if path.is_file())
    assert not [each for each in (b"Quill", b"zq@x", b"Zed", b"secret plan") if each in kept]
    assert not (club / "bots" / "1").exists()
    naming = display_names_of_season(club / "seasons" / "1", public=True)
    assert naming.shown(submission.name).startswith("Former") and naming.is_gone(submission.name)


def test_a_confirmation_says_what_is_so(actions):
    actions.invite("Ana")
    actions.close()
    assert "closed until you reopen" in actions.times(None, "2100-01-01 00:00 UTC")
    assert Deadlines.of(actions.store).state == "closed"
    with pytest.raises(InputError, match="has passed"):
        actions.extend("Ana", "2020-01-01 00:00 UTC")
    actions.reopen()
    with pytest.raises(InputError, match="no extension"):
        actions.extend("Ana", "2099-01-01 00:00 UTC")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [(VIETNAMESE, "cp1258"), ("Łukasz Wójcik", "cp1250"), ("Zoë Müller", "cp1252")],
)
def test_a_short_roster_from_excel_keeps_its_names(name, encoding):
    (person,) = roster(f"Name,ID\r\n{name},1\r\n".encode(encoding))
    assert person.name == unicodedata.normalize("NFC", name)


def test_a_workbook_is_read_with_the_columns_that_the_host_names():
    book, file = Workbook(), io.BytesIO()
    for row in (
        ["Lớp 1"],
        [],
        ["Số thẻ", "Họ đệm", "Tên"],
        [1001, "Vũ Đức", "Thắng"],
        [1, "Tổng cộng"],
    ):
        book.active.append(row)
    book.save(file)
    (person,) = roster(file.getvalue(), name="Họ đệm, Tên", id="Số thẻ")
    assert (person.name, person.columns["Student ID"]) == ("Vũ Đức Thắng", "1001")
    assert roster("First name,Last name\nAn,Lê", family_first=True)[0].name == "Lê An"
    with pytest.raises(InputError, match="not a workbook"):
        roster(zipped({"xl/workbook.xml": "<"}))


@pytest.mark.slow
def test_a_name_may_be_typed_with_its_accents_apart(tmp_path, club):
    name, apart = "Trần Đức", unicodedata.normalize("NFD", "Trần Đức")
    play(tmp_path, {name: house("lowest"), "b": house("random")}, rounds=1, games=1)
    for words in (
        ("logs", apart),
        ("replay", "--seat", apart),
        ("standings", "--anchor", f"{apart}=1"),
    ):
        croupier(words[0], tmp_path / "out", *words[1:])
    assert croupier("export", tmp_path / "out", "--turns", "--bot", apart).stdout
    assert croupier("standings", tmp_path / "out", "--csv").stdout.startswith("\ufeff")
    croupier("contest", "invite", club, name)
    for command in ("disable", "revoke", "remove"):
        assert name in croupier("contest", command, club, apart).stdout


@pytest.mark.parametrize(
    "names",
    [
        ("Sam Lee (1001).py", "Sam Lee (1002).py"),
        ("cs_101_2027_bob.py", "cs_101_2027_cat.py"),
        ("cs_101_2027_bob.py", "cs_101_2028_cat.py"),
        ("ann.py", "ann/bot.py"),
    ],
)
def test_a_folder_that_can_be_read_two_ways_is_refused_by_its_files(tmp_path, names):
    with pytest.raises(InputError) as caught:
        read_field(downloads(tmp_path, dict.fromkeys(names, GOOD)), [], [])
    assert all(name.partition("/")[0] in str(caught.value) for name in names)


def test_a_roster_tells_namesakes_apart_and_makes_teams_and_anonymous_numbers_are_nobodys(tmp_path):
    people = roster("Name,ID,Team\nSam Lee,1001,\nSam Lee,1002,\nAn,12,Aces\nBo,13,Aces")
    names = ("Sam Lee (1001).py", "Sam Lee (1002).py", "bo.py", "anon_12_34_bot.py")
    files = {name: f"{GOOD}# {name}" for name in (*names, "LATE_anon_Ab3xZ_35_bot.py")}
    students, bots, _ = read_field(folder := downloads(tmp_path, files), people, [])
    assert {student.name: student.file for student in students} == {
        "Sam Lee (1001)": names[0],
        "Sam Lee (1002)": names[1],
        "An": "bo.py",
        "Bo": "bo.py",
        "anon (12)": "anon_12_34_bot.py",
        "anon (Ab3xZ)": "LATE_anon_Ab3xZ_35_bot.py",
    }
    assert len(bots) == 5
    (folder / "an.py").write_text(STRONG)
    with pytest.raises(InputError, match="the team Aces has handed in different bots"):
        read_field(folder, people, [])


@pytest.mark.slow
def test_a_fields_real_names_reach_the_host_and_the_gradebooks_and_nobody_else(tmp_path):
    manifest = 'command = ["python3", "bot.py"]\ndisplay_name = "Card Shark"'
    files = {
        "doejane_7_1_a.zip": zipped({"bot.py": STRONG, "bot.toml": manifest}),
        "royal_8_2_b.py": GOOD,
    }
    downloads(tmp_path, files)
    (tmp_path / "r.csv").write_text(
        'Section,Email,ID,Student,SIS Login ID\nA,j@x,7,"Doe, Jane",jd\nA,r@x,8,"Roy, Al",ar'
    )
    field = {"folder": "downloads", "roster": "r.csv"}
    assert "Jane Doe" in play(tmp_path, field=field, sandbox=False).stdout
    out = tmp_path / "out"
    croupier("publish", out, "--out", tmp_path / "public.jsonl")
    croupier("report", out, "--out", tmp_path / "site")
    public = "".join(
        p.read_text() for p in (tmp_path / "public.jsonl", *tmp_path.glob("site/*.html"))
    )
    assert "Card Shark" in public and not any(
        name in public for name in ("Jane", "Al Roy", "royal")
    )
    assert "Jane Doe" in json.dumps(json.loads(croupier("standings", out, "--json").stdout))
    croupier("marks", out, "--assignment", "Bot (77)")
    assert (out / "marks-canvas.csv").read_text().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Bot (77)",
        "Points Possible,,,,,100",
        '"Doe, Jane",7,,jd,A,100.0',
        '"Roy, Al",8,,ar,A,50.0',
    ]
    assert (out / "marks-moodle.csv").read_text().splitlines()[1] == "Jane Doe,j@x,,,100.0"


BRACES = """
{function} {best}({moves}, {limit}) {{
  {let} {top} = 0
  for ({i} = 0; {i} < {limit}; {i}++) {{
    if ({moves}[{i}].size > {moves}[{top}].size + 3 && {i} % 7 != 2) {{ {top} = {i} * 2 - 1 }}
    if ({moves}[{i}].rank <= 11 || {limit} - {top} >= 40) {{ {top} += {i} / 5; continue }}
    if ({top} == 9 && !{moves}[{limit} - 1].last) {{ return {best}({moves}, {limit} - 4) }}
  }}
  return {top} % {limit}
}}
"""


@pytest.mark.parametrize(
    ("suffix", "function", "let"),
    [("go", "func", "var"), ("js", "function", "let"), ("ts", "function", "let")],
)
def test_the_audit_finds_a_copy_whose_names_were_changed(tmp_path, suffix, function, let):
    keys = ("best", "moves", "limit", "top", "i")
    bots = []
    for bot, names in (("a", keys), ("b", ("pickOne", "options", "howMany", "winner", "index"))):
        source = BRACES.format(function=function, let=let, **dict(zip(keys, names, strict=True)))
        bots.append(read_folder(write_bot(tmp_path / bot, source, ("cat", f"bot.{suffix}"))))
    assert [lead.bots for lead in likeness.compare(bots)[0]] == [("a", "b")]
