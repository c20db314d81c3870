"""From the planner's outcome: a board post, and the changes that confirming it will make."""

from __future__ import annotations

from typing import Any, NamedTuple, TypedDict

import renderer
from db import Name
from game import Status
from play import ladder, saving
from play.report import Report
from play.rules import Rules
from play.state import State
from play.turn import Award, Outcome, abandon
from posts import answers, board
from posts.richtext import Part, compose
from service import outbox, schedule
from service.bot import Bot, Saved, view_of
from wire import records
from wire.network import Json


class Changes(TypedDict):
    """Stored with the intent, so a later release may add optional keys and change none."""

    state: Json
    rules: Json
    wait: float  # until the next board post
    turn: Json | None  # a repost is no turn
    moves: list[Json]
    flags: list[Json]
    awards: list[Award]
    used: list[str]  # replies
    letters: list[Json]
    notices: list[tuple[str, int, str]]
    abandoned: Json | None  # the board that `new-board` ended, with its awards
    meta: dict[Name, Any]


class Draft(NamedTuple):
    key: str
    record: Json
    picture: bytes
    changes: Changes


def opening(bot: Bot, outcome: Outcome, rules: Rules, previous: Saved | None) -> Draft:
    """A board still in play is abandoned by it, and its tier is held."""
    draft = _of_outcome(bot, outcome, rules, board.opening(outcome.report, rules))
    changes = draft.changes
    changes["meta"]["next_board"] = ladder.NextBoard(rules.tier)
    if rules.big:
        changes["meta"]["big_board_at"] = outcome.at
    if bot.db.get("new_board"):
        changes["meta"].update({"new_board": False, "halted": None})
        changes["used"] = [row["uri"] for row in bot.db.unused_replies()]
    if previous and previous.state.playing:
        state, awards = abandon(previous.state)
        changes["abandoned"] = {"state": saving.dump_state(state), "awards": awards}
    return draft


def turn(bot: Bot, outcome: Outcome, rules: Rules, used: list[str]) -> Draft:
    settings, report = bot.settings, outcome.report
    if report.playing:
        draft = _of_outcome(bot, outcome, rules, board.turn(report, rules, bot.player, bot.wording))
    else:
        due = schedule.big_board_due_at(bot.db, settings, outcome.at)
        big = due is not None and due <= outcome.at
        upcoming = ladder.next_board(outcome.state, rules, len(settings.tiers), big)
        next_rules, delay = ladder.rules_for(upcoming, settings), settings.restart_delay_seconds
        parts = board.game_over(report, rules, bot.player, bot.wording, next_rules, delay)
        draft = _of_outcome(bot, outcome, rules, parts)
        draft.changes["wait"] = delay
        draft.changes["meta"]["next_board"] = upcoming
    draft.changes["used"] = used
    _add_letters(bot, draft, report, rules)
    return draft


def repost(bot: Bot, saved: Saved) -> Draft:
    state, rules, _ = saved
    parts = board.repost(state.number, state.board.position(), rules)
    return _of_state(bot, state, rules, view_of(state, rules), parts)


def _of_state(
    bot: Bot, state: State, rules: Rules, view: renderer.View, parts: list[Part]
) -> Draft:
    text = compose(parts, bot.settings.hashtag_always, bot.hashtags())
    picture = renderer.board_picture(view)
    record = records.post_record(text.text, text.facets, bot.now())
    record = records.with_picture(record, picture.width, picture.height, picture.alt)
    changes = Changes(
        state=saving.dump_state(state), rules=saving.dump_rules(rules), wait=rules.turn_seconds,
        turn=None, moves=[], flags=[], awards=[], used=[], letters=[], notices=[],
        abandoned=None, meta={},
    )  # fmt: skip
    return Draft(bot.new_key(), record, picture.png, changes)


def _of_outcome(bot: Bot, outcome: Outcome, rules: Rules, parts: list[Part]) -> Draft:
    report = outcome.report
    view = view_of(outcome.state, rules, [play.cell for play in report.plays])
    draft = _of_state(bot, outcome.state, rules, view, parts)
    changes = draft.changes
    changes["awards"] = outcome.awards
    changes["turn"] = {
        "chooser": report.chooser,
        "by_crowd": report.by_crowd,
        "voters": report.voters,
        "text": draft.record["text"].partition("\n\n")[0],
        "view": view.dump(),
    }
    for player, receipt in report.receipts.items():
        changes["flags"] += [{"player": player, "cell": str(cell)} for cell in receipt.flags]
        if receipt.move:
            move = {"player": player, "cell": str(receipt.move), "points": receipt.points}
            changes["moves"].append(move)
    return draft


def _add_letters(bot: Bot, draft: Draft, report: Report, rules: Rules) -> None:
    silent = bot.db.opted_out()
    told = bot.db.notices([who for who in report.receipts if who not in silent], report.board)
    letters, notices = draft.changes["letters"], draft.changes["notices"]
    if report.status is Status.LOST:
        text = compose(board.explanation(report), bot.reply_tags)
        letters.append(outbox.letter(bot, "explanation", text, follows=draft.key))
    url = records.web_url(records.post_uri(bot.account(), draft.key))
    budget = bot.settings.reply_budget
    for answer in answers.for_turn(report, rules, told, url, bot.reply_tags, budget):
        letters.append(outbox.answer(bot, answer.reply, answer.text, anchor=draft.key))
        for notice in sorted(answer.text.kept):
            notices.append(
                (answer.player, 0 if notice in answers.ONCE_EVER else report.board, notice)
            )
