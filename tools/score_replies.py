"""Score the reply grammar on labelled files, and time it."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path
from time import process_time
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from grammar.reading import read

Case = dict[str, Any]

ORDINARY = ROOT / "tests/data/replies.jsonl"
MARKS = ("flags", "unflags", "checks", "unchecks", "cancels")


def misreadings(cases: list[Case], size: tuple[int, int]) -> list[tuple[Case, Case]]:
    """Each case that is not read wholly right, with how it was read."""
    wrong = []
    for case in cases:
        reading = read(case["text"], *size)
        got = {mark: sorted(map(str, getattr(reading, mark))) for mark in MARKS}
        vote = str(reading.vote) if reading.vote else None
        if vote != case["vote"] or any(got[mark] != sorted(case[mark]) for mark in MARKS):
            wrong.append((case, {"vote": vote, **got}))
    return wrong


def misread_requests(cases: list[Case]) -> list[tuple[Case, str | None]]:
    """The same for a file that labels each reply with the command that it amounts to."""
    wrong = []
    for case in cases:
        reading = read(case["text"], 9, 9)
        got = "stop" if reading.opts_out else "start" if reading.opts_in else reading.command
        if got != case["request"]:
            wrong.append((case, got))
    return wrong


def report_requests(path: Path, cases: list[Case], show: bool) -> None:
    wrong = misread_requests(cases)
    labels = Counter(case["request"] for case in cases)
    right = labels - Counter(case["request"] for case, _ in wrong)
    print(f"{path.name}:", ", ".join(f"{k or 'none'} {right[k]} of {n}" for k, n in labels.items()))
    for case, got in wrong if show else ():
        print(f"  {case['text']!r} meant {case['request']} read {got}")


def size_for(path: Path) -> tuple[int, int]:
    """The board that a file was written for: 9x9, unless its name has another size."""
    named = re.search(r"(\d+)x(\d+)", path.stem)
    return (int(named[1]), int(named[2])) if named else (9, 9)


def load(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def seconds_to_read(texts: list[str]) -> float:
    started = process_time()
    for text in texts:
        read(text, 26, 30)
    return process_time() - started


def report_speed(texts: list[str]) -> None:
    print(f"{len(texts) / min(seconds_to_read(texts) for _ in range(5)):,.0f} replies a second")
    print("3,000 bytes against 750 of the same (4.0 is linear):")
    timed = []
    for unit in {*texts, "a", "a1 ", "a.", "-", "A1,", "not ", "flag ", "?", " ", "\u0301", "1."}:
        short, long = (
            min(
                seconds_to_read([(unit * size).encode()[:size].decode(errors="ignore")])
                for _ in "abc"
            )
            for size in (750, 3000)
        )
        timed.append((long, short, unit))
    slowest, ratio = max(timed), sum(t[0] for t in timed) / sum(t[1] for t in timed)
    print(
        f"  {ratio:.1f} over all inputs; the slowest, {slowest[2]!r} repeated, {slowest[0]:.3f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="list each misreading")
    parser.add_argument("--speed", action="store_true")
    args = parser.parse_args()
    files = args.files or sorted((ROOT / "tests/data").glob("re*.jsonl"))
    for path in files:
        cases = load(path)
        if "request" in cases[0]:
            report_requests(path, cases, args.show)
            continue
        wrong = misreadings(cases, size_for(path))
        opened = sum(got["vote"] not in (None, case["vote"]) for case, got in wrong)
        print(
            f"{path.name}: {1 - len(wrong) / len(cases):.1%} of {len(cases)} wholly right;"
            f" {opened / len(cases):.1%} open a cell not chosen"
        )
        for case, got in wrong if args.show else ():
            meant = {key: case[key] for key in got if case[key]}
            print(f"  {case['text']!r} meant {meant} read { {k: v for k, v in got.items() if v} }")
    if args.speed:
        report_speed([case["text"] for case in load(ORDINARY)])


if __name__ == "__main__":
    main()
