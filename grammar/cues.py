"""Give each cell of one clause a role, from the words on either side of it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from grammar import vocabulary as v
from grammar.clauses import Clause
from grammar.roles import (
    AVOIDED,
    CONTENT,
    EVIDENCE,
    FEARED,
    FLAG,
    MARKS,
    MOVE,
    NOT_A_CELL,
    REACH,
    SAFE,
    SMALL,
    UNCLEAR,
    VERBS,
    Force,
    Role,
    Verdict,
)
from grammar.senses import TAKEN_OFF
from grammar.tokens import Token
from grammar.vocabulary import Kind

_MOST_WORDS_AROUND = 5  # with more, a cell that nothing marks as a move is only being talked of
_MOST_AROUND_A_CODE = 1  # the same for a cell like R2, in unknown words of the whole reply


class Topic:
    """The whole reply, which most clauses are read without."""

    def __init__(self, clauses: list[Clause]) -> None:
        self._clauses = clauses

    @cached_property
    def words(self) -> set[str]:
        return {token.text for clause in self._clauses for token in clause.tokens}

    @cached_property
    def strange(self) -> int:
        return sum(token.kind is Kind.WORD for clause in self._clauses for token in clause.tokens)


class ClauseReader:
    def __init__(self, clause: Clause, topic: Topic) -> None:
        self._clause = clause
        self._tokens = clause.tokens
        self._topic = topic
        self._taken = 0  # tokens before this index already belong to an earlier list
        self._previous: Verdict | None = None
        # "C3 🚩 D4 ✅" writes every cue after its cell; "🚩 C3 ✅ D4" before.
        first, last = self._tokens[0].kind, self._tokens[-1].kind
        self._cues_follow = first is Kind.CELL and (last in VERBS or last in (Kind.MINE, Kind.SAFE))

    def verdict(self, at: int) -> Verdict:
        if len(self._tokens) == 1:
            return Role.MOVE, Force.BARE
        before = self._tokens[max(self._taken, at - REACH) : at]
        after = self._after(at)
        cue, led = self._lead(before)
        said, used = self._predicate(at, after, led)
        self._taken = at + 1 + used
        verdict = self._weigh(at, before, after, cue, led, said)
        self._previous = verdict
        return verdict

    def claims(self, at: int) -> bool:
        tokens = self._tokens
        return (
            at + 2 < len(tokens) and tokens[at + 1].text == "is" and tokens[at + 2].text == "mine"
        )

    def _after(self, at: int) -> list[Token]:
        after = self._tokens[at + 1 : at + 1 + REACH]
        ends = [place for place, token in enumerate(after) if token.kind is Kind.CELL]
        return after[: ends[0]] if ends else after

    def _weigh(
        self,
        at: int,
        before: list[Token],
        after: list[Token],
        cue: Token | None,
        led: Verdict | None,
        said: Verdict | None,
    ) -> Verdict:
        named = after and after[0].text in v.GIVEAWAYS.get(self._tokens[at].text, ())
        if named or (before and before[-1].text in v.LABELS):
            return NOT_A_CELL
        soft = cue is None or cue.kind in (Kind.WANT, Kind.PAST, Kind.NEAR, Kind.SAFE)
        if self._tokens[at].shaky and soft:
            if self._tokens[at].text not in v.SLANG:
                if after and after[0].kind is Kind.WORD:  # "24h without a mine"
                    return NOT_A_CELL
            elif not led and said not in (FLAG, SAFE):
                if before or any(token.kind is not Kind.FILLER for token in after):
                    return UNCLEAR
        if soft and said not in (FLAG, SAFE) and self._is_look_alike(at, before, after):
            return NOT_A_CELL
        if said and any(token.kind is Kind.DOUBT for token in before):
            return UNCLEAR if said[0] is Role.MOVE else EVIDENCE
        if soft and _is_reported(before):
            return UNCLEAR if (said or MOVE)[0] is Role.MOVE else EVIDENCE
        if led is MOVE and cue and not said and _is_subject(cue, before, after):
            return UNCLEAR
        if (led or MOVE)[0] is Role.MOVE and any(token.text in v.BYGONE for token in after[:3]):
            return EVIDENCE
        if led and said:
            if said[0] is not Role.MOVE and soft and cue and cue.kind is not Kind.NEAR:
                return said if cue.kind is not Kind.PAST else EVIDENCE  # "I bet C3 is a mine"
            if said is SAFE and cue and cue.kind is Kind.WANT:
                return said
            if cue and cue.text == "can see" and any(t.text in v.PERSONS for t in before):
                return said
            if led[0] is Role.MOVE and said[0] not in (Role.MOVE, Role.EVIDENCE):
                return said
        return led or said or self._unmarked(at, before, after)

    def _lead(self, before: list[Token]) -> tuple[Token | None, Verdict | None]:
        """The nearest cue before the cell, and what it makes of the cell."""
        gap = 0  # words of substance between the cue and the cell
        for at in range(len(before) - 1, -1, -1):
            token, earlier, between = before[at], before[:at], before[at + 1 :]
            kind = token.kind
            if kind is Kind.TO and not between and self._previous and not earlier:
                if self._previous[0] is Role.UNFLAG:
                    return token, FLAG  # "move the flag from C3 to C4"
                if self._previous[0] is Role.UNCHECK:
                    return token, (Role.CHECK, Force.ORDERED)
                changed = any(other.kind is Kind.CHANGE for other in self._tokens[:REACH])
                return token, MOVE if changed else self._previous
            if token.text in v.CLUES and not gap:
                if between and between[0].kind is Kind.AT and between[0].text != "for":
                    return token, EVIDENCE
            if kind in CONTENT:
                gap += 1
            elif kind not in SMALL and (verdict := self._led_by(token, earlier, between, gap)):
                return token, verdict
        return None, None

    def _led_by(
        self, cue: Token, earlier: list[Token], between: list[Token], gap: int
    ) -> Verdict | None:
        kind = cue.kind
        kinds = [token.kind for token in earlier]
        negated = Kind.NOT in kinds[-4:]
        if kind is Kind.NOT:
            if gap and cue.text == "no":
                return None  # "no thoughts, just B1": it denies the noun
            # "No D4" may be "no, D4" without its comma.
            return AVOIDED if gap <= 1 and (cue.text != "no" or earlier) else UNCLEAR
        if kind is Kind.DOUBT:
            of_the_cell = any(t.kind in (Kind.AT, Kind.IT) for t in between)
            return UNCLEAR if of_the_cell or cue.text in ("cant prove", "doubt") else None
        if kind is Kind.NEAR:
            if cue.text == "touch" and negated:
                return AVOIDED
            return EVIDENCE if gap <= 1 and not any(t.text == "its" for t in between) else None
        if kind is Kind.PAST:
            if (
                cue.text in v.CHOSE
                and not between
                and "my" in self._topic.words
                and _by_proxy(earlier)
            ):
                return SAFE
            return EVIDENCE if gap <= 2 else None
        if cue.text == "was" and not between:
            return EVIDENCE
        if kind is Kind.CHANGE:
            return MOVE if any(t.kind is Kind.TO for t in between) else EVIDENCE
        if kind is Kind.MINE:
            headed = any(token.text == ":" for token in between)
            placed = gap == 1 and between[-1].kind is Kind.AT  # "a mine sitting on D2"
            return (
                None
                if gap and not (headed or placed)
                else self._located_mine(cue, earlier, between)
            )
        if kind is Kind.SAFE:
            return None if gap > 1 else AVOIDED if negated else SAFE
        if kind is Kind.BAD:
            return AVOIDED if not gap and not negated and between else None
        if kind not in VERBS:
            return None
        role = VERBS[kind]
        if role is Role.MOVE:
            if negated:
                return AVOIDED
            if Kind.PAST in kinds[-3:] or any(t.text in ("was", "were") for t in earlier[-2:]):
                return EVIDENCE
            if earlier and earlier[-1].text in v.PRAISE and cue.text in v.PRAISED and between:
                return EVIDENCE  # "great call on A4"
            if earlier and earlier[-1].text in ("your", "their", "his", "her"):
                return EVIDENCE
            if Kind.AVOID in kinds[-1:] or (Kind.BAD in kinds[-1:] and cue.text == "feeling"):
                return AVOIDED
            if len(earlier) > 1 and earlier[-1].kind is Kind.TO:  # "it would be mad to open D4"
                if earlier[-2].kind is Kind.BAD or earlier[-2].text in v.RASH:
                    return FEARED
            if kind is Kind.WANT and any(t.kind in MARKS for t in earlier[-2:]):
                return None
            if any(token.text in v.OTHER_PEOPLE for token in earlier[-3:]):
                return Role.MOVE, Force.MENTIONED
            if cue.text == "bet" and between and between[0].text == "on":
                return UNCLEAR  # the bot's own word for a flag
            if kind is Kind.WANT:
                return None if gap else MOVE
            return MOVE if gap <= 2 or between[-1].text == ":" else None
        if role is Role.AVOIDED:
            if gap > (0 if cue.text in v.COMPARERS else 2):
                return None
            return EVIDENCE if negated else AVOIDED
        if role is Role.CANCEL and gap > 1:
            return None
        if role is Role.CANCEL and between and between[0].text == "the" and cue.text != "cancel":
            return FEARED  # "never mind the crowd on D8"
        spoken_of = kind in TAKEN_OFF and Kind.THE in kinds[-2:] and Kind.FILLER not in kinds[-3:]
        if spoken_of and cue.text.isalpha() and not any(t.text == ":" for t in between):
            if not any(token.kind is Kind.IS or token.text in ("goes", "go") for token in between):
                return EVIDENCE  # "the flag on H3"
        landmark = Kind.NEAR in kinds[-2:] and not cue.text.endswith("ing")
        if negated or Kind.PAST in kinds[-2:] or landmark:
            return EVIDENCE
        return role, Force.ORDERED

    def _located_mine(
        self, mine: Token, earlier: list[Token], between: list[Token]
    ) -> Verdict | None:
        """ "Mine at C3", "the bomb is C3", "no mine on C4"; but not "a friend of mine"."""
        kinds = [token.kind for token in earlier]
        if mine.text == "mine" and earlier:
            if earlier[-1].text in v.BEFORE_POSSESSIVE or kinds[-1] in (Kind.CHANGE, Kind.OPEN):
                return None
        if between and between[0].text in ("for", "of") and between[-1].text != ":":
            return EVIDENCE  # "the mine for D2" is beside D2
        if Kind.NOT in kinds[-4:]:
            return SAFE
        if Kind.MIGHT in kinds or any(token.kind is Kind.MIGHT for token in between):
            return AVOIDED
        described = any(t.kind is Kind.SHOWS and t.text not in v.IMPLIES for t in earlier[-3:])
        if Kind.PAST in kinds or kinds[-2:] == [Kind.NEAR, Kind.THE] or described:
            return EVIDENCE
        return FLAG

    def _predicate(
        self, at: int, after: list[Token], led: Verdict | None
    ) -> tuple[Verdict | None, int]:
        """What the words after the cell say of it, and how many of them that takes."""
        more_cells = at + 1 + len(after) in self._clause.lists
        if not more_cells and (verdict := _names_the_choice(after)):
            return verdict, len(after)
        linked = negated = doubted = False
        gap = 0
        for used, token in enumerate(after, 1):
            gamble = linked and token.text in v.GAMBLES and after[used - 2].text in ("a", "has a")
            kind = Kind.BAD if gamble else token.kind
            # A bare cue between two cells is the next one's, unless cues follow in this clause.
            rest = after[used:]
            leads_next = more_cells and all(t.kind in SMALL for t in rest)
            ours = linked or not leads_next or (not led and (self._cues_follow or token.glued))
            if kind is Kind.IS or token.text == ":":
                linked = True
            elif kind is Kind.NOT:
                if not linked and token.text in ("no", "not") and not rest and not more_cells:
                    return AVOIDED, used
                negated = True
                linked |= token.text in ("isnt", "arent", "aint", "≠")
            elif kind is Kind.MIGHT:
                doubted = True
            elif kind is Kind.MINE and used > 1 and after[used - 2].text == "its":
                return EVIDENCE, used  # "C6 has both its bombs"
            elif kind is Kind.MINE and (ours or not (led or rest)) and gap <= 2:
                return (SAFE if negated else FEARED if doubted else FLAG), used
            elif kind is Kind.SAFE and (ours or not led) and gap <= 2:
                return (AVOIDED if negated else SAFE), used
            elif kind is Kind.BAD and (linked or not (led and led[0] is Role.MOVE)):
                return (SAFE if negated else FEARED), used
            elif kind is Kind.CHOICE and not gap:
                return (AVOIDED if negated else MOVE), used
            elif kind is Kind.NUMBER and linked and not gap and len(token.text) < 6:
                return (FEARED if "/" in token.text else EVIDENCE), used
            elif kind in (Kind.SHOWS, Kind.NEAR, Kind.PAST) and not gap:
                if used > 1 and after[used - 2].text in v.PERSONS:  # "it's A8 we need"
                    return None, 0
                if token.text == "would have":
                    return EVIDENCE, 0
                if any(t.kind in MARKS for t in rest[:3]) and token.text in v.NEEDS:
                    continue
                if token.text == "flagged" and used == 1:
                    given = at > 0 and self._tokens[at - 1].text == "with"
                    return (EVIDENCE if given else FLAG), used
                if token.text.rpartition(" ")[2] in v.SUBJECT_VERBS or kind is Kind.SHOWS or linked:
                    return EVIDENCE, 0
                return None, 0
            elif kind in VERBS and not gap:
                if kind in TAKEN_OFF and not (linked or led) and _is_then_judged(rest):
                    return EVIDENCE, used
                if not ours or (kind is Kind.WANT and not linked):
                    return None, 0
                if kind is Kind.AVOID and token.text.isalpha() and token.text != "avoid":
                    return None, 0
                if not more_cells and any(
                    t.kind is Kind.CANCEL for t in rest[:2]
                ):  # "I8 vote withdrawn"
                    return (Role.CANCEL, Force.ORDERED), used + 1
                if negated and led and kind in MARKS:  # "vote D4 nobody flag it"
                    return None, used
                if linked and token.text == "open":
                    return EVIDENCE, used
                if kind is Kind.OPEN and token.text.endswith("ing") and not (led or linked):
                    if rest and rest[0].kind in CONTENT:  # "E5 opening half the board"
                        return EVIDENCE, used
                if led and led[0] is not Role.MOVE and not linked and kind is not Kind.UNFLAG:
                    return None, used
                return (AVOIDED if negated else (VERBS[kind], Force.ORDERED)), used
            elif kind not in SMALL:
                gap += 1
                if not linked and gap > 1:
                    break
        return (FEARED, 0) if negated and linked else (None, 0)

    def _is_look_alike(self, at: int, before: list[Token], after: list[Token]) -> bool:
        token = self._tokens[at]
        worded = any(other.kind in CONTENT for other in (*before[-3:], *after[:2]))
        if token.shaky and (worded or any(t.kind in (*CONTENT, Kind.PAST) for t in after)):
            return True
        if before and before[-1].kind in (Kind.THE, Kind.A):  # "the F1 race"; not "the F1 square"
            if not after or after[0].text not in v.CELL_NOUNS:
                return worded or before[-1].kind is Kind.A or any(t.kind in CONTENT for t in after)
        described = len(before) > 1 and before[-2].kind is Kind.THE and before[-1].kind is Kind.WORD
        if described and after and after[0].kind is Kind.WORD:  # "my new A5 notebook"
            return True
        giveaways = v.GIVEAWAYS.get(token.text, v.OTHER_GRIDS)
        wordy = any(other.kind in CONTENT for other in (*before, *after))
        return wordy and not giveaways.isdisjoint(self._topic.words)

    def _unmarked(self, at: int, before: list[Token], after: list[Token]) -> Verdict:
        substance = sum(token.kind not in SMALL for token in (*before, *after))
        if after and after[0].text in v.APPRAISED:
            return NOT_A_CELL
        about_it = takewhile(lambda token: token.text not in v.PERSONS, after)
        if _has_misgivings(before) or _has_misgivings(about_it):
            return UNCLEAR
        leads_next = at + 1 + len(after) in self._clause.lists
        if leads_next and not before and len(after) == 1 and after[0].text in v.COMMAND_WORDS:
            if after[0].kind in MARKS:  # "A4 flag B4"
                return Role.MOVE, Force.CALLED_SAFE
        if not substance:
            texts = [token.text for token in before]
            sorry = self._clause.opening in v.APOLOGIES and texts in (["on"], ["for"])
            if sorry or texts in (["about"], ["thanks", "for"]):
                return EVIDENCE  # "sorry about D7"
            if self._previous and self._previous[0] not in (Role.MOVE, Role.UNCLEAR) and before:
                return self._previous
            return Role.MOVE, Force.BARE
        if any(token.kind in (*MARKS, Kind.MINE) for token in (*before[-3:], *after[:4])):
            if not any(token.text == "mine" for token in before):
                return UNCLEAR
        if self._tokens[at].text in v.CODES and self._topic.strange > _MOST_AROUND_A_CODE:
            return UNCLEAR
        said = [token for token in after if token.kind is not Kind.FILLER]
        if said and said[0].kind in (Kind.IS, Kind.WORD):  # the cell is what is being described
            cites = len(self._clause.lists) > 1 or any(t.kind is Kind.NUMBER for t in said)
            if cites and not any(token.kind in CONTENT for token in before):
                return EVIDENCE
            if [token.kind for token in said[:2]] == [Kind.IS, Kind.A]:
                return UNCLEAR
        located = [t.kind for t in before if t.kind is not Kind.FILLER][-1:] == [Kind.AT]
        if located and sum(token.kind in CONTENT for token in before) > 2:
            return UNCLEAR  # "an error at work in cell C7"
        at_edge = all(t.kind in SMALL for t in before) or all(t.kind in SMALL for t in after)
        # "Listening to U2 on the way": the object of some other verb, in mid-sentence.
        governed = len(before) > 1 and before[-2].kind is Kind.WORD and before[-1].kind is Kind.TO
        if (
            (governed and not at_edge)
            or substance > _MOST_WORDS_AROUND + at_edge
            or any(t.kind is Kind.PAST or t.text == "was" for t in before)
            or (bool(before) and before[0].text in ("everyone", "everyones", "everybody"))
        ):
            return UNCLEAR
        return Role.MOVE, Force.MENTIONED


def _has_misgivings(tokens: Iterable[Token]) -> bool:
    for token in tokens:
        if token.kind is Kind.NOT or token.text == "nothing":  # "B9 can't hurt us"
            return False
        if token.text in v.MISGIVINGS:
            return True
    return False


def _is_then_judged(rest: list[Token]) -> bool:
    """After a mark, as in "A4 flag is wrong"."""
    return len(rest) > 1 and (rest[0].kind is Kind.IS or rest[0].text in ("was", "isnt"))


def _by_proxy(subject: list[Token]) -> bool:
    """As in "my daughter chose E8", or "my cat sat on the keys and chose E8"."""
    return not subject or (subject[0].text == "my" and len(subject) <= 3)


def _is_reported(before: list[Token]) -> bool:
    """As in "you keep saying D4 is safe"."""
    return (
        len(before) > 1
        and before[-1].text in v.REPORTING
        and any(token.text in v.REPORTED for token in before[-4:-1])
    )


def _is_subject(verb: Token, before: list[Token], after: list[Token]) -> bool:
    """As in "opening B1 would be reckless", where the opening is only being judged."""
    if verb is not before[0] or not verb.text.endswith("ing"):
        return False
    said = next((token for token in after if token.kind is not Kind.FILLER), None)
    return said is not None and said.kind is Kind.IS and said.text not in ("as", "its", "thats")


def _names_the_choice(after: list[Token]) -> Verdict | None:
    """As in "D4 is the real move", and "D4 is the losing move"."""
    if len(after) < 4 or after[0].kind is not Kind.IS or after[1].kind is not Kind.THE:
        return None
    if after[2].kind is not Kind.WORD or after[3].text not in v.CHOICES:
        return None
    if any(token.kind not in SMALL for token in after[4:]):
        return None
    return FEARED if after[2].text in v.RASH else SAFE
