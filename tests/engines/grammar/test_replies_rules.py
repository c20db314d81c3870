"""The grammar's tables: each rule has an example and is needed, and a language is only data."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engines.grammar.clauses import JOINS, SHAPES
from engines.grammar.commands import REQUESTS
from engines.grammar.mentions import mentions_in
from engines.grammar.patterns import Rule, Table
from engines.grammar.reading import read
from engines.grammar.roles import Role
from engines.grammar.rules import AFTERTHOUGHTS, RULES
from engines.grammar.scope import OPENERS
from engines.grammar.vocabulary import NOTATION, Language
from service.commands.parse_and_solve import summary

ROOT = Path(__file__).parents[3]
MEANINGS = json.loads((ROOT / "tests/data/replies-examples.json").read_text(encoding="utf-8"))
TABLES = (JOINS, SHAPES, OPENERS, RULES, AFTERTHOUGHTS, REQUESTS)
EVERY_RULE = [(table, rule) for table in TABLES for rule, _ in table.rows]


def meaning(text):
    mentions_in.cache_clear()
    reading = read(text, 26, 30)._replace(topic=None)
    notes = {"avoid": reading.avoided, "ask of": reading.candidates}
    notes["cite"] = [reading.cited] if reading.cited else []
    noted = [f"{note} {', '.join(map(str, cells))}" for note, cells in notes.items() if cells]
    return "; ".join([summary(reading), *noted])


@pytest.mark.parametrize(("table", "rule"), EVERY_RULE, ids=[rule.name for _, rule in EVERY_RULE])
def test_an_example_is_read_rightly_and_only_with_its_rule(table, rule, monkeypatch):
    assert meaning(rule.example) == MEANINGS[rule.example]
    monkeypatch.setattr(table, "rows", [row for row in table.rows if row[0] is not rule])
    without = meaning(rule.example)
    mentions_in.cache_clear()
    assert without != MEANINGS[rule.example]


def test_every_meaning_belongs_to_a_rule_and_no_two_rules_share_a_name():
    assert set(MEANINGS) == {rule.example for _, rule in EVERY_RULE}
    names = [rule.name for _, rule in EVERY_RULE]
    assert not {name for name in names if names.count(name) > 1}


def test_a_pattern_that_names_no_kind_of_word_is_refused():
    with pytest.raises(ValueError, match="no word has the kind 'flga'"):
        Table(NOTATION, [Rule("a slip", None, "flga [cell]", "")])


def test_a_language_with_a_kind_of_its_own_is_refused():
    with pytest.raises(ValueError, match=r"it\.toml has kinds that en\.toml lacks: \['opne'\]"):
        Language("it", {"words": {"opne": "apri"}})


ITALIAN = """
[words]
open = "apri, aprire"
not = "mai"
mine = "ordigno"
is = "nasconde"
[plain]
yes = "certo"
"""
READ_ITALIAN = """
from votes import parse_reply as read
print(read("mai aprire D4").vote, *read("C3 nasconde ordigno").flags, read("certo").agrees)
"""


def test_adding_a_language_takes_one_file_and_no_code(tmp_path):
    shutil.copytree(ROOT / "engines", tmp_path / "engines")
    for name in ("votes.py", "engines/position.py"):
        shutil.copy(ROOT / name, tmp_path)

    def readings():
        command = [sys.executable, "-c", READ_ITALIAN]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert readings() == ["None", "None"]
    (tmp_path / "engines/grammar/languages/it.toml").write_text(ITALIAN)
    assert readings() == ["None", "C3", "True"]


def test_a_reading_survives_pickling_with_its_enums():
    reading = pickle.loads(pickle.dumps(read("C3 hides a bomb, so D4", 9, 9)))
    assert [role for _, role in reading.roles] == [Role("flag"), Role["MOVE"]]
