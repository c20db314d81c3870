"""Properties of random conversations, with restarts, restores, edits and erasures among them."""

from collections import Counter
from random import Random

import pytest

from bot import forgetting
from engines.network.views import dig
from support.boards import restore, rig
from support.says import says

pytestmark = pytest.mark.usefixtures("undrawn")

SEEDS = range(12)
PLAYERS = ("ann", "bob")
GAMBLES = ("B4", "D4", "E7", "A9")
UNSURE = "{} for me, zebra fans"
YESES = ("yes", "ok")
TEXTS = (
    *[UNSURE] * 5, "is {} safe?", "A4", "cancel {}", "don't open {}", *YESES * 2, "no", "not that",
    "banana", "banana", "I'm fine", "forget me", "forget me", "help", "quiet", "loud",
)  # fmt: skip
STEPS = ("say",) * 10 + ("poll",) * 7 + ("edit", "restart", "back up", "restore")
CONFIRMATIONS = ("forget_me", "forgotten", "not_forgotten", "quiet", "loud")


class Conversation:
    """One turn's random steps. `log` has each player's texts and the answers to them, in order."""

    def __init__(self, world, rng, cells):
        self.world, self.rng, self.cells = world, rng, cells
        self.log = {player: [] for player in PLAYERS}
        self.own = {player: [] for player in PLAYERS}
        self.answers = {player: [] for player in PLAYERS}
        self.backup = world.bot.db.back_up(world.clock.time)
        self.posts_seen = len(world.bot_posts())

    def run(self, steps=60):
        for _ in range(steps):
            self.step(self.rng.choice(STEPS), self.rng.choice(PLAYERS))
        self.step("poll", "")
        return self

    def step(self, step, player):
        world, rng = self.world, self.rng
        text = rng.choice(TEXTS).format(rng.choice(self.cells))
        if step == "say":
            places = [None, None, *self.own[player][-1:], *self.answers[player][-3:]]
            self.own[player].append(world.say(player, text, rng.choice(places)))
            self.log[player].append(("wrote", text))
        elif step == "edit" and self.own[player]:
            world.clock.sleep(1)
            world.network.edit(rng.choice(self.own[player]), text)
            self.log[player].append(("wrote", text))
        elif step == "restart":
            world.restart()
        elif step == "back up":
            self.backup = world.bot.db.back_up(world.clock.time)
        elif step == "restore":
            restore(world, self.backup)
        elif step == "poll":
            world.poll()
            self.note_answers()

    def note_answers(self):
        posts = self.world.bot_posts()
        for post in posts[self.posts_seen :]:
            parent = dig(post, "value", "reply", "parent", "uri")
            (player,) = (name for name in PLAYERS if parent in self.own[name])
            self.answers[player].append(post["uri"])
            self.log[player].append(("heard", post["value"]["text"]))
        self.posts_seen = len(posts)

    def wrote_after(self, player, is_question):
        """What the player wrote after the first such answer."""
        log = self.log[player]
        asked = [at for at, (who, text) in enumerate(log) if who == "heard" and is_question(text)]
        return [text for who, text in log[asked[0] :] if who == "wrote"] if asked else []


def start(make_world):
    return rig(make_world(KNOCKOUT="1", KNOCKOUT_SPARES="9", POLL_SECONDS="10"))


@pytest.mark.parametrize("seed", SEEDS)
def test_gambles_and_erasures_need_a_yes_and_the_limits_hold(make_world, seed):
    world = start(make_world)
    talk = Conversation(world, Random(seed), GAMBLES).run()
    forgotten = world.bot.db.forgotten()
    world.next_post()
    moves = dict(map(tuple, world.bot.db._rows("SELECT player, cell FROM moves")))
    for player in PLAYERS:
        did = world.network.register(f"{player}.test")
        if (cell := moves.get(did)) in GAMBLES:
            assert set(YESES) & set(talk.wrote_after(player, lambda text, cell=cell: cell in text))
        if forgetting.hash_of(did) in forgotten:
            assert "yes" in talk.wrote_after(player, lambda text: says(text, "command.forget_me"))
        kinds = Counter(
            any(says(text, f"command.{key}") for key in CONFIRMATIONS)
            for who, text in talk.log[player]
            if who == "heard"
        )
        assert kinds[False] <= 3 and kinds.total() <= 3 + 6


@pytest.mark.parametrize("seed", SEEDS)
def test_the_answers_are_the_same_whichever_hidden_cell_is_named(make_world, seed):
    logs = []
    for cell in ("B4", "E4", "E7"):  # a proven mine, a safe cell and a gamble
        talk = Conversation(start(make_world), Random(seed), ("A9", cell, cell)).run(steps=25)
        logs.append(str(talk.log).replace(cell, "it"))
    assert logs[0] == logs[1] == logs[2]
