"""Behaviours written in the archive's names, and chain, through the real tick."""

import json

import httpx
import pytest

from bot.schedule import HOUR
from engines.network.records import alt_of
from engines.position import Cell
from game import BEHAVIORS, MineBehavior, Status, load_behavior, rule_of
from play.behavior.trials import try_out
from renderer import View, grid_in
from support.boards import boards_posted, cells, last_turn, rig, texts
from support.says import counted, says

# B4 touches C5, which touches D6 and then E7. E1 stands alone.
CHAINED = """
    ooo......
    ooo*.....
    ooo.*....
    ooo..*...
    *.....*..
"""
KNOCKOUT = {"KNOCKOUT": "1", "KNOCKOUT_SPARES": "3"}


@pytest.fixture
def world_with(make_world, monkeypatch):
    """A rigged board whose behaviour is one function, called from the first turn on."""

    def make(hook, **settings):
        class Own(MineBehavior):
            def __init__(self, seed):
                super().__init__(seed)
                self.seen = []

            def on_post_action(self, board, game, action):
                if game.turn:
                    hook(self, board, game, action)

        monkeypatch.setitem(BEHAVIORS, "own", Own)
        return rig(make_world(MINE_BEHAVIOR="own", **settings), CHAINED)

    return make


def play(world, *replies):
    """Play one turn, whose first try at posting fails, and restart on each side of the retry."""
    for number, text in enumerate(replies):
        world.say(f"player{world.saved.state.turn}x{number}", text)

    def fail_to_post(request):
        if request.url.path.endswith("createRecord"):
            return httpx.Response(httpx.codes.BAD_GATEWAY)
        return world.network.handle_request(request)

    for transport in (httpx.MockTransport(fail_to_post), world.network):
        world.transport = transport
        world.restart()
        world.next_post()
        world.clock.sleep(HOUR)  # past any wait before a retry
    world.restart()
    return world.saved.state


def live(world):
    """The latest board post's text, its alt text, and the view that its picture was drawn from."""
    post = boards_posted(world)[-1]
    return post["text"], alt_of(post), View.load(json.loads(last_turn(world).view))


def test_the_action_reads_as_a_mapping(world_with):
    def note(self, board, game, action):
        keys = ("action", "hit_mine", "coords")
        self.seen = [*(action[key] for key in keys), set(action.get("newly_revealed"))]
        self.seen += [action.get("other", 7), board.in_bounds(4, 8), board.in_bounds(-1, 0)]
        action["newly_revealed"].append((0, 8))

    world = world_with(note, **KNOCKOUT)
    a4, e1 = Cell.named("A4"), Cell.named("E1")
    assert play(world, "A4").memory["seen"] == ["reveal", False, a4, {a4}, 7, True, False]
    state = play(world, "E1", "B5")
    assert state.memory["seen"][:4] == ["reveal", True, e1, cells("E1 B5")]
    assert state.board.is_hidden(Cell.named("A9"))


def by_reveal_mine(self, board, game, action):
    board.reveal_mine(4, 6)


def by_is_revealed(self, board, game, action):
    board.grid[4][6].is_revealed = True


@pytest.mark.parametrize("settings", [{}, KNOCKOUT], ids=["voting", "knockout"])
@pytest.mark.parametrize("hook", [by_reveal_mine, by_is_revealed])
def test_a_shown_mine_costs_nothing_and_pays_its_bet(world_with, hook, settings):
    world = world_with(hook, **settings)
    state = play(world, "A4", "flag E7")
    text, alt, view = live(world)
    assert state.playing and grid_in(alt)[4][6] == "*" and list(state.flag_scores.values()) == [1]
    assert (view.counter, view.spent, view.spares) == (4, set(), 3 if settings else None)
    assert says(text, "news.mines_shown", count=1, cell="E7")
    assert says(alt, "alt.just_shown", count=1, cells="E7")
    play(world, "B5")
    assert not says(live(world)[0], "news.mines_shown", count=1, cell="E7")


def test_a_mine_that_is_hit_after_others_were_shown_costs_one_spare(world_with):
    def show_three(self, board, game, action):
        for step in range(3):
            board.reveal_mine(2 + step, 4 + step)

    world = world_with(show_three, KNOCKOUT="1", KNOCKOUT_SPARES="1")
    play(world, "A4")
    assert play(world, "B4").playing and live(world)[2].spares == 0
    assert play(world, "E1").board.status is Status.LOST
    assert says(live(world)[0], "ending.lost")


def test_is_revealed_opens_a_safe_cell(world_with):
    world = world_with(lambda self, board, *_: setattr(board.grid[1][4], "is_revealed", True))
    play(world, "A4")
    assert grid_in(live(world)[1])[1][4] == "2" and live(world)[2].opened_by_mines == cells("B5")


@pytest.mark.parametrize("spares", range(3))
def test_damage_costs_spares_and_then_the_board_and_benches_nobody(world_with, spares):
    def hurt(self, board, game, action):
        game.player.take_damage()
        self.seen.append(game.player.is_alive())

    world = world_with(
        hurt, **({"KNOCKOUT": "1", "KNOCKOUT_SPARES": str(spares)} if spares else {})
    )
    for left, cell in zip(reversed(range(spares)), ("A4", "B5"), strict=False):
        state = play(world, cell)
        text, _, view = live(world)
        assert (view.spares, view.counter, state.benched) == (left, 5, {})
        assert says(text, "news.spares_taken", spares=counted(1, "spare"))
    state = play(world, "A5")
    assert state.memory["seen"] == [True] * spares + [False]
    assert says(live(world)[0], "ending.lost_to_behavior")
    assert not says(live(world)[0], "news.spares_taken")


@pytest.mark.parametrize(
    ("name", "value", "why"),
    [
        ("adjacent_mines", 7, "have to be true"),
        ("is_mine", False, "stays fixed"),
        ("is_revealed", False, "hid a cell"),
    ],
)
def test_an_untrue_board_is_refused_with_the_reason(world_with, name, value, why):
    world = world_with(lambda self, board, *_: setattr(board.grid[0][2], name, value))
    assert play(world, "A4").playing and why in world.bot.db.meta.behavior_fault


def test_a_behaviour_cannot_learn_a_players_marks(world_with):
    def look(self, board, game, action):
        flagged = [square for row in board.grid for square in row if square.is_flagged]
        self.seen += [*board.pennants, *board.checks, *flagged]

    world = world_with(look)
    play(world, "A4", "flag E7", "check A9")
    state = play(world, "B5")
    assert state.memory["seen"] == [] and state.board.pennants and state.board.checks


def test_an_errors_own_message_shows_only_where_no_layout_is_at_stake(world_with):
    def tell(self, board, game, action):
        raise RuntimeError(f"one is at {min(board.mines)}")

    world = world_with(tell)
    play(world, "A4")
    assert "one is at" not in world.bot.db.meta.behavior_fault
    world.bot.is_a_demo = True
    play(world, "B5")
    for told in (world.bot.db.meta.behavior_fault, try_out("own")):
        assert "RuntimeError: one is at" in told and "Traceback" in told


@pytest.mark.parametrize(
    ("docstring", "rule"),
    [
        (
            "\n  Mines creep, e.g. north,\n  by 0.5 cells. Then more.",
            "Mines creep, e.g. north, by 0.5 cells.",
        ),
        ("No full stop\n\n  More.", "No full stop"),
        (None, ""),
    ],
)
def test_the_rule_is_the_docstrings_first_sentence(monkeypatch, docstring, rule):
    monkeypatch.setitem(BEHAVIORS, "own", type("Own", (MineBehavior,), {"__doc__": docstring}))
    assert (rule_of("own"), rule_of("classic")) == (rule, "")


@pytest.mark.parametrize(
    ("hit", "showing", "spares_left"),
    [("E1", "E1", 2), ("B4", "B4 C5 D6 E7", 1), ("B4 C5", "B4 C5 D6 E7", 1)],
)
def test_a_chain_sets_off_what_it_touches_and_only_a_long_one_costs_a_spare(
    make_world, hit, showing, spares_left
):
    world = rig(make_world(MINE_BEHAVIOR="chain", **KNOCKOUT), CHAINED)
    assert says(texts(world)[0], "behavior.chain")
    state = play(world, *hit.split())
    text, _, view = live(world)
    assert (state.board.spent, view.spent) == (cells(showing), cells(hit))
    assert view.spares == spares_left and counted(spares_left, "spare") in text


class Misspelt(MineBehavior):
    def on_post_acton(self, board, game, action):
        pass


def test_a_misspelt_hook_is_named():
    with pytest.raises(ValueError, match="on_post_acton"):
        load_behavior(f"{__name__}:Misspelt")


def test_news_at_the_opening_is_posted(make_world, monkeypatch):
    class Herald(MineBehavior):
        def on_post_action(self, board, game, action):
            game.announce(f"Clue {game.turn}.")

    monkeypatch.setitem(BEHAVIORS, "herald", Herald)
    world = make_world(MINE_BEHAVIOR="herald")
    world.next_post()
    assert "Clue 0." in texts(world)[0]
