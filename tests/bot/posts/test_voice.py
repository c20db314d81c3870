"""The operator's voice: every published word comes from it, and no fault in it stops the game."""

import re
import tomllib

import pytest
import tomlkit

import config
import main
from bot.bot import load_voice
from engines.network.records import alt_of
from engines.voice.entries import PLACEHOLDER
from engines.voice.texts import SHIPPED, Voice, graphemes, load
from play.ladder import NextBoard
from sandbox.crowd import Crowd
from service.commands import post_now
from service.commands.voice import as_toml
from support.boards import ask, boards_posted, facets_of, rig, texts, turn
from support.says import says

EXAMPLE = re.search(r"```toml\n(.*?)```", (config.CODE / "docs/voice.md").read_text(), re.DOTALL)[1]
MODES = {
    "voting": {},
    "knockout": {"KNOCKOUT": "1"},
    "telegraphed": {"KNOCKOUT": "1", "MINE_BEHAVIOR": "telegraphed"},
    "drifting": {"MINE_BEHAVIOR": "drifting"},
    "big": {},
}


def speak(world, toml):
    world.bot.settings.voice_file.write_text(toml)


def in_nonsense(entry):
    """Every word becomes "ø"s, and the placeholders stay."""
    if isinstance(entry, list):
        return [in_nonsense(wording) for wording in entry]
    if isinstance(entry, dict):
        return {form: in_nonsense(text) for form, text in entry.items()}
    return re.sub(rf"{PLACEHOLDER.pattern}|[A-Za-z]", lambda m: m[0] if m[1] else "ø", entry)


def play_a_board(world, mode, rename=lambda name: name):
    if mode == "big":
        world.bot.db.meta.next_board = NextBoard(big=True)
    world.next_post()
    while world.saved.state.playing:
        for name, text in world.crowd_replies(Crowd(8 if mode == "big" else 5, 0.9, flaggers=1)):
            account = world.network.accounts[world.network.register(f"{name}.test")]
            account.handle = rename(account.handle)
            world.say(name, text)
        world.next_post()


@pytest.mark.parametrize("mode", ["voting", "telegraphed", "drifting"])
def test_with_every_text_replaced_no_english_is_published(make_world, mode):
    settings = {"HASHTAG_COUNT": "0", "MILESTONES": "5", "TIERS": "7x7:7", **MODES[mode]}
    world = make_world(**settings)
    kept = ("colours.", "words.language")
    entries = {k: e if k.startswith(kept) else in_nonsense(e) for k, e in SHIPPED.entries.items()}
    speak(world, as_toml(Voice(entries)))
    world.next_post()
    for number, text in enumerate(
        ["help", "stats", "quiet", "stop", "Z9", "A1 or A2", "forget me"]
    ):
        world.say(f"p{number}", text)
    world.poll()
    play_a_board(world, mode, rename=lambda _: "0.1")
    post_now.post_standings(world.bot)
    post_now.profile(world.bot)
    assert not world.bot.voice.faults
    for post in world.bot_posts():
        published = f"{post['value']['text']} {alt_of(post['value'])}".replace("#Minesweeper", "")
        assert not re.findall("[A-Za-z]{2,}", re.sub(r"@?\w+\.test|@p\d", "", published))


@pytest.mark.parametrize("mode", MODES)
def test_an_ordinary_post_has_room_for_its_hashtags(make_world, undrawn, mode):
    world = make_world(REPLY_BUDGET="0", **MODES[mode])
    play_a_board(world, mode, rename=lambda handle: handle.replace(".test", ".bsky.social"))
    turns = boards_posted(world)[1:-1]
    sampled = [sum(kind == "tag" for kind, *_ in facets_of(post)) - 1 for post in turns]
    assert sum(sampled) / len(sampled) >= 4.5
    assert all("Minesweeper" in post["text"].partition("#")[0] for post in turns)


def test_the_docs_example_applies_from_the_next_post_with_no_restart(make_world):
    world = rig(make_world())
    speak(world, EXAMPLE)
    turn(world, ann="E4")
    assert not world.bot.voice.faults and "24 holes to dig" in boards_posted(world)[-1]["text"]
    world.bot.settings.voice_file.unlink()
    turn(world, ann="A4")
    assert says(boards_posted(world)[-1]["text"], "status.to_go")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_with_a_bom_and_crlf_reads_like_a_clean_one(tmp_path, encoding):
    clean, saved = tmp_path / "clean.toml", tmp_path / "saved.toml"
    text = f'{EXAMPLE}flood = """“Olá”,\n{{names}}"""'
    clean.write_text(text, "utf-8")
    saved.write_text(text, encoding, newline="\r\n")
    assert len(load(clean).overrides) == 5 and load(saved).overrides == load(clean).overrides


def test_braces_and_markup_stay_text(make_world):
    world, text = rig(make_world()), "{0} {} {{ {cell.__class__} :-} %s <b>&amp; @ann.test"
    speak(world, tomlkit.dumps({"command": {"help": text}}))
    assert ask(world, "ann", "help")[0].startswith(text)
    assert [kind for kind, *_ in facets_of(world.bot_posts()[-1]["value"])] == ["tag"]


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ('[status]\ntrun = "Round"', "status.turn"),
        ('[status]\nturn = "Round {round}"', "{round}"),
        ("[status]\nturn = 7", "status.turn"),
        (f'[status]\nturn = "{"x" * 301}"', "status.turn"),
        (f'[status]\nturn = "{"x" * 280}"', "status.turn"),
        ("[status]\nturn = “Round”", "curly"),
        ('[words]\nlanguage = "Deutsch!"', "words.language"),
    ],
    ids=["key", "placeholder", "type", "too long", "too long for its post", "syntax", "language"],
)
def test_a_fault_is_named_and_the_bot_plays_on_with_the_shipped_text(make_world, toml, named):
    world = rig(make_world())
    speak(world, toml)
    assert turn(world, ann="A4")["ann"]
    assert says(boards_posted(world)[-1]["text"], "status.turn", turn=1)
    (fault,) = load_voice(world.bot.db, world.bot.settings).faults
    assert named in fault and max(map(graphemes, texts(world))) <= 300
    speak(world, '[status]\nturn = "Round {turn}"')
    turn(world, ann="C4")
    assert "Round 2" in boards_posted(world)[-1]["text"] and not world.bot.voice.faults


def test_the_command_prints_the_voice_in_force_and_names_what_cannot_fit(tmp_path, capsys):
    settings = config.load()
    assert main.main(["voice"]) == 0
    assert (
        tomllib.loads(capsys.readouterr().out)["status"]["turn"] == SHIPPED.entries["status.turn"]
    )

    settings.minesweeper_home.mkdir(exist_ok=True)
    settings.voice_file.write_text(f'{EXAMPLE}\n[ending]\nnext = "{"x" * 290}"')
    assert main.main(["voice", "--preview"]) == 1
    assert "ending.next" in capsys.readouterr().err
    samples = settings.at_home("dry-run/voice")
    assert "holes to dig" in "".join(path.read_text() for path in samples.glob("knockout-*.txt"))
    assert len(list(samples.glob("*.png"))) > 10

    printed = tmp_path / "printed.toml"
    printed.write_text(as_toml(load(settings.voice_file)))
    assert load(printed).overrides == load(settings.voice_file).overrides


def test_every_table_of_the_shipped_voice_says_where_it_is_used():
    tables = re.findall(r"(.*)\n\[[\w.]+\]\n(.*)", as_toml(SHIPPED))
    assert len(tables) > 20 and all("#" in (above[:1], below[:1]) for above, below in tables)
