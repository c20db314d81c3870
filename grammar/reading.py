"""Resolve a reply's mentions into what its writer wants done."""

from __future__ import annotations

from typing import NamedTuple

from grammar.clauses import Clause, split
from grammar.commands import Command, request_in
from grammar.lexer import lex, normalise
from grammar.mentions import assign
from grammar.plain import read_plainly
from grammar.roles import FEARED, MARKS, Force, Mention, Role
from grammar.tokens import tokenise
from grammar.vocabulary import Kind
from position import Cell, PositionError

_KEPT = (Role.FLAG, Role.UNFLAG, Role.CHECK, Role.UNCHECK, Role.CANCEL)
_RULES_OUT = (Role.FLAG, Role.CANCEL, Role.AVOIDED, Role.CHECK)
_OPPOSITES = {Role.UNFLAG: Role.FLAG, Role.UNCHECK: Role.CHECK}


class Reading(NamedTuple):
    """Every cell here is on the board, except those in `off_board`."""

    vote: Cell | None = None
    flags: tuple[Cell, ...] = ()
    unflags: tuple[Cell, ...] = ()
    checks: tuple[Cell, ...] = ()
    unchecks: tuple[Cell, ...] = ()
    cancels: tuple[Cell, ...] = ()
    cancels_any: bool = False  # "cancel my vote"
    avoided: tuple[Cell, ...] = ()  # "don't open D4"
    avoids_any: bool = False  # "wait, that's a mine"
    off_board: tuple[Cell, ...] = ()
    unclear: bool = False  # a move may have been meant, but not plainly one cell
    command: Command | None = None  # the reply is nothing but this
    opts_out: bool = False
    opts_in: bool = False
    # The reply's only cell, taken for history or a clue. Were it hidden, it could be neither.
    cited: Cell | None = None
    roles: tuple[tuple[Cell, Role], ...] = ()
    sure: bool = True  # false for an unsure reading, and for an unclear one
    offered: Cell | None = None  # what a "yes" would play, when there is one candidate
    candidates: tuple[Cell, ...] = ()  # the cells that an unclear move might be
    agrees: bool | None = None  # a bare yes or no; also false for "no, D5"
    tags: bool | None = None  # "no tags" or "tag me"

    @property
    def marks(self) -> tuple[Cell, ...]:
        return self.flags + self.unflags + self.checks + self.unchecks

    @property
    def tries_to_play(self) -> bool:
        return bool(self.vote or self.marks or self.off_board or self.unclear)


def read(text: str, rows: int, cols: int) -> Reading:
    text = normalise(text)
    plain = read_plainly(text)
    if plain and all(cell.row < rows and cell.col < cols for cell, _ in plain.roles):
        cells: dict[Role, tuple[Cell, ...]] = {}
        for cell, role in plain.roles:
            cells[role] = (*cells.get(role, ()), cell)
        return Reading(
            vote=cells.get(Role.MOVE, (None,))[0],
            flags=cells.get(Role.FLAG, ()),
            unflags=cells.get(Role.UNFLAG, ()),
            checks=cells.get(Role.CHECK, ()),
            unchecks=cells.get(Role.UNCHECK, ()),
            cancels=cells.get(Role.CANCEL, ()),
            avoided=cells.get(Role.AVOIDED, ()),
            roles=plain.roles,
            agrees=plain.agrees,
        )
    reading = _read_closely(text, rows, cols)
    maybe = [cell for cell, role in reading.roles if role in (Role.MOVE, Role.UNCLEAR)]
    maybe = [cell for cell in maybe if reading.unclear and cell.row < rows and 0 <= cell.col < cols]
    candidates = tuple(dict.fromkeys(maybe))
    return reading._replace(
        sure=bool(plain) or not reading.tries_to_play,
        candidates=candidates,
        offered=candidates[0] if len(candidates) == 1 else None,
    )


def _read_closely(text: str, rows: int, cols: int) -> Reading:
    command, opts_out, opts_in = request_in(text)
    if command:
        tags = {Command.NO_TAGS: False, Command.TAG_ME: True}.get(command)
        return Reading(command=command, opts_out=opts_out, opts_in=opts_in, tags=tags)

    lexemes = lex(text)
    clauses = split(tokenise(lexemes))
    mentions, unnamed = assign(clauses)
    cancels_any = Role.CANCEL in unnamed
    if not mentions:  # "#D4" is a hashtag, but its writer means a move
        unclear = len(lexemes) == 1 and _tags_a_cell(lexemes[0].text)
        avoids_any = Role.AVOIDED in unnamed or Role.FLAG in unnamed
        return Reading(
            cancels_any=cancels_any,
            avoids_any=avoids_any,
            unclear=unclear,
            opts_out=opts_out,
            opts_in=opts_in,
        )

    astray = {m.cell for m in mentions if not (m.cell.row < rows and 0 <= m.cell.col < cols)}
    for mention in mentions if astray else ():
        if mention.force is Force.MENTIONED and mention.cell in astray:
            mention.role = Role.NOT_A_CELL
    move, unclear = _choose_move(mentions, clauses)
    marks = _marks(mentions, move)
    wanted = (move, *marks.get(Role.FLAG, ()), *marks.get(Role.CHECK, ())) if astray else ()
    kept = {role: tuple([c for c in cells if c not in astray]) for role, cells in marks.items()}
    return Reading(
        vote=None if move in astray else move,
        flags=kept.get(Role.FLAG, ()),
        unflags=kept.get(Role.UNFLAG, ()),
        checks=kept.get(Role.CHECK, ()),
        unchecks=kept.get(Role.UNCHECK, ()),
        cancels=kept.get(Role.CANCEL, ()),
        avoided=kept.get(Role.AVOIDED, ()),
        cancels_any=cancels_any,
        off_board=tuple([cell for cell in wanted if cell and cell in astray]),
        unclear=unclear,
        opts_out=opts_out,
        opts_in=opts_in,
        cited=None if move or astray else _cited(mentions, clauses),
        roles=tuple([(mention.cell, mention.role) for mention in mentions]),
    )


def _choose_move(mentions: list[Mention], clauses: list[Clause]) -> tuple[Cell | None, bool]:
    """The move, or else whether the reply is in doubt about one."""
    if len(mentions) == 1 and mentions[0].role is Role.MOVE:  # by far the commonest reply
        return mentions[0].cell, False
    standing: dict[Cell, Mention] = {}
    latest = 0  # the clause of the last move mentioned
    for mention in mentions:
        if mention.role is Role.MOVE and not standing:
            standing[mention.cell], latest = mention, mention.clause
        elif mention.role in _RULES_OUT:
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
            elif Kind.RETHINK in openers and mention.cell not in standing:
                return None, True  # a correction, but not plainly to this cell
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
        # "D4 is risky, but who cares" may well be a move.
        feared = mentions[-1].verdict == FEARED
        if feared and any(c.opener is Kind.BUT for c in clauses[mentions[-1].clause + 1 :]):
            return None, True
        return None, any(mention.role is Role.UNCLEAR for mention in mentions)
    force = max(mention.force for mention in standing.values())
    plainest = [cell for cell, mention in standing.items() if mention.force == force]
    flagged = any(m.role is Role.FLAG and m.cell == plainest[0] for m in mentions)
    if len(plainest) > 1 or (flagged and force is Force.MENTIONED):
        return None, len(plainest) > 1
    return plainest[0], False


def _cited(mentions: list[Mention], clauses: list[Clause]) -> Cell | None:
    if len(mentions) != 1 or mentions[0].role is not Role.EVIDENCE:
        return None
    clause = clauses[mentions[0].clause]
    about_marks = any(token.kind in (*MARKS, Kind.MINE) for token in clause.tokens)
    return None if clause.asked or about_marks else mentions[0].cell


def _is_just_no(clause: Clause) -> bool:
    return len(clause.tokens) == 1 and clause.tokens[0].text == "no"


def _marks(mentions: list[Mention], move: Cell | None) -> dict[Role, dict[Cell, None]]:
    """The cells of each role but the move's, in order. A later unflag undoes an earlier flag."""
    marks: dict[Role, dict[Cell, None]] = {}
    for mention in mentions:
        role = mention.role
        if role in _KEPT or (role is Role.AVOIDED and mention.force is Force.ORDERED):
            if mention.cell != move or role not in (Role.FLAG, Role.AVOIDED):
                marks.setdefault(role, {})[mention.cell] = None
            if role in _OPPOSITES:
                marks.get(_OPPOSITES[role], {}).pop(mention.cell, None)
    return marks


def _tags_a_cell(text: str) -> bool:
    try:
        return text[0] == "#" and Cell.named(text[1:]) is not None
    except PositionError:
        return False
