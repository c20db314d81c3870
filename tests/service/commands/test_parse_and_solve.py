"""`parse` and `solve`: what they print, and the input that they refuse."""

import io
import json
import subprocess
import sys
from random import Random

import pytest

import config
from engines.text_file import lines_in
from service.commands import Failure, parse_and_solve

DEEP = '{"text": ' + "[" * 100_000 + "]" * 100_000 + "}"
POSITION = '{"mines": 1, "grid": ["?1?"], "warned": ["A1"]}'


@pytest.fixture
def typed(monkeypatch):
    def type_in(text):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    return type_in


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("D4", ["move D4", "  D4 is mentioned as: move (rule: a plain form)", "  grade: sure"]),
        (
            "slap a flag on C3",
            ["flag C3", "  C3 is mentioned as: flag (rule: flag)", "  grade: unsure"],
        ),
        (
            "is D4 safe?",
            [
                "unclear, so no move",
                "  D4 is mentioned as: unclear (rule: asked)",
                "  grade: unclear, and a yes would play D4",
            ],
        ),
    ],
)
def test_parse_prints_the_rule_that_fired_and_the_grade(text, lines, capsys):
    assert parse_and_solve.parse(text, "9x9", as_json=False) == 0
    assert capsys.readouterr().out.splitlines() == lines


def test_parse_json_says_whether_a_reading_is_sure(typed, capsys):
    typed("\n".join(json.dumps({"text": text}) for text in ("D4", "D4 baby", "D4 or D5", "hi")))
    parse_and_solve.parse(None, "9x9", as_json=True)
    lines = map(json.loads, capsys.readouterr().out.splitlines())
    assert [line["sure"] for line in lines] == [True, False, False, True]


@pytest.mark.parametrize(
    ("line", "error"),
    [
        (DEEP, "the JSON is nested more than 20 deep"),
        (json.dumps({"text": "a" * 1_000_000}), "the line is longer than 1,000,000 characters"),
    ],
    ids=["deep", "long"],
)
def test_a_line_past_a_limit_is_refused_and_the_next_is_answered(line, error, typed, capsys):
    typed(f'{line}\n{{"text": "D4 {"[" * 50}"}}')
    assert parse_and_solve.parse(None, "9x9", as_json=True) == 1
    typed(f"{line}\n{POSITION}")
    assert parse_and_solve.solve(None, None, as_json=True) == 1
    refused, reply, also_refused, solved = map(json.loads, capsys.readouterr().out.splitlines())
    assert refused == also_refused == {"error": error}
    assert (reply["vote"], solved["best"]) == ("D4", "A3")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (DEEP, "nested more than 20 deep"),
        ("?" * 1_000_001, "longer than 1,000,000 characters"),
        ("1" * 900_000, "give the mine total"),  # hours, if a run of digits were quadratic
        ("mines" + " " * 900_000 + "x", "give the mine total"),
        (f"{POSITION} [1]", "expected a JSON object"),
    ],
    ids=["deep", "long", "digits", "spaces", "a list"],
)
def test_solve_refuses_absurd_input_with_the_reason(text, error, typed):
    typed(text)
    with pytest.raises(Failure, match=error):
        parse_and_solve.solve(None, None, as_json=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_position_reads_the_same_in_every_promised_encoding(run, tmp_path, encoding):
    file = tmp_path / "position.txt"
    file.write_text("? ? ?\n? 2 ?\n? ? ?\n", encoding)
    status, out, _ = run("solve", file, "--mines", 2)
    assert status == 0 and out.count("25%") >= 8


def test_valid_utf_8_is_read_as_utf_8_however_little_it_looks_like_prose():
    rng = Random(1)
    grids = [" ".join(rng.choices("???012F", k=rng.randint(1, 40))) for _ in range(100)]
    for text in (*grids, "🚩B1", "h8 ✅", "é", "❌", "TIERS=9×9:13"):
        assert lines_in(text.encode(), "a file") == [text]


@pytest.mark.parametrize(
    ("grid", "named"),
    [
        ("A: ? ? ?\nB: ? x ?\nC: ? ? ?", "B2"),
        ("A: ? ? ?\nC: ? 2 ?", "row C"),
        ("? 1   1 ?\n? 1   1 ?", "row A"),
        ("?1 1?\n?1 1?", "row A"),
    ],
)
def test_solve_takes_the_whole_position_or_names_the_row(run, grid, named):
    status, out, error = run("solve", "--mines", 2, stdin=grid)
    assert (status, out) == (1, "") and named in error


@pytest.mark.parametrize("script", ["main.py", "reset.py", "tests/simulate.py", "tests/dryrun.py"])
def test_a_python_without_the_packages_is_told_the_command_that_works(script):
    command = [sys.executable, "-S", "-B", script, "--help"]  # -S leaves out site-packages
    ran = subprocess.run(command, cwd=config.CODE, capture_output=True, text=True)
    (line,) = ran.stderr.splitlines()
    assert ran.returncode == 1 and f".venv/bin/python {script} --help" in line
