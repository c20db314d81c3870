"""Frozen, validated settings: from the environment, then `.env`, then the defaults here."""

import os
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal
from unicodedata import normalize
from urllib.parse import urlsplit
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    SecretStr,
    ValidationError,
    ValidationInfo,
)

from engines import behavior_files
from engines.env_file import Entry, read_env
from engines.network.composer import as_tag
from engines.text_file import UnreadableFile
from game import BEHAVIORS, Size, add_behavior_folder, load_behavior

CODE = Path(__file__).resolve().parent
INSTALLED = not (CODE / "pyproject.toml").exists()
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SHORT_DAY_LETTERS = 3
APP_PASSWORD = re.compile(r"\b(?:[a-z0-9]{4}-){3}[a-z0-9]{4}\b")

_TAG_SETTINGS = ("HASHTAG_ALWAYS", "HASHTAG_POOL", "REPLY_HASHTAG")
_ITEM = re.compile(r"""(?:[^\s,;\[\]"']|\b'\b)+""")  # an apostrophe inside a word is no quote
_SIZE = re.compile(r"(\d+)\s*[x×]\s*(\d+)\s*[:/]\s*(\d+)", re.IGNORECASE)
_THOUSANDS = re.compile(r"\d,\d\d\d\b")
_CERTAINLY_THOUSANDS = re.compile(r"\d,0\d\d\b")  # 100,500 may be a list; 1,000 cannot be
_HOUR = r"(2[0-4]|[01]?\d)(?::00)?\s*(am|pm)?"
_ZONE_LIKENESS = 0.75  # for a misspelt zone to be suggested
_SIGNS_OF_A_SENTENCE = ("cannot be", " is not ")  # as in the errors of `load_behavior`
_OFF = ("off", "none", "no", "false", "0")
_WITH_BEHAVIORS = "with behaviours"  # as the context of a validation


class ConfigError(Exception):
    """Every fault in the settings, one a line."""


def weekday(text: str) -> str:
    """The short name of a weekday: `sat`, from `Saturday`, `SAT` or `Sat.`."""
    text = text.lower().removesuffix(".")
    for name in WEEKDAYS:
        plural = f"{name}s"
        if len(text) >= SHORT_DAY_LETTERS and plural.startswith(text):
            return name[:SHORT_DAY_LETTERS]
    raise ValueError("a weekday, such as sat")


def _weekday_or_off(text: str) -> str:
    return "off" if text.lower() in _OFF else weekday(text)


def _hours_or_off(text: str) -> str:
    """A span of hours as `23-7`, from that, `23:00 to 07:00` or `11pm-7am`."""
    if text.lower() in _OFF:
        return "off"
    span = re.fullmatch(rf"{_HOUR}\s*(?:[-–—]|to)\s*{_HOUR}", text.lower())
    hours = [_hour(*span.group(1, 2)), _hour(*span.group(3, 4))] if span else []
    if len(set(hours)) != 2:
        raise ValueError("two different whole hours from 0 to 24, such as 23-7, or off")
    return f"{hours[0]}-{hours[1]}"


def _hour(number: str, half: str | None) -> int:
    return int(number) % 12 + (12 if half == "pm" else 0) if half else int(number) % 24


def _items(value: Any) -> Any:
    return _ITEM.findall(value) if isinstance(value, str) else value


def _tags(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        value = [] if value.lower() in _OFF else _items(value.replace("#", " #"))
    tags = [as_tag("#" + normalize("NFC", word).removeprefix("#")) for word in value]
    if None in tags:
        raise ValueError("hashtags of up to 64 characters, not all digits, such as #Minesweeper")
    return tuple(filter(None, tags))


def _tag(value: str) -> str:
    tags = _tags(value)
    if len(tags) > 1:
        raise ValueError("one hashtag, or off")
    return "".join(tags)


def _sizes(value: Any) -> tuple[Size, ...]:
    if not isinstance(value, str):
        return tuple(value)
    if not _SIZE.search(value) or _items(_SIZE.sub("", value)):
        raise ValueError("ROWSxCOLUMNS:MINES, such as 9x9:13")
    try:
        return tuple(Size(*map(int, found)) for found in _SIZE.findall(value))
    except ValueError as error:
        raise ValueError(f"a size that can be played: {error}") from error


def _size_or_sizes(value: Any) -> Size | tuple[Size, ...]:
    sizes = (value,) if isinstance(value, Size) else _sizes(value)
    return sizes[0] if len(sizes) == 1 else sizes


def _sizes_as_json(sizes: Size | tuple[Size, ...]) -> str | list[str]:
    return str(sizes) if isinstance(sizes, Size) else [str(size) for size in sizes]


def _rungs(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # Where spaces part the numbers, as in "100, 2,500", a tight comma is inside one.
    # Without spaces, "100,500" is a list.
    spaced = re.search(r"\d,?\s+\d", value)
    thousands = _THOUSANDS if spaced else _CERTAINLY_THOUSANDS
    if thousands.search(value):
        raise ValueError("numbers without thousands separators, such as 100 500 1000")
    return () if value.lower() in _OFF else _items(value)


def _counts(value: Any) -> Any:
    if isinstance(value, int):
        return (value,)
    return (0,) if isinstance(value, str) and value.lower() in _OFF else _items(value)


def _decimal(value: Any) -> Any:
    """Take a decimal comma for a point."""
    return re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", value) if isinstance(value, str) else value


def _share(value: Any) -> Any:
    """Take a percentage for a fraction."""
    if isinstance(value, str) and (percent := re.fullmatch(r"(\d+(?:\.\d+)?)\s*%", value)):
        return float(percent[1]) / 100
    return _decimal(value)


def _handle(text: str) -> str:
    handle = text.removeprefix("https://bsky.app/profile/").strip("@/\u202a\u202c")
    if handle and not re.fullmatch(r"did:\S+|[\w.+@-]+\.[A-Za-z][\w-]*", handle):
        raise ValueError("the whole handle, such as name.bsky.social")
    return handle if handle.startswith("did:") else handle.lower()


def _is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        has_host = bool(url.hostname) and url.port != 0
    except ValueError:  # its words would quote the address, which may be a secret
        return False
    return has_host and url.scheme in ("http", "https") and " " not in text


def _url(text: str) -> str:
    address = text if "://" in text else f"https://{text}"
    if not _is_web_address(address):
        raise ValueError("a server's address, such as https://bsky.social")
    return urlsplit(address).geturl().rstrip("/").removesuffix("/xrpc")


def _zone(text: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if zone := zones.get(text.lower().replace(" ", "_")):
        return zone
    places: dict[str, str] = {}
    for key in sorted(zones):
        if "/" in key:
            places.setdefault(key.rpartition("/")[2], zones[key])
    close = get_close_matches(text.lower().rpartition("/")[2], places, n=1, cutoff=_ZONE_LIKENESS)
    raise ValueError(f"a time zone, such as {places[close[0]] if close else 'America/Los_Angeles'}")


def _expandable(path: Path) -> Path:
    try:
        path.expanduser()
    except RuntimeError:
        raise ValueError("a path; for your home folder, start it with ~/") from None
    return path


def _at_most_grow(shrink: float, known: ValidationInfo) -> float:
    if shrink > (grow := known.data.get("grow_participation", 1)):
        raise ValueError(f"at most GROW_PARTICIPATION, which is {grow:g}")
    return shrink


def _behavior(text: str, how: ValidationInfo) -> str:
    """Check the name. An operator's file is run only for a command that will play with it."""
    name = text.lower() if text.lower() in BEHAVIORS else text
    module, colon, _ = name.partition(":")
    if how.context == _WITH_BEHAVIORS or not (colon and behavior_files.exists(module)):
        load_behavior(name)
    return name


def _behaviors(text: str, how: ValidationInfo) -> str:
    """Check each behaviour of a list, and separate them with single spaces."""
    return " ".join(_behavior(name, how) for name in _items(text) or [text])


def _behaviors_as_json(names: str) -> str | list[str]:
    return names.split() if " " in names else names


def _monitor_url(secret: SecretStr) -> SecretStr:
    if not _is_web_address(secret.get_secret_value()):
        raise ValueError("a whole address, such as https://hc-ping.com/your-check-id")
    return secret


def _ascending(rungs: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(set(rungs)))


Count = Annotated[int, Field(ge=0)]
Duration = Annotated[float, BeforeValidator(_decimal), Field(ge=0, le=1e7)]
Share = Annotated[float, BeforeValidator(_share), Field(ge=0, le=1)]
Tags = Annotated[tuple[str, ...], BeforeValidator(_tags)]
File = Annotated[Path, AfterValidator(_expandable)]
Url = Annotated[str, AfterValidator(_url)]
Rungs = Annotated[
    tuple[Annotated[int, Field(gt=0)], ...], BeforeValidator(_rungs), AfterValidator(_ascending)
]
_ByTier = Annotated[
    tuple[Annotated[int, Field(ge=0, le=99)], ...], BeforeValidator(_counts), Field(min_length=1)
]
Sizes = Annotated[tuple[Size, ...], PlainValidator(_sizes), PlainSerializer(_sizes_as_json)]
_SizeOrSizes = Annotated[
    Size | tuple[Size, ...], PlainValidator(_size_or_sizes), PlainSerializer(_sizes_as_json)
]
_Behaviors = Annotated[str, AfterValidator(_behaviors), PlainSerializer(_behaviors_as_json)]


class Settings(BaseModel):
    """Each field is the setting of the same name in capitals; `.env.example` explains them."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    minesweeper_home: Path

    bluesky_handle: Annotated[str, AfterValidator(_handle)] = ""
    bluesky_app_password: SecretStr = SecretStr("")
    bluesky_service: Url = "https://bsky.social"
    bluesky_appview: Url = "https://public.api.bsky.app"
    post_mode: Annotated[Literal["live", "dry"], BeforeValidator(str.lower)] = "live"

    turn_minutes: Annotated[Duration, Field(gt=0)] = 60
    restart_delay_seconds: Duration = 3600
    poll_seconds: Annotated[Duration, Field(gt=0)] = 60
    quorum: Count = 2
    safe_majority: bool = True
    pay_safe_votes: bool = True
    guess_wait_hours: Duration = 8
    quiet_hours: Annotated[str, AfterValidator(_hours_or_off)] = "off"
    no_guess: bool = False
    hard_steps: _ByTier = (0,)
    learner_moves: Count = 5
    flag_cap: Count = 2
    tiers: Sizes = (Size(9, 9, 13), Size(10, 10, 18), Size(11, 11, 24))
    grow_participation: Share = 0.75
    shrink_participation: Annotated[
        Share, AfterValidator(_at_most_grow), Field(validate_default=True)
    ] = 0.50
    knockout: bool = False
    elimination_turns: Count = 4
    knockout_spares: Count | None = None
    crowd_scaling: bool = True
    caution: bool = True
    mine_behavior: _Behaviors = "classic"
    telegraph_fraction: Share = 0.20
    big_board: _SizeOrSizes = Size(16, 16, 40)
    big_board_behavior: Annotated[str, AfterValidator(_behavior)] = "telegraphed"
    big_board_spares: Count | None = None
    big_board_move_cap: Count = 20
    big_board_day: Annotated[str, AfterValidator(_weekday_or_off)] = "mon"

    reply_budget: Count = 30
    reply_hashtag: Annotated[str, AfterValidator(_tag)] = "#Minesweeper"
    hashtag_always: Tags = ("#Minesweeper",)
    hashtag_count: Count = 5
    hashtag_pool: Tags = ()
    milestones: Rungs = (100, 500, 1000, 2500, 5000, 10000, 25000, 50000)
    day_milestones: Rungs = (2, 3, 7, 14, 30, 60, 100)
    leaderboard_day: Annotated[str, AfterValidator(_weekday_or_off)] = "sat"
    leaderboard_hour: Annotated[int, Field(ge=0, le=23)] = 17
    leaderboard_tz: Annotated[str, AfterValidator(_zone)] = "America/Los_Angeles"

    db_path: File = Path("minesweeper.db")
    log_path: File = Path("minesweeper.log")
    dry_dir: File = Path("dry-run")
    dashboard_port: Annotated[int, Field(ge=1, le=65535)] = 8766
    follower_snapshot_minutes: Duration = 60
    healthcheck_url: Annotated[SecretStr, AfterValidator(_monitor_url)] = SecretStr("")

    @property
    def big_boards(self) -> tuple[Size, ...]:
        """The big board's size in each week of the month."""
        return (self.big_board,) if isinstance(self.big_board, Size) else self.big_board

    @property
    def mine_behaviors(self) -> list[str]:
        return self.mine_behavior.split()

    def at_home(self, path: Path | str) -> Path:
        return self.minesweeper_home / Path(path).expanduser()

    @property
    def database(self) -> Path:
        """A dry run keeps its own, so that it can never advance the live board."""
        if self.post_mode == "dry":
            return self.at_home(self.dry_dir) / self.db_path.name
        return self.at_home(self.db_path)

    @property
    def public_appview(self) -> str:
        """Where strangers see the bot. Bluesky's own AppView cannot know of a test network."""
        is_test_network = self.bluesky_service.startswith("http:")
        is_named = "bluesky_appview" in self.model_fields_set
        return self.bluesky_service if is_test_network and not is_named else self.bluesky_appview

    @property
    def voice_file(self) -> Path:
        return self.at_home("voice.toml")

    @property
    def hashtags_file(self) -> Path:
        own = self.at_home("hashtags.txt")
        return own if own.exists() else CODE / "hashtags.txt"

    @property
    def missing_credentials(self) -> str:
        given = {
            "BLUESKY_HANDLE": self.bluesky_handle,
            "BLUESKY_APP_PASSWORD": self.bluesky_app_password.get_secret_value(),
        }
        return " and ".join(name for name, value in given.items() if not value)

    def by_name(self) -> dict[str, Any]:
        """JSON values, with secrets masked."""
        return {name.upper(): value for name, value in self.model_dump(mode="json").items()}


NAMES = tuple(name.upper() for name in Settings.model_fields)


def home(environ: Mapping[str, str] = os.environ) -> Path:
    default = Path.home() / ".minesweeper-bot" if INSTALLED else CODE
    return _absolute(environ.get("MINESWEEPER_HOME") or str(default))


def _absolute(folder: str) -> Path:
    try:
        return Path(folder).expanduser().absolute()
    except RuntimeError:
        raise ConfigError(
            f"MINESWEEPER_HOME={folder}: for your home folder, start it with ~/"
        ) from None


def load(environ: Mapping[str, str] = os.environ, *, with_behaviors: bool = False) -> Settings:
    """The settings in force. Every fault in them is raised at once.

    `with_behaviors` also imports the operator's own mine behaviours, to find their faults.
    """
    folder = home(environ)
    entries, faults = _from_file(folder)
    return from_entries(
        folder, entries | from_environment(environ), faults, with_behaviors=with_behaviors
    )


def load_only(*names: str) -> Settings:
    """These settings, whatever is wrong with the others, which get their defaults."""
    entries = _from_file(home())[0] | from_environment(os.environ)
    return from_entries(home(), {name: entries[name] for name in names if name in entries})


def from_environment(environ: Mapping[str, str]) -> dict[str, Entry]:
    named = (name for name in NAMES if name in environ)
    return {name: Entry(environ[name].strip(), "the environment") for name in named}


def from_entries(
    folder: Path,
    entries: Mapping[str, Entry],
    earlier_faults: Sequence[str] = (),
    *,
    with_behaviors: bool = False,
) -> Settings:
    """Validate the entries for the home `folder`. A blank value means the default."""
    faults = list(earlier_faults)
    values: dict[str, Any] = {name.lower(): e.value for name, e in entries.items() if e.value}
    # An operator's own behaviour can live beside `.env`, and a board in play may still use one
    # that the settings no longer name.
    add_behavior_folder(folder)
    try:
        settings = Settings.model_validate(
            {**values, "minesweeper_home": folder},
            context=_WITH_BEHAVIORS if with_behaviors else None,
        )
    except ValidationError as invalid:
        by_name = {str(error["loc"][0]).upper(): error for error in invalid.errors()}
        for name, error in by_name.items():
            given = entries.get(name)
            value, where = given if given and given.value else (error["input"], "by default")
            faults.append(f"{where}: {name}={_masked(name, str(value))}: {_expectation(error)}")
        raise ConfigError("\n".join(faults)) from None
    for name, path in (("DB_PATH", settings.db_path), ("LOG_PATH", settings.log_path)):
        if os.path.isdir(settings.at_home(path)):
            faults.append(f"{name}={path}: expected a file, and this is a folder")
    if faults:
        raise ConfigError("\n".join(faults))
    return settings


def _from_file(folder: Path) -> tuple[dict[str, Entry], list[str]]:
    path = folder / ".env"
    if not path.exists():
        strays = [name for name in (".env.txt", ".env.rtf") if (folder / name).exists()]
        return {}, [f"{folder / name}: rename it to .env, as plain text" for name in strays]
    try:
        entries, faults = read_env(path, NAMES, _TAG_SETTINGS)
    except UnreadableFile as error:
        return {}, [str(error)]
    for name in [name for name in entries if name not in NAMES]:
        faults.append(f"{entries.pop(name).where}: {_about_unknown(name)}")
    stated = entries.pop("MINESWEEPER_HOME", None)
    if stated and stated.value and _absolute(stated.value) != folder:
        faults.append(
            f"{stated.where}: MINESWEEPER_HOME locates .env, so set it in the environment"
        )
    return entries, faults


def _about_unknown(name: str) -> str:
    close = get_close_matches(name, NAMES, n=1)
    advice = f"Did you mean {close[0]}?" if close else "Remove it, or see .env.example"
    return f"{name} is not a setting. {advice}"


def _masked(name: str, value: str) -> str:
    if name == "HEALTHCHECK_URL":
        return "****"
    return APP_PASSWORD.sub("****", value)  # the password may be pasted on the wrong line


def _expectation(error: Mapping[str, Any]) -> str:
    if error["type"] == "bool_parsing":
        return "expected 1 or 0 (or true, false, yes, no, on, off)"
    if error["type"].startswith("int_"):
        return "expected a whole number"
    if error["type"].startswith("float_"):
        return "expected a number"
    message = re.sub("^(Value error, (expected )?|Input should be )", "", error["msg"])
    is_a_sentence = any(sign in message for sign in _SIGNS_OF_A_SENTENCE)
    return message if is_a_sentence else f"expected {message}"


def logs_folder(home: Path) -> Path:
    return home / "logs"
