"""The labelled replies, with exactly those that are known to be misread."""

import json
from pathlib import Path

import pytest

from tools.score_replies import is_right, labelled_as_read, report

DATA = Path(__file__).parents[2] / "data"
MISREAD = json.loads((DATA / "replies-misread.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("path", sorted(DATA.glob("re*.jsonl")), ids=lambda path: path.stem)
def test_only_the_listed_replies_are_misread_and_no_wrong_move_is_sure(path):
    wrong = [(case, got) for case, got in labelled_as_read(path) if not is_right(case, got)]
    assert [case["text"] for case, _ in wrong] == MISREAD[path.name]
    assert not [c for c, got in wrong if got.get("sure") and got["vote"] not in (None, c["vote"])]


def test_answers_are_scored_by_what_they_mean_and_where_they_stand(tmp_path, capsys):
    cases = [
        {"under": "question", "text": "ok", "means": "yes"},
        {"under": "read-back", "text": "No, sorry", "means": "no"},
        {"under": "read-back", "text": "hmm", "means": "no"},
    ]
    path = tmp_path / "answers.jsonl"
    path.write_text("\n".join(map(json.dumps, cases)))
    report(path, show=True)
    printed = capsys.readouterr().out
    assert "66.7% of 3" in printed and "hmm" in printed
    assert "no under a read-back: {'no': 1, 'neither': 1}" in printed
