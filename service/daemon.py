"""What surrounds the daemon's ticks: the watchdog, the monitor, signals and last words.

Three threads share a `Supervisor`: the scheduler's ticks, the main one watches, and a third
reports to the monitor. Only the first uses the bot's database connection.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
import time
import traceback
from contextlib import suppress
from threading import Event, Thread, get_ident
from typing import NamedTuple, NoReturn

import config
from bot.bot import Bot, Duty, log
from bot.locks import lock_path
from config import Settings
from service import subprocesses
from service.health import account, checks, findings
from service.health.uptime_monitor import Monitor
from service.heartbeat import Heartbeat
from service.supervised_tick import supervised_tick

_WATCH_EVERY_SECONDS = 0.2
_REPORT_EVERY_SECONDS = 2
_STALLED_SECONDS = 300  # a tick that makes no request for this long has hung
_LONGEST_TICK_SECONDS = 1800
_STOP_SECONDS = 10  # for the tick in hand. Each of its steps is journalled, so it can be cut short
_FROZEN_SECONDS = 360
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class _Tick(NamedTuple):
    thread: int
    began: float


class Supervisor:
    """Surrounds the daemon's whole life, and writes the error that ends it to the heartbeat."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._home = settings, settings.minesweeper_home
        beat = first_beat(settings, subprocesses.head(), time.time())
        self._beat = beat._replace(lock=str(lock_path(settings.database)))
        self._monitor = _monitor_of(settings)
        self._reporter: Thread | None = None
        self._ended = Event()
        self._seen_working = False
        self._in_hand: _Tick | None = None
        self._requests_made, self._last_request_at = 0, time.monotonic()
        self._fatal: Exception | None = None

    def __enter__(self) -> Supervisor:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        signal.alarm(0)
        self._ended.set()
        if isinstance(error, Exception):
            self._leave_last_words(str(error) or type(error).__name__)

    def start(self, bot: Bot) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: bot.stopping.set())
        log.info("started in %s mode", self._settings.post_mode)
        # A crowded turn makes many objects; without this, collecting keeps walking the SDK's.
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        if self._monitor:
            self._reporter = Thread(target=self._keep_reporting, args=[bot], daemon=True)
            self._reporter.start()

    def tick(self, bot: Bot) -> None:
        """The scheduler's job."""
        self._in_hand = _Tick(get_ident(), time.monotonic())
        try:
            if not bot.stopping.is_set():
                account.take_up_password(bot)
                self._note(supervised_tick(bot, self._beat))
        except Exception as error:
            self._fatal = error
            bot.stopping.set()
        finally:
            self._in_hand = None

    def _note(self, beat: Heartbeat) -> None:
        before, self._beat = self._beat, beat
        self._seen_working |= not beat.trouble
        if not before.at and beat.trouble and not sys.stdout.isatty():
            print(f"Started, and waiting: {beat.trouble}", file=sys.stderr)

    def watch(self, bot: Bot) -> None:
        """Wait a moment, and end the process if the tick has hung, so that launchd restarts it."""
        signal.alarm(_FROZEN_SECONDS)  # the kernel ends a process in which even this cannot run
        time.sleep(_WATCH_EVERY_SECONDS)
        tick, now = self._in_hand, time.monotonic()
        if bot.network.requests_made != self._requests_made:
            self._requests_made, self._last_request_at = bot.network.requests_made, now
        if tick:
            stalled = now - max(tick.began, self._last_request_at) > _STALLED_SECONDS
            if stalled or now - tick.began > _LONGEST_TICK_SECONDS:
                self._exit_hung(tick)

    def _exit_hung(self, tick: _Tick) -> NoReturn:
        where = "".join(traceback.format_stack(sys._current_frames().get(tick.thread)))
        log.error("a tick has hung, so the bot exits to be restarted. It was at:\n%s", where)
        trouble = "a tick hung. The log says where"
        self._beat.with_trouble(trouble, time.time(), needs_operator=False).write(self._home)
        os._exit(1)  # an ordinary exit would wait for the tick

    def finish(self) -> None:
        """Give the tick in hand a little time, and raise the fault that stopped the bot, if any."""
        give_up_at = time.monotonic() + _STOP_SECONDS
        while self._in_hand:
            if time.monotonic() > give_up_at:
                log.info("stopped in mid-tick; the next start takes it up")
                os._exit(0)
            time.sleep(_WATCH_EVERY_SECONDS)
        if self._fatal:
            log.error("stopped: %s", self._fatal)
            raise self._fatal
        log.info("stopped")

    def _leave_last_words(self, why: str) -> None:
        self._beat.with_trouble(why, time.time(), needs_operator=True).write(self._home)
        if self._reporter:
            self._reporter.join()  # or a ping in flight could be the last word
        if self._monitor:
            self._monitor.report(f"The bot has stopped: {findings.plain(why)}")

    def _keep_reporting(self, bot: Bot) -> None:
        assert self._monitor
        while not self._ended.wait(_REPORT_EVERY_SECONDS):
            if (beat := self._beat).at:
                alarm = findings.alarm(checks.gather(self._settings, time.time(), beat))
                if alarm or self._seen_working:
                    if (outcome := self._monitor.report(alarm)) is not None:
                        bot.note(Duty.MONITOR, outcome)


def _monitor_of(settings: Settings) -> Monitor | None:
    """The monitor, if one is set. A dry run has none: its pings would pass for the live bot's."""
    url = settings.healthcheck_url.get_secret_value()
    return Monitor(url) if url and settings.post_mode == "live" else None


def settings_or_alarm() -> Settings:
    """The daemon's settings. If they are invalid, the monitor hears why."""
    try:
        return config.load(with_behaviors=True)
    except config.ConfigError as error:
        with suppress(config.ConfigError):  # the address itself may be what is wrong
            if monitor := _monitor_of(config.load_only("HEALTHCHECK_URL", "POST_MODE")):
                monitor.report(f"The bot cannot start: {error}")
        raise


def first_beat(settings: Settings, commit: str, now: float) -> Heartbeat:
    """A new process's heartbeat. It has the last one's troubles, which may still be going on."""
    beat = Heartbeat(pid=os.getpid(), commit=commit, started=now, at=0, mode=settings.post_mode)
    last = Heartbeat.read(settings.minesweeper_home, settings.post_mode) or beat
    return beat._replace(
        trouble=last.trouble,
        trouble_since=last.trouble_since,
        needs_operator=last.needs_operator,
        duties=last.duties,
    )
