"""Replies that speak to the bot and not of the board: commands, in a word or in a sentence."""

from __future__ import annotations

import re
from enum import StrEnum
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from grammar import contact
from grammar import request_words as w
from grammar.lexer import Lexeme, lex, unstretched
from grammar.tokens import tokenise
from grammar.vocabulary import Kind


class Command(StrEnum):
    HELP = "help"
    STATS = "stats"
    STOP = "stop"
    START = "start"
    NO_TAGS = "no tags"
    TAG_ME = "tag me"


class Request(NamedTuple):
    command: Command | None = None  # the reply is nothing but this
    opts_out: bool = False
    opts_in: bool = False


def _slips(word: str) -> set[str]:
    """Two letters swapped, or one doubled; in a long word, also one lost."""
    slips = set()
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        slips |= {head + tail[:1] + letter + tail[1:], head + letter * 2 + tail}
        slips |= {head + tail} if len(word) > 6 else set()
    return slips


_KNOWN = {word for phrase in w.COMMANDS for word in phrase.split()} | contact.WORDS | {"again"}
_TYPOS = {
    slip: word
    for word in sorted(_KNOWN)
    if len(word) > 6 or word in (*Command, "rules", "score", "again", "tag", "reply")
    for slip in _slips(word) - _KNOWN - w.NOT_TYPOS
}
# Every request has one of these words, or "me" with a word for a list, and few moves do.
_TELLTALES = {"how", "opt", "away", *w.RULES, *w.SCORES, *w.TABLES, *contact.WORDS, *_TYPOS}
_TELLTALES |= {phrase for phrase in w.COMMANDS if " " not in phrase}
_LETTERS = re.compile("[a-z]+|@")
_NO_REQUEST = Request()


def _may_be_request(text: str) -> bool:
    """A quick test that every request passes."""
    plain = text.lower().replace("'", "")
    words = set(_LETTERS.findall(unstretched(plain)))
    if not _TELLTALES.isdisjoint(words):
        return True
    return not (w.ME.isdisjoint(words) or contact.LISTING.isdisjoint(words))


def request_in(text: str) -> Request:
    """Of normalised text."""
    if not _may_be_request(text):
        return _NO_REQUEST
    lexemes = lex(text)
    clauses = _clauses(lexemes)
    words = [word for clause in clauses for word in clause]
    if name := w.COMMANDS.get(" ".join([word for word in words if word not in w.PLEASANTRIES])):
        return Request(Command(name), name == Command.STOP, name == Command.START)
    wanted = contact.wish(clauses)
    if wanted is False:  # it gets no answer, which is what it asks for
        return Request(opts_out=True)
    asked = Command.START if wanted else next(filter(None, map(_asked_for, clauses)), None)
    # A command uses its reply up, so a reply that also plays is never one.
    if asked and any(token.kind in (Kind.CELL, Kind.CANCEL) for token in tokenise(lexemes)):
        asked = None
    return Request(asked, opts_in=bool(wanted))


def _clauses(lexemes: list[Lexeme]) -> list[list[str]]:
    clauses: list[list[str]] = [[]]
    for text, _, glued in lexemes:
        clause = clauses[-1]
        if glued and clause[-1:] == ["@"] and f"@{text}" in contact.WORDS:
            clause[-1] += text
        elif (text[0].isalnum() or text == "@") and text not in w.CLAUSE_STARTERS:
            text = unstretched(text)
            clause.append(_TYPOS.get(text, text))
        elif text not in "'\"-/&*":
            clauses.append([])
    runs = groupby(filter(None, clauses), lambda clause: len(clause) == 1)
    # A run of single words is one clause: "STOP. TAGGING. ME."
    return [one for single, run in runs for one in ([[*chain(*run)]] if single else run)]


def _asked_for(clause: list[str]) -> Command | None:
    if not w.OTHERS.isdisjoint(clause):
        return None
    if ("am", "i") in pairwise(clause) and not w.TABLES.isdisjoint(clause):
        return Command.STATS
    for at, word in enumerate(clause):
        before, after = clause[max(at - 6, 0) : at], clause[at + 1 : at + 6]
        denied = not w.DENIALS.isdisjoint(before)
        asking = not w.ASKING.isdisjoint(before) and not denied
        if word in w.SCORES:
            counting = before[-2:] in (["how", "many"], ["how", "much"]) and "i" in after
            if counting or (asking and "my" in before[-3:]):
                return Command.STATS
        elif word == "how" and not w.HOW_TO.isdisjoint(after[1:5]):
            if after[0] in ("to", "2", "do", "does", "can", "is", "this", "the", "it"):
                if denied or w.TOO_LATE_TO_ASK.isdisjoint(before[-1:]):
                    return Command.HELP
        elif (word in w.RULES and asking) or (word == "help" and before[-1:] == ["need"]):
            return None if denied else Command.HELP
    return None
