"""What the bot exists to do, judged by when each duty last worked and not by what went wrong.

A duty is owed when an attempt at it fails or its time has come. Only a success ends that.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from bot.bot import Bot, Duty
from bot.publishing import outbox
from bot.schedule import DAY, HOUR, MINUTE
from db import Database, Error
from service.health.findings import Finding, local
from service.heartbeat import Progress
from service.jobs import BOT, DEPLOY, WATCH_EVERY_SECONDS, WITHIN, deploy, last_output

_POSTS_LOOKED_AT = 4  # a turn's own, the call for a human, and two repeats


class _Terms(NamedTuple):
    grace: float  # the seconds for which it may be owed
    remedy: str = "Check Bluesky's status, and pause if it lasts"


_TERMS = {
    Duty.LOGIN: _Terms(0, "The bot takes up a new password from .env by itself"),
    Duty.TURNS: _Terms(20 * MINUTE, "See the log, and the account's profile in the app"),
    Duty.ANSWERS: _Terms(90 * MINUTE, "See the log. To try again, reply help to the board"),
    Duty.NEWS: _Terms(6 * HOUR, "See the log. A lower REPLY_BUDGET leaves more room for them"),
    Duty.PUBLIC: _Terms(15 * MINUTE, "Look at the profile while logged out, and appeal if hidden"),
    Duty.LABELS: _Terms(0, "This clears when the label is taken off"),
    Duty.REPLIES: _Terms(3 * HOUR),
    Duty.NOTIFICATIONS: _Terms(3 * HOUR),
    Duty.PREFERENCES: _Terms(
        0, "In the Bluesky app, under Settings > Notifications, turn them on for everyone"
    ),
    Duty.BACKUPS: _Terms(15 * MINUTE, "Check the disk, and that backups/ can be written"),
    Duty.DEPLOYS: _Terms(HOUR, "Mend that, or run ./setup.sh --stop and then ./setup.sh"),
    Duty.MONITOR: _Terms(0, "No alert can arrive. Check HEALTHCHECK_URL, then restart the bot"),
}


def with_remedy(duty: Duty, cause: str) -> str:
    return f"{cause}. {_TERMS[duty].remedy}"


def findings(progress: Mapping[str, Progress], *, paused: bool) -> Iterator[Finding]:
    for duty, (grace, _) in _TERMS.items():
        last = progress.get(duty, Progress())
        worked = f"last worked {local(last.worked_at)}" if last.worked_at else "has not worked yet"
        only_unchecked = duty is Duty.PUBLIC and not last.cause
        if last.owed_at and last.owed_for >= grace and not only_unchecked:
            # If a ping gets through, the monitor's fault is over, so it is never reported there.
            can_wait = paused or duty is Duty.MONITOR
            text = f"{duty} {worked}: {with_remedy(duty, last.cause or 'it is overdue')}"
            yield Finding(False, text, can_wait)
        elif last.worked_at:
            yield Finding(True, f"{duty} {worked}")


def advance(bot: Bot, earlier: Mapping[str, Progress]) -> dict[str, Progress]:
    """Each duty's progress after a tick."""
    now, progress, due = bot.now(), defaultdict(Progress, earlier), set()
    if not bot.settings.healthcheck_url.get_secret_value():
        progress.pop(Duty.MONITOR, None)
    with suppress(Error, OSError):  # the tick has met it too, and reports it
        for duty, at in _saved_successes(bot.db).items():
            if at and at != progress[duty].worked_at:
                progress[duty] = Progress(worked_at=at)
        due = set() if bot.db.meta.paused else set(_due(bot))
    if os.environ.get(WITHIN) == BOT:
        _judge_watcher(bot, progress)
    else:  # a bot that was started by hand has no watcher
        progress.pop(Duty.DEPLOYS, None)
    outcomes, bot.outcomes = bot.outcomes, {}  # the monitor's thread adds to them too
    for duty in due.union(outcomes):
        last = progress[duty]
        if outcomes.get(duty) == "":
            progress[duty] = Progress(worked_at=now)
        else:
            # One gap, such as a sleep or a jump of the clock, never makes a duty overdue by itself.
            gap = min(max(0, now - (last.owed_at or now)), _TERMS[duty].grace / 2)
            cause = outcomes.get(duty, last.cause)
            progress[duty] = Progress(last.worked_at, now, last.owed_for + gap, cause)
    return dict(progress)


def _due(bot: Bot) -> Iterator[Duty]:
    """The duties whose time has come."""
    board, now = bot.db.latest_board(), bot.now()
    if _times_posted_again(bot.db) > 1 and not bot.db.meta.waiting:
        bot.note(Duty.TURNS, "each board post is removed before its turn ends")
    if board is None or now >= board.deadline:
        yield Duty.TURNS
    if bot.trouble:  # nothing else is tried, and the trouble has a finding of its own
        yield Duty.PUBLIC  # so that an account found hidden after an outage gets no fresh grace
    else:
        yield from map(outbox.duty_of, bot.db.outbox())
        if now - bot.db.meta.backed_up_at > DAY:
            yield Duty.BACKUPS


def _judge_watcher(bot: Bot, progress: dict[str, Progress]) -> None:
    """Take the watcher's last good run from the deploy record, and note if the next is late."""
    record = deploy.Record.load()
    if record.watched_at and record.watched_at != progress[Duty.DEPLOYS].worked_at:
        progress[Duty.DEPLOYS] = Progress(worked_at=record.watched_at)
    if bot.now() - record.watched_at > 2 * WATCH_EVERY_SECONDS and not bot.trouble:
        said = record.watcher_fault or last_output(DEPLOY, since=record.watched_at)
        bot.note(Duty.DEPLOYS, said or "the watcher is not being run")


def _saved_successes(db: Database) -> dict[Duty, float]:
    """The successes that are on disk, whichever process had them. 0 if none is known."""
    meta, board, live = db.meta, db.latest_board(), db.live_post()
    played_at = live.created_at if live and not _times_posted_again(db) else 0
    if board and meta.waiting:  # a turn that is put off on purpose has been dealt with
        played_at = board.deadline - meta.wait
    return {Duty.TURNS: played_at, Duty.BACKUPS: meta.backed_up_at}


def _times_posted_again(db: Database) -> int:
    """How often, among the last few posts, the live position had to be shown again."""
    turns = [(post.board, post.turn) for post in db.board_posts(_POSTS_LOOKED_AT)]
    asked_for_a_human = db.meta.human_wanted[:2] in turns[:1]
    return turns.count(turns[0]) - 1 - asked_for_a_human if turns else 0
