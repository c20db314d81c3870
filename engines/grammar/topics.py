"""Tell whether a reply asks something, and on which topic. `topics.toml` has the words."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from engines.grammar.lexer import Lexeme, unstretched
from engines.grammar.spelling import named_cell
from engines.grammar.vocabulary import BASE, ENGLISH, entries, typos_of
from engines.position import Cell


class Topic(StrEnum):
    """Of two that score the same, the first is taken."""

    WHY = auto()
    HINT = auto()
    STATS = auto()
    STANDINGS = auto()
    POINTS = auto()
    MARKS = auto()
    NUMBERS = auto()
    VOTING = auto()
    BOARD = auto()
    ABOUT = auto()
    HELP = auto()


class Question(NamedTuple):
    topic: Topic | None
    cell: Cell | None  # the first that it names
    is_all: bool  # the reply does nothing but ask, so a cell in it is no move or mark


class _Clause(NamedTuple):
    words: str
    queried: bool  # it ends in a question mark


_FILE = tomllib.loads(Path(__file__).with_name("topics.toml").read_text("utf-8"))
_WEIGHTS = {"telling": 4, "likely": 2, "possible": 1}
_MOST_WORDS_IN_A_REQUEST = 5  # such as "got any hints", which has no other sign of asking
_CELL = "CELL"
_APOSTROPHE = "'"
_ENDING = re.compile(r"(?:(?<=[a-z]{4})(?:es|ed)|(?<=[a-z]{3})s|(?<=[a-z]{4})e)(?= )")
_TYPOS = typos_of(BASE["request_typos"]) | {"pts": "points"}
_WORDLIKE_SIGNS = "'⚠🚩❓✅"
_CLAUSE_ENDS = frozenset(".!?\n;,")


def _as_words(phrase: str) -> str:
    """With a space on each side of every word, and no apostrophes."""
    return f" {' '.join(phrase.replace(_APOSTROPHE, '').split())} ".replace(" xx ", f" {_CELL} ")


def _stems(words: str) -> str:
    """Without their endings, so that "ring" finds "rings" and "ringed"."""
    return _ENDING.sub("", words)


def _any_of(listed: str) -> str:
    return "|".join(re.escape(_as_words(phrase)[1:]) for phrase in entries(listed))


_ASKING = {name: _any_of(listed) for name, listed in _FILE["asking"].items()}
_LEAD_IN = rf" (?:{_ASKING['lead_in']})*"
_OPEN_QUESTION = re.compile(rf"{_LEAD_IN}(?:{_ASKING['open']})")
_CLOSED_QUESTION = re.compile(rf"{_LEAD_IN}(?:{_ASKING['closed']})")
_NO_QUESTION = re.compile(rf"{_LEAD_IN}(?:{_ASKING['exclaiming']})")
_PROPOSAL = re.compile(rf"{_LEAD_IN}(?:{_ASKING['proposing']})")
_REQUEST = re.compile(rf"{_LEAD_IN}(?:{_ASKING['requesting']})")
_ANYWHERE = re.compile(rf" (?:{_ASKING['anywhere']})")
_IN_A_SHORT_REQUEST = re.compile(rf" (?:{_ASKING['short']})")
_DESCRIPTION = re.compile(rf"{_LEAD_IN}(?:{_ASKING['describing']})")
_OF_THE_GAME = frozenset(_stems(_as_words(" ".join(entries(_FILE["game"]["words"])))).split())
_PADDING = re.compile(rf"(?<= )(?:{_ASKING['lead_in']})")
_NAMES = {_as_words(name): topic for topic in Topic for name in entries(_FILE[topic]["names"])}
# Each clue is some phrases that must all occur, with its topic and weight.
_CLUES = {
    (tuple(_stems(_as_words(phrase)) for phrase in entry.split("+")), topic, weight)
    for topic in Topic
    for strength, weight in _WEIGHTS.items()
    for entry in entries(_FILE[topic].get(strength, ""))
}
_KNOWN_WORDS = (
    {_stems(_as_words(word)).strip() for word in ENGLISH.words}
    | {word for phrases, _, _ in _CLUES for word in "".join(phrases).split()}
    | {_CELL}
)


def question_in(lexemes: list[Lexeme]) -> Question | None:
    """What the reply asks, if it asks anything."""
    clauses = list(_clauses(lexemes))
    asking = [clause for clause in clauses if _asks(clause)]
    if not asking:
        return None
    scores = _scores([clause.words for clause in asking])
    whole = "".join(clause.words for clause in clauses).replace("  ", " ")
    if max(scores.values(), default=0) < _WEIGHTS["likely"]:  # the rest may say what it is about
        scores = _scores([whole])
    best = max(Topic, key=lambda topic: scores[topic])
    is_plain = any(clause.queried or _OPEN_QUESTION.match(clause.words) for clause in asking)
    topic = best if scores[best] >= _score_needed(whole, is_plain) else None
    if not (topic or is_plain):
        return None
    cell = next((named.cell for lexeme in lexemes if (named := named_cell(lexeme.text))), None)
    said = [clause for clause in clauses if _PADDING.sub("", clause.words).strip()]
    if topic in (Topic.MARKS, Topic.NUMBERS):  # "there's a mark on F8, what's that?"
        said = [clause for clause in said if not _DESCRIPTION.match(clause.words)]
    return Question(topic, cell, is_all=all(map(_only_asks, said)))


def _clauses(lexemes: list[Lexeme]) -> Iterator[_Clause]:
    words: list[str] = []
    for text in [*(lexeme.text for lexeme in lexemes), "."]:
        if text in _CLAUSE_ENDS:
            if words:
                yield _Clause(_as_words(" ".join(words).replace(" '", "")), queried=text == "?")
            words = []
        elif named_cell(text):
            words.append(_CELL)
        elif text[0].isalnum() or text[0] in _WORDLIKE_SIGNS:
            word = unstretched(text)
            words.append(_TYPOS.get(word, word))


def _asks(clause: _Clause) -> bool:
    if _NO_QUESTION.match(clause.words):
        return False
    words = clause.words
    is_short = len(words.split()) <= _MOST_WORDS_IN_A_REQUEST and _CELL not in words
    if _ANYWHERE.search(words) or (is_short and _IN_A_SHORT_REQUEST.search(words)):
        return True
    return clause.queried or bool(_named_topic(words)) or _starts_as_one(words)


def _score_needed(words: str, is_plainly_a_question: bool) -> int:
    """The less that a question shows it is about the game, the plainer its topic must be."""
    stems = _stems(words).split()
    if not _OF_THE_GAME.isdisjoint(stems):
        return _WEIGHTS["possible" if is_plainly_a_question else "likely"]
    return _WEIGHTS["likely" if _KNOWN_WORDS.issuperset(stems) else "telling"]


def _starts_as_one(words: str) -> bool:
    return any(start.match(words) for start in (_OPEN_QUESTION, _CLOSED_QUESTION, _REQUEST))


def _named_topic(words: str) -> Topic | None:
    return _NAMES.get(words) or _NAMES.get(_PADDING.sub("", words))


def _only_asks(clause: _Clause) -> bool:
    """As "why C4" does, while "how about C4" and "can you open C4" may be moves."""
    words = clause.words
    asks = _OPEN_QUESTION.match(words) or _REQUEST.match(words)
    asks = asks or (_CLOSED_QUESTION.match(words) if clause.queried else None)
    return bool(asks) and not (_PROPOSAL.match(words) or _NO_QUESTION.match(words))


def _scores(clauses: list[str]) -> Counter[Topic]:
    scores: Counter[Topic] = Counter()
    for words in clauses:
        if topic := _named_topic(words):
            scores[topic] += sum(_WEIGHTS.values())
        stems = _stems(words)
        for phrases, topic, weight in _CLUES:
            if all(phrase in stems for phrase in phrases):
                scores[topic] += weight
    return scores
