"""Turn the planner's outcome into a board post and the list of what confirming it will change."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, fields
from typing import NamedTuple

import renderer
from config import Settings
from db import Database
from game import Status
from play import ladder, saving, turn
from play.ladder import NextBoard
from play.report import Report
from play.rules import Rules
from play.state import State
from play.turn import Outcome
from position import Cell
from posts import answers, board
from posts.richtext import Part, compose
from service import outbox, schedule
from service.bot import Bot, Saved
from service.closing import Closed
from wire import records
from wire.network import Json


class Draft(NamedTuple):
    key: str
    record: Json
    picture: bytes
    outcome: Json  # for `publishing.commit`; it is stored, so add keys and change none


def opening(bot: Bot, previous: Saved | None) -> Draft:
    """A board still in play is abandoned by it, and its tier is held."""
    upcoming = NextBoard(*bot.db.get("next_board", ()))
    rules = ladder.rules_for(upcoming, bot.settings)
    number = previous.state.number + 1 if previous else 1
    outcome = turn.open_board(number, rules, bot.secret, bot.now())
    draft = _draft(bot, outcome, rules, board.opening(outcome.report, rules))
    draft.outcome["meta"] = {"next_board": [rules.tier, False], "new_board": False, "halted": None}
    if rules.big:
        draft.outcome["meta"]["big_board_at"] = outcome.at
    if previous and previous.state.playing:
        state, awards = turn.abandon(previous.state)
        draft.outcome["abandoned"] = {"state": saving.dump_state(state), "awards": awards}
        draft.outcome["used"] = [row["uri"] for row in bot.db.unused_replies()]
    return draft


def next_turn(bot: Bot, saved: Saved, closed: Closed) -> Draft:
    settings, rules = bot.settings, saved.rules
    outcome = turn.plan_turn(saved.state, closed.replies, rules, bot.secret, bot.now())
    report = outcome.report
    if report.playing:
        draft = _draft(bot, outcome, rules, board.turn(report, rules, bot.player, bot.wording))
    else:
        due = big_board_due_at(bot.db, settings, outcome.at)
        big = due is not None and due <= outcome.at
        upcoming = ladder.next_board(outcome.state, rules, len(settings.tiers), big)
        next_rules, delay = ladder.rules_for(upcoming, settings), settings.restart_delay_seconds
        parts = board.game_over(report, rules, bot.player, bot.wording, next_rules, delay)
        draft = _draft(bot, outcome, rules, parts)
        draft.outcome.update(wait=delay, meta={"next_board": upcoming})
    draft.outcome.update(used=closed.used, **_letters(bot, report, rules, draft.key))
    return draft


def repost(bot: Bot, saved: Saved) -> Draft:
    state, rules, _ = saved
    example = next(cell for cell in state.board.shape.cells if not state.board.is_hidden(cell))
    view = view_of(saved.state, rules)
    return _post(bot, state, rules, view, board.repost(state.number, example, rules))


def view_of(state: State, rules: Rules, played: Iterable[Cell] = ()) -> renderer.View:
    spares = rules.spares if rules.knockout else None
    return renderer.view_of(state.board, state.number, state.turn, played, spares)


def load_view(saved: Json) -> renderer.View:
    cells = {
        "played": tuple(map(Cell.named, saved["played"])),
        "spent": saving.cells(saved["spent"]),
    }
    known = {
        field.name: saved[field.name] for field in fields(renderer.View) if field.name in saved
    }
    return renderer.View(**{**known, **cells, "grid": tuple(saved["grid"])})


def big_board_due_at(db: Database, settings: Settings, now: float) -> float | None:
    # A new install owes no big board, unless it starts on the day itself.
    since = db.get("big_board_at", db.get("installed_at", now) - schedule.DAY)
    return schedule.big_board_falls_due(now, since, settings)


def _post(bot: Bot, state: State, rules: Rules, view: renderer.View, parts: list[Part]) -> Draft:
    text = compose(parts, bot.settings.hashtag_always, bot.hashtags())
    picture = renderer.board_picture(view)
    record = records.post_record(text.text, text.facets, bot.now())
    record = records.with_picture(record, picture.width, picture.height, picture.alt)
    outcome = {
        "state": saving.dump_state(state),
        "rules": saving.dump_rules(rules),
        "wait": rules.turn_seconds,
    }
    return Draft(bot.new_key(), record, picture.png, outcome)


def _draft(bot: Bot, outcome: Outcome, rules: Rules, parts: list[Part]) -> Draft:
    report = outcome.report
    view = view_of(outcome.state, rules, [play.cell for play in report.plays])
    draft = _post(bot, outcome.state, rules, view, parts)
    shown = {
        **asdict(view),
        "played": list(map(str, view.played)),
        "spent": saving.names(view.spent),
    }
    receipts = report.receipts.items()
    draft.outcome.update(
        turn={
            "chooser": report.chooser,
            "voters": report.voters,
            "text": draft.record["text"].partition("\n\n")[0],
            "view": shown,
        },
        moves=[
            {"player": player, "cell": str(receipt.move), "points": receipt.points}
            for player, receipt in receipts
            if receipt.move
        ],
        flags=[{"player": who, "cell": str(cell)} for who, got in receipts for cell in got.flags],
        awards=outcome.awards,
    )
    return draft


def _letters(bot: Bot, report: Report, rules: Rules, key: str) -> Json:
    def told(player: str) -> frozenset[str] | None:
        return None if bot.player(player).opted_out else bot.db.notices(player, report.board)

    url = records.web_url(records.post_uri(bot.account(), key))
    owed = answers.for_turn(report, rules, told, url, bot.reply_tags, bot.settings.reply_budget)
    letters = [outbox.answer(bot, answer.reply, answer.text) for answer in owed]
    if report.status is Status.LOST:
        text = compose(board.explanation(report), bot.reply_tags)
        letters.insert(0, outbox.letter(bot, "explanation", text, follows=key))
    notices = [
        [answer.player, 0 if notice in answers.ONCE_EVER else report.board, notice]
        for answer in owed
        for notice in sorted(answer.text.kept)
    ]
    return {"letters": letters, "notices": notices}
