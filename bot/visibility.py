"""Look at the account, its live board and its latest answer as a stranger does, with no login."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.bot import Duty
from bot.schedule import DAY
from db import Database
from engines.network import records
from engines.network.network import LiveNetwork, NetworkError, Post

_LAG_SECONDS = 60  # for which the AppView may lack a new post
_HELD = "needs-review"
_HOLD = (
    "Bluesky is holding {} for review, so only followers see the bot's answers. The app does not"
    " show this. Ask Bluesky's support to lift it, and until then ask players to follow the bot"
)
_LABELLED = (
    "Moderators have labelled {} ({}), which can hide it."
    " Appeal in the Bluesky app, and consider a lower REPLY_BUDGET"
)


class OwnPosts(NamedTuple):
    """The URIs of the posts to look at, each empty if there is none."""

    live_board: str = ""
    # The newest that the AppView has had time to index.
    indexed_board: str = ""
    indexed_answer: str = ""


def own_posts(db: Database, now: float) -> OwnPosts:
    boards = db.board_posts(2)
    recent = sorted(db.posts_after(records.tid(now - DAY)), key=lambda post: post.key, reverse=True)
    answers = [post for post in recent if post.kind == "answer" and post.cid]
    board, answer = (
        next((post.uri for post in posts if abs(now - post.created_at) >= _LAG_SECONDS), "")
        for posts in (boards, answers)
    )
    return OwnPosts(boards[0].uri if boards else "", board, answer)


def look(network: LiveNetwork, own: OwnPosts) -> Iterator[tuple[Duty, str]]:
    """Yield each duty that could be judged, with what is wrong or ""."""
    try:
        yield from _look(network, own)
    except NetworkError as error:
        yield Duty.PUBLIC, f"it cannot be looked at through BLUESKY_APPVIEW: {error}"


def _look(network: LiveNetwork, own: OwnPosts) -> Iterator[tuple[Duty, str]]:
    profile = network.public_profile(network.account())
    if profile is None:
        yield Duty.PUBLIC, "Bluesky does not show the account to strangers"
        return
    shown = {post.uri: post for post in network.public_posts(sorted(set(own) - {""}))}
    labels = {"the account": profile.labels}
    for name, uri in (("the live board", own.live_board), ("the answer", own.indexed_answer)):
        if uri in shown:
            labels[f"{name} at {records.web_url(uri)}"] = shown[uri].labels
    yield Duty.LABELS, ". ".join(_about(name, put) for name, put in labels.items() if put)
    yield Duty.PUBLIC, _hidden_post(network, own, shown)


def _about(subject: str, labels: Sequence[str]) -> str:
    if _HELD in labels:
        return _HOLD.format(f"{subject} ({', '.join(labels)})")
    return _LABELLED.format(subject, ", ".join(labels))


def _hidden_post(network: LiveNetwork, own: OwnPosts, shown: dict[str, Post]) -> str:
    if own.indexed_board and own.indexed_board not in shown:
        return "Bluesky shows strangers the account, but not its board post"
    if answer := shown.get(own.indexed_answer):
        if network.is_hidden_from_strangers(answer):
            return "strangers do not see its latest answer in the thread, as in a hold for review"
    elif own.indexed_answer and network.find(records.key_of(own.indexed_answer)):  # not deleted
        return "Bluesky shows strangers the account, but not its latest answer"
    return ""
