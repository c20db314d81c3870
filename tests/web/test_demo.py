"""What the demo's server says. test_demo_page.py has what needs a browser."""

import pytest

import config
from support.boards import opened, turn
from support.says import counted, says
from support.visit import Visit


@pytest.fixture
def visit(tmp_path):
    visit = Visit(tmp_path / "demo")
    yield visit
    visit.world.bot.db.close()


def answer_in(feed):
    """The bot's latest answer to the visitor."""
    return feed["exchanges"][0][-1]


def text_of(post):
    return "".join(post["pieces"])


def live_post(feed):
    return next(post for post in feed["posts"] if post["key"] == feed["live"])


def test_it_plays_every_mode_and_touches_no_live_data(visit):
    for mode in ("knockout", "telegraphed", "drifting", "big", "voting"):
        assert visit.do("new-board", mode=mode)["mode"] == mode
        rules = visit.world.saved.rules
        assert rules.big == (mode == "big") and rules.knockout == (mode in ("knockout", "big"))
        assert visit.do("end-turn")["turn"] == 1
    assert not config.home().exists()


def test_it_explains_bad_input(visit):
    assert "300" in visit.do("reply", text="x" * 301)["error"]
    assert "gone" in visit.do("reply", text="yes", under="nothing")["error"]
    assert "knockout" in visit.do("new-board", mode="chess")["error"]
    assert "no such cell" in visit.tap("open", "Z9")["error"]
    assert "flag" in visit.tap("dig", "A4")["error"]
    assert visit.client.post("/api/end-turn", data="a form").status_code == 415


@pytest.mark.parametrize("tool", ["open", "flag", "check"])
def test_a_tap_shows_at_once_and_a_second_undoes_it(visit, tool):
    for held in (["C4"], [], ["C4"], []):
        assert visit.tap(tool, "C4")["hand"][tool] == held


def test_undoing_a_move_brings_back_no_earlier_one(visit):
    visit.tap("open", "A4")
    assert visit.tap("open", "C4")["hand"]["open"] == ["C4"]
    assert visit.tap("open", "C4")["hand"]["open"] == []


def test_tapping_another_players_flag_is_a_bet_and_never_takes_it_down(visit):
    turn(visit.world, ann="flag A7")
    for held in (["A7"], []):
        hand = visit.tap("flag", "A7")["hand"]
        assert hand["flag"] == held and hand["grid"][0][6] == "F"
    visit.do("end-turn")
    assert visit.do("end-turn")["board"]["grid"][0][6] == "F"


def test_taking_back_an_earlier_bet_is_warned_of_and_can_be_undone(visit):
    visit.tap("flag", "B4")
    visit.do("end-turn")
    feed = visit.tap("flag", "B4")
    assert "costs a point" in feed["notice"] and feed["hand"]["flag"] == []
    assert visit.tap("flag", "B4")["hand"]["flag"] == ["B4"]
    visit.do("end-turn")
    assert visit.world.network.register("you.test") not in visit.world.saved.state.flag_scores


@pytest.mark.parametrize("doubt", ["misread", "held back"])
def test_a_move_that_will_be_dropped_for_its_risk_looks_like_any_other(visit, doubt):
    world, text = visit.world, "B4 for me, zebra fans"
    if doubt == "held back":
        text = "B4"
        visit.caution()
    visit.tap("open", "A4")
    feed = visit.do("reply", text=text)
    assert feed["hand"]["open"] == ["B4"] and dict(feed["tally"])["B4"] == 1
    outcomes = [exchange[0]["rulings"][0]["outcome"] for exchange in feed["exchanges"]]
    assert outcomes[0].startswith("counts") and outcomes[1] == "replaced by a later move"
    visit.do("end-turn")
    assert "B4" not in opened(world)


def test_it_gives_away_neither_the_bots_choice_nor_that_a_call_is_as_safe(visit):
    assert visit.client.get("/api/feed").json["forecast"]["cells"] == []
    forecasts = []
    for last in ("B5", "E4"):  # a gamble, and then a proven cell
        for name, cell in (("ann", "A5"), ("bob", "A6"), ("cy", last)):
            visit.world.say(name, cell)
        forecasts.append(visit.client.get("/api/feed").json["forecast"])
    assert forecasts[0] == forecasts[1] and "split" in forecasts[0]["why"]


def test_a_yes_under_the_bots_question_makes_the_move(visit):
    feed = visit.do("reply", text="is C4 safe?")
    assert feed["hand"]["open"] == [] and answer_in(feed)["asks"]
    feed = visit.do("reply", text="yes", under=answer_in(feed)["key"])
    assert [post["who"] for post in feed["exchanges"][0]] == ["you", "bot", "you"]
    assert feed["hand"]["open"] == ["C4"]


def test_an_answer_embeds_the_new_board_and_is_gone_a_turn_later(visit):
    visit.do("crowd", crowd="large")
    feed = visit.tap("open", "C4")
    assert sum(votes for _, votes in feed["tally"]) == 25
    forecast, feed = feed["forecast"], visit.do("end-turn")
    assert opened(visit.world) == forecast["cells"]
    assert answer_in(feed)["embed"]["key"] == feed["live"]
    feed = visit.do("end-turn")
    assert feed["exchanges"] == []


def test_a_visitor_is_told_why_the_bot_has_stopped_answering(visit):
    notices = [visit.do("reply", text="help")["notice"] for _ in range(4)]
    assert notices[:3] == ["", "", ""] and "End the turn" in notices[3]


def test_two_requests_to_end_one_turn_play_one(visit):
    live = visit.client.get("/api/feed").json["live"]
    assert [visit.do("end-turn", live=live)["turn"] for _ in range(2)] == [1, 1]


def test_the_live_board_outlasts_any_number_of_standings(visit):
    assert "no standings" in visit.do("standings")["notice"]
    visit.tap("open", "C4")
    visit.do("end-turn")
    for _ in range(12):
        assert visit.demo.post_standings()
    assert says(live_post(visit.feed())["alt"], "alt.turn", turn=1)


def test_a_visitor_can_reach_every_reward(visit):
    visit.tap("open", "A4")
    visit.do("tomorrow")
    visit.tap("open", "C4")
    days = counted(2, "day")
    assert says(text_of(answer_in(visit.do("end-turn"))), "notice.days", days=days)
    assert says(text_of(answer_in(visit.do("reply", text="stats"))), "stats.days", days=days)
    ending = live_post(visit.do("finish"))
    assert "@you" in text_of(ending["replies"][0])
    assert "@you" in text_of(visit.do("standings")["posts"][0]["replies"][-1])


def test_with_nobody_to_move_the_bot_waits_for_a_human_and_the_board_can_still_end(visit):
    visit.start("knockout", "oo* oo.")
    visit.bench_the_crowd()
    feed = visit.do("end-turn")
    assert feed["waiting"] and feed["turn"] == 0
    assert not visit.tap("open", "A3")["waiting"]
    assert not visit.do("finish")["playing"]


def test_the_reply_box_answers_the_open_question(visit):
    visit.do("reply", text="is C4 safe?")
    assert visit.do("reply", text="go on then")["hand"]["open"] == ["C4"]
