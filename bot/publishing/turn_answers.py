"""Gather what is known of each player, and prepare the answers that a turn owes."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from bot.bot import Bot
from bot.posts import answers
from bot.posts.richtext import NamedMine
from bot.publishing import diagrams, milestones, outbox
from db import Database
from engines.network import records
from engines.network.network import Json
from play.report import Report
from play.rules import Rules
from play.turn import Outcome


class Owed(NamedTuple):
    answers: list[Json]
    notices: list[tuple[str, int, str]]  # the player, the board that it is filed under, and what
    named_mines: list[NamedMine]


def prepare(
    bot: Bot, outcome: Outcome, rules: Rules, board_post: str, day_rungs: Mapping[str, int]
) -> Owed:
    """The answers to queue once `board_post` is confirmed, and what they tell."""
    db, settings, report = bot.db, bot.settings, outcome.report
    players = [
        player for player, receipt in report.receipts.items() if receipt.move or receipt.flags
    ]
    replies = {player: receipt.reply for player, receipt in report.receipts.items()}
    if not report.playing:  # everybody who played it gets a summary
        players = list(dict.fromkeys(db.players_of(report.board) + players))
        latest = db.latest_replies(report.board)
        replies = {player: latest[player] for player in players if player in latest} | replies
    rows = db.players(replies)
    silent = {row.did for row in rows if row.opted_out}
    listening = [player for player in replies if player not in silent]
    progress = answers.Progress(
        points_before={row.did: row.move_points for row in rows},
        rung_reached={row.did: row.day_rung for row in rows} | dict(day_rungs),
        day_rungs=settings.day_milestones,
        quiet={row.did for row in rows if row.quiet},
        milestones=milestones.not_in_the_post(bot, outcome.awards),
        players=players,
        latest_replies=replies,
        calls={} if report.playing else _calls_on_the_board(db, report),
        pictures_left=diagrams.left_today(bot) - (not report.playing),  # one is for under the board
    )
    told = db.notices(listening, report.board)
    url = records.web_url(records.post_uri(bot.account(), board_post))
    owed = answers.for_turn(
        report, rules, told, url, bot.reply_tags, settings.reply_budget, progress, bot.voice
    )
    notices = [
        (answer.player, answers.filed_under(notice, report.board), notice)
        for answer in owed
        for notice in sorted(answer.text.kept)
    ]
    prepared = [outbox.answer(bot, one.reply, one.text, board_post) for one in owed]
    return Owed(prepared, notices, [mine for one in owed for mine in one.text.names_mines])


def _calls_on_the_board(db: Database, report: Report) -> dict[str, answers.Calls]:
    """Each player's calls, those of this last turn among them."""
    made = Counter(player for player, receipt in report.receipts.items() if receipt.move)
    safe = Counter(report.safe_calls.keys())
    for player, earlier, earlier_safe in db.calls_on(report.board):
        made[player] += earlier
        safe[player] += int(earlier_safe)
    newest = {(player, str(cell)) for player, cell in report.sharp_calls.items()}
    sharp = Counter(player for player, _ in db.sharp_calls_on(report.board) | newest)
    return {player: answers.Calls(made[player], safe[player], sharp[player]) for player in made}
