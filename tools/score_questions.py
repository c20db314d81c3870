"""Score the topics that labelled replies are given. A line has `text` and its right `topics`."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from votes import parse_reply


def outcome(text: str, topics: list[str]) -> str:
    reading = parse_reply(text)
    if not topics:
        return "other reply given a topic" if reading.topic else "other reply left alone"
    if reading.vote or reading.flags:
        return "question that plays"
    if reading.topic is None:
        return "no topic"
    return "right topic" if reading.topic in topics else "wrong topic"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each reply that went wrong")
    args = parser.parse_args()
    for file in args.files:
        counts: Counter[str] = Counter()
        for line in map(json.loads, file.read_text("utf-8").splitlines()):
            found = outcome(line["text"], line["topics"])
            counts[found] += 1
            if args.misses and found not in ("right topic", "other reply left alone"):
                print(f"{found}: {line} got {parse_reply(line['text']).topic}")
        print(f"{file.name}: {dict(counts)}")


if __name__ == "__main__":
    main()
