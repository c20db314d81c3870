"""Resolve a reply's mentions into what its writer wants done."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from grammar import vocabulary as v
from grammar.clauses import Clause, split
from grammar.lexer import lex
from grammar.roles import Force, Mention, Role, assign
from grammar.tokens import tokenise
from grammar.vocabulary import Kind
from position import Cell, PositionError

_MARKS = (Role.FLAG, Role.UNFLAG, Role.CHECK, Role.UNCHECK, Role.CANCEL)
_RULES_OUT = (Role.FLAG, Role.CANCEL, Role.AVOIDED, Role.CHECK)
_OPPOSITES = {Role.UNFLAG: Role.FLAG, Role.UNCHECK: Role.CHECK}


class Command(StrEnum):
    HELP = "help"
    STATS = "stats"
    STOP = "stop"
    START = "start"


@dataclass(frozen=True, slots=True)
class Reading:
    """Every cell here is on the board, except those in `off_board`."""

    vote: Cell | None = None
    flags: tuple[Cell, ...] = ()
    unflags: tuple[Cell, ...] = ()
    checks: tuple[Cell, ...] = ()
    unchecks: tuple[Cell, ...] = ()
    cancels: tuple[Cell, ...] = ()
    cancels_any: bool = False  # "cancel my vote"
    avoided: tuple[Cell, ...] = ()  # "don't open D4"
    off_board: tuple[Cell, ...] = ()
    unclear: bool = False  # a move may have been meant, but not plainly one cell
    command: Command | None = None  # the reply is nothing but this
    opts_out: bool = False
    roles: tuple[tuple[Cell, Role], ...] = ()

    @property
    def marks(self) -> tuple[Cell, ...]:
        return self.flags + self.unflags + self.checks + self.unchecks

    @property
    def tries_to_play(self) -> bool:
        return bool(self.vote or self.marks or self.off_board or self.unclear)


def read(text: str, rows: int, cols: int) -> Reading:
    lexemes = lex(text)
    words = [lexeme.text for lexeme in lexemes if lexeme.text[0].isalnum() or lexeme.text == "@"]
    if len(words) <= 8:
        name = v.COMMANDS.get(" ".join(word for word in words if word not in v.COURTESIES))
        if name:
            return Reading(command=Command(name), opts_out=name == Command.STOP)

    clauses = split(tokenise(lexemes))
    mentions, cancels_any = assign(clauses)

    def on_board(cell: Cell) -> bool:
        return 0 <= cell.row < rows and 0 <= cell.col < cols

    for mention in mentions:
        if mention.force is Force.MENTIONED and not on_board(mention.cell):
            mention.role = Role.NOT_A_CELL
    move, unclear = _choose_move(mentions, clauses)
    marks = _marks(mentions, move)
    if not mentions:  # "#D4" is a hashtag, but its writer may think it a move
        unclear = any(_tags_a_cell(lexeme.text) for lexeme in lexemes) and not words
    wanted = [*([move] if move else []), *marks[Role.FLAG], *marks[Role.CHECK]]
    flags, unflags, checks, unchecks, cancels = (
        tuple(filter(on_board, marks[role])) for role in _MARKS
    )
    return Reading(
        move if move and on_board(move) else None,
        *(flags, unflags, checks, unchecks, cancels, cancels_any),
        off_board=tuple(cell for cell in wanted if not on_board(cell)),
        avoided=tuple(m.cell for m in mentions if _forbids(m) and m.cell != move),
        unclear=unclear,
        opts_out=_opts_out(words),
        roles=tuple((mention.cell, mention.role) for mention in mentions),
    )


def _choose_move(mentions: list[Mention], clauses: list[Clause]) -> tuple[Cell | None, bool]:
    """The move, or else whether the reply is in doubt about one."""
    standing: dict[Cell, Mention] = {}
    latest = 0  # the clause of the last move mentioned
    for mention in mentions:
        if mention.role in _RULES_OUT:
            standing.pop(mention.cell, None)
        elif mention.role is Role.MOVE:
            openers = {clause.opener for clause in clauses[latest + 1 : mention.clause + 1]}
            first = clauses[mention.clause].tokens[0]
            if mention.clause > latest and first.text in ("no", "make that", "make it", "meant"):
                openers.add(Kind.RETHINK)
            if any(_is_just_no(clause) for clause in clauses[latest + 1 : mention.clause]):
                openers.add(Kind.RETHINK)
            if Kind.RETHINK in openers and mention.force > Force.MENTIONED:
                standing.clear()
            elif Kind.BUT in openers or Kind.SO in openers:  # a conclusion outranks its premises
                outranked = Force.ORDERED if mention.force >= Force.BARE else mention.force
                if Kind.BUT not in openers:
                    outranked = min(mention.force, Force.CALLED_SAFE)
                standing = {cell: m for cell, m in standing.items() if m.force > outranked}
            if mention.cell not in standing or standing[mention.cell].force < mention.force:
                standing[mention.cell] = mention
            latest = mention.clause

    if not standing:
        claims = [mention for mention in mentions if mention.claimed]
        if len(claims) == len(mentions) == 1:
            claims[0].role = Role.UNCLEAR
        return None, any(mention.role is Role.UNCLEAR for mention in mentions)
    force = max(mention.force for mention in standing.values())
    plainest = [cell for cell, mention in standing.items() if mention.force == force]
    flagged = any(m.role is Role.FLAG and m.cell == plainest[0] for m in mentions)
    if len(plainest) > 1 or (flagged and force is Force.MENTIONED):
        return None, len(plainest) > 1
    return plainest[0], False


def _forbids(mention: Mention) -> bool:
    return mention.role is Role.AVOIDED and mention.force is Force.ORDERED


def _is_just_no(clause: Clause) -> bool:
    return len(clause.tokens) == 1 and clause.tokens[0].text == "no"


def _marks(mentions: list[Mention], move: Cell | None) -> dict[Role, dict[Cell, None]]:
    marks: dict[Role, dict[Cell, None]] = {role: {} for role in _MARKS}
    for mention in mentions:
        if mention.role in marks:
            marks[mention.role][mention.cell] = None
            if mention.role in _OPPOSITES:
                marks[_OPPOSITES[mention.role]].pop(mention.cell, None)
    if move:
        marks[Role.FLAG].pop(move, None)
    return marks


def _tags_a_cell(text: str) -> bool:
    try:
        return text[0] == "#" and Cell.named(text[1:]) is not None
    except PositionError:
        return False


def _opts_out(words: list[str]) -> bool:
    for at, word in enumerate(words):
        if word == "unsubscribe" or words[at : at + 3] == ["leave", "me", "alone"]:
            return True
        if word in v.TAGGING:
            before = words[max(at - 4, 0) : at]
            refusals = [place for place, other in enumerate(before) if other in v.REFUSALS]
            if not refusals or (word in v.TAGGING_WITH_ME and "me" not in words[at + 1 : at + 3]):
                continue
            if "me" not in words[at + 1 : at + 3] and not word.endswith(("s", "ed", "ing")):
                continue
            # "Don't stop tagging me" and "I'm not getting notifications" ask for the opposite.
            others = before[: refusals[0]] + before[refusals[0] + 1 :]
            if v.NOT_A_REFUSAL.isdisjoint(others):
                return True
    return False
