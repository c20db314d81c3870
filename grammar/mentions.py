"""Follow a reply from clause to clause: moods, corrections, and what "it" means."""

from __future__ import annotations

from itertools import pairwise, takewhile

from grammar import vocabulary as v
from grammar.clauses import Clause
from grammar.cues import ClauseReader, Topic
from grammar.roles import (
    AVOIDED,
    CONTENT,
    EVIDENCE,
    FEARED,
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


def assign(clauses: list[Clause]) -> tuple[list[Mention], set[Role]]:
    """The mentions in order, and the roles given to an "it" that this reply does not name."""
    context = _Context(clauses)
    for number, clause in enumerate(clauses):
        settle_senses(clause.tokens)
        if clause.lists:
            context.name_cells(number, clause)
        else:
            context.refer_back(number, clause)
    return context.mentions, context.unnamed


class _Context:
    """What a reader keeps in mind from one clause to the next."""

    def __init__(self, clauses: list[Clause]) -> None:
        self.mentions: list[Mention] = []
        self.unnamed: set[Role] = set()
        self._clauses = clauses
        self._topic = Topic(clauses)
        self._latest: list[Mention] = []  # what "it" would mean
        self._subject: list[Mention] = []  # or this, if a cell began its clause
        self._marked: Kind | None = None  # the last mark that was spoken of, and its cells
        self._with_mark: list[Mention] = []
        self._announced: Verdict | None = None  # for a list that is still to come
        self._supposing = False

    def name_cells(self, number: int, clause: Clause) -> None:
        reader = ClauseReader(clause, self._topic)
        self._supposing &= not clause.concludes
        first: list[Mention] = []
        alarmed = number and _raises_alarm(self._clauses[number - 1])
        placed = _places_a_mine(self._clauses[number - 1], clause) if number else None
        for at, cells in clause.lists.items():
            verdict = _in_mood(reader.verdict(at), clause, at, self._supposing)
            if self._announced and verdict[1] is Force.BARE and len(cells) > 1:
                verdict = self._announced
            elif verdict[1] is Force.BARE and alarmed:
                verdict = UNCLEAR
            elif placed:
                verdict = placed
            elif self._latest and self._latest[0].role not in (Role.MOVE, Role.NOT_A_CELL):
                verdict = self._carried_over(number, verdict)
            (role, force), claimed = verdict, reader.claims(at)
            self._latest = [Mention(t.cell, role, force, number, claimed) for t in cells if t.cell]
            self.mentions += self._latest
            first = first or self._latest
        if number == len(self._clauses) - 1:  # the rest is only for the clauses to come
            return
        begins = all(token.kind in SMALL for token in clause.tokens[: min(clause.lists)])
        self._subject = first if begins else []
        still_supposing = self._supposing and clause.opener is Kind.AND
        self._supposing = still_supposing or (
            clause.opener is Kind.IF and clause.opening not in v.CONCESSIONS
        )
        self._announced = None
        named = (v.PARTICIPLES.get(token.text, token.kind) for token in clause.tokens)
        if mark := next((kind for kind in named if kind in TAKEN_OFF), None):
            self._marked, self._with_mark = mark, first
        elif self._latest[0].role is not Role.EVIDENCE:
            self._marked = None

    def _carried_over(self, number: int, verdict: Verdict) -> Verdict:
        """The last role carries over to an echo ("H5 too"), and a mark to a correction too."""
        mark = self._latest[0].role
        if _echoes(self._clauses[number]):
            return self._latest[0].verdict
        since = self._clauses[self._latest[0].clause + 1 : number + 1]
        if mark in (Role.FLAG, Role.CHECK) and _corrects(since):
            if verdict[1] is Force.BARE or verdict[0] is mark:
                for slip in self._latest:
                    slip.role = Role.EVIDENCE
                return mark, Force.ORDERED
        return verdict

    def refer_back(self, number: int, clause: Clause) -> None:
        latest, marked = self._latest, self._marked
        if latest and latest[0].clause >= number - 2:
            if retort := _retort(clause, self._clauses[latest[0].clause], latest[0]):
                for mention in latest:
                    mention.role, mention.force = retort
                return
        verdict = _takes_it_off(clause, marked) or _about_the_last(clause, latest)
        self._announced = None if verdict and latest else _announces(clause)
        if verdict is None:
            return
        if marked and verdict[0] is VERBS[TAKEN_OFF[marked]]:  # "pull that flag"
            latest = self._subject = self._with_mark
        plural = any(token.text in ("them", "those", "both") for token in clause.tokens)
        meant = self._subject if len(self._subject) == 1 and not plural else latest[:9]
        self._latest = self._subject = [Mention(m.cell, *verdict, number) for m in meant]
        self.mentions += self._latest
        if not meant:
            self.unnamed.add(verdict[0])


def _announces(clause: Clause) -> Verdict | None:
    """The mark of a bare list in the next clause: "three to flag (A1, A2, A3)"."""
    tokens = clause.tokens
    if clause.asked or any(t.kind in (Kind.NOT, Kind.DOUBT, Kind.MIGHT, Kind.PAST) for t in tokens):
        return None
    for token in tokens:
        if token.kind in MARKS:
            return VERBS[token.kind], Force.ORDERED
    return FLAG if tokens and tokens[-1].text in ("mines", "bombs") else None


def _raises_alarm(clause: Clause) -> bool:
    """As before the cell in "careful, B4"."""
    return not clause.lists and any(token.text in v.ALARMS for token in clause.tokens)


def _places_a_mine(earlier: Clause, clause: Clause) -> Verdict | None:
    """After "found a mine", "it's E8" is a flag, and a bare "E8" may be the mine or the move."""
    if earlier.lists or clause.opener in (Kind.SO, Kind.BUT) or not _speaks_of_a_mine(earlier):
        return None
    *lead, last = clause.tokens
    if last.kind is not Kind.CELL or clause.alternatives or clause.asked:
        return None
    said = [token.text for token in lead if token.kind not in (Kind.AT, Kind.FILLER)]
    if said in (["its"], ["it", "is"]):
        return FLAG
    found = any(token.text in v.FINDERS for token in earlier.tokens)
    return UNCLEAR if found and not said else None


def _speaks_of_a_mine(clause: Clause) -> bool:
    """Of one that is there now; and not "the next move is mine"."""
    tokens = clause.tokens
    unreal = (Kind.NOT, Kind.DOUBT, Kind.MIGHT, Kind.PAST, Kind.AVOID)
    if clause.asked or any(token.kind in unreal or token.text == "was" for token in tokens):
        return False
    return any(
        token.text in ("mine", "bomb")
        and (before.kind in (Kind.A, Kind.THE) or before.text in ("one", "1", *v.WHICH_MINE))
        for before, token in pairwise(tokens)
    )


def _echoes(clause: Clause) -> bool:
    """Whether it says of its cells what was said of the last: "A8 too", "and so is A8"."""
    tokens = clause.tokens
    if len(tokens) > REACH:
        return False
    if len(tokens) == 2 and clause.opening == "so" and tokens[0].text in ("is", "are"):
        return True
    return any(token.text in v.ECHOES for token in tokens) and all(
        token.kind in (Kind.CELL, Kind.FILLER) or token.text in ("another", "at", "on")
        for token in tokens
    )


def _corrects(clauses: list[Clause]) -> bool:
    return 0 < len(clauses) <= 3 and any(clause.opener is Kind.RETHINK for clause in clauses)


def _in_mood(verdict: Verdict, clause: Clause, at: int, supposing: bool) -> Verdict:
    """Questions, suppositions and alternatives choose nothing."""
    role, force = verdict
    if role in (Role.EVIDENCE, Role.NOT_A_CELL):
        return verdict
    if clause.asked:
        about_rules = any(
            token.kind is Kind.ASK for token in clause.tokens[max(at - REACH, 0) : at]
        )
        return EVIDENCE if about_rules or role is not Role.MOVE else UNCLEAR
    if clause.opener is Kind.IF:
        return EVIDENCE
    if clause.queried and role is Role.AVOIDED:
        return FEARED  # "nobody else wants A4?" takes no move back
    if at in clause.alternatives and role is not Role.AVOIDED:
        return UNCLEAR if role is Role.MOVE else EVIDENCE
    if supposing and role is Role.FLAG:
        if all(token.kind is not Kind.FLAG for token in clause.tokens[:REACH]):
            return EVIDENCE  # "if E9 is safe, D8 is a mine"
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
    lowered = any(t.text in ("down", "off") for t in tokens) and tokens[0].kind is not Kind.WORD
    if lowered or any(t.kind is Kind.CANCEL or t.text in v.REMOVERS for t in tokens):
        alone = all(token.kind in (Kind.CANCEL, Kind.FILLER) for token in tokens)
        if any(token.kind is Kind.IT for token in tokens) or (alone and tokens[0].text == "remove"):
            return VERBS[TAKEN_OFF[marked]], Force.ORDERED
    return None


def _about_the_last(clause: Clause, latest: list[Mention]) -> Verdict | None:
    """A clause with no cell may speak of the last one named: "flag it", "that's a mine"."""
    tokens = list(takewhile(lambda token: token.text != "before", clause.tokens))
    if clause.asked or clause.opener is Kind.IF or len(tokens) > REACH:
        return None
    kinds = [token.kind for token in tokens]
    if Kind.DOUBT in kinds:
        return None
    pointed = Kind.IT in kinds or any(
        token.text in ("its", "thats", "both", "there") for token in tokens
    )
    placed = Kind.UNFLAG in kinds or any(token.text in v.PLACERS for token in tokens)
    plain = not any(kind in CONTENT for kind in kinds)
    negated = Kind.NOT in kinds
    undecided = bool(latest) and latest[-1].verdict != MOVE
    if latest and latest[-1].role is Role.NOT_A_CELL:
        return None
    for token in tokens:
        role = VERBS.get(token.kind)
        if token.kind is Kind.CANCEL and plain and not negated:
            if latest or pointed or names_a_vote(tokens) or token.text in v.CANCELS_ALONE:
                return Role.CANCEL, Force.ORDERED
        elif token.kind in MARKS and role and (pointed or placed or len(tokens) == 1) and plain:
            described = Kind.IS in kinds[kinds.index(token.kind) :]  # "its flags are down"
            return None if negated or described else (role, Force.ORDERED)
        elif token.kind is Kind.OPEN and (pointed or token.text == "my pick") and plain:
            if negated:
                return AVOIDED
            return MOVE if latest and latest[-1].role is not Role.FLAG else None
        elif token.text in v.DARES and Kind.IT in kinds and len(latest) == 1:
            wavered = latest[0].verdict in (FEARED, UNCLEAR)
            if wavered and set(kinds) <= {Kind.WANT, Kind.IT, Kind.FILLER}:
                return MOVE
        elif token.kind is Kind.SAFE and kinds[0] is Kind.IS and clause.opener is Kind.SO:
            if plain and not negated and tokens[0].text == "is":  # "B5, which is safe"
                return SAFE
        elif token.kind is Kind.MINE and plain and Kind.MIGHT not in kinds and not negated:
            of_the_last = undecided and (Kind.A in kinds or len(tokens) == 1)
            if of_the_last or (not latest and pointed and Kind.A in kinds and not clause.queried):
                return FLAG
        elif token.kind in (Kind.BAD, Kind.AVOID) and plain and undecided and clause.opener is None:
            if len(tokens) <= 3 and token.text in ("trap", "avoid", "suicide", "death"):
                return AVOIDED
    if undecided and latest[-1].role is Role.MOVE and _dismisses(clause):
        return AVOIDED
    return None


def _dismisses(clause: Clause) -> bool:
    """As after "G6?": "absolutely not", "no thanks", "nope"."""
    said = [token.kind for token in clause.tokens if token.text not in v.EMPHASIS]
    return all(kind is Kind.NOT for kind in said) and (bool(said) or clause.opening in v.DISMISSALS)


def _retort(clause: Clause, earlier: Clause, mention: Mention) -> Verdict | None:
    """What is left of a mention that its writer answers: "D4? Too risky", "no it isn't"."""
    kinds = {token.kind for token in clause.tokens}
    stated = mention.role is Role.FLAG or mention.verdict == SAFE
    if stated and Kind.NOT in kinds and kinds <= {Kind.NOT, Kind.IT, Kind.IS}:
        if kinds != {Kind.NOT} or earlier.queried:
            return EVIDENCE
    if mention.role is Role.MOVE and earlier.queried and not kinds & {Kind.NOT, Kind.MIGHT}:
        if clause.tokens and clause.tokens[0].text == "im":  # "D4? I'm bad at this"
            return None
        if any(token.kind is Kind.BAD or token.text in v.RASH for token in clause.tokens):
            return UNCLEAR
    return None
