import json
from xml.etree import ElementTree

import choix
import numpy as np
import pytest
from PIL import Image
from scipy import stats

from benchmarks.verdicts import missed_rare_gain, sequential_errors
from tests.support import croupier, export, standings
from tournaments.config.reading import read_text
from tournaments.config.results import read_results
from tournaments.model.errors import InputError
from tournaments.ratings.elo import ELO, PRIOR
from tournaments.ratings.intervals import share_interval
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.tally import Tally

DUELS = "player1,player2,result\nAn,Bình,1\nBình,Cy,0.5\nCy,An,0\nAn,Bình,0\nCy,Bình,1\n"


def rate(tmp_path, text, encoding="utf-8"):
    (tmp_path / "results.csv").write_bytes(text.encode(encoding))
    path = tmp_path / "results.csv"
    names, tally = read_results(path, read_text(path, 2**28))
    return Ranking.of(tally, names).by_name


def duels(*rows):
    return "player1,player2,result\n" + "".join(f"{a},{b},{r}\n" * n for a, b, r, n in rows)


def test_400_points_is_10_to_1_around_a_mean_of_1500(tmp_path):
    rows = rate(tmp_path, duels(("a", "b", 1, 1000), ("a", "b", 0, 100)))
    assert (rows["a"].elo, rows["b"].elo) == pytest.approx((1700, 1300), abs=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_estimates_agree_with_choix_and_the_prior_moves_them_under_2_percent(tmp_path, seed):
    rng = np.random.default_rng(seed)
    strength = rng.normal(0, 0.6, 8)
    games = [
        (a, b) if rng.logistic() < strength[a] - strength[b] else (b, a)
        for a in range(8)
        for b in range(a)
        for _ in range(5)
    ]
    rows = rate(tmp_path, duels(*((a, b, 1, 1) for a, b in games)))
    ours = np.array([rows[str(player)].elo - 1500 for player in range(8)])
    assert ours == pytest.approx(
        ELO * choix.opt_pairwise(8, games, alpha=PRIOR / 2, tol=1e-9), abs=0.02
    )
    assert ours == pytest.approx(ELO * choix.ilsr_pairwise(8, games), rel=0.02, abs=0.05)


def test_the_order_of_games_does_not_matter(tmp_path):
    header, *lines = DUELS.splitlines(keepends=True)
    assert rate(tmp_path, header + "".join(reversed(lines))) == rate(tmp_path, DUELS)


def test_perfect_and_zero_scores_are_finite_bounds_that_leave_the_others_tight(tmp_path):
    rows = rate(
        tmp_path,
        duels(("top", "a", 1, 50), ("a", "b", 1, 200), ("a", "b", 0, 200), ("b", "dud", 1, 50)),
    )
    assert [row.bound for row in rows.values()] == ["lower", None, None, "upper"]
    assert all(
        np.isfinite([row.low, row.high]).all() and row.low < row.elo < row.high
        for row in rows.values()
    )
    assert rows["top"].low > rows["a"].high and rows["a"].high - rows["a"].low < 60


def test_a_tournament_with_no_games_yet_has_finite_standings():
    rows = Ranking.of(Tally(2), ["a", "b"]).rows
    assert [(row.games, row.elo, row.better_than_next) for row in rows] == [(0, 1500, None)] * 2


def test_near_twins_are_refused_and_escapes_stay_out_of_csv(tmp_path):
    (tmp_path / "r.csv").write_text(DUELS + "AN.,Cy,1\n")
    assert "'An' and 'AN.' look like one" in croupier("rate", tmp_path / "r.csv", code=2).stderr
    (tmp_path / "r.csv").write_text(DUELS + "An,\x1b[32mCy,1\n")
    assert "\\x1b[32mCy" in croupier("rate", tmp_path / "r.csv", "--csv").stdout


def test_one_win_proves_nothing(tmp_path):
    rows = rate(tmp_path, duels(("a", "b", 1, 1)))
    assert rows["a"].low < 1500 < rows["b"].high and rows["a"].better_than_next < 0.9


def test_players_who_never_met_are_not_comparable(tmp_path):
    rows = rate(tmp_path, DUELS + "x,y,1\nx,y,0\n")
    assert {name: row.group for name, row in rows.items()} == {
        "An": 1,
        "Bình": 1,
        "Cy": 1,
        "x": 2,
        "y": 2,
    }
    assert "Not comparable" in croupier("rate", tmp_path / "results.csv").stdout


@pytest.mark.slow
def test_the_sequential_test_keeps_both_error_rates():
    alpha, beta, _ = sequential_errors(500, 0.5)
    assert 0.005 < alpha < 0.05 and 0.005 < beta < 0.05 and missed_rare_gain(500) < 0.05


def test_a_pairs_interval_is_wilsons_when_games_are_independent():
    wilson = stats.binomtest(600, 1000).proportion_ci(method="wilson")
    assert share_interval(0.6, 1000, 1000, 240) == pytest.approx(tuple(wilson), abs=2e-4)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (DUELS.replace(",", ";").replace("0.5", "0,5").replace("\n", "\r\n"), "utf-8"),
        (DUELS.replace(",", "\t").replace("0.5", "5E-01"), "utf-16"),
        ("sep=,\nClub night,,\n\n" + DUELS.replace("player", " Player ") + ",,\n", "utf-8-sig"),
        (
            DUELS.replace(",1\n", ",1-0\n").replace(",0\n", ",0–1\n").replace("0.5", "1/2-1/2"),
            "utf-8",
        ),
        (DUELS.replace("0.5", "0,5").replace(",1\n", ',"1,0"\n'), "utf-8"),
        ("".join(f"x|{'|'.join(line.split(','))}|\n" for line in DUELS.splitlines()), "utf-8"),
    ],
)
def test_results_as_spreadsheets_save_them(tmp_path, text, encoding):
    assert rate(tmp_path, text, encoding) == rate(tmp_path, DUELS)


def test_a_windows_file_is_read_or_refused_and_never_garbled(tmp_path):
    assert "João" in rate(tmp_path, DUELS.replace("Bình", "João"), "cp1252")
    with pytest.raises(InputError, match="could be read in several ways"):
        rate(tmp_path, DUELS, "cp1252")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (DUELS + "\nAn,Cy,2\n", "line 8: the result '2'"),
        (DUELS + "An,Cy,1-1\n", "line 7: the result"),
        (DUELS + "An,Cy\n", "line 7: the result ''"),
        (DUELS + "An,An,1\n", "line 7: 'An' plays against itself"),
        (DUELS + "Lee, An,Cy,1\n", "line 7: it has more cells"),
        ("a,b,1\n", "no header"),
        ("player1,player2,result\n", "no results"),
        ("game,player,place\n1,a,1\n1,b,2\n1,a,3\n", "line 4: game '1' lists this player twice"),
        ("game,player,place\n1,a,1\n1,b,2\n2,a,1\n", "line 4: game '2' has one player"),
        ("game,player,place\n1,a,first\n", "line 2: the place 'first'"),
        (duels(*((n, n + 1, 1, 1) for n in range(5000))), "more than 5,000 players"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_row_is_named_by_its_line(tmp_path, text, words):
    with pytest.raises(InputError) as caught:
        rate(tmp_path, text)
    assert words in str(caught.value)


def test_rating_an_export_gives_the_tournaments_standings(tmp_path, finished):
    rows = [
        f"{g['match']}.{g['number']},{bot},{place},{g['block']}"
        for g in export(finished)
        for bot, place in zip(g["bots"], g["places"], strict=True)
    ]
    (tmp_path / "games.csv").write_text(
        "\n".join(["game,player,place,block", *sorted(rows, key=hash)])
    )
    rated = json.loads(croupier("rate", tmp_path / "games.csv", "--json").stdout)["standings"]
    assert rated == [row | {"move_ms": None} for row in standings(finished).values()]


def test_standings_have_a_cross_table_seats_and_an_anchor(finished):
    shown = json.loads(croupier("standings", finished, "--json", "--details").stdout)
    wins = [
        g["places"][g["bots"].index("planner")] == 1
        for g in export(finished)
        if set(g["bots"]) == {"planner", "lowest"}
    ]
    cell = next(c for c in shown["cross_table"] if (c["bot"], c["rival"]) == ("planner", "lowest"))
    assert (
        cell["low"] < cell["score"] == pytest.approx(np.mean(wins), abs=1e-4)
        and cell["games"] == 32
    )
    assert sum(seat["win_rate"] for seat in shown["seats"]) == pytest.approx(1, abs=1e-3)
    anchored = croupier("standings", finished, "--json", "--anchor", "random=1000").stdout
    plain, pinned = standings(finished), {r["bot"]: r for r in json.loads(anchored)["standings"]}
    assert [pinned["random"][key] for key in ("low", "elo", "high")] == [1000] * 3
    assert pinned["planner"]["elo"] - 1000 == pytest.approx(
        plain["planner"]["elo"] - plain["random"]["elo"], abs=0.02
    )
    assert (
        "Did you mean 'random'"
        in croupier("standings", finished, "--anchor", "randm=1", code=2).stderr
    )


@pytest.mark.slow
def test_plots_are_svg_or_png_and_names_stay_text(tmp_path):
    (tmp_path / "r.csv").write_text(DUELS.replace("Cy", "<script>&"))
    for name in ("elo.svg", "elo.png"):
        croupier("rate", tmp_path / "r.csv", "--plot", tmp_path / name)
    assert "<script>&" in [node.text for node in ElementTree.parse(tmp_path / "elo.svg").iter()]
    assert len(Image.open(tmp_path / "elo.png").getcolors(10**6)) > 3
    assert (
        ".svg, .png or .pdf"
        in croupier("rate", tmp_path / "r.csv", "--plot", "elo.gif", code=2).stderr
    )


def test_a_name_that_xml_cannot_hold_leaves_the_plot_whole(tmp_path):
    (tmp_path / "r.csv").write_text("player1,player2,result\na\uffff,b\ufffe,1\n")
    croupier("rate", tmp_path / "r.csv", "--plot", tmp_path / "elo.svg")
    assert "a\\uffff" in "".join(ElementTree.parse(tmp_path / "elo.svg").getroot().itertext())
