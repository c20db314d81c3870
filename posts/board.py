"""The text of board posts: the opening, each turn, the game-over post and its explanation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from random import Random

import solver
from game import Status
from play.report import Chooser, Play, Report
from play.rules import Rules
from position import DIGITS, MINE, Position
from posts.players import SOMEBODY, Player, short_names_clash
from posts.richtext import Part, Phrase, joined
from posts.words import board_name, chance, counted, duration, verdict

Cast = Callable[[str], Player]

_PARAGRAPH = "\n\n"
_OPENED = ("opened", "called", "picked")
_CLEARED = ("🎉 Cleared!", "🎉 Swept clean!", "🎉 Every safe cell found!")
_CREDITED = 3


def opening(report: Report, rules: Rules) -> list[Part]:
    mines = f"{board_name(rules)}. {counted(rules.cell_points, 'point')} a cell."
    parts = [Part(f"🆕 Board {report.board}: {mines}")]
    if rules.knockout:
        bench = counted(rules.elimination_turns, "turn") if rules.elimination_turns else "good"
        mode = f"Knockout: all moves are played; a mine benches you for {bench}."
        spares = counted(rules.spares, "spare")
        survives = f"We can survive {counted(rules.spares, 'hit')} ({spares})."
        parts += [Part(mode), Part(*[survives] * bool(rules.spares), f"{spares}.", rank=1)]
    else:
        parts.append(Part("The most-voted cell is opened; one mine ends it.", rank=1))
    if report.warnings:
        parts.append(
            Part(
                "⚠️ is a mine, shown for one turn: remember it!",
                "⚠️ shows a mine for one turn.",
                rank=1,
            )
        )
    if report.no_guess:
        parts.append(Part("No guessing needed.", rank=2))
    return [*parts, _how_to_reply(report.after, rules, report.plays)]


def turn(report: Report, rules: Rules, cast: Cast, rng: Random) -> list[Part]:
    parts = _what_was_played(report, rules, cast, rng, f"Turn {report.turn}:")
    if rules.knockout:
        left = rules.spares - report.after.symbols.count(MINE)
        parts.append(Part(f"{counted(left, 'spare')} left." if left else "No spares left!"))
    if report.warnings:
        parts.append(Part("⚠️ is a mine: remember it.", "⚠️ is a mine.", rank=2))
    return [*parts, _how_to_reply(report.after, rules, report.plays)]


def game_over(
    report: Report, rules: Rules, cast: Cast, rng: Random, upcoming: Rules, delay: float
) -> list[Part]:
    if report.status is Status.WON:
        headline = (
            f"{rng.choice(_CLEARED)} Board {report.board} took {counted(report.turn, 'turn')}."
        )
    else:
        headline = f"💥 Board {report.board} is lost on turn {report.turn}."
    when = f"in {duration(delay)}" if delay else "now"
    return [
        *_what_was_played(report, rules, cast, rng, headline),
        *_credits("Top movers", report.move_scores, cast, rank=1, gap=_PARAGRAPH),
        *_credits("Top flaggers", report.flag_scores, cast, rank=2, gap="\n"),
        Part(
            f"Next, {when}: {board_name(upcoming)}.",
            f"Next, {when}: {board_name(upcoming).partition(' with')[0]}.",
            gap=_PARAGRAPH,
        ),
    ]


def repost(board: int, position: Position, rules: Rules) -> list[Part]:
    notice = f"Board {board} again: its last post went missing. Votes already cast still count."
    return [Part(notice), _how_to_reply(position, rules)]


def explanation(report: Report) -> list[Part]:
    """What was provable before the losing move. Only for a finished board."""
    before, fatal = report.before, report.fatal
    assert fatal is not None, "only a loss is explained"
    parts = []
    if safe := solver.proven_safe(before):
        cell = min(safe, key=lambda safe_cell: len(solver.reason(before, safe_cell) or ""))
        parts.append(
            Part(f"For next time: {cell} was provably safe, as {solver.reason(before, cell)}.")
        )
    else:
        guess = "No cell could be proven safe, so this turn was a true guess."
        parts.append(Part(guess if report.exact else "I could not prove any cell safe."))
    if fatal.risk == 1:
        why = solver.reason(before, fatal.cell)
        return [*parts, Part(f"{fatal.cell} had to be a mine: {why}.", rank=1)]
    return [*parts, Part(f"The mine risk at {fatal.cell} was {chance(fatal.risk, report.exact)}.")]


def _how_to_reply(position: Position, rules: Rules, plays: Sequence[Play] = ()) -> Part:
    """The example is a cell already open, so that it steers nobody."""
    candidates = (*(play.cell for play in plays), *position.shape.cells)
    example = next(cell for cell in candidates if position[cell] in DIGITS)
    verb = "open it" if rules.knockout else "vote"
    left = f"{duration(rules.turn_seconds)} left."
    return Part(
        f'Reply with a hidden cell to {verb} (row, column, as in {example}), or "flag" and a cell'
        f" to bet on a mine. {left}",
        f"Reply with a hidden cell to {verb} (row, column, as in {example}). {left}",
        f"Reply with a hidden cell (row, column). {left}",
        gap=_PARAGRAPH,
    )


def _what_was_played(
    report: Report, rules: Rules, cast: Cast, rng: Random, lead: str
) -> list[Part]:
    if rules.knockout and report.by_crowd:
        return _knockout_summary(report, cast, lead)
    play = report.plays[0]
    result = "."
    if play.mine:
        result = ": a mine."
    elif play.uncovered > 1:
        result = f", uncovering {play.uncovered} cells."
    judged = Part(verdict(play.risk, report.exact))
    if not play.players:
        refused = any(receipt.refusals for receipt in report.receipts.values())
        why = "No playable move came in" if refused else "No moves came in"
        choice = "my best guess" if play.risk else "my safest cell"
        if report.chooser is Chooser.NO_QUORUM:
            why = f"{report.voters} voted but no cell got {rules.quorum} votes"
        return [Part(f"{lead} {why}, so I opened {choice}, {play.cell}{result}"), judged]

    caller = cast(play.players[0])
    votes = counted(report.voters, "vote")
    if report.voters > 1:
        votes = f"{len(play.players)} of {votes}"
    rest = f" {rng.choice(_OPENED)} {play.cell} ({votes}){result}"
    names = [caller.link(), caller.link(short=True), caller._replace(handle="").link()]
    parts = [Part(*([f"{lead} ", name, rest] for name in names)), judged]
    if report.chooser is Chooser.RESCUED:
        parts.append(Part("Split vote: this call was as safe as my own pick.", rank=3))
    return parts


def _knockout_summary(report: Report, cast: Cast, lead: str) -> list[Part]:
    plays = report.plays
    mines = [play for play in plays if play.mine]
    cells = sum(play.uncovered for play in plays)
    did = f"called {plays[0].cell}" if len(plays) == 1 and not mines else "moved"
    summary = f"{lead} {counted(report.voters, 'player')} {did}"
    parts = [Part(f"{summary}, uncovering {counted(cells, 'cell')}." if cells else f"{summary}.")]
    if mines:
        hit = [cast(player) for play in mines for player in play.players]
        what = f"a mine at {mines[0].cell}" if len(mines) == 1 else f"{len(mines)} mines"
        wordings: list[Phrase] = []
        for shown, short in _ways_to_name(hit):
            names: list[Phrase] = [[player.link(short)] for player in hit[:shown]]
            names += [[counted(len(hit) - shown, "other")]][: len(hit) > shown]
            wordings.append(["💥 " * report.playing, *joined(names, " and "), f" hit {what}."])
        anonymous = SOMEBODY.capitalize() if len(hit) == 1 else f"{len(hit)} players"
        parts.append(Part(*wordings, f"{anonymous} hit {what}."))
    if len(plays) == 1:
        return [*parts, Part(verdict(plays[0].risk, report.exact), rank=1)]
    proven = sum(play.risk == 0 for play in plays)
    some = f"Proven safe: {proven} of {len(plays)} calls."
    return [*parts, Part(some if proven < len(plays) else "All proven safe.", rank=3)]


def _credits(title: str, scores: Mapping[str, int], cast: Cast, rank: int, gap: str) -> list[Part]:
    best = sorted(scores, key=lambda player: -scores[player])[:_CREDITED]
    players = [cast(player) for player in best]
    wordings = [
        [f"{title}: ", *joined([[p.link(short), f" {scores[p.did]}"] for p in players[:shown]])]
        for shown, short in _ways_to_name(players)
    ]
    return [Part(*wordings, rank=rank, gap=gap)] if wordings else []


def _ways_to_name(players: list[Player]) -> list[tuple[int, bool]]:
    """How many to name and whether by short name, from the fullest way to the briefest."""
    return [
        (shown, not short_names_clash(players[:shown]))
        for shown in range(min(len(players), _CREDITED), 0, -1)
    ]
