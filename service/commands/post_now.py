"""Commands that make the bot post: `turn`, `new-board`, `profile`, and the like."""

from collections.abc import Sequence

import db
import renderer
from bot import labels, upkeep
from bot.bot import Bot, Paused, log
from bot.posts.richtext import Part, compose
from bot.publishing import outbox, recovery, turns, weekly_standings
from engines.network import records
from engines.network.network import NetworkError, Ref
from service.commands import Failure

_ANNOUNCING = "announcing a pause"  # as the purpose of a queued post


def turn(bot: Bot) -> int:
    bot.check_not_paused()
    bot.account()
    labels.label_as_bot(bot)
    turns.post_board_now(bot)
    post = bot.db.board_posts(1)[0]
    print(f"Posted board {post.board}, turn {post.turn}: {_where(bot, post.uri)}")
    try:
        bot.with_texts_that_fit(weekly_standings.queue_if_due)
        outbox.send(bot, at_once=True)
        upkeep.daily(bot)
    except (NetworkError, Paused, db.Error, OSError) as error:  # the board post stands regardless
        log.warning("after the turn: %s", error)
    if waiting := len(bot.db.outbox()):
        print(f"{waiting} more could not be sent yet, and stay queued.")
    return 0


def post_standings(bot: Bot) -> int:
    _check_may_post(bot)
    keys = weekly_standings.unsent(bot) or bot.with_texts_that_fit(weekly_standings.queue_now)
    if not keys:
        print("Nobody has scored this week, so there are no standings to post.")
        return 0
    # An earlier try may have left only the replies under the standings to be sent.
    first = bot.db.queued(keys[0])
    standings_key = first.follows if first and first.follows else keys[0]
    _send_now(bot, keys)
    print(f"Posted the standings: {_where(bot, records.post_uri(bot.account(), standings_key))}")
    return 0


def profile(bot: Bot) -> int:
    """Label the account and pin a how-to-play post: the same one, unless it has been deleted."""
    _check_may_post(bot)
    key = bot.db.meta.tutorial
    ref = bot.network.find(key) if key else None
    if ref is None:
        if key is None or key not in [queued.key for queued in bot.db.outbox()]:
            key = bot.with_texts_that_fit(queue_tutorial)
        ref = _send_now(bot, [key])
    bot.network.label_and_pin(ref)
    print(f"The profile has the bot label, and pins {_where(bot, ref.uri)}")
    return 0


def announce_pause(bot: Bot) -> None:
    """Tell the followers of a pause. A failed post is dropped, or it would go out after resume."""
    _check_may_post(bot)
    key = bot.with_texts_that_fit(queue_announcement)
    try:
        ref = _send_now(bot, [key])
    except Failure:
        bot.db.expire(_ANNOUNCING)
        raise Failure("Bluesky did not take the announcement; see the log") from None
    print(f"Announced the pause: {_where(bot, ref.uri)}")


def queue_announcement(bot: Bot) -> str:
    """Queue the post that tells of a pause, and return its key."""
    text = compose([Part(bot.voice.say("board.pausing"))], bot.settings.hashtag_always)
    return outbox.post_later(bot, outbox.prepare(bot, "announcement", text, purpose=_ANNOUNCING))


def queue_tutorial(bot: Bot) -> str:
    """Queue the how-to-play post, and return its key."""
    text = compose([Part(bot.voice.say("command.how_to_play"))], bot.settings.hashtag_always)
    picture = renderer.tutorial_picture(bot.handle, bot.voice)
    prepared = outbox.illustrated(outbox.prepare(bot, "tutorial", text), picture)
    with bot.db.transaction():
        bot.db.meta.tutorial = key = outbox.post_later(bot, prepared)
    return key


def _where(bot: Bot, uri: str) -> str:
    settings = bot.settings
    if settings.post_mode == "dry":
        return str(settings.at_home(settings.dry_dir) / f"{records.key_of(uri)}.txt")
    return records.web_url(uri)


def _check_may_post(bot: Bot) -> None:
    bot.check_not_paused()
    bot.account()
    recovery.check_alone(bot)


def _send_now(bot: Bot, keys: Sequence[str]) -> Ref:
    """Send these queued posts. A daemon may do so too, which their keys make harmless."""
    why = "see the log"
    try:
        outbox.send(bot, at_once=True, only=keys)
    except NetworkError as error:
        why = str(error)
    post = bot.db.post(keys[0])
    if post is None:
        raise Failure(f"Bluesky did not take the post ({why}). It stays queued, and is retried")
    return Ref(post.uri, post.cid)
