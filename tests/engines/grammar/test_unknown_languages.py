"""A cell among words of a language that the bot lacks is asked about, and never opened."""

import subprocess
import sys
from pathlib import Path

import pytest

from engines.position import Cell
from votes import parse_reply

D4 = Cell.named("D4")


@pytest.mark.parametrize("langs", [(), ("en",)])
@pytest.mark.parametrize(
    "text",
    ["D4는 지뢰 같아요", "不要点D4", "niet op D4 drukken", "D4 on miina", "D4 có mìn"],
)
def test_it_is_unclear_in_any_script_whatever_the_post_claims(text, langs):
    reading = parse_reply(text, langs=langs)
    assert (reading.vote, reading.unclear, reading.offered) == (None, True, D4)


@pytest.mark.parametrize(
    "text", ["Tentatively D4", "deep breath, D4", "D4 hahaha", "D4, Daumen drücken", "勘でD4"]
)
def test_unlisted_words_of_a_known_language_are_not_foreign(text):
    assert parse_reply(text).vote == D4


def test_the_posts_languages_add_doubt_only_to_a_reply_with_a_strange_word():
    assert parse_reply("D4 for the win, kamarad", langs=("en-GB",)).vote == D4
    assert parse_reply("D4 for the win, kamarad", langs=("cs",)).unclear
    assert parse_reply("deep breath, D4", langs=("cs",)).vote == D4


@pytest.mark.parametrize("text", ["f d4", "F D4", "f: d4", "d4 f", "m d4"])
def test_an_f_beside_a_cell_is_a_flag_or_a_question(text):
    reading = parse_reply(text)
    assert reading.vote is None and (reading.flags == (D4,) or reading.unclear)


def test_no_dictionary_is_loaded_for_a_reply_whose_words_are_listed():
    code = "import sys, votes; votes.parse_reply('maybe D4'); print('spellchecker' in sys.modules)"
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"False"
