"""The bot over real HTTP, as a process where that matters."""

import json
import socket
from itertools import pairwise
from random import Random

import httpx
import pytest

from bot.bot import load_board
from engines.network import records
from engines.network.network import NetworkError
from engines.position import Cell
from renderer import grid_in
from service.commands import post_now, reset_and_restore
from support.boards import facets_of
from support.says import says
from support.servers import Install, Loopback, Proxy, best_move, eventually

SMALL = {"TIERS": "5x5:4", "NO_GUESS": "1", "RESTART_DELAY_SECONDS": "3600"}


def grid(post):
    return grid_in(records.alt_of(post))


def play_to_the_end(install, servers, next_post):
    people = [servers.person(name) for name in ("ann", "bob", "cy")]
    next_post(1)
    while "*" not in "".join(grid(before := install.boards()[-1])):
        count, cell = len(install.boards()), best_move(grid(before), 4)
        people.append(people.pop(0))
        forms = (f"✨ {cell}", f"I vote {cell.lower()}", f"+1 for {cell}")
        votes = [p.reply(text, before["ref"]) for p, text in zip(people, forms, strict=True)]
        next_post(count + 1)
        (after,) = install.boards()[count:]
        row, col = Cell.named(cell)
        assert grid(after)[row][col].isdigit() and cell in after["text"]
        name, *others = facets_of(after)
        assert name[0] == "link" and name[2].endswith(people[0].did)
        assert name[1] in (f"@{people[0].handle}", f"@{people[0].handle.partition('.')[0]}")
        assert all(covered == f"#{tag}" for kind, covered, tag in others if kind == "tag")
        assert len(eventually(lambda vote=votes[0]: install.answers_to(vote))) == 1
    shown = install.shown()
    assert (shown["status"], shown["grid"]) == ("won", grid(install.boards()[-1]))
    assert shown["turn"] + 1 == len(install.boards())


@pytest.mark.reference
def test_turn_plays_a_board_to_its_end(reference, tmp_path):
    install = Install(reference, tmp_path, **SMALL)
    play_to_the_end(install, reference, lambda _: install.succeed("turn"))


@pytest.mark.reference
def test_the_daemon_plays_a_board_to_its_end(reference, tmp_path):
    install = Install(reference, tmp_path, **SMALL, TURN_MINUTES="0.1", POLL_SECONDS="1")
    with install.daemon() as daemon:
        play_to_the_end(
            install, reference, lambda n: eventually(lambda: len(install.boards()) >= n)
        )
        daemon.terminate()
        assert daemon.communicate() == ("", "") and daemon.returncode == 0
    assert "ERROR" not in (tmp_path / "minesweeper.log").read_text()


def test_a_second_daemon_turn_or_reset_is_kept_out_but_the_controls_work(embedded, tmp_path):
    install = Install(embedded, tmp_path)
    with install.daemon() as daemon:
        eventually(install.boards)
        for command in ((), ("turn",), ("reset", "--db", "--yes")):
            done = install.run(*command)
            assert done.returncode == 1 and done.stderr.endswith(f"(process {daemon.pid})\n")
            assert done.stderr.count("\n") == 1
        install.succeed("new-board")
        eventually(lambda: len(install.boards()) == 2)
    assert daemon.returncode == 0
    secrets = [install.password, json.loads((tmp_path / "session.json").read_text())["access"]]
    assert not any(secret in (tmp_path / "minesweeper.log").read_text() for secret in secrets)


def test_doctor_sees_past_a_working_session(embedded, tmp_path):
    install = Install(embedded, tmp_path)
    install.succeed("turn")
    assert "refused the login" in install.run("doctor", BLUESKY_APP_PASSWORD="wrong").stdout
    assert "refused" not in install.run("doctor").stdout
    assert "belongs to" in Install(embedded, tmp_path).run("doctor").stdout


def test_a_wrong_password_and_an_unreachable_server_get_one_line(servers, tmp_path):
    install = Install(servers, tmp_path)
    done = install.run(BLUESKY_APP_PASSWORD="wrong")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "app password" in done.stderr
    assert "Logged in as" in install.run("doctor").stdout  # the right one is tried at once
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = {"BLUESKY_SERVICE": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        done = install.run("turn", **nowhere)
        assert (done.returncode, done.stderr.count("\n")) == (
            1,
            1,
        ) and "cannot reach" in done.stderr
        with install.daemon(**nowhere) as daemon:  # launchd may start it before the network is up
            assert "cannot reach" in daemon.stderr.readline() and daemon.poll() is None


FAULTS = (
    "response lost",
    "500 after storing",
    "killed before",
    "killed after",
    "lands after the retry",
)


@pytest.mark.reference
@pytest.mark.parametrize("fault", FAULTS)
def test_a_real_process_posts_once_through_a_faulty_proxy(reference, tmp_path, fault):
    proxy, held = Proxy(reference.pds), []
    with Loopback(proxy) as server:
        install = Install(reference, tmp_path, server.url, TIERS="16x16:40")
        install.succeed("turn")
        (opening,) = install.boards()
        cell = best_move(grid(opening), 40)
        vote = reference.person().reply(cell, opening["ref"])

        def meddle(forward):
            proxy.on_board_post = None
            if fault in ("response lost", "500 after storing", "killed after"):
                assert forward().is_success
            held.append(forward)
            if fault == "500 after storing":
                return httpx.Response(500, json={})
            if fault != "response lost":
                process.kill()
            raise httpx.ReadError("dropped")

        proxy.on_board_post = meddle
        with install.start("turn") as process:
            process.communicate()
        if fault in FAULTS[2:]:
            assert process.returncode == -9 and install.shown()["turn"] == 0
            install.succeed("turn")
        assert held[0]().status_code == 500  # the original, arriving now, makes no second post
        _, played = install.boards()
        assert cell in played["text"] and install.shown()["grid"] == grid(played)
        assert len(install.answers_to(vote)) == 1


class Game:
    """A bot in this process, on a board whose layout the test may look at."""

    def __init__(self, servers, home, **settings):
        self.install = Install(servers, home, **{"TIERS": "16x16:40", **settings})
        self.bot = self.install.bot(secret=Random(3))
        self.turn()

    def turn(self):
        post_now.turn(self.bot)
        self.post = self.install.boards()[-1]
        self.live, self.board = self.post["ref"], load_board(self.bot.db).state.board
        eventually(lambda: self.bot.network.posts([self.live.uri]))
        hidden = self.board.position().hidden()
        near_mines = {cell for mine in self.board.mines for cell in self.board.shape.beside(mine)}
        self.safe = [str(c) for c in hidden if c not in self.board.mines and c in near_mines]
        self.mines = [str(c) for c in hidden if c in self.board.mines - self.board.warned]
        return self.post["text"]

    def votes(self):
        """Play a turn, and return its cell and how many players had a move in it."""
        self.turn()
        played = self.bot.db.turns(1)[-1]
        return (*json.loads(played.view)["played"], played.voters)


def test_knockout_with_a_benched_player_who_still_flags(servers, tmp_path):
    game, ann = Game(servers, tmp_path, KNOCKOUT="1", LEARNER_MOVES="0"), servers.person()
    ann.reply(game.mines[0], game.live)
    game.turn()
    assert len(game.board.spent) == 1
    flag = game.mines[0]
    benched = ann.reply(f"flag {flag}, open {game.safe[0]}", game.live)
    assert says(game.turn(), "own_move.nothing_playable")
    assert says(game.install.answers_to(benched)[0], "refusal.benched")
    assert game.board.pennants == {Cell.named(flag)} and "F" in "".join(grid(game.post))


def test_telegraphed_warns_a_different_eight_each_turn_and_refuses_them(servers, tmp_path):
    game = Game(servers, tmp_path, MINE_BEHAVIOR="telegraphed")
    vote = servers.person().reply(str(min(game.board.warnings)), game.live)
    for _ in range(3):
        game.turn()
    warned = [
        {at for at, s in enumerate("".join(grid(post))) if s == "!"}
        for post in game.install.boards()
    ]
    assert all(len(now) == 8 and not now & before for before, now in pairwise(warned))
    assert (
        says(game.install.answers_to(vote)[0], "refusal.warned")
        and game.install.shown()["status"] == "playing"
    )


def test_odd_embeds_spoil_no_vote(servers, tmp_path, request):
    game = Game(servers, tmp_path)
    cell, embeds = game.safe[0], [{"$type": "com.example.new"}]
    if "embedded" in request.node.name:  # today's AppView will not index the old style at all
        image = game.post["embed"]["images"][0]
        ratio = {**image["aspectRatio"], "$type": "app.bsky.embed.images#aspectRatio"}
        embeds.append({**game.post["embed"], "images": [{**image, "aspectRatio": ratio}]})
    for fields in [{}, *({"embed": embed} for embed in embeds)]:
        servers.person().reply(cell, game.live, **fields)
    assert game.votes() == (cell, len(embeds) + 1)


def test_a_vote_too_deep_to_notify_counts_and_so_does_a_flag_under_it(servers, tmp_path):
    game, ann = Game(servers, tmp_path), servers.person()
    cell, flag, under = game.safe[0], game.mines[0], game.live
    for text in (*["thinking"] * 11, cell, f"flag {flag}"):
        under = ann.reply(text, under, game.live)
    assert game.votes() == (cell, 1) and game.board.pennants == {Cell.named(flag)}


def test_late_deleted_and_opted_out_replies_are_each_answered_rightly_across_a_restart(
    servers, tmp_path
):
    game = Game(servers, tmp_path)
    ann, bob, cy = (servers.person() for _ in range(3))
    first, cell = game.live, game.safe[0]
    doomed = ann.reply(cell, first)
    cy.reply(f"who will risk {game.mines[0]} or {game.mines[1]}?", first)
    post_now.turns.post_board_now(game.bot)
    ann.delete(doomed)  # before its answer has gone out
    late_cell = game.safe[1]
    late, opened = ann.reply(late_cell, first), bob.reply(cell, first)
    game.bot = game.install.bot()
    assert game.votes() == (late_cell, 1)
    assert says(game.install.answers_to(opened)[0], "refusal.open")

    ann.reply("stop", game.live)
    silent, cell = ann.reply(game.safe[0], game.live), game.safe[0]
    assert game.votes() == (cell, 1)
    assert len(game.install.answers_to(late)) == 1 and not game.install.answers_to(silent)
    assert "#mention" not in str(game.install.boards())


def test_deleted_hidden_and_muted_replies_do_not_count(servers, tmp_path):
    game, (ann, bob, cy) = Game(servers, tmp_path), (servers.person() for _ in range(3))
    deleted, hidden, _ = (person.reply(game.mines[0], game.live) for person in (ann, bob, cy))
    post_now.turns.inbox.poll(game.bot)
    ann.delete(deleted)
    operator, gate = game.install.account, {"post": game.live.uri, "hiddenReplies": [hidden.uri]}
    operator.call("app.bsky.graph.muteActor", actor=cy.did)
    operator.write("app.bsky.feed.threadgate", gate, rkey=records.key_of(game.live.uri))
    eventually(
        lambda: (t := game.bot.network.thread(game.live.uri)).hidden and t.post.reply_count == 2
    )
    assert says(game.turn(), "own_move.silence")


def test_a_deleted_board_post_is_posted_again(servers, tmp_path):
    game = Game(servers, tmp_path)
    before = grid(game.post)
    game.install.account.delete(game.live)
    assert says(game.turn(), "board.went_missing") and grid(game.post) == before


def test_profile_pins_one_post_and_standings_post_by_hand(servers, tmp_path):
    game, ann = Game(servers, tmp_path), servers.person()
    ann.reply(game.safe[0], game.live)
    game.turn()
    post_now.profile(game.bot)
    post_now.profile(game.bot)
    game.install.succeed("--leaderboard")
    mine = game.install.account.records()
    (tutorial,) = (post for post in mine if says(post["text"], "command.how_to_play"))
    (standings,) = (post for post in mine if says(post["text"], "standings.title"))
    assert records.alt_of(tutorial)
    assert facets_of(standings)[0][::2] == ("mention", ann.did)
    assert says(game.turn(), "status.turn", turn=2)  # neither is taken for somebody else's board


def test_reset_posts_spares_a_hand_written_one_and_resumes(servers, tmp_path, monkeypatch):
    game = Game(servers, tmp_path)
    game.install.account.post("written by hand")
    for _ in range(3):
        game.turn()
    delete, allowed = game.bot.network.delete, [True, True]

    def delete_two(key):
        if not allowed:
            raise NetworkError("interrupted")
        allowed.pop()
        delete(key)

    monkeypatch.setattr(game.bot.network, "delete", delete_two)
    with pytest.raises(NetworkError):
        reset_and_restore.delete_posts(game.bot)
    assert "Deleted 2 posts" in game.install.succeed("reset", "--posts", "--yes")
    assert [post["text"] for post in game.install.account.records()] == ["written by hand"]
    assert says(game.turn(), "board.went_missing")
