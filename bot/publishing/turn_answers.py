"""Gather what is known of each player, and prepare the answers that a turn owes."""

from collections.abc import Mapping

from bot.bot import Bot
from bot.posts import answers
from bot.publishing import milestones, outbox
from engines.network import records
from engines.network.network import Json
from play.rules import Rules
from play.turn import Outcome

Notice = tuple[str, int, str]  # the player, the board that it is filed under, and what was told


def prepare(
    bot: Bot, outcome: Outcome, rules: Rules, board_post: str, day_rungs: Mapping[str, int]
) -> tuple[list[Json], list[Notice]]:
    """The answers to queue once `board_post` is confirmed, and the notices that they give."""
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
    return [outbox.answer(bot, one.reply, one.text, board_post) for one in owed], notices
