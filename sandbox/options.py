"""The simulator's flags, and the experiments that they ask for."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from itertools import product
from math import inf
from typing import Any

from pydantic import ValidationError

import config
from game import Size, load_behavior
from play.rules import Rules
from sandbox.crowd import FLAG_STYLES, SABOTAGES, STYLES, WARNING_HABITS, Crowd
from sandbox.season import NIGHTFALL
from sandbox.simulator import SEASON, TIERS, Experiment

SABOTAGED_SEASON = 100  # boards: long enough for a patient saboteur to come back several times
MOST_PLAYERS = 20_000  # the bot reads no more replies than this in a turn

Swept = dict[str, Any]  # one value of each flag that was given several


@dataclass(frozen=True, slots=True)
class Number:
    """Reads one number from the command line."""

    kind: type[int] | type[float]
    least: float = -inf
    most: float = inf

    def __call__(self, text: str) -> float:
        try:
            if self.least <= (value := self.kind(text)) <= self.most:
                return value
        except ValueError:
            pass
        expected = "a whole number" if self.kind is int else "a number"
        if self.least > -inf:
            expected += f" from {self.least}"
        if self.most < inf:
            expected += f" to {self.most}"
        raise ArgumentTypeError(f"expected {expected}, not {text!r}")


@dataclass(frozen=True, slots=True)
class _OneOf:
    words: Sequence[str]

    def __call__(self, text: str) -> str:
        if text not in self.words:
            raise ArgumentTypeError(f"expected one of {', '.join(self.words)}, not {text!r}")
        return text


@dataclass(frozen=True, slots=True)
class _Setting:
    """Reads a value as the bot reads this setting."""

    name: str

    def __call__(self, text: str) -> Any:
        try:
            given = {"minesweeper_home": config.home(), self.name: text}
            return getattr(config.Settings.model_validate(given), self.name)
        except ValidationError as invalid:
            expected = invalid.errors()[0]["ctx"]["error"]
            raise ArgumentTypeError(f"{text!r}: expected {expected}") from None


@dataclass(frozen=True, slots=True)
class Flag:
    read: Number | _OneOf | _Setting
    meaning: str

    @property
    def metavar(self) -> str:
        return "|".join(self.read.words) if isinstance(self.read, _OneOf) else "N"

    def read_list(self, text: str) -> list[Any]:
        return [self.read(part) for part in text.replace(",", " ").split() or [text]]


_COUNT = Number(int, 0)
_SHARE = Number(float, 0, 1)
_SWITCH = Number(int, 0, 1)
_PLAYERS = Number(int, 0, MOST_PLAYERS)

# Each is the field of `Crowd` with the same name.
CROWD_FLAGS = {
    "voters": Flag(_PLAYERS, "honest players"),
    "skill": Flag(_SHARE, "chance that a voter names a proven-safe cell"),
    "skill_spread": Flag(_SHARE, "skills run from this far below --skill to this far above"),
    "style": Flag(_OneOf(STYLES), "how voters choose"),
    "warnings": Flag(_OneOf(WARNING_HABITS), "reason from every warning, current ones, or none"),
    "turnout": Flag(_SHARE, "chance that a voter replies in a turn"),
    "herd": Flag(_SHARE, "chance that a voter copies an earlier call"),
    "slips": Flag(_SHARE, "chance that a voter calls a proven mine by mistake"),
    "surge": Flag(_PLAYERS, "the crowd jumps to this many in the middle of each board"),
    "surge_turn": Flag(_COUNT, "turns played before that jump"),
    "saboteurs": Flag(_PLAYERS, "besides the voters; they act together and reply first"),
    "sabotage": Flag(
        _OneOf(SABOTAGES),
        "blunt calls a proven mine, and sly the riskiest other cell; patient stops while cautioned;"
        " paced strikes once in --pace calls; fresh has new accounts on each board",
    ),
    "pace": Flag(Number(int, 1), "a paced saboteur strikes once in this many calls"),
    "guessers": Flag(_PLAYERS, "voters who name any hidden cell"),
    "experts": Flag(_PLAYERS, "voters who look for sharp cells, and never gamble"),
    "flaggers": Flag(_PLAYERS, "voters who also flag"),
    "flag_style": Flag(_OneOf(FLAG_STYLES), "proven mines, or any frontier cell"),
}
# Each is the setting with the same name.
_SETTING_FLAGS = {
    "knockout": Flag(_SWITCH, "play every move"),
    "no_guess": Flag(_SWITCH, "deal boards that proof alone clears"),
    "hard_steps": Flag(_COUNT, "deal no-guess boards with this many hard steps"),
    "learner_moves": Flag(_COUNT, "sound calls before a player can open a proven mine"),
    "caution": Flag(_SWITCH, "hold back a reckless player's gambles; off for --style random"),
    "safe_majority": Flag(_SWITCH, "in voting, safe votes stand together"),
    "pay_safe_votes": Flag(_SWITCH, "pay a safe vote that loses, later"),
    "crowd_scaling": Flag(_SWITCH, "give a large crowd more spares and a larger board"),
    "quorum": Flag(_COUNT, "0 turns it off"),
    "elimination_turns": Flag(_COUNT, "in knockout; 0 is the rest of the board"),
    "telegraph_fraction": Flag(_SHARE, "share of the mines warned each turn"),
    "flag_cap": Flag(_COUNT, "new flags a player a turn"),
    "guess_wait_hours": Flag(Number(float, 0, 168), "before the bot gambles alone; 0 is off"),
    "quiet_hours": Flag(_Setting("quiet_hours"), "such as 23-7, when it never plays alone"),
}
_OTHER_FLAGS = {
    "games": Flag(Number(int, 1), "boards to play"),
    "season": Flag(
        Number(int, 1),
        "boards over which records, the tier and the crowd's size carry;"
        f" default: {SEASON}, or {SABOTAGED_SEASON} if --saboteurs has any",
    ),
    "rows": Flag(Number(int, 2), "default: the first tier's, or the big board's"),
    "cols": Flag(Number(int, 2), "as --rows"),
    "mines": Flag(Number(int, 1), "as --rows"),
    "spares": Flag(_COUNT, "fix them, in knockout; default: as the bot would give"),
    "blunders": Flag(_SWITCH, "in a large crowd, a proven mine costs no spare"),
    "modest_bot": Flag(_SWITCH, "the bot takes the dullest cell, and leaves the finish"),
    "night": Flag(Number(int, 0, 24), f"hours from {NIGHTFALL}:00 in which nobody replies"),
    "flag_penalty": Flag(_COUNT, "points lost for a wrong flag"),
    "seed": Flag(Number(int), "the same seed deals the same boards"),
}
_FLAGS = _OTHER_FLAGS | CROWD_FLAGS | _SETTING_FLAGS


def default_settings() -> config.Settings:
    return config.Settings(minesweeper_home=config.home())


def option(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_flags(parser: ArgumentParser) -> None:
    """Add every flag that shapes an experiment. Those that can be swept give lists."""
    settings = default_settings()
    defaults = {
        **{field.name: field.default for field in fields(Crowd) + fields(Experiment)},
        **{name: getattr(settings, name) for name in _SETTING_FLAGS},
        "season": None,  # it depends on the saboteurs
        **{name: getattr(Rules(), name) for name in ("flag_penalty", "hard_steps", "modest_bot")},
    }
    for name, flag in _FLAGS.items():
        default = defaults.get(name)
        form: dict[str, Any] = {"metavar": flag.metavar}
        if isinstance(default, bool):  # a switch, which is on when given alone
            default, form = int(default), {"metavar": "0,1", "nargs": "?", "const": [1]}
        meaning = flag.meaning if default is None else f"{flag.meaning}; default: {default}"
        parser.add_argument(
            option(name), type=flag.read_list, default=[default], help=meaning, **form
        )
    parser.set_defaults(caution=[None], learner_moves=[None])  # left to `_rules`
    parser.add_argument(
        "--behavior",
        help="as MINE_BEHAVIOR, or with --big BIG_BOARD_BEHAVIOR;"
        " a,b sweeps, and 'a b' takes them in turn",
    )
    parser.add_argument(
        "--rank",
        metavar="BEHAVIORS",
        help="compare these, as in classic,mine:Mine, by skill spread",
    )
    parser.add_argument(
        "--strategy",
        default="",
        metavar="MODULE:FUNCTION",
        help="with --rank, your player in the careful one's place",
    )
    parser.add_argument("--ladder", action="store_true", help="climb the tiers in each season")
    parser.add_argument(
        "--tiers", type=_Setting("tiers"), metavar="SIZES", help="climb these; default: your TIERS"
    )
    parser.add_argument(
        "--big",
        type=_Setting("tiers"),
        nargs="?",
        const=(),
        metavar="SIZES",
        help="play only the big board, at each of these sizes; default: your BIG_BOARD",
    )


def experiments(
    args: Namespace, operators_settings: Callable[[], config.Settings]
) -> Iterator[tuple[Swept, Experiment]]:
    """Each combination of the swept flags, with its experiment. Bad flags raise ValueError.

    The operator's settings are read only for the tiers, or the big board's sizes.
    """
    big, ladder = args.big is not None, args.ladder or args.tiers is not None
    if big and ladder:
        raise ValueError("--big plays only the big board, so it cannot go with --ladder or --tiers")
    if ladder and any([*args.rows, *args.cols, *args.mines]):
        raise ValueError("on the ladder the sizes come from --tiers, not --rows, --cols or --mines")
    if args.rank is not None and (ladder or args.behavior):
        raise ValueError(
            "--rank names the behaviours for one size: leave out --behavior and --ladder"
        )
    if args.strategy and args.rank is None:
        raise ValueError("--strategy plays in a ranking, so it needs --rank")
    tiers = args.tiers or (operators_settings().tiers if ladder else TIERS)
    usual_season = SABOTAGED_SEASON if any(args.saboteurs) else SEASON
    lists = {name: getattr(args, name) for name in _FLAGS}
    lists["big"] = (args.big or operators_settings().big_boards) if big else [None]
    flag = "behavior" if args.rank is None else "rank"
    lists["behavior"] = _behaviors(option(flag), getattr(args, flag), big)

    for values in product(*lists.values()):
        chosen = dict(zip(lists, values, strict=True))
        rules, season = _rules(chosen, chosen["big"] or tiers[0]), chosen["season"] or usual_season
        given = dict(chosen, ladder=ladder, tiers=tiers, big=big, season=season)
        names = given.keys() & {field.name for field in fields(Experiment)}
        named: dict[str, Any] = {name: given[name] for name in names}
        experiment = Experiment(rules, crowd_from(chosen), **named)
        yield {name: chosen[name] for name in lists if len(lists[name]) > 1}, experiment


def crowd_from(chosen: dict[str, Any]) -> Crowd:
    """The crowd that these flags describe. A contradiction raises ValueError."""
    crowd = Crowd(**{name: chosen[name] for name in CROWD_FLAGS})
    if crowd.flaggers > crowd.voters:
        raise ValueError("--flaggers are some of the --voters, so cannot be more")
    if crowd.guessers and crowd.guessers >= crowd.voters:
        raise ValueError("--guessers must be fewer than the --voters; for all, use --style random")
    if crowd.guessers + crowd.experts > crowd.voters:
        raise ValueError("--experts and --guessers are some of the --voters, so cannot be more")
    if crowd.skill + crowd.skill_spread > 1 or crowd.skill_spread > crowd.skill:
        raise ValueError("--skill-spread must keep every skill around --skill from 0 to 1")
    return crowd


def _rules(chosen: dict[str, Any], usual: Size) -> Rules:
    """Each flag that is named after a field of `Rules` sets that field."""
    size = Size(
        chosen["rows"] or usual.rows, chosen["cols"] or usual.cols, chosen["mines"] or usual.mines
    )
    given = {**chosen, **asdict(size)}
    del given["spares"], given["big"], given["blunders"]  # the experiment holds these
    for guard in ("caution", "learner_moves"):  # with them, the bot would play for a random crowd
        if given[guard] is None:
            given[guard] = 0 if chosen["style"] == "random" else getattr(Rules(), guard)
    return Rules(
        **{field.name: given[field.name] for field in fields(Rules) if field.name in given}
    )


def _behaviors(flag: str, given: str | None, big: bool) -> list[str]:
    """The values to sweep. Each is one behaviour, or several to take in turn."""
    if given is None:
        settings = default_settings()
        return [settings.big_board_behavior if big else settings.mine_behavior]
    rotations = [part.split() or [part] for part in given.split(",")]
    for names in rotations:
        if big and len(names) > 1:
            raise ValueError(f"{flag}: the big board takes one behaviour, not several in turn")
        for name in names:
            try:
                load_behavior(name)
            except ValueError as error:
                raise ValueError(f"{flag} {name}: {error}") from None
    return [" ".join(names) for names in rotations]
