"""The demo's posts, arranged in threads as a follower's app would show them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import dropwhile

from bot.replies.open_question import Asked
from engines.network import records
from engines.network.network import Json
from engines.network.views import dig, quoted_in
from sandbox.world import World
from web.turn_in_words import Seen

_TAKE_YES_OR_NO = (Asked.READ_BACK, Asked.OFFER, Asked.ERASING)
_BOARDS_SHOWN = 8
_OTHER_POSTS_SHOWN = 4  # milestones and standings, counted apart so that they push no board out


class Feed:
    """The network's posts at one moment. `seen` has the rulings on this turn's replies."""

    def __init__(self, world: World, visitor: str, seen: Iterable[Seen]) -> None:
        self._world, self._visitor = world, visitor
        self._open_question = world.bot.db.open_questions([visitor]).get(visitor)
        self._posts = world.network.posts
        self._rulings = {reply.row.uri: reply.rulings for reply in seen}
        self._children: defaultdict[str, list[Json]] = defaultdict(list)
        for post in self._posts.values():
            self._children[_parent_of(post)].append(post)
        uris = list(self._posts)
        self._live, *self._since_live = uris[uris.index(world.live_post) :]

    def threads(self) -> list[Json]:
        """The latest board posts and other top-level posts, newest first."""
        boards = {post.uri for post in self._world.bot.db.board_posts(_BOARDS_SHOWN)}
        tops = list(dropwhile(lambda top: top["uri"] not in boards, self._children[""]))
        others = [top["uri"] for top in tops if top["uri"] not in boards]
        tops = [top for top in tops if top["uri"] not in others[:-_OTHER_POSTS_SHOWN]]
        return [{**self._shown(top), "replies": list(self._under(top, 0))} for top in tops[::-1]]

    def exchanges(self) -> list[list[Json]]:
        """What the visitor and the bot have said to each other since the live post, newest first.

        Each exchange is a branch of a thread, and may start with the earlier post that it follows.
        """
        branches: list[list[Json]] = []
        branch_of: dict[str, list[Json]] = {}
        for post in self._with_visitor():
            parent = self._posts.get(_parent_of(post))
            branch = branch_of.get(_parent_of(post))
            if branch is None:
                branch = [self._shown(parent)] if parent and _parent_of(parent) else []
            else:
                branches.remove(branch)
            branch.append(self._shown(post))
            branches.insert(0, branch)
            branch_of[post["uri"]] = branch
        return branches

    def _with_visitor(self) -> Iterator[Json]:
        for uri in self._since_live:
            post = self._posts[uri]
            above = self._posts.get(_parent_of(post))
            if post["did"] == self._visitor or (above and above["did"] == self._visitor):
                yield post

    def _under(self, post: Json, depth: int) -> Iterator[Json]:
        for reply in self._children[post["uri"]]:
            yield {**self._shown(reply), "depth": depth}
            yield from self._under(reply, depth + 1)

    def _shown(self, post: Json) -> Json:
        world, record, uri = self._world, post["value"], post["uri"]
        shown: Json = {
            "key": records.key_of(uri),
            "handle": world.network.accounts[post["did"]].handle,
            "who": {world.did: "bot", self._visitor: "you"}.get(post["did"], "crowd"),
            "at": post["arrived"],
            "pieces": _pieces(record),
            "alt": records.alt_of(record),
        }
        if pictures := records.pictures_in(record):
            shown["size"] = pictures[0]["aspectRatio"]
        if quoted := self._posts.get(quoted_in(record)):
            shown["embed"] = self._shown(quoted)
        if post["did"] == world.did:
            shown["asks"] = self._awaits_yes_or_no(shown["key"])
        else:
            shown["rulings"] = [ruling._asdict() for ruling in self._rulings.get(uri, ())]
        return shown

    def _awaits_yes_or_no(self, key: str) -> bool:
        """Whether this answer puts the visitor's open question, and one word would settle it."""
        db, still_open = self._world.bot.db, self._open_question
        if still_open is None or still_open.kind not in _TAKE_YES_OR_NO:
            return False
        answered = db.reply_answered_by(key)
        question = db.question(answered.uri) if answered and answered.asked else None
        return question is not None and question.about == still_open.about


def _parent_of(post: Json) -> str:
    return str(dig(post, "value", "reply", "parent", "uri"))


def _pieces(record: Json) -> list[str]:
    """The text, cut into plain text and facets by turns."""
    data, at, pieces = record["text"].encode(), 0, []
    for facet in record.get("facets", ()):
        start, end = facet["index"]["byteStart"], facet["index"]["byteEnd"]
        pieces += [data[at:start].decode(), data[start:end].decode()]
        at = end
    return [*pieces, data[at:].decode()]
