"""Sure, unsure and unclear readings, yes and no, and the ways in which a cell is not chosen."""

import pytest

from engines.position import Cell
from service.commands.parse_and_solve import summary
from votes import Command, parse_reply


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("D4", "move D4"),
        ("A-1", "move A1"),
        ("@bot.test vote c7 please 🙏", "move C7"),
        ("row D, column 4", "move D4"),
        ("C3 is a mine, so D4 must be safe — D4", "move D4; flag C3"),
        ("don't open C3, try D4", "move D4"),
        ("F8 instead of F7", "move F8"),
        ("I vote A1, actually I pick B2", "move B2"),
        ("Cancel F7. Meant F8", "move F8; cancel F7"),
        ("C3 = mine", "flag C3"),
        ("mine at C3", "flag C3"),
        ("C3 and D4 are mines", "flag C3, D4"),
        ("🚩 C3", "flag C3"),
        ("unflag C3", "unflag C3"),
        ("D4 ✔️", "check D4"),
        ("uncheck D4", "uncheck D4"),
        ("E5 scares me and B2 is safe, or is it?\nopen D4", "move D4"),
        ("I pick A1. No wait, the wall. Open D4!", "move D4"),
        ("I agree", "no move or mark"),
    ],
)
def test_plain_forms_a_closing_move_and_chatter_are_sure(text, meaning):
    reading = parse_reply(text)
    assert (summary(reading), reading.sure) == (meaning, True)


@pytest.mark.parametrize(
    "text",
    [
        "D4 babyyy", "D4 🦑", "maybe D4", "D4?", '"D4"', "C3 is surely a mine", "B4, D4 🚩",
        "C3-C5 are mines", "cancel C3 and flag it", "flag D5. Also D6", "open D4, I said",
    ],
)  # fmt: skip
def test_anything_else_with_a_move_or_a_mark_is_unsure(text):
    reading = parse_reply(text)
    assert (reading.vote or reading.marks) and not (reading.sure or reading.unclear)


NOT_MOVES = ["don't open {}", "avoid {}", "mine at {}", "flag A1, {}", "cancel {}", "{} are mines"]


@pytest.mark.parametrize("form", NOT_MOVES)
@pytest.mark.parametrize("joint", ["/", "-", " - ", "; ", "... ", ", ", " and ", ", and then "])
def test_a_cell_that_may_belong_to_a_warning_or_a_mark_is_never_a_sure_move(form, joint):
    reading = parse_reply(form.format(f"C3{joint}C5"))
    assert not (reading.vote and reading.sure)
    if joint in ("/", "-"):
        assert not reading.vote


@pytest.mark.parametrize(
    "text",
    [
        "C3 and C4 are mines, also C5", "don't open C3, I mean C4", "C3, oops, C4 is a mine",
        "mines at C3\nC4", "flag C3 then C4", "Flag C3. Make that C4.", "flag C3\n*C4",
        "There's one mine left. Has to be D4.", "What were you thinking? Going with D4!",
        "I vote D4. Sorry, team E5",
    ],
)  # fmt: skip
def test_what_may_be_no_choice_of_the_last_cell_is_not_sure(text):
    assert not parse_reply(text).sure


@pytest.mark.parametrize(
    ("text", "candidates", "offered"),
    [
        ("is D4 safe?", "D4", "D4"),
        ("#D4", "D4", "D4"),
        ("D4 or D5", "D4 D5", None),
        ("D4 or Z9", "D4", "D4"),
    ],
)
def test_an_unclear_move_offers_its_cell_only_if_there_is_one(text, candidates, offered):
    reading = parse_reply(text)
    assert reading.unclear and not (reading.sure or reading.vote)
    assert reading.candidates == tuple(map(Cell.named, candidates.split()))
    assert reading.offered == (offered and Cell.named(offered))


@pytest.mark.parametrize(
    ("agrees", "texts"),
    [
        (
            True,
            ["yes", "Yep!", "y", "that's right", "👍🏽", "sí", "oui merci", "ja", "sim", "はい"],
        ),
        (
            False,
            ["no", "nope, thanks", "nein", "não", "いいえ", "no, D5", "no D5", "no, D5 you wally"],
        ),
        (None, ["ok", "thanks", "yes D4", "no idea, D5", "yes and no", "no way"]),
    ],
)
def test_yes_and_no(agrees, texts):
    assert {text: parse_reply(text).agrees for text in texts} == dict.fromkeys(texts, agrees)


@pytest.mark.parametrize("text", ["no, D5", "yes D5"])
def test_a_cell_after_yes_or_no_is_a_sure_move(text):
    reading = parse_reply(text)
    assert (reading.vote, reading.sure) == (Cell.named("D5"), True)


@pytest.mark.parametrize(
    ("text", "tags", "command"),
    [
        ("no tags", False, Command.NO_TAGS),
        ("notags please", False, Command.NO_TAGS),
        ("No mentions!", False, Command.NO_TAGS),
        ("tag me", True, Command.TAG_ME),
        ("D4, no tags", False, None),
        ("D4. Tag me", True, None),
    ],
)
def test_the_tag_switches_are_no_opt_out_or_in(text, tags, command):
    reading = parse_reply(text)
    assert (reading.tags, reading.command) == (tags, command)
    assert not (reading.opts_out or reading.opts_in)


NOTHING_DONE = {
    "doubt or negation away from the cell": [
        "I don't think we should open D4", "doubt we should open D4", "D4 is unlikely to be safe",
        "don`t open D4", "D4 is unlikely to be a mine", "I can't believe anyone would click D4",
    ],
    "a danger sign": ["D4 💀", "☠️ D4", "🛑 D4", "D4 ⛔", "G2 🚩 A3"],
    "recounting, praising, quoting or daring": [
        "that H1 guess scared me", "respect to the B3 voters", "who fancies F6",
        "who will risk A1 or A2?", "“open D4” they said", "I dare you to click I9",
    ],
    "the writer's own abstention": [
        "D4 is safe but no vote from me", "No vote from me. Open D4",
    ],
    "negation in another language": [
        "no abras D4", "D4は開けないで", "D4 ist keine Mine", "D4 nicht öffnen", "n'ouvrez pas D4",
        "D4 n'est pas une mine", "não abre o D4", "D4 não é mina", "D4は地雷じゃない",
    ],
}  # fmt: skip


@pytest.mark.parametrize("kind", NOTHING_DONE)
def test_a_cell_that_is_not_chosen_is_neither_opened_nor_flagged(kind):
    readings = {text: parse_reply(text) for text in NOTHING_DONE[kind]}
    assert not [text for text, reading in readings.items() if reading.vote or reading.marks]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("B4, D4 🚩", "flag B4, D4"),
        ("mines at C3-C5", "flag C3, C4, C5"),
        ("C3/C4 are mines", "flag C3, C4"),
        ("flag A1, C3/C4", "flag A1, C3, C4"),
        ('"just click H2" was bad advice. H3 please', "move H3"),
        ("I know where the bomb is, it's E8", "flag E8"),
        ("am I in the right place", "no move or mark"),
        ("I'm bad at counting, leave me alone 😂", "no move or mark"),
        ("C3に旗を立てて、D4を開けてください", "move D4; flag C3"),
        ("bandeira no C3 e abre o D4", "move D4; flag C3"),
        ("quita la bandera de C3", "unflag C3"),
        ("ich ziehe D4 zurück", "cancel D4"),
        ("je prends D4, pas E5", "move D4"),
    ],
)
def test_what_is_meant_is_found_among_the_rest(text, meaning):
    assert summary(parse_reply(text)) == meaning


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("D4, quiet", "move D4; quiet"),
        ("D4. Fewer replies pls", "move D4; quiet"),
        ("D4, loud", "move D4; loud"),
        ("E4, and please don't tag me", "move E4; no tags"),
        ("it's quiet here", "no move or mark"),
        ("fewer replies today than usual", "no move or mark"),
        ("don't forget me", "no move or mark"),
        ("delete my vote", "cancel the move"),
    ],
)
def test_a_wish_rides_on_a_move_but_talk_makes_none(text, meaning):
    assert summary(parse_reply(text)) == meaning
