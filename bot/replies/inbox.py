"""Fetch replies from threads and notifications, and file each new one under its board post.

Filing a reply and queueing its immediate answer are one transaction, so it is answered once only.
"""

from collections.abc import Iterable, Mapping

from bot import forgetting
from bot.bot import Bot, Duty, log
from bot.replies import immediate_answers
from bot.replies.placement import Placement, new_and_edited
from bot.replies.turn_so_far import NetworkRead, hidden_in, look
from bot.schedule import WEEK
from db import Database
from engines.network.network import LoginRefused, MustWait, NetworkError, Post, Thread
from engines.network.records import author_of, key_of
from engines.store.rows import PostRow
from play.turn import LATE_POSTS

_OPEN_TURNS = LATE_POSTS + 1
_MOST_POSTS_A_TURN = 3  # if it had to wait for a human, and a post was deleted
_SMALL_THREAD = 10  # replies; a thread this small is simply read on every poll
_REPLIES_A_POLL = 50  # a larger one is read again no more often than this averages out to
# Notifications are listed by their writers' clocks, so some polls look this much further back.
_SLOW_CLOCK_SECONDS = 15 * 60
_POLLS_BETWEEN_LONG_LOOKS = 1.5  # between one and two, so that every second poll qualifies
_NOTIFICATIONS_A_POLL = 10  # a long look at replies is made no more often than this averages out to
_LONGEST_BETWEEN_LOOKS_SECONDS = 30 * 60


class PostMissing(Exception):
    """The live board post was deleted, or has never been shown to anybody."""


def open_posts(db: Database) -> list[PostRow]:
    """The board posts whose replies may still count or need an answer, newest first."""
    posts = db.board_posts(_OPEN_TURNS * _MOST_POSTS_A_TURN)
    turns = list(dict.fromkeys((post.board, post.turn) for post in posts))
    return [post for post in posts if (post.board, post.turn) in turns[:_OPEN_TURNS]]


def poll(bot: Bot) -> None:
    """A light read between deadlines. It fixes the order of replies, and answers some at once."""
    live = bot.db.live_post()
    if live is None:
        return
    found = bot.network.posts([live.uri])
    notified = _notified_if_possible(bot)
    known = bot.db.count_replies(live.uri)
    known += len(bot.db.unfiled([post.uri for post in notified if post.parent == live.uri]))
    pause = bot.settings.poll_seconds * (known // _REPLIES_A_POLL)
    thread = None
    if found and (found[0].reply_count > known or 0 < known <= _SMALL_THREAD):
        thread = bot.network.thread(live.uri) if bot.is_due("thread", pause) else None
    # Filed together, so that a reply with no notification does not lose its place.
    _file_replies(bot, notified, [thread] if thread else [], turn_is_open=True)
    if thread:
        _note_what_was_shown(bot, thread, notified)
    if not found:
        _confirm_exists(bot, live)


def read_notifications(bot: Bot) -> None:
    _file_replies(bot, _notified_if_possible(bot), [], turn_is_open=False)


def read_threads(bot: Bot) -> list[Thread] | None:
    """Every open post's thread, the live one first. None if the AppView lacks the live post."""
    if not (posts := open_posts(bot.db)):
        raise PostMissing
    live, *earlier = posts
    # A PDS makes up an empty thread for a post of its own that the AppView has yet to index.
    thread = bot.network.thread(live.uri) if bot.network.posts([live.uri]) else None
    if thread is None:
        _confirm_exists(bot, live)
        return None
    threads = [thread, *filter(None, (bot.network.thread(post.uri) for post in earlier))]
    notified = _notified_if_possible(bot)
    _file_replies(bot, notified, threads, turn_is_open=False)
    _note_what_was_shown(bot, thread, notified)
    return threads


def _note_what_was_shown(bot: Bot, live: Thread, notified: list[Post]) -> None:
    """Note a failure if the count, the thread or the notifications lack what another shows."""
    expected = [post for post in live.replies if not post.silenced and post.uri not in live.hidden]
    # One reply that is counted and never shown is usually a blocked account's.
    promised = live.post.reply_count > 1 or any(post.parent == live.post.uri for post in notified)
    if promised and not live.replies:
        bot.note(Duty.REPLIES, "Bluesky counts replies under the board, and shows none")
    elif expected and not notified:
        bot.note(Duty.REPLIES, "the board has replies, and Bluesky's notifications list none")
    elif live.replies:
        bot.note(Duty.REPLIES)


def file_edits(bot: Bot, network_read: NetworkRead, threads: list[Thread]) -> None:
    """File the edits of replies that no thread shows, such as those under a deleted one."""
    shown = {post.uri for thread in threads for post in thread.replies}
    if others := [post for uri, post in network_read.posts.items() if uri not in shown]:
        _file_replies(bot, others, [], turn_is_open=False)


def note_absences(db: Database, last_seen: Mapping[str, str], network_read: NetworkRead) -> None:
    """Save which filed replies a read found deleted or hidden, so that later snapshots know."""
    changed = {}
    for uri, earlier in last_seen.items():
        absence = network_read.absence_of(uri)
        if absence is not None and absence != earlier:
            changed[uri] = absence
    with db.transaction():
        db.note_absences(changed)
        _note_muted(db, forgetting.not_forgotten(db, network_read.posts.values()))


def _notified(bot: Bot) -> list[Post]:
    db, now = bot.db, bot.now()
    since = min(db.meta.notified_at, now)
    # Older than this, a notification may be for a reply that was filed and has been forgotten.
    oldest = max(db.meta.installed_at or 0, now - WEEK)
    notified = _fetch_notifications(bot, since, oldest)
    current = {post.uri for post in open_posts(db)}
    return [post for post in notified if post.indexed_at >= oldest or post.root.uri in current]


def _fetch_notifications(bot: Bot, since: float, oldest: float) -> list[Post]:
    """Fetch what is new, and now and then what a slow clock has listed further back.

    Looking back over every reply is costly on a busy account, so it is done less often there.
    Most such replies are also found in the threads. Mentions and quotes are found nowhere else.
    """
    meta, now, poll_seconds = bot.db.meta, bot.now(), bot.settings.poll_seconds
    if not bot.is_due("long look", _POLLS_BETWEEN_LONG_LOOKS * poll_seconds):
        return bot.network.notifications(max(since, oldest))
    due_at, last_look = meta.long_look
    if 0 < due_at - now <= _LONGEST_BETWEEN_LOOKS_SECONDS:
        late = bot.network.mentions_and_quotes(max(since - _SLOW_CLOCK_SECONDS, oldest))
        return bot.network.notifications(max(since, oldest)) + late
    back_to = min(last_look or since, since) - _SLOW_CLOCK_SECONDS
    notified = bot.network.notifications(max(back_to, oldest))
    pause = poll_seconds * (len(notified) // _NOTIFICATIONS_A_POLL)
    meta.long_look = (now + min(pause, _LONGEST_BETWEEN_LOOKS_SECONDS), since)
    return notified


def _notified_if_possible(bot: Bot) -> list[Post]:
    """While notifications alone are failing, the game goes on from the threads."""
    meta = bot.db.meta
    try:
        notified = _notified(bot)
    except (LoginRefused, MustWait):
        raise
    except NetworkError as error:
        if meta.notifications_failing_since is None:
            log.warning("reading the threads alone, until notifications work: %s", error)
            meta.notifications_failing_since = bot.now()
        bot.note(Duty.NOTIFICATIONS, f"a stop in a mention or a quote would go unseen, as {error}")
        return []
    meta.notifications_failing_since = None
    bot.note(Duty.NOTIFICATIONS)
    return notified


def _confirm_exists(bot: Bot, post: PostRow) -> None:
    if bot.network.find(post.key) is None:
        raise PostMissing


def _file_replies(
    bot: Bot, notified: list[Post], threads: list[Thread], *, turn_is_open: bool
) -> None:
    """Merge the two sources, file what is new or edited, and queue the immediate answers.

    Once the turn is closing, slips are left for the turn's own answers.
    """
    db, account = bot.db, bot.account()
    found = notified + [post for thread in threads for post in thread.replies]
    posts = {post.uri: post for post in forgetting.not_forgotten(db, found)}
    _note_muted(db, posts.values())
    new, edited = new_and_edited(db, posts, account)
    if not (new or edited):
        return
    lacking = _own_parents_lacking(db, new, posts, account)
    parents = {post.uri: post for post in forgetting.not_forgotten(db, bot.network.posts(lacking))}
    new += new_and_edited(db, parents, account)[0]
    if turn_is_open:
        _look_again_at_earlier_replies(bot, {post.author for post in new}, threads)
    network_read = NetworkRead(posts | parents, hidden_in(threads))
    with db.transaction():
        earlier_answers = _log_earlier_answers(bot, new + edited)
        placement = Placement(db, account, bot.now())
        placement.place(new, edited, gone=set(lacking).difference(parents))
        rows = placement.rows
        for uri, row in rows.items():
            if (absence := network_read.absence_of(uri)) != row.absence:
                rows[uri] = row._replace(absence=str(absence))
        for uri in earlier_answers.keys() & rows.keys():
            key = earlier_answers[uri]
            asked = db.meta.unlogged_questions.get(key, "")
            rows[uri] = rows[uri]._replace(answer=key, asked=asked)
        db.meta.polls += 1
        newest = max((post.indexed_at for post in notified), default=0)
        db.meta.notified_at = max(db.meta.notified_at, newest)
        db.note_handles({post.author: post.handle for post in placement.addressed})
        db.bring_back({post.author for post in placement.addressed if not post.silenced})
        db.replace_replies(list(rows.values()))
        immediate_answers.handle_new(bot, placement.addressed, rows, turn_is_open=turn_is_open)


def _own_parents_lacking(
    db: Database, new: list[Post], posts: Mapping[str, Post], account: str
) -> list[str]:
    """The unknown replies that their own writers have followed up, in the bot's threads.

    A player who corrects a move often deletes it too, before any poll has seen it.
    """
    unseen = {
        post.parent
        for post in new
        if post.parent not in posts
        and (author_of(post.parent), author_of(post.root.uri)) == (post.author, account)
    }
    return db.unfiled(sorted(unseen))


def _log_earlier_answers(bot: Bot, new: list[Post]) -> dict[str, str]:
    """Log the answers that these replies had before a restore, so that a move under one counts.

    Returns each answer's key, by its reply's URI.
    """
    if not bot.unlogged_answers or (live := bot.db.live_post()) is None:
        return {}
    keys = {}
    for post in new:
        if uri := bot.unlogged_answers.get(post.cid):
            keys[post.uri] = key_of(uri)
            about = {"kind": "answer", "player": post.author, "anchor": live.key}
            bot.db.log_post(key=key_of(uri), uri=uri, cid="", created_at=bot.now(), **about)
    return keys


def _look_again_at_earlier_replies(bot: Bot, writers: set[str], threads: list[Thread]) -> None:
    """Check whether these writers have deleted earlier replies, since a new one builds on them."""
    theirs = (row for row in bot.db.unused_replies() if row.author in writers)
    earlier = {row.uri: row.absence for row in theirs}
    network_read = look(threads, earlier, bot.network.posts)
    note_absences(bot.db, earlier, network_read)


def _note_muted(db: Database, posts: Iterable[Post]) -> None:
    """Keep the list of muted accounts, and keep them out of the standings."""
    before = set(db.meta.muted)
    seen = {post.author: post.silenced for post in posts}
    seen_muted = {did for did, silenced in seen.items() if silenced}
    muted = (before - seen.keys()) | seen_muted
    if muted != before:
        with db.transaction():
            db.meta.muted = sorted(muted)
            for did in muted.symmetric_difference(before):
                db.update_player(did, left_out=did in muted)
