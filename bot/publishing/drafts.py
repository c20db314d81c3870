"""From the planner's outcome: a board post, and the changes that confirming it will make."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, NotRequired, TypedDict

import renderer
from bot import days_played, schedule
from bot.bot import Bot, Saved, view_of
from bot.past_turns import PastTurns
from bot.posts import board, ending, news
from bot.posts.richtext import NamedMine, Part, compose
from bot.publishing import diagrams, outbox, reminders, turn_answers
from engines.network import records
from engines.network.network import Json
from engines.store.meta import CrowdRecord
from game import Status
from play import ladder, saving
from play.caution import Conduct
from play.replies import Fate
from play.report import Report
from play.rules import Rules
from play.state import State
from play.turn import Award, Outcome, abandon
from play.waiting import Wait, is_the_finish

# Each with its key in the voice's [setback] table.
_DROPPED = {
    Fate.UNCONFIRMED: "unconfirmed",
    Fate.HELD_BACK: "held_back",
    Fate.LEFT_SHUT: "left_shut",
}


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
    meta: dict[str, Any]
    conduct: NotRequired[dict[str, Conduct]]
    days: NotRequired[list[days_played.Day]]
    day_rungs: NotRequired[dict[str, int]]  # reached this turn, by player
    gambles: NotRequired[list[tuple[str, str, float, float]]]
    misread: NotRequired[dict[str, str]]
    named_mines: NotRequired[list[NamedMine]]
    sharpness: NotRequired[list[tuple[str, str, int]]]
    dropped_moves: NotRequired[list[tuple[str, str, str]]]  # the player, the cell and the cause


class Draft(NamedTuple):
    key: str
    record: Json
    picture: bytes
    changes: Changes


def opening(bot: Bot, outcome: Outcome, rules: Rules, previous: Saved | None) -> Draft:
    """A new board. One still in play is abandoned by it, and its tier is held."""
    called_off = previous.state.number if previous and previous.state.playing else None
    parts = board.opening(outcome.report, rules, bot.voice, called_off=called_off)
    draft = _of_outcome(bot, outcome, rules, parts)
    changes = draft.changes
    changes["letters"] += reminders.prepare(bot, outcome.report.board, draft.key)
    changes["meta"]["next_board"] = ladder.NextBoard(rules.tier)
    changes["meta"]["behavior_fault"] = bot.fault_in(outcome)
    changes["meta"]["post_position_again"] = False
    if rules.big:
        changes["meta"]["big_board_at"] = outcome.at
    if bot.db.meta.new_board:
        changes["meta"].update({"new_board": False, "halted": None})
        changes["used"] = [row.uri for row in bot.db.unused_replies()]
    if previous and previous.state.playing:
        state, awards = abandon(previous.state, previous.rules)
        flags, late = ([a for a in awards if a.kind == kind] for kind in ("flag", "move"))
        changes["abandoned"] = {"state": saving.dump_state(state), "awards": flags, "late": late}
    return draft


def turn(
    bot: Bot,
    outcome: Outcome,
    rules: Rules,
    used: list[str],
    seen_at: Mapping[str, float] | None = None,
) -> Draft:
    """A turn, or the end of the board. `seen_at` has the time of each reply, for days played."""
    report = outcome.report
    if report.before.warned:
        report.warned_on = PastTurns(bot.db, report.board).warned_on(before=report.turn)
    played_at = {
        player: (seen_at or {}).get(receipt.reply, outcome.at)
        for player, receipt in report.receipts.items()
        if receipt.move or receipt.flags
    }
    new_days = days_played.newly_played(bot.db, bot.settings.leaderboard_tz, played_at)
    if report.playing:
        newcomers = {day.player for day, total in new_days.items() if total == 1}
        parts = board.after_turn(report, rules, bot.player, newcomers, bot.voice)
        draft = _of_outcome(bot, outcome, rules, parts)
    else:
        draft = _ending(bot, outcome, rules)
    changes = draft.changes
    changes["used"], changes["conduct"], changes["days"] = used, outcome.conduct, list(new_days)
    changes["gambles"] = [(g.player, str(g.cell), g.risk, g.needless) for g in report.gambles]
    if report.fault:
        changes["meta"]["behavior_fault"] = bot.fault_in(outcome)
    rungs = bot.settings.day_milestones
    changes["day_rungs"] = {day.player: n for day, n in new_days.items() if n in rungs}
    changes["misread"] = report.misread
    owed = turn_answers.prepare(bot, outcome, rules, draft.key, changes["day_rungs"])
    changes["letters"] += owed.answers
    changes["notices"] = owed.notices
    changes["named_mines"] += owed.named_mines
    changes["sharpness"] = [(player, str(cell), worth) for player, cell, worth in report.sharpness]
    changes["dropped_moves"] = _dropped_moves(report)
    return draft


def repost(bot: Bot, saved: Saved) -> Draft:
    """The position again, with no turn played."""
    state, rules, _ = saved
    went_missing = not bot.db.meta.post_position_again
    parts = board.repost(
        state.number, state.board.position(), rules, went_missing=went_missing, voice=bot.voice
    )
    draft = _of_state(bot, state, rules, view_of(state, rules), parts)
    draft.changes["meta"]["post_position_again"] = False
    return draft


def needs_a_human(bot: Bot, saved: Saved, patience: float) -> Draft:
    """The position again, to say that the bot leaves this move to people for `patience` seconds."""
    state, rules, _ = saved
    position = state.board.position()
    parts = board.needs_a_human(state.turn, position, rules, patience, bot.voice)
    draft = _of_state(bot, state, rules, view_of(state, rules), parts)
    draft.changes["wait"] = min(rules.turn_seconds, patience)
    since = (state.number, state.turn, bot.now())
    draft.changes["meta"].update(waiting=Wait.FOR_A_HUMAN, human_wanted=since)
    if is_the_finish(position):
        draft.changes["meta"]["finish_offered"] = (state.number, state.turn)
    return draft


def _ending(bot: Bot, outcome: Outcome, rules: Rules) -> Draft:
    settings, report = bot.settings, outcome.report
    due = schedule.big_board_due_at(bot.db, settings, outcome.at)
    big = due is not None and due <= outcome.at
    upcoming = ladder.next_board(outcome.state, rules, len(settings.tiers), big)
    next_rules = schedule.rules_after(outcome.state, upcoming, settings, outcome.at)
    usual_start = outcome.at + settings.restart_delay_seconds
    put_off_by = schedule.after_quiet_hours(usual_start, settings) - usual_start
    delay, record = settings.restart_delay_seconds + put_off_by, _record_with(bot, report.status)
    parts = ending.announcement(report, rules, bot.player, next_rules, delay, record, bot.voice)
    draft = _of_outcome(bot, outcome, rules, parts)
    draft.changes["wait"] = delay
    draft.changes["meta"].update(
        next_board=upcoming, waiting=Wait.QUIET_HOURS if put_off_by else ""
    )

    if report.status is Status.WON:
        this_turn = [row["player"] for row in draft.changes["moves"] + draft.changes["flags"]]
        everybody = dict.fromkeys(bot.db.players_of(report.board) + this_turn)
        kind, parts = "thanks", ending.thanks([bot.player(did) for did in everybody], bot.voice)
    else:
        kind, parts = (
            "explanation",
            ending.explanation(report, bot.voice, with_picture=diagrams.left_today(bot) > 0),
        )
    if parts:
        text = compose(parts, bot.reply_tags)
        draft.changes["letters"].append(outbox.prepare(bot, kind, text, follows=draft.key))
    return draft


def _dropped_moves(report: Report) -> list[tuple[str, str, str]]:
    """The moves that their own risk kept from being played, for a player who asks why."""
    blunders = [
        (player, str(play.cell), "left_shut")
        for play in report.plays
        if play.blunder
        for player in play.players
    ]
    return blunders + [
        (player, str(refusal.cell), _DROPPED[refusal.fate])
        for player, receipt in report.receipts.items()
        for refusal in receipt.refusals
        if refusal.fate in _DROPPED
    ]


def _record_with(bot: Bot, status: Status) -> CrowdRecord:
    """The crowd's record, counting the board that has just ended."""
    db, before = bot.db, bot.db.meta.record_before
    won = before.won + db.count_boards(Status.WON)
    lost = before.lost + db.count_boards(Status.LOST)
    return CrowdRecord(won + 1, lost) if status is Status.WON else CrowdRecord(won, lost + 1)


def _of_state(
    bot: Bot, state: State, rules: Rules, view: renderer.View, parts: list[Part]
) -> Draft:
    if bot.db.meta.pause_untold:
        parts = board.after_a_pause(parts, bot.voice)
    text = compose(parts, bot.settings.hashtag_always, bot.hashtags())
    picture = renderer.board_picture(view, bot.handle, bot.voice)
    record = outbox.record_of(bot, text)
    record = records.with_picture(record, picture.width, picture.height, picture.alt)
    changes = Changes(
        state=saving.dump_state(state),
        rules=saving.dump_rules(rules),
        wait=rules.turn_seconds,
        turn=None,
        moves=[],
        flags=[],
        awards=[],
        used=[],
        letters=[],
        notices=[],
        abandoned=None,
        named_mines=list(text.names_mines),
        meta={"waiting": "", "pause_untold": False},
    )
    return Draft(bot.new_key(), record, picture.png, changes)


def _of_outcome(bot: Bot, outcome: Outcome, rules: Rules, parts: list[Part]) -> Draft:
    report = outcome.report
    by_the_mines = report.opened_by_mines + report.mines_shown
    view = view_of(outcome.state, rules, report.played, report.changed, by_the_mines)
    if (proof := news.own_proof(report)) and not report.changed.intersection(proof.numbers):
        view = replace(view, outlined=frozenset(proof.numbers))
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
        for cell in receipt.flags:
            changes["flags"].append({"player": player, "cell": str(cell)})
        if receipt.move:
            move = {"player": player, "cell": str(receipt.move), "points": receipt.points}
            move["safe"] = player in report.safe_calls
            changes["moves"].append(move)
    return draft
