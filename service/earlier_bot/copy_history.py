"""Write the earlier bot's history into our database."""

import re
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from bot import schedule
from bot.bot import set_owner, view_of
from bot.posts import answers
from config import Settings
from db import Database
from engines.position import DIGITS
from engines.store.meta import CrowdRecord
from game import Status
from play import ladder, saving
from play.report import Chooser
from service.earlier_bot import board, scoring
from service.earlier_bot.tables import Earlier, GameState, not_understood

# Its board numbers can repeat, so its points are filed apart from any board of ours.
_HISTORY = 0
_POST_URI = re.compile(r"at://(?P<did>did:[^/]+)/app\.bsky\.feed\.post/(?P<key>[2-7a-z]{13})")
_A_MOMENT = 0.001  # seconds; keeps apart follower counts that share a time
_NOON = time(hour=12)
_LONG_AGO = date(2000, 1, 1)  # any earlier day has the same effect, or cannot be reckoned with


def carry_over(earlier: Earlier, db: Database, settings: Settings, now: float) -> None:
    """Write the earlier bot's history into our database, in one transaction."""
    with db.transaction():
        _carry_points(earlier, db)
        _carry_days_and_handles(earlier, db, settings.leaderboard_tz)
        _carry_notices(earlier, db)
        _carry_followers(earlier, db)
        if earlier.latest:
            _carry_latest_board(earlier, earlier.latest, db, settings)
        _carry_post_log(earlier, db)
        _carry_record(earlier, db)
        _carry_calendar(earlier, db, settings, now)
        if (did := account_of(earlier)) and settings.post_mode == "live":
            set_owner(db, did, settings)


def account_of(earlier: Earlier) -> str | None:
    """The DID of the account that it posted from."""
    uris = [post.uri for post in earlier.posts] + [row.last_post_uri for row in earlier.game_state]
    addresses = filter(None, map(_POST_URI.fullmatch, reversed(uris)))
    return next((address["did"] for address in addresses), None)


def _carry_points(earlier: Earlier, db: Database) -> None:
    for serial, move in enumerate(earlier.moves):
        if move.did and move.points:
            db.award(_HISTORY, serial, move.did, "move", move.points, move.created_at, serial)
    for serial, (player, points, at) in enumerate(scoring.finished_flag_points(earlier)):
        db.award(_HISTORY, serial, player, "flag", points, at, serial)


def _carry_days_and_handles(earlier: Earlier, db: Database, zone: str) -> None:
    plays = [(move.created_at, move.did, move.caller) for move in earlier.moves if move.did]
    plays += [(flag.created_at, flag.did, flag.handle) for flag in earlier.flags if flag.did]
    plays.sort(key=lambda play: play[0])
    db.add_days((did, schedule.date_of(at, zone), at) for at, did, _ in plays)
    handles = {did: "" for _, did, _ in plays}
    handles.update((did, handle) for _, did, handle in plays if handle)
    db.note_handles(handles)


def _carry_notices(earlier: Earlier, db: Database) -> None:
    """Who has been welcomed, taught or congratulated, and who asked not to be tagged."""
    told = {(move.did, answers.WELCOME) for move in earlier.moves}
    told.update((row.did, answers.FIRST_FLAG) for row in earlier.flag_tutorials)
    told.update((row.did, answers.FIRST_CHECK) for row in earlier.check_tutorials)
    told.update((row.did, answers.day_notice(row.threshold)) for row in earlier.day_milestones)
    for player, notice in sorted(told):
        if player:
            db.add_notice(player, answers.filed_under(notice, _HISTORY), notice)
    for rung in earlier.milestones:
        db.claim_milestone(rung.did, rung.threshold)
    for person in earlier.untagged:
        if person.did:
            db.update_player(person.did, no_tags=True)


def _carry_followers(earlier: Earlier, db: Database) -> None:
    at = 0.0
    for row in sorted(earlier.follower_counts, key=lambda row: row.created_at):
        if row.followers is not None:
            at = max(row.created_at, at + _A_MOMENT)
            db.add_follower_count(at, row.followers, row.follows, row.posts)


def _carry_latest_board(earlier: Earlier, old: GameState, db: Database, settings: Settings) -> None:
    """A board in play is posted again at once, or replaced if it shows no number to play from.

    After a finished one, the break runs on.
    """
    state, rules = board.convert(earlier, old, settings)
    wait = 0 if state.playing else settings.restart_delay_seconds
    at = old.updated_at
    db.save_board(saving.dump_state(state), saving.dump_rules(rules), at, at + wait)
    db.meta.wait = wait
    db.meta.post_position_again = state.playing
    if state.playing:
        db.meta.next_board = ladder.NextBoard(rules.tier)
        db.meta.new_board = not any(symbol in DIGITS for symbol in state.board.symbols)
    else:
        db.meta.next_board = ladder.next_board(
            state, rules, len(settings.tiers), big_board_due=False
        )

    live_moves = scoring.live_rows(earlier, earlier.moves)
    moves = {
        (move.turn_number, move.did): {
            "turn": move.turn_number,
            "player": move.did,
            "cell": move.coord,
            "points": move.points,
        }
        for move in live_moves
        if move.did and move.turn_number <= state.turn
    }
    flags = [{"player": who, "cell": str(cell)} for who in state.bets for cell in state.bets[who]]
    turn = {
        "board": state.number,
        "turn": state.turn,
        "at": at,
        "chooser": Chooser.CROWD,
        "by_crowd": state.crowd_turns,  # this one row stands for all its turns
        "voters": 0,
        "text": f"Board {state.number}, as it stood after turn {state.turn}.",
        "view": view_of(state, rules).dump(),
    }
    db.add_turn(turn, moves.values(), flags)
    db.meta.days_through = (state.number, state.turn)
    if found := _POST_URI.fullmatch(old.last_post_uri):
        posted_at = next((p.created_at for p in earlier.posts if p.uri == found[0]), at)
        db.log_post(
            key=found["key"],
            uri=found[0],
            cid="",
            kind="board",
            board=state.number,
            turn=state.turn,
            created_at=posted_at,
        )


def _carry_post_log(earlier: Earlier, db: Database) -> None:
    """Posts from its dry runs have no true address, and are left behind."""
    for post in earlier.posts:
        if found := _POST_URI.fullmatch(post.uri):
            db.log_old_post(found["key"], post.created_at)


def _carry_record(earlier: Earlier, db: Database) -> None:
    """A finished board that now has a row of ours is counted there."""
    endings = [ending.status for ending in earlier.game_history]
    db.meta.record_before = CrowdRecord(
        won=max(0, endings.count("cleared") - db.count_boards(Status.WON)),
        lost=max(0, endings.count("exploded") - db.count_boards(Status.LOST)),
    )


def _carry_calendar(earlier: Earlier, db: Database, settings: Settings, now: float) -> None:
    """When it last ran, last posted standings, and last dealt the big board."""
    last_ran = min(earlier.latest.updated_at, now) if earlier.latest else now
    db.meta.installed_at = last_ran  # what it had already read is not read again
    standings = [post.created_at for post in earlier.posts if post.kind == "leaderboard"]
    # If it missed the last slot that it ran through, that week is still owed, but no earlier one.
    before_last_slot = schedule.week_start(last_ran, settings) - 1
    checked = max([*standings, before_last_slot]) if standings else last_ran
    db.meta.standings_checked = (checked, schedule.standings_slot(settings))
    if big_day := earlier.setting("massive_last_date"):
        zone = ZoneInfo(settings.leaderboard_tz)
        try:
            day = max(date.fromisoformat(big_day), _LONG_AGO)
            db.meta.big_board_at = datetime.combine(day, _NOON, zone).timestamp()
        except ValueError:
            raise not_understood("table settings: massive_last_date is not a date") from None
