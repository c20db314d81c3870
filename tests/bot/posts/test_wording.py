import re
from collections import Counter
from dataclasses import replace
from random import Random
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

import config
from bot.posts import board, ending, hashtags, standings
from bot.posts.players import Player
from bot.posts.richtext import Part, compose, graphemes
from engines.voice.phrases import Span, joined
from game import DriftingMines, rule_of
from play.replies import Reply
from play.rules import Rules
from play.turn import open_board, plan_turn
from support.boards import Table, facets_of
from support.says import counted, says

ALWAYS = ["#Minesweeper"]


def facets(text):
    return facets_of({"text": text.text, "facets": text.facets})


def cast(did):
    return Player(did, f"{did}.test")


def turn_text(table, *lines, names=cast):
    report, rules = table.play(*lines), table.rules
    if report.playing:
        return compose(board.after_turn(report, rules, names), ALWAYS)
    return compose(ending.announcement(report, rules, names, Rules(10, 10, 18, 2), 3600), ALWAYS)


@given(st.text(max_size=60))
def test_facets_cover_exactly_their_text(before):
    name = Span("@zoë", "mention", "did:plc:z")
    text = compose(
        [Part("👩‍👩‍👧 café"), Part(Span(f"#no x.com {before}")), Part(joined([name, "🎉"]))],
        ALWAYS,
        ["#démineur"],
    )
    assert facets(text) == [
        ("mention", "@zoë", "did:plc:z"),
        ("tag", "#Minesweeper", "Minesweeper"),
        ("tag", "#démineur", "démineur"),
    ]


def test_whole_parts_are_dropped_by_importance_and_a_long_tag_is_skipped():
    parts = [Part("a" * 200), Part("b" * 60, rank=2), Part("c" * 60, rank=1)]
    text = compose(parts, ALWAYS, ["#" + "x" * 40, "#short"])
    assert text.text == f"{'a' * 200} {'c' * 60}\n\n#Minesweeper #short"


def test_both_limits_hold_and_graphemes_are_not_code_points():
    family = "👩‍👩‍👧‍👦"
    assert compose([Part(family * 100)]).text == family * 100
    assert compose([Part(family * 100), Part(family * 30, rank=1)]).text == family * 100


@pytest.mark.parametrize("label", [20, 63])
def test_six_very_long_handles_fit(label):
    def long(did):
        return Player(did, f"{did[0] * label}.{'x' * 63}.{'y' * 63}.test")

    for table in (Table(), Table(knockout=True, spares=1)):
        turn_text(table, "a: A4", "d: flag A7", "e: flag B8", "f: flag A9", names=long)
        turn_text(table, "b: C4", names=long)
        turn_text(table, "c: E4", names=long)
        text = turn_text(table, "a: B4", "b: B4", "c: D4", names=long).text
        assert (
            graphemes(text) <= 300 and says(text, "ending.next") and text.endswith("#Minesweeper")
        )


@pytest.mark.parametrize("big", [False, True])
def test_the_opening_explains_mode_size_tier_and_points(big):
    rules = Rules(
        16, 16, 40, 3, big, knockout=True, spares=3, behavior="telegraphed", cell_points=3
    )
    text = compose(board.opening(open_board(9999, rules, Random(1), 0).report, rules), ALWAYS).text
    for fact in (
        "16×16",
        "40 mines",
        "big" if big else "tier 3",
        "3 points",
        "⚠️",
        counted(1, "hour"),
    ):
        assert fact in text
    assert says(text, "mode.knockout.rule", spares=counted(3, "spare"))


def test_a_turn_names_the_game_the_move_its_players_and_the_time_and_no_other_cell():
    table = Table()
    table.play("ann: E4")
    text = turn_text(table, "ann: A4", "bob: A4", "cy: C4")
    assert says(text.text, "news.move", cell="A4", number=1)
    assert says(text.text, "status.turn", turn=2) and says(text.text, "status.to_go", count=23)
    assert says(text.text, "mode.voting.invitation", time=counted(1, "hour"))
    assert "Minesweeper" in text.text.removesuffix(ALWAYS[0])
    assert facets(text)[0] == ("link", "@ann", "https://bsky.app/profile/ann")
    assert set(re.findall(r"[A-E]\d", text.text)) == {"A4"}  # no proof, and no example


@pytest.mark.parametrize(
    ("moves", "news"),
    [
        ("E7", "news.big_flood"),
        ("A4 A4 A4 C4 C4 C4", "news.close_vote"),
        ("A4 A4 A4 A4", "news.unanimous"),
        ("B4 B4 A4", "news.mine_set_aside"),
        ("A9 A9 A4 C4 C4", "news.outnumbered"),
        ("", "own_move.silence"),
        ("A1", "own_move.nothing_playable"),
        ("B4 D4 A9", "own_move.split"),
    ],
)
def test_the_news_is_what_is_unusual_about_the_turn(moves, news):
    lines = [f"p{at}: {cell}" for at, cell in enumerate(moves.split())]
    table = Table(safe_majority=True)
    assert says(turn_text(table, "ann: E4").text, "news.deduction")
    assert says(turn_text(table, *lines).text, news)


def test_a_gamble_has_its_odds_from_before_the_move():
    assert says(turn_text(Table(), "ann: A8").text, "news.gamble", chance="12%")


def test_the_bot_gives_its_reason_for_its_own_move():
    assert says(turn_text(Table()).text, "reason.number", number=1)


def test_knockout_sums_up():
    text = turn_text(Table(knockout=True, spares=2), "ann: E7", "bob: B4").text
    assert says(text, "news.big_flood", names="@ann", cells=counted(18, "cell"))
    assert says(text, "news.mine", names="@bob", cell="B4") and counted(1, "spare") in text


def test_game_over_credits_the_best_and_says_what_is_next():
    table = Table()
    table.play("ann: E7", "bob: E7", "cy: flag A7 B8")
    text = turn_text(table, "bob: B4").text
    assert says(text, "ending.movers", scores="@ann 18, @bob 1")
    assert says(text, "ending.flaggers", scores="@cy 2")
    assert says(text, "ending.next", time=counted(1, "hour")) and says(text, "board.tier", tier=2)


def test_the_mvps_points_add_up_to_those_in_the_tables():
    table = Table()
    table.play("ann: flag A7 B8, open E7")
    text = turn_text(table, "bob: B4").text
    assert says(text, "ending.mvp_with_flags", moves=18, flags=2, points=counted(20, "point"))
    assert says(text, "ending.movers", scores="@ann 18")
    assert says(text, "ending.flaggers", scores="@ann 2")


def test_a_loss_is_explained_by_a_proof_or_as_a_true_guess():
    proven = compose(ending.explanation(Table().play("ann: B4"))).text
    assert says(proven, "lesson.safe_cell") and says(proven, "lesson.had_to_be", cell="B4")
    guessed = compose(ending.explanation(Table("oo* oo.").play("ann: A3"))).text
    assert says(guessed, "lesson.true_guess") and says(guessed, "lesson.odds", chance="50%")


def table_of(*handles):
    return [(Player(f"did:{handle}", handle), 90 - at) for at, handle in enumerate(handles)]


def test_standings_mention_short_names_that_carry_the_did():
    table = table_of("coil.bsky.social", "b.test", "c.test", "d.test")
    (text,) = standings.weekly(standings.Standings(table, table[::-1], table), ALWAYS, [])
    assert facets(text)[0] == ("mention", "@coil", "did:coil.bsky.social")
    week, all_time, flags = text.text.split("\n\n")[1:4]
    assert says(week, "standings.week") and re.findall(r"@(\w+)", week) == ["coil", "b", "c"]
    assert says(all_time, "standings.all_time") and re.findall(r"@(\w+)", all_time) == list("dcb")
    assert says(flags, "standings.flags") and re.findall(r"@(\w+)", flags) == ["coil", "b", "c"]


def test_a_clash_means_full_handles_and_rows_that_do_not_fit_move_to_a_reply():
    table = table_of(*(f"sam.{letter * 50}.test" for letter in "abc"))
    pages = standings.weekly(standings.Standings(table, table, []), ALWAYS, [])
    mentioned = [
        covered for page in pages for kind, covered, _ in facets(page) if kind == "mention"
    ]
    assert len(pages) == 2 and all(graphemes(page.text) <= 300 for page in pages)
    assert mentioned == [f"@{player.handle}" for player, _ in table] * 2


def test_the_shipped_hashtags_over_ten_thousand_posts():
    pool, complaints = hashtags.load(config.CODE / "hashtags.txt")
    assert len(pool) >= 233 and not complaints
    assert not re.search("godot|blender|unity3d|unreal", str(pool).lower())
    days = {tag: day for tag, _, day in pool}
    rng, uses, last, gaps = Random(1), Counter(), {}, []
    for post in range(10_000):
        today = config.WEEKDAYS[post // 24 % 7][:3]
        tags = hashtags.sample(pool, 5, today, rng)
        assert len(set(tags)) == 5 and all(days[tag] in (None, today) for tag in tags)
        uses.update(tags)
        gaps += [post - last[tag] for tag in tags if tag in last]
        last.update(dict.fromkeys(tags, post))
    assert 1600 < uses["#gamedev"] < 2000 and uses["#ScreenshotSaturday"]
    assert 17 <= median(gaps) <= 25


def test_a_bad_hashtag_line_is_reported_and_skipped_and_the_setting_adds(tmp_path):
    file = tmp_path / "hashtags.txt"
    file.write_text("# note\n#a 2 Saturday # why\nb\n#c lots\n#1\n#A\n#d\t0,5\n#e -1")
    pool, complaints = hashtags.load(file, ["#a", "#new"])
    assert pool == [("#a", 2, "sat"), ("#d", 0.5, None), ("#new", 1, None)]
    assert [re.search(r"line (\d)", line)[1] for line in complaints] == list("34568")


def test_a_tag_is_what_the_composer_takes_and_a_line_may_hold_several(tmp_path):
    """Field case 108."""
    file = tmp_path / "hashtags.txt"
    lines = ["#sci-fi #C++ 3 sat #Rubik'sCube 2 #💣", "#end., #2d #2027 #сапёр", f"#{'x' * 65}"]
    file.write_text("\n".join(lines), "utf-8")
    pool, complaints = hashtags.load(file)
    assert pool[:3] == [("#sci-fi", 3, "sat"), ("#C++", 3, "sat"), ("#Rubik'sCube", 2, None)]
    tags = [hashtag.tag for hashtag in pool]
    assert tags[3:] == ["#💣", "#end", "#2d", "#сапёр"] and len(complaints) == 2
    settings = config.load({"MINESWEEPER_HOME": str(tmp_path), "HASHTAG_POOL": " ".join(tags)})
    assert list(settings.hashtag_pool) == tags
    written, appended = compose([Part(" ".join(tags))]), compose([Part("Hello")], tags)
    assert facets(written) == facets(appended) == [("tag", tag, tag[1:]) for tag in tags]


class Busy(DriftingMines):
    """The most that a behaviour can give a post to say."""

    rule = "Mines drift and warn. " * 9

    def on_post_action(self, board, game, action):
        super().on_post_action(board, game, action)
        board.warn(sorted(board.mines - board.spent)[:12])


@pytest.mark.parametrize(
    ("knockout", "voters"), [(True, 0), (True, 1), (True, 1500), (False, 1500)]
)
def test_the_busiest_posts_fit_with_their_tag_and_the_behaviours_rule(knockout, voters):
    rules = Rules(26, 30, 150, 3, big=knockout, behavior=f"{__name__}:Busy", turn_minutes=135)
    rules = replace(
        rules, knockout=knockout, spares_grow=True, spares_advanced=-100, move_cap=20, quorum=1000
    )
    rng = Random(1)
    outcome = open_board(9999, rules, rng, 0)
    opening = compose(board.opening(outcome.report, rules), ALWAYS).text
    assert rule_of(rules.behavior) in opening and opening.endswith("#Minesweeper")
    outcome.state.turn = 100
    for _ in range(4):
        state = outcome.state
        cells = [cell for cell in state.board.position().hidden() if rng.random() < 0.1]
        replies = [Reply("", f"{n:063}", str(rng.choice(cells)), state.turn) for n in range(voters)]
        outcome = plan_turn(state, replies, rules, rng, 0)
        if not outcome.state.playing:
            break
        parts = board.after_turn(outcome.report, rules, cast, outcome.report.receipts)
        assert compose(parts, ALWAYS).text.endswith("#Minesweeper")
