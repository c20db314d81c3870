"""Decide the words of a clause whose kind depends on their neighbours."""

from __future__ import annotations

from itertools import pairwise

from grammar import vocabulary as v
from grammar.tokens import Token
from grammar.vocabulary import Kind

TAKEN_OFF = {Kind.FLAG: Kind.UNFLAG, Kind.CHECK: Kind.UNCHECK}
_DETERMINERS = (Kind.THE, Kind.A, Kind.IT, Kind.NUMBER)
_WITHDRAWALS = v.REMOVERS | v.REMOVERS_BEFORE_THE
# Only these are looked at: a word that gains a rule below belongs here too.
_AMBIGUOUS = {
    "clear",
    "back",
    "from",
    "off",
    "like",
    "em",
    "mark",
    "marking",
    *v.ALSO_IS,
    *v.CERTAIN,
    *v.UNDERNEATH,
    *v.PLACERS,
}
_AMBIGUOUS |= _WITHDRAWALS
_AMBIGUOUS_KINDS = (Kind.OPEN, Kind.WANT, Kind.IT, Kind.PAST)


def settle_senses(tokens: list[Token]) -> None:
    for at, token in enumerate(tokens):
        if token.text not in _AMBIGUOUS and token.kind not in _AMBIGUOUS_KINDS:
            continue
        following = tokens[at + 1] if at + 1 < len(tokens) else None
        before_cell = following is not None and following.kind is Kind.CELL
        earlier = tokens[max(at - 4, 0) : at]
        if token.text in v.ALSO_IS and not before_cell:
            token.kind = Kind.IS
        elif (
            token.text == "clear" and before_cell and not (earlier and earlier[-1].kind is Kind.IS)
        ):
            token.kind = Kind.OPEN
        elif token.text == "back" and any(t.text in ("take", "taking") for t in earlier):
            next(t for t in earlier if t.text in ("take", "taking")).kind = Kind.CANCEL
            token.kind = Kind.FILLER
        elif token.text in ("mine is", "mine goes to") and any(
            t.kind in _DETERMINERS or t.text in ("its", *v.WHICH_MINE) for t in earlier[-2:]
        ):
            token.kind = Kind.MINE  # "the last mine is A1", against "mine is A1"
            for which in (t for t in earlier if t.text in v.WHICH_MINE):
                which.kind = Kind.FILLER
        elif token.text in v.CERTAIN:
            denial = next((t for t in reversed(earlier) if t.kind is not Kind.FILLER), token)
            if denial.text == "not":  # "not 100% sure"
                denial.kind, token.kind = Kind.DOUBT, Kind.FILLER
        elif token.text == "open" and earlier and earlier[-1].kind is Kind.IS and not before_cell:
            token.kind = Kind.SHOWS  # "that's open already"
        elif token.text == "→" and following and following.kind in (Kind.MINE, Kind.FLAG):
            token.kind = Kind.IS
        elif token.text in ("from", "off") and names_a_vote(earlier[-1:]):
            token.kind = Kind.AT  # "take my vote off D4"
            for taker in (t for t in earlier if t.text in ("take", "taking")):
                taker.kind, earlier[-1].kind = Kind.CANCEL, Kind.FILLER
        elif token.text == "like" and earlier and earlier[-1].kind is not Kind.FILLER:
            token.kind = Kind.NEAR if before_cell else Kind.FILLER  # a simile, not "I like D4"
        elif token.text in v.UNDERNEATH and any(
            t.kind in (Kind.MINE, Kind.FLAG) for t in earlier[-2:]
        ):
            token.kind = Kind.AT
        elif token.text == "em" and not before_cell:
            token.kind, token.text = Kind.IT, "them"  # before a cell it is Portuguese for "at"
        elif token.kind is Kind.IT and following and following.kind in TAKEN_OFF:
            token.kind = Kind.THE  # "that flag"
        elif token.text in v.PARTICIPLES and any(
            t.text in v.WISHES or (t.kind is Kind.IS and t.text.endswith("be"))
            for t in earlier[-2:]
        ):
            token.kind = v.PARTICIPLES[token.text]
        elif token.text in _WITHDRAWALS and names_a_vote(tokens[at : at + 5]):
            token.kind = Kind.CANCEL
        elif token.kind is Kind.PAST and any(t.kind is Kind.CANCEL for t in earlier[-2:]):
            token.kind = Kind.FILLER  # "forget I said D3"
        elif token.text in v.PLACERS and any(t.kind in TAKEN_OFF for t in tokens[at : at + 4]):
            token.kind = Kind.FILLER
        elif token.text in ("mark", "marking") and any(
            t.kind in (Kind.CHECK, Kind.SAFE, Kind.MIGHT) or t.text in ("unsure", "uncertain")
            for t in tokens[at + 1 : at + 7]
        ):
            token.kind = Kind.CHECK
        elif token.kind in (Kind.OPEN, Kind.WANT) and earlier and _is_noun(token, earlier):
            token.kind = Kind.FILLER
    for at, token in enumerate(tokens):
        if token.kind in TAKEN_OFF:
            _take_off(token, tokens[max(at - 4, 0) : at], tokens[at + 1 : at + 8])


def names_a_vote(tokens: list[Token]) -> bool:
    return any(token.text.rpartition(" ")[2] in ("vote", "move", "pick") for token in tokens)


def _is_noun(verb: Token, earlier: list[Token]) -> bool:
    """As in "cancel my vote for D4", where the vote is what is cancelled."""
    governed = any(t.kind in (Kind.CANCEL, Kind.CHANGE) for t in earlier)
    return governed and (verb.text.startswith("my ") or names_a_vote([verb]))


def _take_off(mark: Token, before: list[Token], after: list[Token]) -> None:
    """Turn the flag of "remove the flag", "flag off" and their like into an unflag."""
    definite = any(token.kind is Kind.THE for token in before)
    removers = [
        token
        for token in before
        if token.kind is Kind.CANCEL
        or token.text in v.REMOVERS
        or (definite and (token.text in v.REMOVERS_BEFORE_THE or token.text in ("move", "moving")))
    ]
    if removers and not definite and before[-1].kind is Kind.CELL and after:
        return  # "cancel D4 flag D5"
    taken = any(token.text in ("take", "taking") for token in before)
    removers += [
        token
        for previous, token in pairwise((*before, mark, *after))
        if (token.text == "off" and previous.kind is not Kind.WORD)  # not "finishes off"
        or (taken and token.text in ("down", "out", "away from", "away"))
    ]
    if removers:
        mark.kind = TAKEN_OFF[mark.kind]
        for token in (*removers, *(t for t in after if t.text == "from")):
            token.kind = Kind.FILLER
        for token in before:
            if token.kind in (Kind.WANT, Kind.CHANGE):
                token.kind = Kind.FILLER
