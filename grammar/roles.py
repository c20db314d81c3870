"""Give each mentioned cell a role, from the words on either side of it in its clause."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from grammar import vocabulary as v
from grammar.clauses import Clause
from grammar.senses import TAKEN_OFF, names_a_vote, settle_senses
from grammar.tokens import Token
from grammar.vocabulary import Kind
from position import Cell


@v.quick
class Role(StrEnum):
    MOVE = "move"
    FLAG = "flag"
    UNFLAG = "unflag"
    CHECK = "check"
    UNCHECK = "uncheck"
    CANCEL = "cancel"
    AVOIDED = "avoided"
    EVIDENCE = "evidence"
    UNCLEAR = "unclear"
    NOT_A_CELL = "not a cell"


@v.quick
class Force(IntEnum):
    """How plainly a move is chosen. The plainest in a reply wins."""

    MENTIONED = 1  # "F7 and pray"
    CALLED_SAFE = 2  # "F7 is safe"
    BARE = 3  # "F7"
    ORDERED = 4  # "open F7"


@dataclass(slots=True)
class Mention:
    cell: Cell
    role: Role
    force: Force = Force.MENTIONED
    clause: int = 0
    claimed: bool = False  # "D4 is mine", which could be a boast or a warning


_Verdict = tuple[Role, Force]
_MOVE = (Role.MOVE, Force.ORDERED)
_SAFE = (Role.MOVE, Force.CALLED_SAFE)
_FLAG = (Role.FLAG, Force.ORDERED)
_AVOIDED = (Role.AVOIDED, Force.ORDERED)
_FEARED = (Role.AVOIDED, Force.MENTIONED)  # called risky, which takes no earlier move back
_EVIDENCE = (Role.EVIDENCE, Force.MENTIONED)
_UNCLEAR = (Role.UNCLEAR, Force.MENTIONED)
_NOT_A_CELL = (Role.NOT_A_CELL, Force.MENTIONED)

_VERBS = {
    Kind.OPEN: Role.MOVE,
    Kind.WANT: Role.MOVE,
    Kind.FLAG: Role.FLAG,
    Kind.UNFLAG: Role.UNFLAG,
    Kind.CHECK: Role.CHECK,
    Kind.UNCHECK: Role.UNCHECK,
    Kind.CANCEL: Role.CANCEL,
    Kind.AVOID: Role.AVOIDED,
}
_MARKS = (Kind.FLAG, Kind.UNFLAG, Kind.CHECK, Kind.UNCHECK)
_SMALL = (Kind.FILLER, Kind.AT, Kind.THE, Kind.A, Kind.IS, Kind.TO, Kind.IT, Kind.MIGHT, Kind.OR)
_CONTENT = (Kind.WORD, Kind.NUMBER)
_MOST_WORDS_AROUND = 5  # with more, a cell that nothing marks as a move is only being talked of
_REACH = 12  # tokens looked at on each side of a cell, which keeps reading linear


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
        reader = _ClauseReader(clause, topic)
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
        begins = all(token.kind in _SMALL for token in clause.tokens[: min(clause.lists)])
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


def _in_mood(verdict: _Verdict, clause: Clause, at: int, supposing: bool) -> _Verdict:
    """Questions, suppositions and alternatives choose nothing."""
    role, force = verdict
    if role in (Role.EVIDENCE, Role.NOT_A_CELL):
        return verdict
    if clause.asked:
        about_rules = any(token.kind is Kind.ASK for token in clause.tokens[:at][-_REACH:])
        return _EVIDENCE if about_rules or role is not Role.MOVE else _UNCLEAR
    if clause.opener is Kind.IF:
        return _EVIDENCE
    if at in clause.alternatives and role is not Role.AVOIDED:
        return _UNCLEAR if role is Role.MOVE else _EVIDENCE
    if role is Role.MOVE and force <= Force.CALLED_SAFE:
        if supposing:
            return _UNCLEAR
        if clause.opener is Kind.BECAUSE and force is Force.MENTIONED:
            return _EVIDENCE
    return verdict


def _takes_it_off(clause: Clause, marked: Kind | None) -> _Verdict | None:
    """As in "the flag on H7 is wrong, take it down"."""
    tokens = clause.tokens
    if marked is None or clause.asked or any(t.kind is Kind.NOT for t in tokens):
        return None
    if any(
        t.kind is Kind.CANCEL or t.text in v.REMOVERS or t.text in ("down", "off") for t in tokens
    ):
        if any(token.kind is Kind.IT for token in tokens):
            return _VERBS[TAKEN_OFF[marked]], Force.ORDERED
    return None


def _about_the_last(clause: Clause, latest: list[Mention]) -> _Verdict | None:
    """A clause with no cell may speak of the last one named: "flag it", "that's a mine"."""
    tokens = clause.tokens
    if clause.asked or clause.opener is Kind.IF or len(tokens) > _REACH:
        return None
    kinds = [token.kind for token in tokens]
    pointed = Kind.IT in kinds or any(
        token.text in ("its", "thats", "both", "there") for token in tokens
    )
    placed = Kind.UNFLAG in kinds or any(token.text in v.PLACERS for token in tokens)
    plain = not any(kind in _CONTENT for kind in kinds)
    negated = Kind.NOT in kinds
    undecided = bool(latest) and (latest[-1].role, latest[-1].force) != _MOVE
    if latest and latest[-1].role is Role.NOT_A_CELL:
        return None
    for token in tokens:
        role = _VERBS.get(token.kind)
        if token.kind is Kind.CANCEL and plain and not negated:
            if latest or pointed or names_a_vote(tokens) or token.text in v.CANCELS_ALONE:
                return Role.CANCEL, Force.ORDERED
        elif token.kind in _MARKS and role and (pointed or placed or len(tokens) == 1) and plain:
            return None if negated else (role, Force.ORDERED)
        elif token.kind is Kind.OPEN and (pointed or token.text == "my pick") and plain:
            if negated:
                return _AVOIDED
            return _MOVE if latest and latest[-1].role is not Role.FLAG else None
        elif token.kind is Kind.SAFE and kinds[0] is Kind.IS and clause.opener is Kind.SO:
            if plain and not negated and tokens[0].text == "is":  # "B5, which is safe"
                return _SAFE
        elif token.kind is Kind.MINE and plain and undecided and Kind.MIGHT not in kinds:
            if not negated and (Kind.A in kinds or len(tokens) == 1):
                return _FLAG
        elif token.kind in (Kind.BAD, Kind.AVOID) and plain and undecided and clause.opener is None:
            if len(tokens) <= 3 and token.text in ("trap", "avoid", "suicide", "death"):
                return _AVOIDED
    if undecided and all(token.kind is Kind.NOT for token in tokens) and tokens:
        return _AVOIDED if latest[-1].role is Role.MOVE else None
    return None


class _ClauseReader:
    def __init__(self, clause: Clause, topic: set[str]) -> None:
        self._clause = clause
        self._tokens = clause.tokens
        self._topic = topic
        self._taken = 0  # tokens before this index already belong to an earlier list
        self._previous: _Verdict | None = None
        # "C3 🚩 D4 ✅" writes every cue after its cell; "🚩 C3 ✅ D4" before.
        first, last = self._tokens[0].kind, self._tokens[-1].kind
        self._cues_follow = first is Kind.CELL and (
            last in _VERBS or last in (Kind.MINE, Kind.SAFE)
        )

    def verdict(self, at: int) -> _Verdict:
        if len(self._tokens) == 1:
            return Role.MOVE, Force.BARE
        before = self._tokens[max(self._taken, at - _REACH) : at]
        after = self._after(at)
        cue, led = self._lead(before)
        said, used = self._predicate(at, after, led)
        self._taken = at + 1 + used
        verdict = self._weigh(at, before, after, cue, led, said)
        self._previous = verdict
        return verdict

    def claims(self, at: int) -> bool:
        return [token.text for token in self._tokens[at + 1 : at + 3]] == ["is", "mine"]

    def _after(self, at: int) -> list[Token]:
        after = self._tokens[at + 1 : at + 1 + _REACH]
        ends = [place for place, token in enumerate(after) if token.kind is Kind.CELL]
        return after[: ends[0]] if ends else after

    def _weigh(
        self,
        at: int,
        before: list[Token],
        after: list[Token],
        cue: Token | None,
        led: _Verdict | None,
        said: _Verdict | None,
    ) -> _Verdict:
        named = after and after[0].text in v.GIVEAWAYS.get(self._tokens[at].text, ())
        if named or (before and before[-1].text in v.LABELS):
            return _NOT_A_CELL
        soft = cue is None or cue.kind in (Kind.WANT, Kind.PAST, Kind.NEAR, Kind.SAFE)
        if soft and said not in (_FLAG, _SAFE) and self._is_look_alike(at, before, after):
            return _NOT_A_CELL
        if said and any(token.kind is Kind.DOUBT for token in before):
            return _UNCLEAR if said[0] is Role.MOVE else _EVIDENCE
        if (led or _MOVE)[0] is Role.MOVE and any(token.text in v.BYGONE for token in after[:3]):
            return _EVIDENCE
        if led and said:
            if said[0] is not Role.MOVE and soft and cue and cue.kind is not Kind.NEAR:
                return said if cue.kind is not Kind.PAST else _EVIDENCE  # "I bet C3 is a mine"
            if said is _SAFE and cue and cue.kind is Kind.WANT:
                return said
            if led[0] is Role.MOVE and said[0] not in (Role.MOVE, Role.EVIDENCE):
                return said
        return led or said or self._unmarked(at, before, after)

    def _lead(self, before: list[Token]) -> tuple[Token | None, _Verdict | None]:
        """The nearest cue before the cell, and what it makes of the cell."""
        gap = 0  # words of substance between the cue and the cell
        for at in range(len(before) - 1, -1, -1):
            token, earlier, between = before[at], before[:at], before[at + 1 :]
            kind = token.kind
            if kind is Kind.TO and not between and self._previous and not earlier:
                if self._previous[0] is Role.UNFLAG:
                    return token, _FLAG  # "move the flag from C3 to C4"
                changed = any(other.kind is Kind.CHANGE for other in self._tokens[:_REACH])
                return token, _MOVE if changed else self._previous
            if kind is Kind.NUMBER and not gap and token.text in "012345678":
                if between and between[0].kind is Kind.AT and between[0].text != "for":
                    return token, _EVIDENCE
            if kind in _CONTENT:
                gap += 1
            elif kind not in _SMALL and (verdict := self._led_by(token, earlier, between, gap)):
                return token, verdict
        return None, None

    def _led_by(
        self, cue: Token, earlier: list[Token], between: list[Token], gap: int
    ) -> _Verdict | None:
        kind = cue.kind
        kinds = [token.kind for token in earlier]
        negated = Kind.NOT in kinds[-4:]
        if kind is Kind.NOT:
            if gap and cue.text == "no":
                return None  # "no thoughts, just B1": it denies the noun
            # "No D4" may be "no, D4" without its comma.
            return _AVOIDED if gap <= 1 and (cue.text != "no" or earlier) else _UNCLEAR
        if kind is Kind.DOUBT:
            return _UNCLEAR if any(t.kind in (Kind.AT, Kind.IT) for t in between) else None
        if kind is Kind.NEAR:
            if cue.text == "touch" and negated:
                return _AVOIDED
            return _EVIDENCE if gap <= 1 else None
        if kind is Kind.PAST:
            return _EVIDENCE if gap <= 2 else None
        if cue.text == "was" and not between:
            return _EVIDENCE
        if kind is Kind.CHANGE:
            return _MOVE if any(t.kind is Kind.TO for t in between) else _EVIDENCE
        if kind is Kind.MINE:
            headed = any(token.text == ":" for token in between)
            placed = gap == 1 and between[-1].kind is Kind.AT  # "a mine sitting on D2"
            return (
                None
                if gap and not (headed or placed)
                else self._located_mine(cue, earlier, between)
            )
        if kind is Kind.SAFE:
            return None if gap > 1 else _AVOIDED if negated else _SAFE
        if kind is Kind.BAD:
            return _AVOIDED if not gap and not negated and between else None
        if kind not in _VERBS:
            return None
        role = _VERBS[kind]
        if role is Role.MOVE:
            if negated:
                return _AVOIDED
            if Kind.PAST in kinds[-3:] or any(t.text in ("was", "were") for t in earlier[-2:]):
                return _EVIDENCE
            if earlier and earlier[-1].text in v.PRAISE and cue.text in v.PRAISED and between:
                return _EVIDENCE  # "great call on A4"
            if earlier and earlier[-1].text in ("your", "their", "his", "her"):
                return _EVIDENCE
            if Kind.AVOID in kinds[-1:]:
                return _AVOIDED
            if kind is Kind.WANT and any(t.kind in _MARKS for t in earlier[-2:]):
                return None
            if any(token.text in v.OTHER_PEOPLE for token in earlier[-3:]):
                return Role.MOVE, Force.MENTIONED
            return _MOVE if gap <= (2 if kind is Kind.OPEN else 0) else None
        if role is Role.AVOIDED:
            if gap > (0 if cue.text in v.COMPARERS else 2):
                return None
            return _EVIDENCE if negated else _AVOIDED
        if role is Role.CANCEL and gap > 1:
            return None
        if role is Role.CANCEL and between and between[0].text == "the" and cue.text != "cancel":
            return _FEARED  # "never mind the crowd on D8"
        spoken_of = kind in TAKEN_OFF and Kind.THE in kinds[-2:] and Kind.FILLER not in kinds[-3:]
        if spoken_of and cue.text.isalpha() and not any(t.text == ":" for t in between):
            if not any(token.kind is Kind.IS or token.text in ("goes", "go") for token in between):
                return _EVIDENCE  # "the flag on H3"
        landmark = Kind.NEAR in kinds[-2:] and not cue.text.endswith("ing")
        if negated or Kind.PAST in kinds[-2:] or landmark:
            return _EVIDENCE
        return role, Force.ORDERED

    def _located_mine(
        self, mine: Token, earlier: list[Token], between: list[Token]
    ) -> _Verdict | None:
        """ "Mine at C3", "the bomb is C3", "no mine on C4"; but not "a friend of mine"."""
        kinds = [token.kind for token in earlier]
        if mine.text == "mine" and earlier:
            if earlier[-1].text in v.BEFORE_POSSESSIVE or Kind.CHANGE in kinds[-1:]:
                return None
        if between and between[0].text in ("for", "of") and between[-1].text != ":":
            return _EVIDENCE  # "the mine for D2" is beside D2
        if Kind.NOT in kinds[-4:]:
            return _SAFE
        if Kind.MIGHT in kinds or any(token.kind is Kind.MIGHT for token in between):
            return _AVOIDED
        described = any(t.kind is Kind.SHOWS and t.text not in v.IMPLIES for t in earlier[-3:])
        if Kind.PAST in kinds or kinds[-2:] == [Kind.NEAR, Kind.THE] or described:
            return _EVIDENCE
        return _FLAG

    def _predicate(
        self, at: int, after: list[Token], led: _Verdict | None
    ) -> tuple[_Verdict | None, int]:
        """What the words after the cell say of it, and how many of them that takes."""
        more_cells = at + 1 + len(after) in self._clause.lists
        linked = negated = doubted = False
        gap = 0
        for used, token in enumerate(after, 1):
            kind = token.kind
            # A bare cue between two cells is the next one's, unless cues follow in this clause.
            rest = after[used:]
            leads_next = more_cells and all(t.kind in _SMALL for t in rest)
            ours = linked or not leads_next or (not led and (self._cues_follow or token.glued))
            if kind is Kind.IS or token.text == ":":
                linked = True
            elif kind is Kind.NOT:
                if not linked and token.text in ("no", "not") and not rest and not more_cells:
                    return _AVOIDED, used
                negated = True
                linked |= token.text in ("isnt", "arent", "aint", "≠")
            elif kind is Kind.MIGHT:
                doubted = True
            elif kind is Kind.MINE and (ours or not (led or rest)) and gap <= 2:
                return (_SAFE if negated else _FEARED if doubted else _FLAG), used
            elif kind is Kind.SAFE and (ours or not led) and gap <= 2:
                return (_AVOIDED if negated else _SAFE), used
            elif kind is Kind.BAD and (linked or not (led and led[0] is Role.MOVE)):
                return (_SAFE if negated else _FEARED), used
            elif kind is Kind.CHOICE and not gap:
                return (_AVOIDED if negated else _MOVE), used
            elif kind is Kind.NUMBER and linked and not gap and len(token.text) < 6:
                return (_FEARED if "/" in token.text else _EVIDENCE), used
            elif kind in (Kind.SHOWS, Kind.NEAR, Kind.PAST) and not gap:
                if used > 1 and after[used - 2].text in v.PERSONS:  # "it's A8 we need"
                    return None, 0
                if token.text == "would have":
                    return _EVIDENCE, 0
                if any(t.kind in _MARKS for t in rest[:3]) and token.text in v.NEEDS:
                    continue
                if token.text == "flagged" and used == 1:
                    return _FLAG, used
                if token.text.rpartition(" ")[2] in v.SUBJECT_VERBS or kind is Kind.SHOWS or linked:
                    return _EVIDENCE, 0
                return None, 0
            elif kind in _VERBS and not gap:
                if not ours or (kind is Kind.WANT and not linked):
                    return None, 0
                if kind is Kind.AVOID and token.text.isalpha() and token.text != "avoid":
                    return None, 0
                if not more_cells and any(
                    t.kind is Kind.CANCEL for t in rest[:2]
                ):  # "I8 vote withdrawn"
                    return (Role.CANCEL, Force.ORDERED), used + 1
                if linked and token.text == "open":
                    return _EVIDENCE, used
                if led and led[0] is not Role.MOVE and not linked and kind is not Kind.UNFLAG:
                    return None, used
                return (_AVOIDED if negated else (_VERBS[kind], Force.ORDERED)), used
            elif kind not in _SMALL:
                gap += 1
                if not linked and gap > 1:
                    break
        return (_FEARED, 0) if negated and linked else (None, 0)

    def _is_look_alike(self, at: int, before: list[Token], after: list[Token]) -> bool:
        token = self._tokens[at]
        worded = any(other.kind in _CONTENT for other in (*before[-3:], *after[:2]))
        if token.shaky and (worded or any(t.kind in (*_CONTENT, Kind.PAST) for t in after)):
            return True
        if before and before[-1].kind in (Kind.THE, Kind.A):  # "the F1 race"; not "the F1 square"
            if not after or after[0].text not in v.CELL_NOUNS:
                return worded or before[-1].kind is Kind.A or any(t.kind in _CONTENT for t in after)
        described = len(before) > 1 and before[-2].kind is Kind.THE and before[-1].kind is Kind.WORD
        if described and after and after[0].kind is Kind.WORD:  # "my new A5 notebook"
            return True
        giveaways = v.GIVEAWAYS.get(token.text)
        wordy = any(other.kind in _CONTENT for other in (*before, *after))
        return wordy and giveaways is not None and not giveaways.isdisjoint(self._topic)

    def _unmarked(self, at: int, before: list[Token], after: list[Token]) -> _Verdict:
        substance = sum(token.kind not in _SMALL for token in (*before, *after))
        if after and after[0].text in v.APPRAISED:
            return _NOT_A_CELL
        if not substance:
            if self._previous and self._previous[0] not in (Role.MOVE, Role.UNCLEAR) and before:
                return self._previous if self._previous[0] is not Role.EVIDENCE else _EVIDENCE
            return Role.MOVE, Force.BARE
        if any(token.kind in (*_MARKS, Kind.MINE) for token in (*before[-3:], *after[:4])):
            if not any(token.text == "mine" for token in before):
                return _UNCLEAR
        said = [token for token in after if token.kind is not Kind.FILLER]
        if said and said[0].kind in (Kind.IS, Kind.WORD):  # the cell is what is being described
            cites = len(self._clause.lists) > 1 or any(t.kind is Kind.NUMBER for t in said)
            if cites and not any(token.kind in _CONTENT for token in before):
                return _EVIDENCE
            if [token.kind for token in said[:2]] == [Kind.IS, Kind.A]:
                return _UNCLEAR
        located = [t.kind for t in before if t.kind is not Kind.FILLER][-1:] == [Kind.AT]
        if located and sum(token.kind in _CONTENT for token in before) > 2:
            return _UNCLEAR  # "an error at work in cell C7"
        at_edge = all(t.kind in _SMALL for t in before) or all(t.kind in _SMALL for t in after)
        # "Listening to U2 on the way": the object of some other verb, in mid-sentence.
        governed = len(before) > 1 and before[-2].kind is Kind.WORD and before[-1].kind is Kind.TO
        if (
            (governed and not at_edge)
            or substance > _MOST_WORDS_AROUND + at_edge
            or any(t.kind is Kind.PAST for t in before)
            or (bool(before) and before[0].text in ("everyone", "everyones", "everybody"))
        ):
            return _UNCLEAR
        return Role.MOVE, Force.MENTIONED
