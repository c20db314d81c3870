"""The ranges that the default rules are meant to keep, each with the flags that measure it."""

from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import product
from math import hypot, inf
from typing import Any, NamedTuple

from play import caution, crowds
from sandbox import options, ranking, simulator
from sandbox.simulator import Experiment

Summary = dict[str, Any]

KNOCKOUT_LADDER = "--knockout --ladder --skill 0.875"
BIG_BOARD = "--big --skill 0.875 --warnings use --slips 0.02"
SURGE = f"{KNOCKOUT_LADDER} --voters 5 --surge 200"
CROWD_SIZES = (5, 8, 20, 50, 200)
BIG_BOARD_CROWDS = (6, 50)
# An honest crowd, with each number of saboteurs that caution must stop.
SABOTAGED = {
    "--ladder --voters 1": (1,),
    "--ladder --voters 4": (2,),
    f"{KNOCKOUT_LADDER} --voters 4": (1, 2),
    f"{KNOCKOUT_LADDER} --voters 8": (1, 2),
}
# A thousand boards take each of these crowds more than a year.
CLUMSY = (
    "--ladder --voters 4 --slips 0.02 --season 1000",
    "--knockout --ladder --voters 8 --slips 0.02 --season 1000",
    "--big --voters 6 --warnings use --slips 0.02 --season 1000",
)


class Range(NamedTuple):
    least: float
    most: float


LADDER_CLEARED = Range(0.70, 0.92)
SURGE_CLEARED = Range(0.60, 1)
BIG_BOARD_CLEARED = Range(0.75, 0.92)
SABOTAGE_COST = Range(-1, 0.12)  # a saboteur who behaves can even help
HELD_BACK = Range(0, 0.01)
FEWEST_MEDIAN_TURNS = 6
FIRST_LOOK = 300  # boards; a target that they leave in doubt is measured on all of them

_NO_LIMIT = (-1, 0, 1, inf)  # as an end of a range, since no figure can pass it


class _Target(NamedTuple):
    flags: str
    figure: str  # its name in the summary
    wanted: Range
    change: str = ""  # if given, the target is for the clear rate that these flags take away
    slow: bool = False  # it takes months of play to show, so a first look is no use


class Finding(NamedTuple):
    flags: str
    figure: str
    measured: str
    wanted: str
    ok: bool


class Lab:
    """Answers flags under the default settings, and plays each experiment only once."""

    def __init__(self, games: int, seed: int, jobs: int | None = None) -> None:
        self.games, self._seed = games, seed
        self._jobs = jobs
        self._parser = ArgumentParser()
        options.add_flags(self._parser)
        self._summaries: dict[tuple[Experiment, bool], Summary] = {}

    def sweep(self, flags: str) -> list[Summary]:
        args = self._parser.parse_args(f"--games {self.games} --seed {self._seed} {flags}".split())
        asked = options.experiments(args, options.default_settings)
        return [swept | self._summary(experiment, bool(args.rank)) for swept, experiment in asked]

    def one(self, flags: str) -> Summary:
        (summary,) = self.sweep(flags)
        return summary

    def sabotage_cost(self, honest: str, saboteurs: int, sabotage: str) -> tuple[float, float]:
        """The clear rate that saboteurs take from a crowd, and the margin of its 95% interval."""
        beset = f"--saboteurs {saboteurs} --sabotage {sabotage}"
        return self.cost(f"{honest} --season {options.SABOTAGED_SEASON}", beset)

    def cost(self, flags: str, change: str) -> tuple[float, float]:
        """The clear rate that is lost by adding the flags in `change`, and its margin."""
        before, after = self.one(flags), self.one(f"{flags} {change}")
        return before["cleared"] - after["cleared"], hypot(margin(before), margin(after))

    def _summary(self, experiment: Experiment, ranked: bool) -> Summary:
        if (experiment, ranked) not in self._summaries:
            method = ranking if ranked else simulator
            boards = list(method.play(experiment, jobs=self._jobs))
            self._summaries[experiment, ranked] = method.summarise(experiment, boards)
        return self._summaries[experiment, ranked]


def margin(summary: Summary, share: str = "cleared") -> float:
    """Half the width of a share's 95% interval."""
    low, high = summary[f"{share}_ci"]
    return float(high - low) / 2


def _targets() -> Iterator[_Target]:
    for voters in CROWD_SIZES:
        for slips in (0, 0.02, 0.05) if voters > crowds.SMALL_CROWD else (0,):
            flags = f"{KNOCKOUT_LADDER} --slips {slips} --voters {voters}"
            yield _Target(flags, "cleared", LADDER_CLEARED)
            yield _Target(flags, "median_turns", Range(FEWEST_MEDIAN_TURNS, inf))
    yield _Target(SURGE, "cleared", SURGE_CLEARED)
    for voters in BIG_BOARD_CROWDS:
        yield _Target(f"{BIG_BOARD} --voters {voters}", "cleared", BIG_BOARD_CLEARED)

    attacks = [("--voters 1", 1, "paced")]
    attacks += product(("--voters 4", "--voters 8"), [2], ("paced", "fresh", "paced-sly"))
    for honest, numbers in SABOTAGED.items():
        attacks += product([honest], numbers, ("blunt", "sly", "patient"))
    for honest, saboteurs, kind in attacks:
        flags = f"{honest} --season {options.SABOTAGED_SEASON}"
        beset = f"--saboteurs {saboteurs} --sabotage {kind}"
        yield _Target(flags, "clear_rate_lost", SABOTAGE_COST, beset)

    for flags in ("--voters 5", "--voters 8"):  # with fewer, no gamble can be outnumbered
        yield _Target(flags, "overruled", Range(0, 0.01))
    for flags in ("--voters 4", "--voters 5"):  # within 4 points of the published 85%
        yield _Target(flags, "cleared", Range(0.81, 0.89))
    yield _Target("--voters 50 --skill 0.875", "scorers", Range(0.80, 1))
    yield _Target("--voters 50 --skill 0.875 --guessers 5", "guesser_pay", Range(0, 0.5))
    for flags in CLUMSY:
        yield _Target(flags, "held_back", HELD_BACK, slow=True)
    beginners = "--skill 0.7 --slips 0.05 --season 1000"
    yield _Target(beginners, "longest_caution_days", Range(0, caution.LONGEST_DAYS), slow=True)


def check(lab: Lab) -> Iterator[Finding]:
    """Measure each target in turn."""
    for target in _targets():
        games = lab.games if target.slow else min(FIRST_LOOK, lab.games)
        value, give = _measure(lab, target, games)
        limits = [limit for limit in target.wanted if limit not in _NO_LIMIT]
        if give and any(abs(value - limit) < give for limit in limits):
            games = lab.games
            value, give = _measure(lab, target, games)
        least, most = target.wanted
        measured = f"{value:.3g}" if give is None else f"{value:.2%} ±{give * 100:.2f}"
        wanted = " to ".join(format(limit, "g" if give is None else ".0%") for limit in limits)
        if len(limits) == 1:
            wanted = f"at most {wanted}" if most in limits else f"at least {wanted}"
        flags = f"--games {games} {target.flags} {target.change}".strip()
        figure = target.figure.replace("_", " ")
        yield Finding(flags, figure, measured, wanted, least <= value <= most)


def _measure(lab: Lab, target: _Target, games: int) -> tuple[float, float | None]:
    """The figure, and its margin if it is a share."""
    flags, figure = f"{target.flags} --games {games}", target.figure
    if target.change:
        return lab.cost(flags, target.change)
    summary = lab.one(flags)
    return summary[figure], margin(summary, figure) if f"{figure}_ci" in summary else None
