"""Players talk to the running daemon on the reference servers."""

import json
import time

import pytest

import solver
from bot.bot import load_board
from engines.network import records
from engines.network.network import POSTS
from support.boards import mentioning
from support.says import says
from support.servers import Install, eventually

pytestmark = pytest.mark.reference

UNSURE = "{} for me, zebra fans"


@pytest.fixture
def install(reference, tmp_path):
    return Install(reference, tmp_path, KNOCKOUT="1", POLL_SECONDS="1", TIERS="16x16:40")


def board_with_a_proven_mine(install, db):
    """Deal until a mine and two safe cells are proven. Returns the post, those and an open cell."""
    command = "turn"
    while True:
        install.succeed(command)
        command = "new-board"
        position = load_board(db).state.board.position()
        analysis = solver.analyse(position)
        mines = [cell for cell in position.hidden() if analysis.risk(cell) == 1]
        if mines and len(analysis.safe) > 1:
            shown = next(cell for cell in position.shape.cells if position[cell] == "0")
            return install.boards()[-1]["ref"], mines[0], analysis.safe[:2], shown


def answer_to(install, reply):
    def find():
        answers = (r for r in install.account.records() if "reply" in r)
        return next((r for r in answers if r["reply"]["parent"]["uri"] == reply.uri), None)

    return eventually(find)


def test_doubts_and_slips_are_settled_while_the_turn_is_open(reference, install):
    db = install.bot().db
    board, mine, (safe, other), shown = board_with_a_proven_mine(install, db)
    unsure, unclear, slipping, plain, warning, quoting = (reference.person() for _ in range(6))
    with install.daemon():
        bare = plain.reply(str(safe), board)
        read_back = answer_to(install, unsure.reply(UNSURE.format(other), board))
        assert says(read_back["text"], "ask.move", cells=str(other))
        withdrawal = answer_to(install, unsure.reply("No, sorry", read_back["ref"], board))
        assert says(withdrawal["text"], "ask.withdrawn", cell=str(other))

        question = answer_to(install, unclear.reply(f"is {other} safe?", board))
        assert says(question["text"], "ask.question")
        unclear.reply("yes", question["ref"], board)

        refusal = answer_to(install, slipping.reply(str(shown), board))
        assert says(refusal["text"], "refusal.open")
        slipping.reply(str(safe), refusal["ref"], board)

        misread = warning.reply(UNSURE.format(mine), board)
        answer_to(install, misread)
        quote = quoting.write(POSTS, records.with_quote({"text": "stop"}, board))
        assert says(answer_to(install, quote)["text"], "command.stop")
        assert not install.answers_to(bare)

        number = load_board(db).state.number
        db.set_deadline(number, time.time())
        eventually(lambda: len(install.answers_to(misread)) == 2 and not db.outbox(), 90)

    moves = {tuple(row) for row in db._rows("SELECT player, cell FROM moves")}
    assert moves == {(plain.did, str(safe)), (slipping.did, str(safe)), (unclear.did, str(other))}
    assert str(mine) not in json.loads(db.turns(number)[-1].view)["played"]
    assert len(install.answers_to(bare)) == 1

    def new_board_in_the_answer():
        result = answer_to(install, bare)["ref"]
        views = plain.ask("app.bsky.feed.getPosts", uris=[result.uri])["posts"]
        return views and views[0]["embed"]["record"].get("embeds") and views[0]["embed"]["record"]

    embedded = eventually(new_board_in_the_answer)
    assert embedded["uri"] == install.boards()[-1]["ref"].uri
    assert embedded["embeds"][0]["images"][0]["alt"] == records.alt_of(install.boards()[-1])


def test_an_edit_counts_and_a_mention_is_known_by_its_did_after_a_new_handle(reference, install):
    db = install.bot().db
    board, _, (first, edited), _ = board_with_a_proven_mine(install, db)
    editor, leaver = reference.person(), reference.person()
    with install.daemon():
        reply = editor.reply(str(first), board)
        eventually(lambda: db.reply(reply.uri))
        editor.delete(reply)
        again = records.as_reply({"text": str(edited)}, board, board)
        editor.write(POSTS, again, rkey=records.key_of(reply.uri))

        handle = f"new{install.account.handle}"
        install.account.call("com.atproto.identity.updateHandle", handle=handle)
        stop = leaver.write(POSTS, mentioning(install.account.did, handle.capitalize(), "stop"))
        assert says(answer_to(install, stop)["text"], "command.stop")

        number = load_board(db).state.number
        db.set_deadline(number, time.time())
        eventually(lambda: load_board(db).state.turn, 90)
    assert json.loads(db.turns(number)[-1].view)["played"] == [str(edited)]


def test_a_no_on_the_board_withdraws_and_a_yes_in_each_place_erases(reference, install):
    db = install.bot().db
    board, _, (safe, _), _ = board_with_a_proven_mine(install, db)
    doubter, *leavers = (reference.person() for _ in range(4))
    with install.daemon():
        answer_to(install, doubter.reply(UNSURE.format(safe), board))
        withdrawal = answer_to(install, doubter.reply("Sorry, that's not what I meant", board))
        assert says(withdrawal["text"], "ask.withdrawn", cell=str(safe))
        for place, leaver in enumerate(leavers):
            own = leaver.reply("forget me", board)
            parent = (answer_to(install, own)["ref"], own, board)[place]
            goodbye = answer_to(install, leaver.reply("yes", parent, board))
            assert says(goodbye["text"], "command.forgotten") and not db.player(leaver.did)
        db.set_deadline(load_board(db).state.number, time.time())
        eventually(lambda: load_board(db).state.turn, 90)
    assert not db._rows("SELECT * FROM moves")
