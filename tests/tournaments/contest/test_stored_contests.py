"""A contest that each release stored opens with every person, token and game."""

import csv
import gzip
import shutil

import pytest

from referee.service.server import token_hash
from tests.support import ROOT, croupier, export, house, sql, verified
from tests.tournaments.web.serving import served, signed_in
from tournaments.store.contest import changing, reading

FORMATS = ROOT / "tests" / "formats"
CLASS = ["Ana", "Bo Ek", "Sam Lee", "Sam Lee", "Trần Đức"]
SAMPLES = {
    "contest-1": (["Ana"], "3f1aea07074d997f5b0242c1dc17a1fc79d851b4933867f4a589cfe78b1a52f7"),
    "contest-2": (
        ["Ana", "Bo"],
        "dad99442bc2e0e724f7807c5fa8e5c5b8fd8e4b163e400bfa2d7be0b6c5774be",
    ),
    "contest-2-roster": (CLASS, "1277b4fe79ed7d301ae58d440f97ffc2eb103cf5db49a84fb90a5b0a35d457af"),
    "contest-3": (CLASS, "55da41e771f9a37f8aa19bd45e2ea11e86a9a39f4d67043f1e1f75142ca357c1"),
}
REAL_NAMES = ("Sam Lee", "Trần", "Tr\\u1ea7n", "Bo Ek")


def contents(out):
    with reading(out) as store:
        assert store.people.with_token(token_hash("sample-token")).name == "Ana"
        return store.people.all(), store.submissions.all(), export(out), verified(out).fingerprint


@pytest.mark.parametrize("sample", SAMPLES)
def test_it_reads_the_same_before_and_after_its_upgrade(tmp_path, sample):
    out = shutil.copytree(FORMATS / sample, tmp_path / "out")
    people, *_, fingerprint = before = contents(out)
    assert (out / "tournament.db").read_bytes() == (FORMATS / sample / "tournament.db").read_bytes()
    names = [person.name.partition(" (")[0] for person in people.values() if not person.is_team]
    assert (names, fingerprint) == SAMPLES[sample]
    with changing(out):
        pass
    assert sql(out, "SELECT json FROM facts WHERE name = 'contest_format'") == [("3",)]
    assert contents(out) == before


def test_a_game_file_of_each_version_verifies():
    for version in (1, 2):
        assert "Verified match" in croupier("verify", FORMATS / f"game-{version}.json").stdout


@pytest.mark.sandbox
def test_real_names_that_an_earlier_release_played_under_are_kept_from_the_public(tmp_path):
    out = shutil.copytree(FORMATS / "contest-2-roster", tmp_path / "out")
    croupier("report", out, "--out", tmp_path / "site")
    pages = [path for path in (tmp_path / "site").rglob("*") if path.suffix in (".html", ".gz")]
    texts = [gzip.decompress(p.read_bytes()).decode() for p in pages if p.suffix == ".gz"]
    texts += [page.read_text() for page in pages if page.suffix == ".html"]
    with served(tmp_path, bots={"lowest": house("lowest")}, rounds=1, games=1) as contest:
        paths = "/?all /final /cross /games /bots/1 /games/1/1 /final/games/1/1 /tv /tv/game /play"
        api = ("standings", "bots", "bots/1", "cross-table", "games/1/1")
        for path in (*paths.split(), "/seasons", *(f"/api/v1/{each}" for each in api)):
            texts.append(contest.http.get(path).raise_for_status().text)
        (tmp_path / "game.json").write_text(texts[-1])
        assert contest.http.get("/final/final.jsonl.gz").status_code == 403
        published = signed_in(contest, "sample-token-2").get("/final/final.jsonl.gz").content
    assert not [name for name in REAL_NAMES for each in texts if name in each]
    croupier("verify", tmp_path / "game.json")
    (tmp_path / "final.jsonl.gz").write_bytes(published)
    announced = "7543fc40be5cc948379e8b84db0dbec55429e7512e61b75a5b59c036f14f872f"
    croupier("verify", tmp_path / "final.jsonl.gz", "--fingerprint", announced)
    words = ("publish", out / "final", "--out", tmp_path / "named.jsonl")
    assert "--real-names" in croupier(*words, code=2).stderr and not words[-1].exists()
    croupier(*words, "--real-names")
    croupier("marks", out)
    with (out / "marks.csv").open(encoding="utf-8-sig") as sheet:
        played = {row["ID"] for row in csv.DictReader(sheet) if row["status"] == "played"}
    assert played == {"1002", "1003"}
