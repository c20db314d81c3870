"""Follow a reply from clause to clause: moods, corrections, and what "it" means."""

from __future__ import annotations

from grammar import vocabulary as v
from grammar.clauses import Clause
from grammar.cues import ClauseReader
from grammar.roles import (
    AVOIDED,
    CONTENT,
    EVIDENCE,
    FLAG,
    MARKS,
    MOVE,
    REACH,
    SAFE,
    SMALL,
    UNCLEAR,
    VERBS,
    Force,
    Mention,
    Role,
    Verdict,
)
from grammar.senses import TAKEN_OFF, names_a_vote, settle_senses
from grammar.vocabulary import Kind


def assign(clauses: list[Clause]) -> tuple[list[Mention], bool]:
    """The mentions in order, and whether the writer cancels a move without naming it."""
    mentions: list[Mention] = []
    latest: list[Mention] = []  # what "it" would mean
    subject: list[Mention] = []  # or this, if a cell began its clause
    marked: Kind | None = None  # the last mark that was spoken of, and its cells
    with_mark: list[Mention] = []
    cancels_any = supposing = False
    topic = {token.text for clause in clauses for token in clause.tokens}
    for number, clause in enumerate(clauses):
        settle_senses(clause.tokens)
        if not clause.lists:
            if verdict := _takes_it_off(clause, marked):
                latest = subject = with_mark
            else:
                verdict = _about_the_last(clause, latest)
            if verdict and latest:
                plural = any(token.text in ("them", "those", "both") for token in clause.tokens)
                meant = subject if len(subject) == 1 and not plural else latest[:9]
                latest = subject = [Mention(mention.cell, *verdict, number) for mention in meant]
                mentions += latest
            elif verdict and verdict[0] is Role.CANCEL:
                cancels_any = True
            continue
        reader = ClauseReader(clause, topic)
        supposing &= not clause.concludes
        first: list[Mention] = []
        for at, cells in clause.lists.items():
            role, force = _in_mood(reader.verdict(at), clause, at, supposing)
            if latest and latest[0].role in (Role.FLAG, Role.CHECK):
                if _corrects(clauses[latest[0].clause + 1 : number + 1]):
                    if force is Force.BARE or role is latest[0].role:  # "flag F1, oops, F2"
                        role, force = latest[0].role, Force.ORDERED
                        for slip in latest:
                            slip.role = Role.EVIDENCE
            latest = [
                Mention(token.cell, role, force, number, reader.claims(at))
                for token in cells
                if token.cell
            ]
            mentions += latest
            first = first or latest
        begins = all(token.kind in SMALL for token in clause.tokens[: min(clause.lists)])
        subject = first if begins else []
        supposing = clause.opener is Kind.IF
        named = (v.PARTICIPLES.get(token.text, token.kind) for token in clause.tokens)
        if mark := next((kind for kind in named if kind in TAKEN_OFF), None):
            marked, with_mark = mark, first
        elif latest[0].role is not Role.EVIDENCE:
            marked = None
    return mentions, cancels_any


def _corrects(clauses: list[Clause]) -> bool:
    return 0 < len(clauses) <= 3 and any(clause.opener is Kind.RETHINK for clause in clauses)


def _in_mood(verdict: Verdict, clause: Clause, at: int, supposing: bool) -> Verdict:
    """Questions, suppositions and alternatives choose nothing."""
    role, force = verdict
    if role in (Role.EVIDENCE, Role.NOT_A_CELL):
        return verdict
    if clause.asked:
        about_rules = any(token.kind is Kind.ASK for token in clause.tokens[:at][-REACH:])
        return EVIDENCE if about_rules or role is not Role.MOVE else UNCLEAR
    if clause.opener is Kind.IF:
        return EVIDENCE
    if at in clause.alternatives and role is not Role.AVOIDED:
        return UNCLEAR if role is Role.MOVE else EVIDENCE
    if role is Role.MOVE and force <= Force.CALLED_SAFE:
        if supposing:
            return UNCLEAR
        if clause.opener is Kind.BECAUSE and force is Force.MENTIONED:
            return EVIDENCE
    return verdict


def _takes_it_off(clause: Clause, marked: Kind | None) -> Verdict | None:
    """As in "the flag on H7 is wrong, take it down"."""
    tokens = clause.tokens
    if marked is None or clause.asked or any(t.kind is Kind.NOT for t in tokens):
        return None
    if any(
        t.kind is Kind.CANCEL or t.text in v.REMOVERS or t.text in ("down", "off") for t in tokens
    ):
        if any(token.kind is Kind.IT for token in tokens):
            return VERBS[TAKEN_OFF[marked]], Force.ORDERED
    return None


def _about_the_last(clause: Clause, latest: list[Mention]) -> Verdict | None:
    """A clause with no cell may speak of the last one named: "flag it", "that's a mine"."""
    tokens = clause.tokens
    if clause.asked or clause.opener is Kind.IF or len(tokens) > REACH:
        return None
    kinds = [token.kind for token in tokens]
    pointed = Kind.IT in kinds or any(
        token.text in ("its", "thats", "both", "there") for token in tokens
    )
    placed = Kind.UNFLAG in kinds or any(token.text in v.PLACERS for token in tokens)
    plain = not any(kind in CONTENT for kind in kinds)
    negated = Kind.NOT in kinds
    undecided = bool(latest) and (latest[-1].role, latest[-1].force) != MOVE
    if latest and latest[-1].role is Role.NOT_A_CELL:
        return None
    for token in tokens:
        role = VERBS.get(token.kind)
        if token.kind is Kind.CANCEL and plain and not negated:
            if latest or pointed or names_a_vote(tokens) or token.text in v.CANCELS_ALONE:
                return Role.CANCEL, Force.ORDERED
        elif token.kind in MARKS and role and (pointed or placed or len(tokens) == 1) and plain:
            return None if negated else (role, Force.ORDERED)
        elif token.kind is Kind.OPEN and (pointed or token.text == "my pick") and plain:
            if negated:
                return AVOIDED
            return MOVE if latest and latest[-1].role is not Role.FLAG else None
        elif token.kind is Kind.SAFE and kinds[0] is Kind.IS and clause.opener is Kind.SO:
            if plain and not negated and tokens[0].text == "is":  # "B5, which is safe"
                return SAFE
        elif token.kind is Kind.MINE and plain and undecided and Kind.MIGHT not in kinds:
            if not negated and (Kind.A in kinds or len(tokens) == 1):
                return FLAG
        elif token.kind in (Kind.BAD, Kind.AVOID) and plain and undecided and clause.opener is None:
            if len(tokens) <= 3 and token.text in ("trap", "avoid", "suicide", "death"):
                return AVOIDED
    if undecided and all(token.kind is Kind.NOT for token in tokens) and tokens:
        return AVOIDED if latest[-1].role is Role.MOVE else None
    return None
