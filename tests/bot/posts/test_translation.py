"""A voice in any language: plurals, lists, links, and `voice --write`. Field cases 106 and 107."""

import re
import tomllib
from pathlib import Path

import pytest
import tomlkit

import config
import main
import renderer
from bot.posts.players import Player
from bot.posts.richtext import Part, compose
from engines.drawing.board import draw_board
from engines.drawing.view import View
from engines.network.records import alt_of
from engines.voice.entries import flattened, wordings_of
from engines.voice.texts import SHIPPED, Voice, load
from sandbox.crowd import Crowd
from service.commands import post_now
from service.commands.every_key import every_key
from service.commands.voice import as_toml
from support.boards import ask, boards_posted, facets_of, rig, texts, turn
from support.says import says

RUSSIAN = re.findall(r"```toml\n(.*?)```", (config.CODE / "docs/voice.md").read_text(), re.DOTALL)[
    1
]
EARLIER = Path(__file__).parents[2] / "data/voice-earlier.toml"
VIEW = View(("001?", "002?", "001?", "000?"), counter=2, turn=1)


@pytest.fixture
def voice_of(tmp_path):
    def voice_of(toml):
        (tmp_path / "voice.toml").write_text(toml, "utf-8")
        return load(tmp_path / "voice.toml")

    return voice_of


def speak(world, entries):
    world.bot.settings.voice_file.write_text(
        as_toml(Voice({**SHIPPED.entries, **entries})), "utf-8"
    )


def counts(voice, key, *numbers):
    return [str(voice.say(key, count=number)) for number in numbers]


def test_russian_counts_and_an_untranslated_text_keeps_english_plurals(voice_of):
    voice = voice_of(RUSSIAN)
    assert not voice.faults and not voice.plural_warnings()
    points = ["1 очко", "2 очка", "5 очков", "11 очков", "21 очко", "0 очков"]
    assert counts(voice, "count.point", 1, 2, 5, 11, 21, 0) == points
    assert counts(voice, "picture.spares", 21, 2) == counts(SHIPPED, "picture.spares", 21, 2)


@pytest.mark.parametrize(("language", "like_one"), [("fr", 0), ("ru", 21), ("ja", 2), ("tok", 2)])
def test_a_singular_with_no_count_serves_only_for_one(voice_of, language, like_one):
    voice = voice_of(
        f'words.language = "{language}"\ncount.point = {{ one = "1 a", other = "{{count}} b" }}'
    )
    assert not voice.faults
    assert counts(voice, "count.point", 1, like_one) == ["1 a", f"{like_one} b"]


def test_a_plural_form_that_the_language_needs_gets_a_warning(voice_of):
    voice = voice_of(RUSSIAN.replace('few = "{count} очка", ', ""))
    (warning,) = voice.plural_warnings()
    assert "count.point" in warning and "few" in warning and not voice.faults


def test_a_noun_takes_the_number_of_a_list_or_of_something_counted(make_world):
    world = rig(make_world())
    world.bot.settings.voice_file.write_text(
        RUSSIAN.replace("flood =", 'move = "{names:opens} {number:cell_object}"\nbig_flood ='),
        "utf-8",
    )
    turn(world, ann="E4")
    turn(world, ann="A4", bob="A4")
    assert "открывают 1 клетку" in boards_posted(world)[-1]["text"]
    turn(world, ann="E7")
    assert re.search(r"@ann открывает E7, а всего \d+ клеток", boards_posted(world)[-1]["text"])


@pytest.mark.parametrize(
    "text",
    ["{ cell }", "{cell", "cell}", "{{cell}}", "{Cell }", "｛cell｝", "{cel", "{cell:nothing}"],
)
def test_a_damaged_placeholder_is_a_fault(voice_of, text):
    voice = voice_of(tomlkit.dumps({"news": {"move": f"{{names}}: {text}."}}))
    (fault,) = voice.faults
    assert "news.move" in fault and not voice.overrides


@pytest.mark.parametrize(
    "toml",
    [
        'count.point = { few = "a", other = "b" }',
        'count.point = { one = "a", ohter = "b" }',
        'count.piont = "{count} a"',
        'count.point = "{count:point}"',
    ],
)
def test_a_form_or_a_noun_that_cannot_be_used_is_a_fault(voice_of, toml):
    assert len(voice_of(toml).faults) == 1 and not voice_of(toml).overrides


def test_a_post_takes_the_fullest_wording_that_fits(make_world):
    world = rig(make_world())
    turn(world, ann="E4")
    for cell, padding, used in (("A4", "", "long"), ("C4", "." * 250, "short")):
        speak(world, {"news.move": [f"long {{names}} {padding}", "short {names}"]})
        turn(world, ann=cell)
        assert boards_posted(world)[-1]["text"].startswith(f"{used} @ann")
    assert not world.bot.voice.faults


def test_with_a_wording_too_long_before_each_text_every_post_takes_a_later_one(make_world):
    world = make_world(KNOCKOUT="1", MINE_BEHAVIOR="chain", MILESTONES="5", TIERS="7x7:9")
    unlimited = ("colours.", "words.language", "words.thousands", "status.gap")
    lists = {key: ["Ω" * 2001, *wordings_of(entry)] for key, entry in SHIPPED.entries.items()}
    speak(world, {key: entry for key, entry in lists.items() if not key.startswith(unlimited)})
    world.next_post()
    world.play_turn(Crowd(5, 0.9, flaggers=1))
    for number, text in enumerate(["help", "why", "numbers", "stats", "quiet", "Z9", "A1 or A2"]):
        assert ask(world, f"p{number}", text)
    while world.saved.state.playing:
        world.play_turn(Crowd(5, 0.9, flaggers=1))
    post_now.post_standings(world.bot)
    post_now.profile(world.bot)
    assert not world.bot.voice.faults
    assert not any(
        "Ω" in post["value"]["text"] + alt_of(post["value"]) for post in world.bot_posts()
    )


def test_a_picture_takes_the_fullest_wording_that_fits():
    def drawn(title):
        return draw_board(VIEW, voice=Voice({**SHIPPED.entries, "picture.title": title}))

    assert drawn(["Long" * 20, "Fits", "No"]) == drawn("Fits")


def test_an_empty_text_is_named_and_never_posted_as_a_bare_hashtag(make_world):
    world = rig(make_world())
    speak(world, {"command.quiet": "", "notice.first_rung": "", "picture.title": "Kept"})
    assert says(ask(world, "ann", "quiet")[0], "command.quiet")
    (fault,) = world.bot.voice.faults
    assert "command.quiet" in fault and len(world.bot.voice.overrides) == 2
    assert not any(text.strip().startswith("#") for text in texts(world))


def test_alt_text_joins_its_lists_with_the_voices_marks():
    voice = Voice({**SHIPPED.entries, "words.comma": "、", "words.semicolon": "；"})
    rows = renderer.describe(VIEW, voice).splitlines()[1:5]
    assert all("、" in row and "," not in row for row in rows)
    tables = {"Week": [("ann", 2), ("bob", 1)]}
    assert "1、ann、2；2、bob、1" in renderer.standings_picture("T", tables, voice=voice).alt


def test_the_operators_links_and_tags_can_be_tapped(make_world):
    world = rig(make_world(REPLY_HASHTAG="off"))
    text = "Правила: https://example.com/a_(b), (example.org/x). #sci-fi! #1 a.nothing @me.com"
    speak(world, {"command.help": text})
    ask(world, "ann", "help")
    assert facets_of(world.bot_posts()[-1]["value"]) == [
        ("link", "https://example.com/a_(b)", "https://example.com/a_(b)"),
        ("link", "example.org/x", "https://example.org/x"),
        ("tag", "#sci-fi", "sci-fi"),
    ]


@pytest.mark.parametrize("text", ["{name}", "#{name}", "https://example.com/{name}"])
def test_a_plain_handle_never_becomes_a_link_or_a_tag(text):
    voice = Voice({**SHIPPED.entries, "ending.mvp": text})
    name = Player("did:plc:a", "ann.com", no_tags=True).link()
    post = compose([Part(voice.say("ending.mvp", name=name))])
    assert "ann.com" in post.text and not post.facets


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("كاسحة", "left to right"),
        ("地雷", "lacks"),
        ("ເກີມ", "cannot fit"),
        ("Сапёр Żółć ąęśźń Їґ", ""),
    ],
)
@pytest.mark.parametrize("key", ["picture.title", "why.rule"])
def test_text_that_a_picture_cannot_draw_is_named(key, text, warned):
    warnings = renderer.voice_warnings(Voice({**SHIPPED.entries, key: text}))
    assert any(warned in line and key in line for line in warnings) if warned else not warnings


def test_the_preview_fills_in_every_key(voice_of):
    listing = every_key(voice_of(RUSSIAN))
    assert set(SHIPPED.entries) <= set(listing.splitlines()) and "{" not in listing
    assert "21 клетку" in listing


def test_an_earlier_releases_whole_voice_has_no_fault():
    voice = load(EARLIER)
    assert voice.overrides and not voice.faults and not voice.plural_warnings()


def test_write_fills_the_file_and_loses_nothing(monkeypatch):
    monkeypatch.setattr("service.commands.voice._BOARDS", {})
    file = config.load().voice_file
    file.parent.mkdir(exist_ok=True)
    mine = f'# Mine.\n{RUSSIAN}move = ["«{{cell}}»\\n", "\\"{{cell}}\\""]\n'
    file.write_text(f'{mine}mvoe = "x"', "utf-8")
    assert main.main(["voice", "--write"]) == 1 and "mvoe" in file.read_text("utf-8")

    file.write_text(mine, "utf-8")
    before = load(file).entries
    assert main.main(["voice", "--write"]) == 0
    assert dict(flattened(tomllib.loads(file.read_text("utf-8")))) == before
    assert [copy.read_text("utf-8") for copy in file.parent.glob("backups/voice-*")] == [mine]
