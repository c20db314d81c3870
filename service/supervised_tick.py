"""The daemon's tick: the bot's own, and then a heartbeat that says how it went."""

from contextlib import suppress

import db
from bot.bot import Bot
from bot.schedule import DAY
from bot.tick import DISK_REMEDY, back_off, tick
from engines.network.network import LoginRefused, NetworkError
from engines.store.connection import is_busy
from service.health import account, duties
from service.heartbeat import Heartbeat
from service.log_files import trim_job_logs

_BEAT_SECONDS = 15
_WATCHED_SECONDS = 120  # while a deploy may be watching a new bot, it beats after every tick


def supervised_tick(bot: Bot, beat: Heartbeat) -> Heartbeat:
    """Tick, and return the next heartbeat. A fault in the code is logged, and retried later."""
    if not beat.at:
        _take_over_trouble(bot, beat)
    crashed = False
    try:
        fault = tick(bot)
        account.check_if_due(bot)
    except (LoginRefused, db.DatabaseError):
        raise
    except Exception as error:
        fault, crashed = error, True
        trouble = f"unexpected {type(error).__name__}: {error}. Deploy a fix; the log has the trace"
        back_off(bot, trouble, trace=True)

    if fault:
        needs_operator = not (isinstance(fault, NetworkError) or is_busy(fault))
    elif bot.trouble:  # an earlier tick's fault is being waited out
        needs_operator, crashed = beat.needs_operator, beat.crashed
    else:
        needs_operator = False
    if bot.is_due("trim logs", DAY):
        with suppress(OSError):  # a full disk has a finding of its own
            trim_job_logs(bot.settings.minesweeper_home)
    latest = beat.with_trouble(bot.trouble, bot.now(), needs_operator=needs_operator)
    latest = latest._replace(crashed=crashed, duties=duties.advance(bot, beat.duties))
    return _recorded(bot, latest, changed=_faults(latest) != _faults(beat))


def _faults(beat: Heartbeat) -> set[str]:
    return {beat.trouble, *(progress.cause for progress in beat.duties.values())} - {""}


def _take_over_trouble(bot: Bot, beat: Heartbeat) -> None:
    """A new process reports the last one's failure until it has made an attempt of its own."""
    if bot.db.meta.failures:
        bot.trouble = beat.trouble or "its last attempt failed. See the log"


def _recorded(bot: Bot, beat: Heartbeat, *, changed: bool) -> Heartbeat:
    """Write the beat if that is due. One that cannot be written is trouble in itself."""
    home = bot.settings.minesweeper_home
    at_once = changed or beat.at - beat.started < _WATCHED_SECONDS
    if bot.is_due("heartbeat", 0 if at_once else _BEAT_SECONDS) and not beat.write(home):
        trouble = f"its heartbeat cannot be written. {DISK_REMEDY}"
        beat = beat.with_trouble(trouble, beat.at, needs_operator=True)
    return beat
