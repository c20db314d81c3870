import codecs
import re

import pytest

import config
import main
from bot.posts import hashtags
from config import ConfigError

CLEAN = """BLUESKY_HANDLE=bot.example.com
BLUESKY_APP_PASSWORD=ab${c}-d#f
KNOCKOUT=1
HASHTAG_POOL="#a #b"
MILESTONES=5 20
TIERS=9x9:10, 12x12:20
LEADERBOARD_DAY=sun
GROW_PARTICIPATION=0.8
"""
SAVED_AS = {
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: f"# café\n{text}".encode("cp1252"),
    "indented": lambda text: re.sub("(?m)^(.*)$", "\t\\1\u00a0 ", text).encode(),
    "no last newline": lambda text: text.strip().encode(),
}
TYPED_AS = [
    ('"#a #b"', "“#a #b”"),
    ('"#a #b"', "#a #b"),
    ('"#a #b"', " #a, #b # my own"),
    ('"#a #b"', "a,b"),
    ("=bot.example.com", " = @Bot.Example.com"),
    ("=ab${c}-d#f", "='ab${c}-d#f' # made in June"),
    *(("KNOCKOUT=1", f"export knockout={yes}") for yes in ("True", "yes", "ON")),
    ("5 20", "20,5"),
    ("5 20", "[5, 20]"),
    ("9x9:10, ", "9 × 9:10 "),
    ("=sun", "=Sunday"),
    ("0.8", "80%"),
    ("0.8", "0,8\nGROW_PARTICIPATION=\nQUORUM= # the default"),
]


def load(data, **environ):
    home = config.home()
    home.mkdir(exist_ok=True)
    (home / ".env").write_bytes(data if isinstance(data, bytes) else data.encode())
    return config.load({"MINESWEEPER_HOME": str(home), **environ})


def test_a_clean_file():
    settings = load(CLEAN, QUORUM="3", KNOCKOUT="0")
    assert settings.bluesky_app_password.get_secret_value() == "ab${c}-d#f"
    assert (settings.hashtag_pool, settings.milestones) == (("#a", "#b"), (5, 20))
    assert (settings.quorum, settings.knockout) == (3, False)  # the environment comes first
    assert "ab$" not in f"{settings!r} {settings.by_name()}"


@pytest.mark.parametrize("form", SAVED_AS)
def test_both_files_read_the_same_however_they_are_saved(form, tmp_path):
    assert load(SAVED_AS[form](CLEAN)) == load(CLEAN)
    (tmp_path / "tags").write_bytes(SAVED_AS[form]("#a 2\n#b sat\n"))
    assert hashtags.load(tmp_path / "tags") == ([("#a", 2, None), ("#b", 1, "sat")], [])


@pytest.mark.parametrize(("clean", "typed"), TYPED_AS)
def test_values_read_the_same_however_they_are_typed(clean, typed):
    assert load(CLEAN.replace(clean, typed)) == load(CLEAN)


def test_a_hashtag_has_one_form_however_its_accent_is_stored(tmp_path):
    composed, decomposed = "#d\u00e9mineur", "#de\u0301mineur"
    (tmp_path / "tags").write_text(f"{decomposed}\n", "utf-8")
    added = load(f"HASHTAG_POOL={decomposed} {composed}").hashtag_pool
    assert hashtags.load(tmp_path / "tags", added) == ([(composed, 1, None)], [])


def test_every_fault_is_named_at_once_and_the_password_never():
    text = 'TURN_MINUTES=soon\nQUOROM=2\nTIERS=9x9:99\nBLUESKY_APP_PASSWORD="hunter2\nhunter2\n'
    with pytest.raises(ConfigError) as raised:
        load(text + "LEADERBOARD_TZ=Europe/Londn\nMILESTONES=1,000", MINE_BEHAVIOR="no:Such")
    message = str(raised.value)
    assert len(message.splitlines()) == 8 and "hunter2" not in message
    for fact in (
        ".env, line 1: TURN_MINUTES=soon: expected a number",
        "Did you mean QUORUM?",
        "1 to 71 mines",
        "line 4: BLUESKY_APP_PASSWORD has an unmatched quote",
        "Europe/London",
        "the environment: MINE_BEHAVIOR",
    ):
        assert fact in message


@pytest.mark.parametrize(
    "line",
    [
        "BLUESKY_HANDLE=me.bsky.socialBLUESKY_APP_PASSWORD={}",
        'QUORUM="2" BLUESKY_APP_PASSWORD={}',
        "DB_PATH=a.db BLUESKY_APP_PASSWORD={}",
        "BLUESKY_HANDLE={}",
    ],
)
def test_a_password_in_the_wrong_place_is_refused_and_not_shown(line):
    with pytest.raises(ConfigError, match="line 1") as raised:
        load(line.format("abcd-efgh-ijkl-mnop"))
    assert "efgh" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("MILESTONES=100 500 2,500", "thousands separators"),
        ("TURN_MINUTES=50%", "expected a number"),
        ("BLUESKY_SERVICE=https://bsky.social:abc", "expected a server's address"),
        ("MINESWEEPER_HOME=~minesweeper", "start it with ~/"),
        ("GROW_PARTICIPATION=0.2\nQUORUM=x", "SHRINK_PARTICIPATION=0.5: .* which is 0.2"),
        ("DB_PATH=~nosuchuser/a.db", "DB_PATH=.*expected a path"),
        ("LOG_PATH=.", "LOG_PATH=.*a folder"),
        ("LEADERBOARD_TZ=PST", "America/Los_Angeles"),
    ],
)
def test_a_fault_says_what_is_expected(text, said):
    with pytest.raises(ConfigError, match=said):
        load(text)


def test_lists_may_quote_each_item_and_tags_may_have_combining_marks():
    quoted = load('HASHTAG_POOL="#a", "#हिंदी" # mine\nTIERS="9x9:10", "9x9:12"')
    assert quoted == load("HASHTAG_POOL=#a #हिंदी\nTIERS=9x9:10 9x9:12")


def test_rich_text_gets_its_remedy():
    with pytest.raises(ConfigError, match="Make Plain Text"):
        load("{\\rtf1\\ansi QUORUM=2}")


def test_the_example_the_docs_and_the_code_agree_on_settings_and_defaults():
    example = (config.CODE / ".env.example").read_text()
    listed = re.findall(r"(?m)^(?:# )?([A-Z_]+)=(.*)", example)
    assert {name for name, _ in listed} == set(config.NAMES) - {"MINESWEEPER_HOME"}
    assert load("\n".join(map("=".join, listed))) == load(example) == load("")

    page = (config.CODE / "docs/settings.md").read_text()
    rows = dict(re.findall(r"(?m)^\| `([A-Z_]+)` \| (?:`(.*?)`)?", page))
    assert set(rows) == set(config.NAMES)
    assert load("\n".join(map("=".join, rows.items()))) == load("")


def test_the_docs_list_every_command_and_flag():
    page = (config.CODE / "docs/commands.md").read_text()
    parser = main.build_parser()
    commands = parser._subparsers._group_actions[0].choices
    rows = dict(re.findall(r"(?m)^\| `([a-z][a-z-]*)(.*)", page))
    assert set(rows) == set(commands)
    for name, command in {"": parser, **commands}.items():
        flags = set(re.findall(r"--[a-z-]+", command.format_usage())) - {"--help"}
        assert all(flag in rows.get(name, page) for flag in flags), name


def test_the_set_up_guide_has_the_steps_that_bluesky_asks_of_a_new_account():
    """Field case 99."""
    guide = (config.CODE / "docs/operating.md").read_text().partition("## Set up")[2]
    assert {"email", "contact"} <= set(re.findall(r"\w+", guide.partition("\n## ")[0]))
