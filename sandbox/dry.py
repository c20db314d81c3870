"""`POST_MODE=dry`: posts go to files, and nobody ever replies."""

import json
from collections.abc import Sequence
from pathlib import Path

from bot.posts.richtext import graphemes
from engines.network import records
from engines.network.network import Json, Post, Profile, Ref, Thread

_DID = "did:plc:dryrun"


def transcript(record: Json) -> str:
    """A post for reading: its text, length, facet ranges and the picture's description."""
    text: str = record["text"]
    data = text.encode()
    lines = [text, "", f"-- {graphemes(text)} graphemes, {len(data)} bytes"]
    for facet in record.get("facets", []):
        start, end = facet["index"]["byteStart"], facet["index"]["byteEnd"]
        feature = facet["features"][0]
        kind, target = feature["$type"], feature.get("uri") or feature.get("did") or feature["tag"]
        lines.append(
            f"-- {start}-{end} {kind.partition('#')[2]} {data[start:end].decode()} -> {target}"
        )
    if alt := records.alt_of(record):
        lines += ["-- alt text:", alt]
    return "\n".join(lines) + "\n"


def write_post(stem: Path, record: Json, picture: bytes | None) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    if picture:
        stem.with_suffix(".png").write_bytes(picture)
    stem.with_suffix(".txt").write_text(transcript(record), encoding="utf-8")
    stem.with_suffix(".json").write_text(json.dumps(record, indent=1))  # last: it means "posted"


def _as_shown(ref: Ref) -> Post:
    """A post of ours, of which only the address is ever read."""
    return Post(
        uri=ref.uri,
        cid=ref.cid,
        author=_DID,
        handle="",
        text="",
        parent="",
        root=ref,
        created_at=0,
        indexed_at=0,
    )


class DryNetwork:
    """Files are named by record key, so they sort in the order posted."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._uploaded = b""
        self.requests_made = 0

    def account(self) -> str:
        return _DID

    def upload(self, png: bytes) -> Json:
        self._uploaded = png
        return {"$type": "blob", "mimeType": "image/png", "size": len(png)}

    def create(self, key: str, record: Json) -> Ref:
        write_post(self._folder / key, record, self._uploaded if "embed" in record else None)
        return Ref(records.post_uri(_DID, key), key)

    def find(self, key: str) -> Ref | None:
        posted = (self._folder / f"{key}.json").exists()
        return Ref(records.post_uri(_DID, key), key) if posted else None

    def delete(self, key: str) -> None:
        for suffix in (".json", ".txt", ".png"):
            (self._folder / f"{key}{suffix}").unlink(missing_ok=True)

    def own_posts_after(self, key: str) -> list[tuple[str, Json]]:
        return []

    def thread(self, uri: str) -> Thread | None:
        return next(map(Thread, self.posts([uri])), None)

    def posts(self, uris: Sequence[str]) -> list[Post]:
        found = filter(None, (self.find(records.key_of(uri)) for uri in uris))
        return [_as_shown(ref) for ref in found]

    def notifications(self, since: float) -> list[Post]:
        return []

    def mentions_and_quotes(self, since: float) -> list[Post]:
        return []

    def profiles(self, dids: Sequence[str]) -> list[Profile]:
        return []

    def label_as_bot(self) -> None:
        """There is no profile to label."""

    def label_and_pin(self, post: Ref) -> None:
        (self._folder / "profile.txt").write_text(f"label: bot\npinned: {post.uri}\n")
