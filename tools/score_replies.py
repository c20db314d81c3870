"""Score the reply grammar on labelled files, and time it."""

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

from engines.grammar.mentions import mentions_in
from engines.grammar.reading import read
from engines.position import Cell
from service.commands.parse_and_solve import MARKS, reading_as_json
from votes import parse_confirmation

Case = dict[str, Any]

_ANSWERS = {True: "yes", False: "no", None: "neither"}
_ASKED_ABOUT = "D4"  # unless an answer names its `cell`
_LONG = 3000  # bytes
_AWKWARD = ("a", "a1 ", "a.", "-", "A1,", "not ", "flag ", "?", " ", "\u0301", "1.", '"', "地")


def load(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def labelled_as_read(path: Path) -> list[tuple[Case, Case]]:
    """Each case, with the labels that the grammar gives it. A name like `x-26x30` sets a size."""
    named = re.search(r"(\d+)x(\d+)", path.stem)
    rows, cols = map(int, named.groups()) if named else (9, 9)
    return [(case, _labels(case, rows, cols)) for case in load(path)]


def _labels(case: Case, rows: int, cols: int) -> Case:
    if "means" in case:
        question, cell = case.get("under") == "question", Cell.named(case.get("cell", _ASKED_ABOUT))
        agrees = parse_confirmation(case["text"], rows, cols, question=question, cell=cell)
        return {"means": _ANSWERS[agrees]}
    reading = read(case["text"], rows, cols, case.get("langs", ()))
    if "request" not in case:
        return reading_as_json(reading)
    asked = {"stop": reading.opts_out, "start": reading.opts_in, "tag me": reading.tags}
    asked |= {"no tags": reading.tags is False, "quiet": reading.quiet}
    return {"request": next((name for name in asked if asked[name]), reading.command)}


def is_right(case: Case, got: Case) -> bool:
    return all(
        sorted(got[key]) == sorted(case[key]) if key in MARKS else got[key] == case[key]
        for key in got.keys() & case.keys()
    )


def _by_label(scored: list[tuple[Case, Case]], key: str) -> str:
    """A line for each label, in each context, with what its cases were read as."""
    counts: dict[str, Counter[str]] = {}
    for case, got in scored:
        label = f"{case[key]} under a {case['under']}" if "under" in case else str(case[key])
        counts.setdefault(label, Counter())[str(got[key])] += 1
    return "".join(f"\n  {label}: {dict(counts[label].most_common())}" for label in sorted(counts))


def _by_harm(scored: list[tuple[Case, Case]]) -> str:
    wrong_moves = [got for case, got in scored if got["vote"] != case["vote"]]
    opened = [got["sure"] for got in wrong_moves if got["vote"]]
    missed = [got["sure"] for got in wrong_moves if not got["vote"]]
    moves = [bool(got["vote"] and got["sure"]) for case, got in scored if case["vote"]]
    return (
        f"; {len(opened) / len(scored):.1%} open a cell not chosen, {sum(opened)} of them sure;"
        f" {sum(missed)} moves missed and sure; {sum(moves) / max(len(moves), 1):.0%} of moves sure"
    )


def report(path: Path, show: bool) -> None:
    scored = labelled_as_read(path)
    wrong = [(case, got) for case, got in scored if not is_right(case, got)]
    key = next((key for key in ("means", "request") if key in scored[0][1]), None)
    details = _by_label(scored, key) if key else _by_harm(scored)
    print(f"{path.name}: {1 - len(wrong) / len(scored):.1%} of {len(scored)} wholly right{details}")
    for case, got in wrong if show else ():
        meant, given = ({k: v for k, v in labels.items() if v} for labels in (case, got))
        print(f"  {meant} read {given}")


def _seconds_to_read(texts: list[str], tries: int) -> float:
    """The fastest of several tries at reading the texts, each with the rules' cache emptied."""
    times = []
    for _ in range(tries):
        mentions_in.cache_clear()
        started = process_time()
        for text in texts:
            read(text, 26, 30)
        times.append(process_time() - started)
    return min(times)


def report_speed(texts: list[str]) -> None:
    def seconds(unit: str, length: int) -> float:
        return _seconds_to_read([(unit * length).encode()[:length].decode(errors="ignore")], 3)

    print(f"{len(texts) / _seconds_to_read(texts, 5):,.0f} replies a second")
    long = {unit: seconds(unit, _LONG) for unit in (*texts, *_AWKWARD)}
    growth = sum(long.values()) / sum(seconds(unit, _LONG // 4) for unit in long)
    slowest = max(long, key=long.__getitem__)
    print(f"Four times the text takes {growth:.1f} times as long")
    print(f"The slowest {_LONG:,} bytes, {slowest!r} repeated, take {long[slowest]:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="list each misreading")
    parser.add_argument("--speed", action="store_true")
    args = parser.parse_args()
    for path in args.files or sorted((ROOT / "tests/data").glob("re*.jsonl")):
        report(path, args.show)
    if args.speed:
        report_speed([case["text"] for case in load(ROOT / "tests/data/replies.jsonl")])


if __name__ == "__main__":
    main()
