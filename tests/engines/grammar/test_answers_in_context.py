"""A yes, a no or neither, under a read-back or a question."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.grammar.answers import SIGNS
from engines.position import Cell
from votes import parse_confirmation

D4 = Cell.named("D4")
# What each rule's example means under a read-back, if not a yes.
NOES = {
    "開けないで削除", "yes please cancel that", "yeah I didn't mean that", "yeah no",
    "yeah, please don't", "I never wrote such", "oops", "i didnt cancel it",
}  # fmt: skip
NEITHER = {
    "what happens if I say no", "how to flag", "a mine?", "wait are you a bot",
    "ok, how long is a turn", "ok, really?",
}  # fmt: skip


def answers(texts, **context):
    return {text: parse_confirmation(text, **context) for text in texts}


@pytest.mark.parametrize("rule", [rule for rule, _ in SIGNS.rows], ids=lambda rule: rule.name)
def test_an_example_is_read_rightly_and_only_with_its_rule(rule, monkeypatch):
    meaning = None if rule.example in NEITHER else rule.example not in NOES
    assert parse_confirmation(rule.example, cell=D4) is meaning
    monkeypatch.setattr(SIGNS, "rows", [row for row in SIGNS.rows if row[0] is not rule])
    assert parse_confirmation(rule.example, cell=D4) is not meaning


@pytest.mark.parametrize("question", [False, True])
@pytest.mark.parametrize(
    ("meaning", "texts"),
    [
        (False, ["No, sorry", "no that's not what I meant", "withdraw", '"no"', "cancle"]),
        (False, ["no, D5", "not D4", "D4 is a mine", "don't - cancel it", "flag it instead"]),
        (False, ["nein danke", "c'était pas un vote", "no la abras", "não abre", "開けないで"]),
        (True, ["ok", "yes play it", "D4", "yes D4", "yes, and flag A1", "yesss, no doubt"]),
        (True, ["ja genau", "oui, vas-y", "sí, ábrela", "pode abrir", "はい、お願いします"]),
        (None, ["", "D5", "yes, D5", "thanks", "maybe", "stats", "I don't understand", "eh?"]),
    ],
)
def test_people_answer_as_they_would_a_person(meaning, texts, question):
    assert answers(texts, question=question, cell=D4) == dict.fromkeys(texts, meaning)


def test_no_keep_it_keeps_a_move_that_stands_but_makes_none():
    assert parse_confirmation("no, keep it", cell=D4) is True
    assert parse_confirmation("no, keep it", question=True, cell=D4) is False


def test_a_mine_is_an_objection_to_a_move_but_not_to_a_flag():
    assert parse_confirmation("yes, it's a mine", cell=D4) is False
    assert parse_confirmation("yes, it's a mine") is True


def test_only_a_clear_yes_erases_a_player():
    yeses = ["yes", "ok", "yes, delete it", "erase everything", "yes forget me"]
    others = ["keep it", "don't delete it", "forget it", "cool", "thanks", "ok wait", "really?"]
    assert all(answers(yeses, question=True).values())
    assert not any(answers(others, question=True).values())


@given(st.text(), st.booleans())
def test_nothing_said_first_turns_a_withdrawal_into_a_yes(text, question):
    assert parse_confirmation(f"{text} \n. cancel it", question=question, cell=D4) is False
