"""Minesweeper played by a Bluesky crowd. With no command, it runs the bot. New here? Try `demo`."""

# Wiring only. Each command imports what it needs, so that the quick ones stay quick.

from __future__ import annotations

import argparse
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from engines.python_check import exit_unless_suitable
from service.commands import Failure

if TYPE_CHECKING:
    from apscheduler.schedulers.background import BackgroundScheduler

    from bluesky import Bluesky
    from bot.bot import Bot
    from config import Settings
    from db import Database

Args = argparse.Namespace

_TICK_SECONDS = 1
_LONGEST_GAP_SECONDS = 5
_INTERRUPTED = 130  # a shell's exit status for Ctrl-C
_IPV6_RANGE = re.compile(r"[0-9a-fA-F:]*:[0-9a-fA-F:.]*/\d+")


def load_settings(*, with_behaviors: bool = False) -> Settings:
    import config

    return config.load(with_behaviors=with_behaviors)


def connect(settings: Settings) -> Bluesky:
    if missing := settings.missing_credentials:
        raise Failure(
            f"set {missing} in {settings.at_home('.env')}."
            " To play with no account, use the demo command: ./run.sh demo"
        )
    from bluesky import Bluesky

    password = settings.bluesky_app_password.get_secret_value()
    session = settings.at_home("session.json")
    service, handle = settings.bluesky_service, settings.bluesky_handle
    return Bluesky(service, handle, password, session, appview=settings.public_appview)


def open_database(settings: Settings, *, read_only: bool = False) -> Database:
    from db import Database

    return Database(settings.database, time.time(), read_only=read_only)


@contextmanager
def open_bot(settings: Settings) -> Iterator[Bot]:
    from bot import upkeep
    from bot.bot import Bot
    from sandbox.dry import DryNetwork
    from service.log_files import start_logging

    dry = settings.post_mode == "dry"
    network = DryNetwork(settings.at_home(settings.dry_dir)) if dry else connect(settings)
    start_logging(settings.at_home(settings.log_path))
    with closing(open_database(settings)) as db:
        bot = Bot(settings, db, network)
        upkeep.keep_voice(bot)
        yield bot


def sole_use(settings: Settings) -> AbstractContextManager[None]:
    from bot import locks

    return locks.sole_use(settings.database)


def daemon(_: Args) -> int:
    from apscheduler.schedulers.background import BackgroundScheduler

    from service.daemon import Supervisor, settings_or_alarm

    settings = settings_or_alarm()
    with sole_use(settings), Supervisor(settings) as supervisor, open_bot(settings) as bot:
        # Deadlines are in the database, so the scheduler only has to keep asking what is due.
        scheduler = BackgroundScheduler(timezone="UTC")
        scheduler.add_job(
            supervisor.tick,
            "interval",
            seconds=_TICK_SECONDS,
            args=[bot],
            next_run_time=datetime.now(UTC),
            coalesce=True,
            misfire_grace_time=None,
        )
        supervisor.start(bot)
        scheduler.start()
        while not bot.stopping.is_set():
            supervisor.watch(bot)
            keep_ticking(scheduler)
        scheduler.shutdown(wait=False)
        supervisor.finish()
    return 0


def keep_ticking(scheduler: BackgroundScheduler) -> None:
    """Undo the wait that APScheduler would make for a wall clock that has been set back."""
    now = time.time()
    for job in scheduler.get_jobs():
        if job.next_run_time.timestamp() - now > _LONGEST_GAP_SECONDS:
            job.reschedule("interval", seconds=_TICK_SECONDS)


def turn(_: Args) -> int:
    from bot.locks import sole_step
    from service.commands import post_now

    settings = load_settings(with_behaviors=True)
    with sole_use(settings), open_bot(settings) as bot, sole_step(settings.database):
        return post_now.turn(bot)


def new_board(args: Args) -> int:
    from bot.locks import Busy
    from engines.network.network import NetworkError

    with closing(open_database(load_settings(with_behaviors=True))) as db:
        db.meta.new_board = True
        try:
            with suppress(Busy):
                if not db.meta.paused:
                    return turn(args)
        except (Failure, NetworkError) as error:
            raise Failure(
                f"{error}. The request stands: the next post starts a new board"
            ) from None
    print("A new board will start as soon as the running bot can post it.")
    return 0


def pause(args: Args) -> int:
    from service.commands import post_now

    settings = load_settings()
    try:
        if args.announce:
            with open_bot(settings) as bot:
                post_now.announce_pause(bot)
    finally:  # an announcement that fails must not leave the bot posting
        with closing(open_database(settings)) as db, db.transaction():
            db.meta.paused = db.meta.pause_untold = True
        print("Paused: nothing is posted until resume.")
    return 0


def resume(_: Args) -> int:
    with closing(open_database(load_settings())) as db:
        db.meta.paused = False
    print("Resumed.")
    return 0


def profile(_: Args) -> int:
    from service.commands import post_now

    with open_bot(load_settings()) as bot:
        return post_now.profile(bot)


def leaderboard(_: Args) -> int:
    from bot.locks import sole_step
    from service.commands import post_now

    with open_bot(load_settings()) as bot, sole_step(bot.db.path):
        return post_now.post_standings(bot)


def _open_if_any(settings: Settings) -> AbstractContextManager[Database | None]:
    """The database, to read, or None if there is none yet."""
    if not settings.database.exists():
        return nullcontext()
    return closing(open_database(settings, read_only=True))


def followers(_: Args) -> int:
    from service.commands import show_and_list

    with _open_if_any(load_settings()) as db:
        return show_and_list.followers(db)


def players(args: Args) -> int:
    from service.commands import show_and_list

    settings = load_settings()
    with _open_if_any(settings) as db:
        return show_and_list.players(db, settings, args.json)


def show(args: Args) -> int:
    from service.commands import show_and_list

    with closing(open_database(load_settings(), read_only=True)) as db:
        return show_and_list.show(db, args.json)


def show_config(args: Args) -> int:
    from service.commands import show_and_list

    return show_and_list.config(load_settings(with_behaviors=True), args.json)


def voice(args: Args) -> int:
    from service.commands import voice

    return voice.voice(load_settings(), preview=args.preview, write=args.write)


def parse(args: Args) -> int:
    from service.commands import parse_and_solve

    return parse_and_solve.parse(" ".join(args.text) if args.text else None, args.board, args.json)


def solve(args: Args) -> int:
    from service.commands import parse_and_solve

    return parse_and_solve.solve(args.file, args.mines, args.json)


def doctor(_: Args) -> int:
    from service.health import doctor

    return doctor.doctor(connect)


def demo(args: Args) -> int:
    import config
    from game import add_behavior_folder, load_behavior
    from web.demo import app

    if args.behavior:
        add_behavior_folder(config.home())
        try:
            load_behavior(args.behavior)
        except ValueError as error:
            raise Failure(f"--behavior {args.behavior}: {error}") from None
    return app.serve(args.port, args.seed, args.behavior)


def dashboard(args: Args) -> int:
    from web.dashboard import app

    return app.serve(load_settings(), args.port)


def reset(args: Args) -> int:
    from service.commands import reset_and_restore

    return reset_and_restore.reset(
        load_settings(),
        open_bot,
        posts=args.posts or args.all,
        game=args.db or args.all,
        dry_run=args.dry_run,
        ask=not args.yes,
    )


def restore(args: Args) -> int:
    from service.commands import reset_and_restore

    settings = load_settings()
    with sole_use(settings):
        return reset_and_restore.restore(settings.database, args.backup)


def report(args: Args) -> int:
    from service.commands import report

    settings = load_settings()
    with closing(open_database(settings, read_only=True)) as db:
        return report.report(db, settings, args.days, args.json)


def points(args: Args) -> int:
    from service.commands import points_forget_backup

    kind = "flag" if args.flags else "move"
    return points_forget_backup.points(load_settings().database, args.player, args.points, kind)


def forget(args: Args) -> int:
    from service.commands import points_forget_backup

    return points_forget_backup.forget(load_settings().database, args.player, ask=not args.yes)


def backup(args: Args) -> int:
    from service.commands import points_forget_backup

    return points_forget_backup.backup(load_settings().database, args.file)


def move_in(args: Args) -> int:
    from service.earlier_bot import command

    return command.take_over(args.folder, dry_run=args.dry_run)


def setup(args: Args) -> int:
    from service.jobs import setup

    if args.check:
        return setup.check()
    if args.dry_run and (args.stop or args.restart or args.reload_watcher):
        print(f"Would {'stop' if args.stop else 'restart'} the background jobs.")
        return 0
    if args.stop:
        return setup.stop()
    if args.restart:
        return setup.restart()
    if args.reload_watcher:
        return setup.reload_watcher()
    return setup.setup(dry_run=args.dry_run)


def deploy(args: Args) -> int:
    from service.jobs import deploy

    return deploy.deploy(
        if_changed=args.if_changed,
        fetch_seconds=args.fetch_seconds,
        heartbeat_seconds=args.heartbeat_seconds,
    )


def status(args: Args) -> int:
    from service.health import status

    return status.status(args.hours)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="minesweeper-bot", description=__doc__)
    parser.set_defaults(run=daemon)
    parser.add_argument(
        "--leaderboard",
        dest="switch",
        action="store_const",
        const=leaderboard,
        help="post this week's standings now",
    )
    parser.add_argument(
        "--followers",
        dest="switch",
        action="store_const",
        const=followers,
        help="print follower history as CSV",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(
        name: str, run: Callable[[Args], int], job: str, **switches: str
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=job, description=job)
        sub.set_defaults(run=run)
        for switch, meaning in switches.items():
            sub.add_argument(f"--{switch.replace('_', '-')}", action="store_true", help=meaning)
        return sub

    sub = command("demo", demo, "play in a browser beside a synthetic crowd, with no account")
    sub.add_argument("--port", type=int, default=8765)
    sub.add_argument("--seed", type=int, help="the same boards every time")
    sub.add_argument("--behavior", default="", metavar="MODULE:CLASS", help="play your own mines")
    command("turn", turn, "post the next board or turn now")
    command("show", show, "print the saved public position", json="as JSON")
    sub = command("parse", parse, "show how a reply is read", json="JSON lines in and out")
    sub.add_argument("text", nargs="*", metavar="TEXT", help="default: standard input")
    sub.add_argument("--board", default="9x9", metavar="ROWSxCOLUMNS")
    sub = command("solve", solve, "odds and reasons for a position", json="JSON lines in and out")
    sub.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: standard input")
    sub.add_argument("--mines", type=int, help="the board's total, if the input does not say")
    command("players", players, "list every player, with points and choices", json="as JSON lines")
    command("config", show_config, "print the settings in force", json="as JSON")
    command(
        "voice",
        voice,
        "print the bot's words and colours",
        preview="write sample posts",
        write="fill voice.toml with the whole voice",
    )
    command("doctor", doctor, "check settings, login, database, disk and clock")
    command("pause", pause, "stop posting until resume", announce="first tell the followers")
    command("resume", resume, "go on after pause")
    command("new-board", new_board, "abandon the board, voiding open bets, and start another")
    command("profile", profile, "add the bot label and pin a how-to-play post")
    sub = command("dashboard", dashboard, "serve the operator's page on 127.0.0.1")
    sub.add_argument("--port", type=int, help="default: DASHBOARD_PORT")
    sub = command(
        "reset",
        reset,
        "delete the bot's posts, its game, or both",
        dry_run="only say what",
        yes="do not ask",
    )
    what = sub.add_mutually_exclusive_group(required=True)
    what.add_argument("--posts", action="store_true", help="its logged posts")
    what.add_argument("--db", action="store_true", help="boards and scores")
    what.add_argument("--all", action="store_true", help="both")
    sub = command("report", report, "boards, misread replies, questions, suspects", json="as JSON")
    sub.add_argument("--days", type=float, default=7, help="how far to look back")
    sub = command("points", points, "correct a player's score", flags="their flag points")
    sub.add_argument("player", metavar="PLAYER", help="a handle or a DID")
    sub.add_argument("points", type=int, metavar="N", help="to add; it may be negative")
    sub = command("forget", forget, "erase a player from the database", yes="do not ask")
    sub.add_argument("player", metavar="PLAYER", help="a handle or a DID")
    sub = command("backup", backup, "copy the database to one whole file")
    sub.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: into backups/")
    sub = command("restore", restore, "put a backup in place of the database")
    sub.add_argument("backup", nargs="?", type=Path, metavar="BACKUP", help="default: the newest")
    sub = command("import", move_in, "take over from the earlier bot", dry_run="only report")
    sub.add_argument("folder", type=Path, metavar="FOLDER", help="the one with its minesweeper.db")
    command(
        "setup",
        setup,
        "install and start the background jobs (use ./setup.sh)",
        check="only report",
        dry_run="only show the plan",
        stop="stop the jobs, and keep them stopped after a reboot",
        restart="restart the jobs, as after editing .env",
        reload_watcher=argparse.SUPPRESS,
    )
    sub = command(
        "deploy",
        deploy,
        "test origin's commit and switch to it (use ./deploy.sh)",
        if_changed="only if origin moved",
    )
    sub.add_argument("--fetch-seconds", type=float, default=60, help="how long git may take")
    sub.add_argument("--heartbeat-seconds", type=float, default=90, help="and the new bot")
    sub = command("status", status, "say whether all is well (use ./status.sh)")
    sub.add_argument("--hours", type=float, default=24, help="how far to look back")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    exit_unless_suitable()
    parser = build_parser()
    args = parser.parse_args(argv)
    if args.switch and args.command:
        parser.error(f"--{args.switch.__name__} and {args.command} are two commands: give one")
    run = args.switch or args.run
    skip_unreadable_no_proxy()
    try:
        status: int = run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if not is_expected(error):
            raise
        from service.earlier_bot.advice import with_advice

        print(with_advice(error), file=sys.stderr)
        return 1
    return status


def skip_unreadable_no_proxy() -> None:
    """httpx makes no request at all while NO_PROXY lists an IPv6 range, such as fd00::/8."""
    for name in {"NO_PROXY", "no_proxy"}.intersection(os.environ):
        hosts = (host.strip().strip("[]") for host in os.environ[name].split(","))
        os.environ[name] = ",".join(host for host in hosts if not _IPV6_RANGE.fullmatch(host))


def is_expected(error: Exception) -> bool:
    """Whether its message says all that the operator needs. Anything else is a bug."""
    import db
    from bot.bot import Halted
    from bot.locks import Busy
    from config import ConfigError
    from engines.network.network import NetworkError
    from engines.text_file import UnreadableFile

    ours = (Failure, ConfigError, UnreadableFile, Busy, Halted, NetworkError, db.DatabaseError)
    return isinstance(error, (*ours, db.Error, OSError))


if __name__ == "__main__":
    sys.exit(main())
