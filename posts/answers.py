"""Replies to players: what a turn owes each of them, and the answers to commands."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from game import Status
from play.report import Cause, Play, Receipt, Refusal, Report
from play.rules import Rules
from position import HIDDEN, row_letter
from posts.richtext import Part, Span, Text, compose
from posts.words import counted, duration, verdict

# Said once ever. Every other notice is a `Cause`, said at most once a board.
WELCOME, FIRST_FLAG, FIRST_CHECK = ONCE_EVER = ("welcome", "first flag", "first check")

HELP = (
    "Reply to the newest board with a cell: row letter, column number, like D4. Numbers count the"
    ' mines touching them. "flag C3" bets a point on a mine, "unflag C3" takes it off, "check C3"'
    ' leaves a note, "cancel D4" withdraws a move. Also: stats, stop, start.'
)
HOW_TO_PLAY = (
    "How to play: each turn I post a Minesweeper board. Reply with a cell, like D4, to open it."
    ' "flag C3" bets a point that C3 is a mine. The whole board is in the alt text. Reply help,'
    " stats or stop at any time."
)
STOPPED = "Done: no more replies or mentions from me. Your moves still count. Reply start to undo."
STARTED = "You're in: reply to the newest board with a cell, and I'll tell you how it goes."


_FINISHED = "That board has finished, so your reply didn't count."


class Answer(NamedTuple):
    player: str
    reply: str
    text: Text  # `text.kept` has the notices that it gives


def for_turn(
    report: Report,
    rules: Rules,
    told: Mapping[str, Collection[str]],
    board_url: str,
    tags: Sequence[str],
    budget: int,
) -> list[Answer]:
    """At most one answer a player. `told` has those who take answers, with their past notices."""
    plays = {player: play for play in report.plays for player in play.players}

    def urgency(player: str) -> tuple[bool, ...]:
        play = plays.get(player)
        first = play is not None and (play.mine or (play.caller == player and not rules.knockout))
        return not first, WELCOME in told[player], play is None

    label = "See the new board" if report.playing else "See the final board"
    link = Part([Span(label, "link", board_url)], gap="\n")
    answers: list[Answer] = []
    for player in sorted(told, key=urgency):
        if len(answers) == budget:
            break
        receipt, play = report.receipts[player], plays.get(player)
        result = _result(report, rules, player, receipt, play)
        news = [part for part in _notices(report, receipt, rules) if part.key not in told[player]]
        if news or (play and play.caller == player) or (rules.knockout and result):
            answers.append(Answer(player, receipt.reply, compose([*result, *news, link], tags)))
    return answers


def between_boards(wait: float) -> Part:
    when = f"in {duration(wait // 60 * 60)}" if wait >= 60 else "soon"
    return Part(f"{_FINISHED} The next starts {when}.")


def misplaced(board_url: str) -> Part:
    board = Span("the newest board", "link", board_url)
    return Part(["A move counts only as a reply to a board. Try it under ", board, "."])


def stats(move_points: int, flag_points: int, place: int, players: int) -> str:
    if not move_points and not flag_points:
        return "No points yet. Reply to the newest board with a cell, like D4, to earn your first."
    return (
        f"You have {counted(move_points, 'move point')} (number {place:,} of {players:,} all time)"
        f" and {counted(flag_points, 'flag point')} from finished boards."
    )


def _result(
    report: Report, rules: Rules, player: str, receipt: Receipt, play: Play | None
) -> list[Part]:
    if receipt.move is None:
        return []
    if play is None:
        if rules.knockout:
            return [Part(f"The board ended before {receipt.move} was played.")]
        return [Part(f"I counted your vote for {receipt.move}; {report.plays[0].cell} was played.")]
    judged = Part(verdict(play.risk, report.exact), rank=2)
    cheer = [Part("🎉 Board cleared!", rank=2)] if report.status is Status.WON else []
    if play.mine:
        if play == report.fatal:
            return [Part(f"💥 {play.cell} was a mine, and the board is lost."), judged]
        if not report.playing:
            return [Part(f"💥 {play.cell} was a mine, and used up a spare."), judged, *cheer]
        turns = rules.elimination_turns
        bench = counted(turns, "turn") if turns else "the rest of this board"
        return [
            Part(f"💥 {play.cell} was a mine. You sit out {bench}, but can still flag."),
            judged,
        ]
    if not play.uncovered:
        what = f"{play.cell} was safe, and another move uncovered it first"
    elif play.caller != player:
        what = f"You backed {play.cell}"
    elif play.uncovered > 1:
        what = f"Your {play.cell} uncovered {play.uncovered} cells"
    else:
        what = f"Your {play.cell} shows {report.after[play.cell]}"
    return [Part(f"{what}: +{counted(receipt.points, 'point')}."), judged, *cheer]


def _notices(report: Report, receipt: Receipt, rules: Rules) -> list[Part]:
    parts = []
    first_of_each = {refusal.cause: refusal for refusal in reversed(receipt.refusals)}
    for cause, refusal in reversed(first_of_each.items()):
        parts.append(Part(_why_not(refusal, rules), rank=1, key=cause))
    if receipt.flags:
        cell = receipt.flags[0]
        stakes = f"+{rules.flag_reward} for a mine, -{rules.flag_penalty} for none"
        note = f"Your flag on {cell} was a bet: {stakes}."
        if report.playing and report.after[cell] == HIDDEN:
            note = f"Your flag on {cell} is a bet: {stakes}, and more if it helps a move."
        parts.append(Part(note, rank=3, key=FIRST_FLAG))
    if report.playing and (checked := [c for c in receipt.checks if report.after[c] == HIDDEN]):
        cell = checked[0]
        note = f'Your check on {cell} is only a note; to open it, reply just "{cell}".'
        parts.append(Part(note, rank=3, key=FIRST_CHECK))
    if receipt.unbet_flags:
        cell = receipt.unbet_flags[0]
        parts.append(Part(f"{cell} has been warned, so your flag is no bet.", rank=3, key="no bet"))
    welcome = "Welcome! Reply help for the rules, or stop to mute me."
    return [*parts, Part(welcome, "Welcome! Reply help or stop.", rank=1, gap="\n", key=WELCOME)]


def _why_not(refusal: Refusal, rules: Rules) -> str:
    cell = refusal.cell
    last_row = row_letter(rules.rows - 1)
    so = "so it takes no flag or check" if refusal.of_mark else "so that move didn't count"
    unclear = "I wasn't sure which cell you meant, so that reply made no move. Name just one."
    if cell:
        unclear = f"I wasn't sure you wanted {cell} opened. A cell by itself is always a move."
    flag_cap = counted(rules.flag_cap, "new flag")
    return {
        Cause.OPEN: f"{cell} was already open, {so}.",
        Cause.SPENT: f"{cell} is a spent mine, {so}.",
        Cause.WARNED: f"{cell} had a ⚠️: it's a mine, so I didn't open it.",
        Cause.OFF_BOARD: f"{cell} is off the board (rows A-{last_row}, columns 1-{rules.cols}).",
        Cause.UNCLEAR: unclear,
        Cause.TAKEN_BACK: f"You seemed to take back {cell}, so I dropped that move.",
        Cause.BENCHED: f"You were benched, so {cell} wasn't played. You can still flag.",
        Cause.OVER_CAP: f"You get {flag_cap} a turn, so {cell} got none.",
        Cause.TOO_MANY_MARKS: f"You can change {rules.mark_cap} marks a turn, so I left {cell}.",
        Cause.TOO_LATE: "That post was too old to count. Reply to the newest one.",
        Cause.FINISHED: _FINISHED,
        Cause.MISREAD: f"I wasn't sure you meant {cell}, so I left it: it's provably a mine.",
        Cause.HELD_BACK: f"I held back {cell}: too many needless risks lately.",
    }[refusal.cause]
