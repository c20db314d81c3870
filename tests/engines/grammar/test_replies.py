import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines.grammar.mentions import mentions_in
from engines.grammar.plain import _forms_of
from engines.grammar.reading import read
from engines.grammar.vocabulary import LANGUAGES
from engines.network.views import without_spans
from engines.position import Cell
from service.commands.parse_and_solve import summary
from tools.score_replies import load
from votes import Command, parse_reply

DATA = Path(__file__).parents[2] / "data"
NOTHING = "no move or mark"


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("D4\nflag C3\ncheck E5", "move D4; flag C3; check E5"),
        ("flag\nB4\nD4", "flag B4, D4"),
        ("🚩\nB4", "flag B4"),
        ("great call on A4!", NOTHING),
        ("unflag A1, A2 and A3", "unflag A1, A2, A3"),
        ("who dares pick A1 or A2?", NOTHING),
        ("D4 or D5", "unclear, so no move"),
        ("D4 D5", "unclear, so no move"),
        ("D4 is mine", "unclear, so no move"),
        ("is D4 safe?", "unclear, so no move"),
        ("not sure D4 is safe", "unclear, so no move"),
        ("#D4", "unclear, so no move"),
        ("D4, C3 is a mine", "move D4; flag C3"),
        ("flag C3, D4 is safe", "move D4; flag C3"),
        ("C3 🚩 D4 ✅", "flag C3; check D4"),
        ("vote: d4 flag: c3", "move D4; flag C3"),
        ("no D4", "unclear, so no move; no"),
        ("flag F1, oops, F2", "flag F2"),
        ("flag C3 to C5", "flag C3, C4, C5"),
        ("move the flag from C3 to C4", "flag C4; unflag C3"),
        ("change my vote from C3 to C4", "move C4"),
        ("cancel my vote", "cancel the move"),
        ("C3 might be a mine", NOTHING),
        ("falg C3", "flag C3"),
        ("flagC3", "flag C3"),
        ("D4's a mine", "flag D4"),
        ("🇩4️⃣", "move D4"),
        ("\u04214", "move C4"),
        ("third row, fifth column", "move C5"),
        ("delta four", "move D4"),
        ("it was a 2", NOTHING),
        ("one of G4 and H4 is a mine", NOTHING),
        ("there's one mine in G4 and H4", NOTHING),
        ("if E9 is safe, D8 is a mine", NOTHING),
        ("it would be mad to open D4", NOTHING),
        ("G6? Nope", NOTHING),
        ("I'm scared of D4", "unclear, so no move"),
        ("congrats on D4!", "unclear, so no move"),
        ("you think D4 is safe", "unclear, so no move"),
        ("opening D4 would be a shambles", "unclear, so no move"),
        ("Flag C3. H5 too", "flag C3, H5"),
        ("flag C3, and I vote D4 too", "move D4; flag C3"),
        ("D4? too risky", "unclear, so no move"),
        ("D4. Risky, I know", "move D4"),
        ("D4 is a mine. wait no it isn't", NOTHING),
        ("a mine at G4 and another at H4", "flag G4, H4"),
        ("e4 actually no e5", "move E5"),
        ("e4 instaed of e5", "move E4"),
        ("D4 is a guess but whatever", "unclear, so no move"),
        ("D4 is a gamble, let's do it", "move D4"),
        ("cancel d4 its a mine", "flag D4; cancel D4"),
        ("D4 is safe no need to flag it", "move D4"),
        ("vote d4 nobody flag it", "move D4"),
        ("C3 is risky. D4 too", NOTHING),
        ("take down the C3 flag", "unflag C3"),
        ("move the check from C3 to C4", "check C4; uncheck C3"),
        ("my son chose D4", "move D4"),
        ("J5", "J5 is off the board"),
        ("last mine is B4", "flag B4"),
        ("ok mine is B4", "move B4"),
        ("found a mine! it's at E8", "flag E8"),
        ("I found a mine. E8", "unclear, so no move"),
        ("that was a mine, E8 next", "move E8"),
        ("please not a mine. E8", "move E8"),
        ("the next move is mine and it's E8", "move E8"),
        ("what place am I in?", "the stats command"),
        ("careful, B4", "unclear, so no move"),
        ("heads up B4", "unclear, so no move"),
        ("B4 is the warned one", NOTHING),
        ("bet on B4", "unclear, so no move"),
        ("A4 flag B4", "move A4; flag B4"),
        ("A4 flag is wrong", NOTHING),
        ("ignore my last reply", "cancel the move"),
        ("wait, that's a mine", "take back the move"),
        ("what's my score?", "the stats command"),
        ("what's my score? D4", "move D4"),
        ("how do I play this", "the help command"),
        ("stop, thank you", "the stop command"),
        ("D4, and you can tag me again", "move D4; answer again"),
        ("you tagged me again", NOTHING),
        ("tag me again and I'll scream", NOTHING),
        ("if you tag me again I'll scream", NOTHING),
        ("mention me again and you're blocked", "stop answering"),
        ("stop. tag me again and I'll block you", "stop answering"),
        ("sorry for muting you, tag me again", "the start command"),
        ("you can tag me again, I won't mute you", "the start command"),
    ],
)
def test_kinds_of_reply(text, meaning):
    assert summary(parse_reply(text)) == meaning


@pytest.mark.parametrize(
    "chatter",
    [
        "watching the F1 race", "listening to U2 on the way to work",
        "see u l8 tonight", "my PS5 broke",
        "stuck on the M25 again", "I 8 lunch", "looks great in 4K", "R2-D2 would know", "me 2",
        "took my vitamin B12", "its 2 hard 4 me", "at 5 pm", "version 1.2 is out", "good luck u 2",
        "thx m8", "sorry im l8", "flying out of T5 in an hour", "my anxiety is x10 on this board",
    ],
)  # fmt: skip
def test_chatter_names_no_cell_even_on_the_largest_board(chatter):
    assert not parse_reply(chatter, 26, 30).vote


@given(
    st.integers(0, 25),
    st.integers(0, 29),
    st.sampled_from(["{}{}", "{}-{}", "open {}{} pls", "{} {}"]),
)
def test_every_cell_of_the_largest_board_can_be_called(row, col, form):
    assert parse_reply(form.format(chr(65 + row), col + 1), 26, 30).vote == Cell(row, col)


@pytest.mark.parametrize("command", Command)
def test_a_command_is_a_reply_with_nothing_else(command):
    assert parse_reply(f"@bot.test {command.upper()} please!").command is command
    assert parse_reply(f"{command} with D4").command is None


@pytest.mark.parametrize(
    ("text", "opts_out"),
    [
        ("please stop tagging me", True),
        ("E2, and no need to tag me", True),
        ("don't @ me", True),
        ("no more notifications thanks", True),
        ("do not reply to me", True),
        ("don't stop tagging me", False),
        ("not to mention D4", False),
        ("I'm not getting notifications", False),
        ("I can't stop playing", False),
        ("No replies yet? A4 then", False),
        ("not many replies today, D4", False),
        ("no one has tagged C3", False),
        ("stop reading the replies", False),
        ("you never tag me", False),
        ("take me off your list", True),
        ("stop @ing me", True),
    ],
)
def test_a_plain_request_not_to_be_tagged(text, opts_out):
    assert parse_reply(text).opts_out is opts_out


def test_facets_blank_a_link_unless_their_range_is_wrong():
    assert parse_reply(without_spans("é see B2 guide, D4", [(3, 15)])).vote == Cell.named("D4")
    assert without_spans("flag C3", [(0, 3), (5, 99), (-1, 2)]) == "flag C3"


PHRASES = {" ".join(phrase) for language in LANGUAGES for phrase in language.lexicon.senses}
WORDS = st.sampled_from([*sorted(PHRASES), "D4", "c3", "E5", "Z30", "A0", "a", "2", "row", "col"])


@settings(max_examples=600)
@given(
    st.one_of(st.text(), st.lists(WORDS | st.sampled_from(["D4", "C3"]), max_size=25).map(" ".join))
)
def test_any_text_gets_a_sound_reading(text):
    reading = parse_reply(text)
    named = [cell for cell in (reading.vote, *reading.marks, *reading.cancels) if cell]
    assert all(0 <= cell.row < 9 and 0 <= cell.col < 9 for cell in named)
    assert reading.vote not in reading.flags
    assert not (reading.unclear and (reading.vote or reading.sure))
    assert reading.sure or reading.tries_to_play or reading.roles
    assert all(0 <= cell.row < 9 and 0 <= cell.col < 9 for cell in reading.candidates)
    assert len(reading.rules) == len(reading.roles)


def calls_to_read(text):
    read(text, 26, 30)  # so that each word is in the caches, and only the whole reply is new
    mentions_in.cache_clear()
    _forms_of.cache_clear()
    calls = []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        read(text, 26, 30)
    finally:
        sys.setprofile(None)
    return len(calls)


@pytest.mark.parametrize("start", ["", "if A1 is safe, ", "why "])
def test_work_is_linear_in_the_length_of_a_reply(start):
    for case in (*load(DATA / "replies.jsonl")[::5], *load(DATA / "requests.jsonl")[:160:8]):
        unit = case["text"] + " "
        short, long = (calls_to_read(start + unit * (150 // len(unit) + 2) * n) for n in (1, 4))
        assert long < 5 * short, unit


def test_work_is_linear_when_many_cells_follow_a_long_clause():
    short, long = (calls_to_read("hmm " * 40 * n + ". " + "A1 xx " * 40 * n) for n in (1, 4))
    assert long < 5 * short
