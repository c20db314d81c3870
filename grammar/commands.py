"""Replies that speak to the bot and not of the board: commands, and "don't tag me"."""

from __future__ import annotations

import re
from enum import StrEnum
from typing import NamedTuple

from grammar import vocabulary as v
from grammar.lexer import Lexeme

_LONGEST_COMMAND = 8  # words, with the courtesies around it


# Every command and opt-out has one of these words, and few moves do.
_TELLTALES = {phrase.split()[-1] for phrase in v.COMMANDS} | v.TAGGING
_TELLTALE = re.compile(rf"@|\b(?:{'|'.join(sorted(_TELLTALES))})\b")


class Command(StrEnum):
    HELP = "help"
    STATS = "stats"
    STOP = "stop"
    START = "start"


class Request(NamedTuple):
    command: Command | None  # the reply is nothing but this
    opts_out: bool


_NO_REQUEST = Request(None, opts_out=False)


def may_be_request(text: str) -> bool:
    return not text.isascii() or _TELLTALE.search(text.lower()) is not None


def request_in(lexemes: list[Lexeme]) -> Request:
    words = [text for text, _, _ in lexemes if text[0].isalnum() or text == "@"]
    if _TELLTALES.isdisjoint(words):
        return _NO_REQUEST
    if len(words) <= _LONGEST_COMMAND:
        if name := v.COMMANDS.get(" ".join([w for w in words if w not in v.COURTESIES])):
            return Request(Command(name), name == Command.STOP)
    return Request(None, _opts_out(words))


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
