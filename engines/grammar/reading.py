"""Resolve a reply's mentions into what its writer wants done."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from engines.grammar.commands import Command, Wishes, wishes_in
from engines.grammar.foreign import is_foreign
from engines.grammar.kinds import Kind, Sense
from engines.grammar.lexer import Lexeme, lex, normalise
from engines.grammar.mentions import mentions_in
from engines.grammar.plain import closing_move, opens_with_no, read_plainly
from engines.grammar.roles import (
    AVOIDED,
    DEEDS,
    EVIDENCE,
    MENTIONED,
    MOVE,
    TALK,
    UNCLEAR,
    Force,
    Role,
    Verdict,
)
from engines.grammar.spelling import named_cell
from engines.grammar.tokens import Tokens, tokenise
from engines.grammar.topics import Question, Topic, question_in
from engines.position import Cell

PLAIN_FORM = "a plain form"  # in place of a rule's name
CLOSING_MOVE = "a closing move"  # in place of a rule's name
FOREIGN = "an unknown language"  # in place of a rule's name
_TOPICS = {Command.HELP: Topic.HELP, Command.STATS: Topic.STATS}
_RULES_OUT = (Role.FLAG, Role.CANCEL, Role.AVOIDED, Role.CHECK)
_UNDOES = {Role.UNFLAG: Role.FLAG, Role.UNCHECK: Role.CHECK}


class Reading(NamedTuple):
    """Every cell here is on the board, except those in `off_board` and `roles`."""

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
    # The reply's only cell, if it was read as history or a clue. That is wrong if it is hidden.
    cited: Cell | None = None
    roles: tuple[tuple[Cell, Role], ...] = ()
    sure: bool = True  # false if it names a cell in anything but a plain form
    offered: Cell | None = None  # what a "yes" would play, when there is one candidate
    candidates: tuple[Cell, ...] = ()  # the cells that an unclear move might be
    agrees: bool | None = None  # a bare yes or no; also false for "no, D5"
    tags: bool | None = None  # "no tags" or "tag me"
    rules: tuple[str, ...] = ()  # the name of the rule behind each of `roles`
    quiet: bool | None = None  # "quiet" or "loud"
    reminders: bool | None = None  # "remind me" or "no reminders"
    asks: bool = False  # it puts a question, with a topic or not
    topic: Topic | None = None  # of a question that makes no move
    asked_about: Cell | None = None  # the first cell that it names, on the board or not

    @property
    def marks(self) -> tuple[Cell, ...]:
        return self.flags + self.unflags + self.checks + self.unchecks

    def without_requests(self) -> "Reading":
        return self._replace(**Wishes()._asdict(), asks=False, topic=None)

    @property
    def sets_a_switch(self) -> bool:
        """Whether it turns tags, quiet or reminders on or off."""
        return (self.tags, self.quiet, self.reminders) != (None, None, None)

    @property
    def tries_to_play(self) -> bool:
        return bool(self.vote or self.marks or self.off_board or self.unclear)


class _Said(NamedTuple):
    """What one rule made of one cell."""

    cell: Cell
    verdict: Verdict
    rule: str
    since: Sense = frozenset()  # the kinds of the edges since the cell before


class _Choice(NamedTuple):
    move: Cell | None = None
    doubted: Sequence[Cell] = ()  # with no move, the cells that may have been meant


def read(text: str, rows: int, cols: int, langs: Sequence[str] = ()) -> Reading:
    """Read a reply by the allow-list if it can be, as a command or a question, or else by rule."""
    lexemes = lex(normalise(text))
    if plain := read_plainly(lexemes):
        said = [_Said(cell, verdict, PLAIN_FORM) for cell, verdict in plain.cells]
        reading = _deeds(plain.move, said, rows, cols)
        return reading if plain.agrees is None else reading._replace(agrees=plain.agrees)

    wishes = wishes_in(lexemes)
    if wishes.command:
        return Reading(**wishes._asdict(), topic=_TOPICS.get(wishes.command))
    question = question_in(lexemes) if wishes == Wishes() else None
    if question and question.topic and question.is_all:
        return _as_a_question(question)
    reading = _by_rule(text, lexemes, wishes, rows, cols, langs)
    acts = reading.vote or reading.marks or reading.off_board or reading.cancels or reading.avoided
    may_move = reading.unclear and not (question and question.topic is Topic.WHY)
    if question is None or acts or may_move or reading.cancels_any:
        return reading
    return _as_a_question(question) if question.topic else reading._replace(asks=True)


def _as_a_question(question: Question) -> Reading:
    command = next((name for name, topic in _TOPICS.items() if topic is question.topic), None)
    return Reading(command=command, asks=True, topic=question.topic, asked_about=question.cell)


def _by_rule(
    text: str, lexemes: list[Lexeme], wishes: Wishes, rows: int, cols: int, langs: Sequence[str]
) -> Reading:
    tokens = tokenise(lexemes)
    said, unnamed = _said_in(tokens)
    # A cell off the board, with nothing to say that it is a move, is some other thing's name.
    said = [s for s in said if s.verdict != MENTIONED or _is_on_board(s.cell, rows, cols)]
    abstains = Role.ABSTAINED in unnamed
    move, doubted = _Choice() if abstains else _choose(said)
    ends_in_a_move = bool(said) and not abstains and said[-1].verdict == MOVE
    # A closing "open" and a cell settles it, whatever came before.
    closed = ends_in_a_move and closing_move(lexemes) == said[-1].cell
    if closed:
        move, doubted, said[-1] = said[-1].cell, (), said[-1]._replace(rule=CLOSING_MOVE)
    elif move and is_foreign(text, tokens, langs):  # as likely a warning as a move
        said = [_Said(s.cell, UNCLEAR, FOREIGN) if s.verdict.role is Role.MOVE else s for s in said]
        move, doubted = _choose(said)
    elif len(lexemes) == 1 and (tagged := named_cell(lexemes[0].text.partition("#")[2])):
        doubted = [tagged.cell]  # a hashtag, meant as a move
    reading = _deeds(move, said, rows, cols)
    candidates = tuple([cell for cell in doubted if _is_on_board(cell, rows, cols)])
    cited = said[0].cell if len(said) == 1 and said[0].verdict == EVIDENCE else None
    return reading._replace(
        cancels_any=Role.CANCEL in unnamed,
        avoids_any=Role.AVOIDED in unnamed or Role.FLAG in unnamed or _recants(tokens),
        unclear=bool(doubted),
        cited=cited if cited and not abstains and _is_on_board(cited, rows, cols) else None,
        sure=closed or not (said or doubted),
        offered=candidates[0] if len(candidates) == 1 else None,
        candidates=candidates,
        agrees=False if (move or doubted) and opens_with_no(lexemes) else None,
        **wishes._asdict(),
    )


def _recants(tokens: Tokens) -> bool:
    """Whether it is "I changed my mind", with no cell in place of the old one."""
    kinds = frozenset().union(*tokens.senses)
    return Kind.RECANT in kinds and not tokens.cells and Kind.NOT not in kinds


def _is_on_board(cell: Cell, rows: int, cols: int) -> bool:
    return cell.row < rows and 0 <= cell.col < cols


def _said_in(tokens: Tokens) -> tuple[list[_Said], set[Role]]:
    """Each cell in order, and the roles given to an "it" that this reply does not name."""
    said: list[_Said] = []
    unnamed = set()
    latest = 0  # where the last mention's cells start
    for places, verdict, rule, is_range, since in mentions_in(tokens.senses):
        cells = [tokens.cells[place] for place in places]
        if not cells:
            unnamed.add(verdict.role)
            continue
        corrects = Kind.RETHINK in since and verdict.role in (Role.FLAG, Role.CHECK)
        if corrects and said and said[-1].verdict == verdict:  # "flag F1, oops, F2"
            said[latest:] = [slip._replace(verdict=TALK) for slip in said[latest:]]
        latest = len(said)
        for cell in _spanned(cells) if is_range else cells:
            said.append(_Said(cell, verdict, rule, since))
            since = frozenset()
    return said, unnamed


def _spanned(cells: list[Cell]) -> list[Cell]:
    """Every cell between two on one row or column: "flag C3 to C6"."""
    (top, left), (bottom, right) = min(cells), max(cells)
    if len(cells) > 2 or (top != bottom and left != right):
        return cells
    return [Cell(row, col) for row in range(top, bottom + 1) for col in range(left, right + 1)]


def _choose(said: list[_Said]) -> _Choice:
    """The plainest move that nothing later rules out."""
    standing: dict[Cell, Force] = {}
    edges: set[str] = set()  # the kinds of the edges since the last move
    for one in said:
        cell, role, force = one.cell, one.verdict.role, one.verdict.force
        edges |= one.since
        if role in _RULES_OUT:
            standing.pop(cell, None)
        elif role is Role.MOVE:
            if standing and cell not in standing and Kind.RETHINK in edges:
                if force is Force.MENTIONED:  # a correction, but not plainly to this cell
                    return _Choice(doubted=[*standing, cell])
            if outranked := _strongest_overruled(force, edges):
                standing = {other: held for other, held in standing.items() if held > outranked}
            standing[cell] = max(force, standing.get(cell, force))
            edges = set()
    if not standing:
        return _Choice(doubted=list(dict.fromkeys(s.cell for s in said if s.verdict == UNCLEAR)))
    plainest = max(standing.values())
    best = [cell for cell, force in standing.items() if force is plainest]
    if len(best) > 1:
        return _Choice(doubted=best)
    flagged = any(s.cell == best[0] and s.verdict.role is Role.FLAG for s in said)
    if flagged and plainest is Force.MENTIONED:  # flagged, and then merely spoken of
        return _Choice()
    return _Choice(best[0])


def _strongest_overruled(force: Force, edges: set[str]) -> Force | None:
    """The strongest earlier move that a new one of this force overrules, if any."""
    if Kind.RETHINK in edges and force > Force.MENTIONED:  # "open A1, actually B2"
        return Force.ORDERED
    if Kind.BUT in edges:  # "I'd open A1, but B2"
        return Force.ORDERED if force >= Force.BARE else force
    if Kind.SO in edges:  # "A1 is safe, so B2 is safe": a conclusion beats its premises
        return min(force, Force.CALLED_SAFE)
    return None


def _deeds(move: Cell | None, said: list[_Said], rows: int, cols: int) -> Reading:
    """The move and the marks, each in order. A later unflag undoes an earlier flag."""
    done: dict[Role, dict[Cell, None]] = defaultdict(dict)
    astray = [move] if move and not _is_on_board(move, rows, cols) else []
    for one in said:
        cell, role = one.cell, one.verdict.role
        if role not in DEEDS and one.verdict != AVOIDED:
            continue
        overruled_by_the_move = cell == move and role in (Role.FLAG, Role.AVOIDED)
        if not _is_on_board(cell, rows, cols):
            if role in (Role.FLAG, Role.CHECK):
                astray.append(cell)
        elif not overruled_by_the_move:
            done[role][cell] = None
            if role in _UNDOES:
                done[_UNDOES[role]].pop(cell, None)
    return Reading(
        vote=None if move in astray else move,
        flags=tuple(done[Role.FLAG]),
        unflags=tuple(done[Role.UNFLAG]),
        checks=tuple(done[Role.CHECK]),
        unchecks=tuple(done[Role.UNCHECK]),
        cancels=tuple(done[Role.CANCEL]),
        avoided=tuple(done[Role.AVOIDED]),
        off_board=tuple(dict.fromkeys(astray)),
        roles=tuple([(s.cell, s.verdict.role) for s in said]),
        rules=tuple([s.rule for s in said]),
    )
