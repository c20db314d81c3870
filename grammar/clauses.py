"""Split tokens into clauses, gather neighbouring cells into lists, and note each clause's mood."""

from __future__ import annotations

from dataclasses import dataclass, field

from grammar import vocabulary as v
from grammar.roles import MARKS
from grammar.tokens import Token
from grammar.vocabulary import Kind

_SENTENCE_ENDS = (Kind.FULL_STOP, Kind.QUERY)
_BREAKS = (Kind.PAUSE, Kind.COMMA, Kind.DASH, Kind.COLON, Kind.AND)
_CONNECTIVES = (Kind.SO, Kind.BUT, Kind.BECAUSE, Kind.IF, Kind.RETHINK)
_SHAPING = frozenset((*_SENTENCE_ENDS, *_BREAKS, *_CONNECTIVES, Kind.ASK))
_JOINERS = (Kind.COMMA, Kind.AND, Kind.OR)
_PREDICATES = (Kind.IS, Kind.MINE, Kind.SAFE, Kind.SHOWS, Kind.CHOICE, Kind.BAD)
_CITING = (Kind.NUMBER, Kind.NEAR, Kind.PAST)
_HEADINGS = (*MARKS, Kind.OPEN, Kind.CANCEL, Kind.AVOID, Kind.MINE, Kind.SAFE)


@dataclass(slots=True)
class Clause:
    """A list of cells stands in `tokens` as its first cell; `lists` has the whole, by index."""

    opener: Kind | None = None
    opening: str = ""  # the opener's own word
    tokens: list[Token] = field(default_factory=list)
    lists: dict[int, list[Token]] = field(default_factory=dict)
    alternatives: set[int] = field(default_factory=set)  # lists joined by "or"
    asked: bool = False
    queried: bool = False  # a "?" ends it, which alone is only a hedge: "D4?"
    concludes: bool = False  # it starts with "so", not with the "then" of an "if"


def split(tokens: list[Token]) -> list[Clause]:
    clauses = [Clause()]
    sentence = 0  # the first clause of the sentence in hand
    at = 0
    while at < len(tokens):
        token, clause = tokens[at], clauses[-1]
        kind = token.kind
        if kind is Kind.CELL:
            at = _gather(tokens, at, clause)
            continue
        at += 1
        if clause.tokens and kind not in _SHAPING:
            # A slash after an emoji separates two statements: "A7 🚩 / B7 ⛏".
            if token.text == "/" and clause.tokens[-1].kind in _HEADINGS and clause.lists:
                clauses.append(Clause())
            elif _runs_on(tokens, at - 1, clause):
                clauses.append(Clause(Kind.COMMA, tokens=[token]))
            else:
                clause.tokens.append(token)
            continue
        following = tokens[at] if at < len(tokens) else None
        if token.text == "no" and clause.opener is Kind.RETHINK and following:
            if following.kind is Kind.CELL:
                continue  # "F2 actually no F4"
        if not clause.tokens and _opens_question(token, following, sentence == len(clauses) - 1):
            clause.asked = True
            clause.tokens.append(token)
        elif _is_heading(token, clause, following):
            clause.tokens.append(Token(Kind.AT, ":"))
            at = _join_lines(tokens, at - (token.text == "\n"))
        elif kind in _SENTENCE_ENDS:
            clause.queried = kind is Kind.QUERY
            clauses.append(Clause())
            sentence = len(clauses) - 1
        elif kind in _BREAKS or kind in _CONNECTIVES:
            if clause.tokens or clause.opener is Kind.RETHINK:
                runs_on = kind in (Kind.AND, Kind.IF) or token.text == "so"
                clauses.append(Clause(kind, token.text, asked=clause.asked and runs_on))
            elif kind in _CONNECTIVES:
                clause.opener, clause.opening = kind, token.text
            clauses[-1].concludes = kind is Kind.SO and token.text != "then"
        else:
            clause.asked |= kind is Kind.ASK and not clause.lists
            clause.tokens.append(token)
    return [clause for clause in clauses if clause.tokens or clause.opener is Kind.RETHINK]


def _runs_on(tokens: list[Token], at: int, clause: Clause) -> bool:
    """Whether a new statement starts with no punctuation: "cancel H4 its a mine flag it"."""
    if clause.opener is Kind.IF:
        return tokens[at].text in v.MAIN_SUBJECTS
    if not clause.lists or len(ahead := tokens[at : at + 3]) < 2:
        return False
    if ahead[0].text in ("its", "thats"):
        return ahead[1].kind is Kind.A and clause.tokens[-1].kind is Kind.CELL
    if ahead[0].kind not in MARKS or ahead[1].kind is not Kind.IT:
        return False
    ends = len(ahead) == 2 or ahead[2].kind is Kind.FILLER or ahead[2].kind in _SHAPING
    led_into = clause.tokens[-1].kind is Kind.TO or clause.tokens[-1].text in v.PERSONS
    return ends and not led_into and all(t.kind is not Kind.NOT for t in clause.tokens[-4:])


def _opens_question(token: Token, following: Token | None, starts_sentence: bool) -> bool:
    if following is None:
        return False
    if token.text in v.POLITE_OPENERS:
        if token.text == "do":
            return following.text in ("we", "you", "i")
        return following.kind in (Kind.CELL, Kind.IT, Kind.ASK, Kind.THE, Kind.OPEN) and (
            following.kind is not Kind.OPEN or following.text.endswith("ing")
        )
    if token.text in v.QUESTION_OPENERS:
        subject = following.kind in (Kind.CELL, Kind.IT, Kind.ASK, Kind.THE)
        if token.text == "which":
            return starts_sentence and following.kind is not Kind.CELL
        return subject or following.text in ("we", "i", "you", "there", "someone")
    return False


def _is_heading(token: Token, clause: Clause, following: Token | None) -> bool:
    """A colon, dash or line break that ties a cue to its cells: "Flags: C3", "C3 - mine"."""
    if following is None or not clause.tokens:
        return False
    if token.text == "\n":  # a line with nothing but the cue
        kinds = {word.kind for word in clause.tokens} - {Kind.FILLER, Kind.IT, Kind.THE}
        return following.kind is Kind.CELL and len(kinds) == 1 and kinds <= set(_HEADINGS)
    if token.kind is Kind.COMMA:  # "two more bombs, B8 and C9"
        plural = clause.tokens[-1].kind is Kind.MINE and clause.tokens[-1].text in v.PLURALS
        plain = all(word.kind in (Kind.MINE, Kind.NUMBER, Kind.FILLER) for word in clause.tokens)
        return plural and plain and following.kind is Kind.CELL
    if token.kind not in (Kind.COLON, Kind.DASH):
        return False
    if clause.lists and clause.tokens[-1].kind in _HEADINGS:  # "vote: D4 flag: C3"
        return following.kind is Kind.CELL
    if clause.lists:
        return clause.tokens[-1].kind is Kind.CELL and (
            following.kind in (Kind.MINE, Kind.SAFE) or following.text in ("all", "both")
        )
    if following.text != "\n" and following.kind is not Kind.CELL:
        return False
    cues = clause.tokens if token.kind is Kind.COLON else clause.tokens[-1:]
    return any(
        cue.kind in _HEADINGS or cue.text in ("move", *v.BYGONE) for cue in cues
    ) and not any(
        word.kind is Kind.NOT or word.text in ("logic", "math", "maths", "work") for word in cues
    )


def _join_lines(tokens: list[Token], at: int) -> int:
    """Under a heading, cells one to a line are one list. Returns where that list starts."""
    if tokens[at].text != "\n":
        return at
    line = at + 2
    while [t.kind for t in tokens[line : line + 2]] == [Kind.FULL_STOP, Kind.CELL]:
        if tokens[line].text == "\n":
            tokens[line].kind = Kind.AND
        line += 2
    return at + 1


def _gather(tokens: list[Token], at: int, clause: Clause) -> int:
    """Add the list of cells that starts here to the clause, and return where it ends."""
    places = [at]
    cells = [tokens[at]]
    either = among = _picks_among(clause.tokens[-2:])
    while True:
        end = places[-1] + 1
        while end < len(tokens) and end < places[-1] + 4 and _joins(tokens[end], clause):
            end += 1
        if end == len(tokens) or tokens[end].kind is not Kind.CELL:
            break
        governed = any(token.kind in _HEADINGS for token in clause.tokens[-3:])
        between = [token.kind for token in tokens[places[-1] + 1 : end]]
        cited = any(token.kind in _CITING for token in clause.tokens[-2:]) and not governed
        cited |= bool(clause.tokens) and clause.tokens[-1].text == "not"  # "not C3, D4"
        more = end + 2 < len(tokens) and tokens[end + 1].kind in _JOINERS
        if cited and between == [Kind.COMMA] and len(cells) == 1 and not more:
            break  # "going by the 2 at D7, E8"
        joined = Kind.OR in between or (among and Kind.AND in between)
        joined |= tokens[end - 1].text == "nor"
        if not joined and _stands_apart(tokens, end, between, governed):
            break
        slashed = tokens[end - 1].text == "/" and any(t.kind in MARKS for t in clause.tokens[-1:])
        slashed |= any(token.text == "both" for token in tokens[end + 1 : end + 3])
        either |= Kind.OR in between and not slashed
        if Kind.TO in between or Kind.DASH in between:
            cells += _run_between(cells[-1], tokens[end])
        places.append(end)
        cells.append(tokens[end])
    if either or (len(cells) > 1 and _counts_one_mine(clause.tokens[-7:])):
        clause.alternatives.add(len(clause.tokens))
    clause.lists[len(clause.tokens)] = cells
    clause.tokens.append(cells[0])
    return places[-1] + 1


def _picks_among(before: list[Token]) -> bool:
    """Whether only some of the list are meant: "two of A1, A2 and A3", "one of A1 and A2"."""
    if len(before) > 1 and before[-2].kind is Kind.NUMBER and before[-1].text == "of":
        return True
    return bool(before) and before[-1].kind is Kind.OR


def _counts_one_mine(before: list[Token]) -> bool:
    """Before a list, as in "one mine in A1 and A2", "one of these is a mine: A1, A2"."""
    texts = {token.text for token in before}
    return bool(texts & {"mine", "bomb"}) and bool(texts & {"one", "1", "one of"})


def _joins(token: Token, clause: Clause) -> bool:
    if token.kind is Kind.TO or (token.kind is Kind.DASH and token.glued):
        marked = bool(clause.tokens) and clause.tokens[-1].kind in (Kind.FLAG, Kind.UNFLAG)
        return marked or (token.kind is Kind.DASH and not clause.tokens)
    return token.kind in _JOINERS or token.text in ("also", "an")


def _stands_apart(tokens: list[Token], at: int, between: list[Kind], governed: bool) -> bool:
    """Whether this cell starts its own statement: "flag C3, D4 is safe", "D4, C3 is a mine"."""
    rest = [token for token in tokens[at + 1 : at + 5] if token.kind is not Kind.FILLER]
    if rest and rest[0].text == "as":
        return False
    if not rest or not (rest[0].kind in _PREDICATES or rest[0].text in v.ALSO_IS):
        # "D4, C3 🚩" is a move and a flag; "C3 D4 🚩" is two flags.
        marked = bool(rest) and rest[0].kind in (Kind.FLAG, Kind.CHECK) and len(rest) == 1
        return marked and between == [Kind.COMMA] and not governed
    if governed:
        return bool(between) or rest[0].kind is Kind.IS
    if any(token.text in v.PLURALS for token in tokens[at + 1 : at + 5]):
        return False
    return Kind.COMMA in between or rest[0].text == "is"


def _run_between(first: Token, last: Token) -> list[Token]:
    """The cells strictly between two on one row or column: "flag C3 to C6"."""
    assert first.cell and last.cell
    (top, left), (bottom, right) = sorted((first.cell, last.cell))
    if top != bottom and left != right:
        return []
    run = [
        first.cell._replace(row=row, col=col)
        for row in range(top, bottom + 1)
        for col in range(left, right + 1)
    ]
    return [Token(Kind.CELL, str(cell).lower(), cell=cell) for cell in run[1:-1]]
