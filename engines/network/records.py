"""Post records on their way out, and their keys."""

from copy import deepcopy
from datetime import UTC, datetime

from engines.network.network import POSTS, Json, Ref
from engines.network.views import dig

CLOCK_ID_BITS = 10  # the lowest of a key, which keep processes apart; the rest count microseconds
_TID_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"
_BASE = len(_TID_DIGITS)
_TID_LENGTH = 13
_MICROS_A_SECOND = 1_000_000


def timestamp(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def tid(at: float, clock_id: int = 0, after: str = "") -> str:
    """A record key for this time. It sorts after `after` even if the clock has gone back."""
    floor = 0
    for digit in after:
        floor = floor * _BASE + _TID_DIGITS.index(digit)
    micros = max(int(at * _MICROS_A_SECOND), (floor >> CLOCK_ID_BITS) + 1)
    value = micros << CLOCK_ID_BITS | clock_id % (1 << CLOCK_ID_BITS)
    key = ""
    for _ in range(_TID_LENGTH):
        value, remainder = divmod(value, _BASE)
        key = _TID_DIGITS[remainder] + key
    return key


def post_uri(did: str, key: str) -> str:
    return f"at://{did}/{POSTS}/{key}"


def key_of(uri: str) -> str:
    return uri.rpartition("/")[2]


def author_of(uri: str) -> str:
    return uri.removeprefix("at://").partition("/")[0]


def profile_url(did: str) -> str:
    return f"https://bsky.app/profile/{did}"


def web_url(uri: str) -> str:
    return f"{profile_url(author_of(uri))}/post/{key_of(uri)}"


def post_record(text: str, facets: list[Json], at: float) -> Json:
    record: Json = {"$type": POSTS, "text": text, "createdAt": timestamp(at), "langs": ["en"]}
    return {**record, "facets": facets} if facets else record


def as_reply(record: Json, root: Ref, parent: Ref) -> Json:
    return {**record, "reply": {"root": root._asdict(), "parent": parent._asdict()}}


def with_quote(record: Json, quoted: Ref) -> Json:
    return {**record, "embed": {"$type": "app.bsky.embed.record", "record": quoted._asdict()}}


def with_picture(record: Json, width: int, height: int, alt: str) -> Json:
    """A quote stays beside it. The blob is added by `with_blob`, since each try uploads afresh."""
    image = {"alt": alt, "aspectRatio": {"width": width, "height": height}}
    embed: Json = {"$type": "app.bsky.embed.images", "images": [image]}
    if quote := record.get("embed"):
        embed = {"$type": "app.bsky.embed.recordWithMedia", "record": quote, "media": embed}
    return {**record, "embed": embed}


def with_blob(record: Json, blob: Json) -> Json:
    record = deepcopy(record)
    pictures_in(record)[0]["image"] = blob
    return record


def pictures_in(record: Json) -> list[Json]:
    """The record's pictures, with or without a quote beside them."""
    media = dig(record, "embed", "media", default={}) or dig(record, "embed", default={})
    return list(dig(media, "images", default=[]))


def alt_of(record: Json) -> str:
    pictures = pictures_in(record)
    return dig(pictures[0], "alt") if pictures else ""
