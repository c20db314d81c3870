"""One budget for all the bot's posts, kept in the database so that a restart does not renew it.

Bluesky allows an account so many write points an hour and a day. Board posts are never held back:
the points that they will need are set aside, and every other post waits until its share has room.
"""

from enum import StrEnum

from bot.bot import Bot
from bot.schedule import DAY, HOUR, MINUTE
from config import Settings

LIMITS = {HOUR: 5_000, DAY: 35_000}  # points, by the length of their window
POINTS_A_POST = 3
_UPLOADS_A_DAY = 1_000

_KEPT_FOR_OPERATOR = 0.05  # of each limit, for what they do by hand
_BOARD_POSTS_A_TURN = 2  # allowing for openings, waits and retries
_BURST = 0.25  # of the day's points. Once they are spent, the rest is spread evenly over the day
_CHOICES_A_MINUTE = 30  # so that a wave of opt-outs is not answered by a wave of posts


class Purpose(StrEnum):
    """Why a post is queued, from the most important to the least."""

    CHOICE = "choice"  # confirms an opt-out, or another choice of the player's
    READ_BACK = "read-back"  # or a question. It is dropped if its turn closes first
    CORRECTION = "correction"  # a withdrawal, a refusal, or how things stand
    RESULT = "result"
    COMMAND = "command"
    OTHER = ""


# How full the budget may get before each purpose has to wait.
_SHARES = dict(zip(Purpose, (1.0, 0.9, 0.9, 0.8, 0.7, 0.6), strict=True))


def count_post(bot: Bot) -> None:
    """Call it before each attempt, since the server may count one that fails."""
    minute = int(bot.now() // MINUTE)
    bot.db.count_write(minute, POINTS_A_POST, forget_before=minute - DAY // MINUTE)


def has_room(bot: Bot, purpose: Purpose) -> bool:
    """Whether one more post of this purpose may be made now."""
    minute = int(bot.now() // MINUTE)
    spent = {
        window: bot.db.points_written(minute - window // MINUTE, minute) for window in (0, *LIMITS)
    }
    spare = {window: _spare_points(window, bot.settings) for window in LIMITS}
    if purpose is Purpose.CHOICE:
        if spent[0] >= _CHOICES_A_MINUTE * POINTS_A_POST:
            return False
    elif spent[DAY] > _BURST * spare[DAY]:
        spare[HOUR] = min(spare[HOUR], spare[DAY] * HOUR / DAY)
    return all(spent[window] < _SHARES[purpose] * spare[window] for window in LIMITS)


def _spare_points(window: int, settings: Settings) -> float:
    """The limit, less what is set aside. Even the shortest turns leave half, as in a test run."""
    turns = window / (settings.turn_minutes * MINUTE) + 1
    for_boards = min(turns * _BOARD_POSTS_A_TURN * POINTS_A_POST, LIMITS[window] / 2)
    return LIMITS[window] * (1 - _KEPT_FOR_OPERATOR) - for_boards


def settings_problem(settings: Settings) -> str:
    """Say how the settings alone would pass one of Bluesky's limits, if they would."""
    turns_a_day = DAY / (settings.turn_minutes * MINUTE)
    if turns_a_day > _UPLOADS_A_DAY:
        return (
            f"TURN_MINUTES={settings.turn_minutes:g} needs {turns_a_day:,.0f} pictures a day, and"
            f" Bluesky takes {_UPLOADS_A_DAY:,}. Use turns of 2 minutes or more"
        )
    answers = turns_a_day * 2 * settings.reply_budget  # immediate ones, and the turn's own
    if answers * POINTS_A_POST > _spare_points(DAY, settings):
        return (
            f"TURN_MINUTES and REPLY_BUDGET allow {answers:,.0f} answers a day, which passes"
            " Bluesky's write limit, so a busy crowd would go unanswered. Use longer turns or a"
            " lower REPLY_BUDGET"
        )
    return ""
