"""Read a reply under a read-back or a question as a yes, a no, or neither."""

from enum import IntEnum, auto
from functools import cache

from engines.grammar.kinds import Kind, Sense
from engines.grammar.lexer import lex, normalise, unstretched
from engines.grammar.patterns import Notation, Rule, Table
from engines.grammar.reading import read
from engines.grammar.spelling import named_cell
from engines.grammar.vocabulary import (
    BASE,
    Language,
    Lexicon,
    kinds_in,
    language_of,
    merged,
    senses_of,
    typos_of,
)
from engines.position import Cell


class Sign(IntEnum):
    """What a word shows. The highest in a reply decides it."""

    NOTHING = auto()
    ASSENT = auto()  # "ok"
    QUERY = auto()  # "ok, but how?"
    MISGIVING = auto()  # "oops"
    YES = auto()
    NO = auto()
    KEEP = auto()  # "no, don't withdraw it"
    WITHDRAW = auto()  # "yes, cancel that"


_NOTATION = Notation(
    kinds={*Kind, *kinds_in(BASE["answers"]), *BASE["answers_borrow"]},
    groups={"against": "undo erase wrong danger", "for": "yes fine go mean keep it"},
)

# fmt: off
SIGNS = Table(_NOTATION, [
    Rule("before another cell", Sign.NOTHING, "[word-no-yes] word{3} cell", "yes, don't open A1"),
    Rule("after another cell", Sign.NOTHING, "cell word{4} [word-no-yes]", "yes, A1 is a mine"),
    Rule("in a supposition", Sign.NOTHING, "if word* [word-undo]", "what happens if I say no"),
    Rule("in an open question", Sign.NOTHING, "edge small* ask word* [word-no]", "how to flag"),
    Rule("asking about mines", Sign.NOTHING, "[danger|misgiving] word* query", "a mine?"),
    Rule("a pause to ask", Sign.NOTHING, "[misgiving] edge? ask", "wait are you a bot"),
    Rule("an open question", Sign.QUERY, "edge small* [ask]", "ok, how long is a turn"),
    Rule("a query", Sign.QUERY, "[query]", "ok, really?"),
    Rule("a verb, then denied", Sign.WITHDRAW, "go|yes small{3} [not+trailing]", "開けないで削除"),
    Rule("an order runs on", Sign.WITHDRAW, "past word{3} [undo|erase]", "i didnt cancel it"),
    Rule("an objection denied", Sign.KEEP, "[not] small|mean-it{4} against-danger",
         "don't withdraw it"),
    Rule("an objection, then denied", Sign.KEEP, "against small|it{2} [not+trailing]",
         "取り消さないで"),
    Rule("after its denial", Sign.NOTHING, "not small|mean-it{4} [against]", "not a typo"),
    Rule("before its denial", Sign.NOTHING, "[against] small|it{2} not+trailing", "lösch es nicht"),
    Rule("no mine", Sign.MISGIVING, "[not] word-go{5} danger", "yes, I don't think it's a mine"),
    Rule("the mine denied", Sign.NOTHING, "not word-go{5} [danger]", "yes, not that it's a mine"),
    Rule("an objection", Sign.WITHDRAW, "[against]", "yes please cancel that"),
    Rule("a denial", Sign.WITHDRAW, "[not] word-unknown{4} for", "yeah I didn't mean that"),
    Rule("no of a noun, in an answer", Sign.MISGIVING, "[no] unknown", "yes, no dithering"),
    Rule("a no", Sign.NO, "[no]", "yeah no"),
    Rule("a bare denial", Sign.NO, "[not] small* edge", "yeah, please don't"),
    Rule("some other denial", Sign.MISGIVING, "edge word-unknown* [not]", "I never wrote such"),
    Rule("a misgiving", Sign.MISGIVING, "[misgiving]", "oops"),
    Rule("keep it", Sign.KEEP, "edge word-unknown* [keep] word-unknown* edge-query", "no, keep it"),
    Rule("a yes", Sign.YES, "edge word-unknown* [yes] word* edge-query", "yes you numpty"),
    Rule("a closing yes", Sign.YES, "[yes] word-unknown* edge-query", "a resounding yes"),
    Rule("go ahead", Sign.YES, "edge word-unknown* [go] word-unknown* edge-query", "play it"),
    Rule("go ahead with it", Sign.YES, "edge small* [go] it word* edge-query", "dig it pronto"),
    Rule("assent", Sign.ASSENT, "edge word-unknown* [fine|mean] word-unknown* edge", "ok"),
])
# fmt: on

_OWN_SENSES = senses_of(merged("answers"))
_PLAIN_YES = Lexicon(senses_of(merged("plain_yes")), {(",",): frozenset({"beside"})})
_EDGE: Sense = frozenset({Kind.EDGE})
_THE_CELL: Sense = frozenset({"it", "mean"})
_EMPHASIS = frozenset("'\"*_")
_TYPOS = typos_of(BASE["answer_typos"])
_BORROWED = {kind: frozenset(kinds.split()) for kind, kinds in BASE["answers_borrow"].items()}
# Kinds that change their meaning when the bot asked about a mark, or about erasing the player.
_OF_A_MARK = {"danger": "mean"}
_OF_ERASING = {"erase": "go", "keep": "undo", "mean": "small"}


def answer_in(text: str, rows: int, cols: int, question: bool, cell: Cell | None) -> bool | None:
    """True for a clear yes, False for any sign of a no. `cell` is the move that was asked about."""
    reading = read(text, rows, cols)
    swaps = {} if cell else _OF_ERASING if question else _OF_A_MARK
    senses = [frozenset(swaps.get(kind, kind) for kind in sense) for sense in _senses(text, cell)]
    search = SIGNS.over(senses)
    signs = {search.outcome_at(at) or Sign.NOTHING for at in range(len(senses))}
    ruled_out = cell in (*reading.flags, *reading.cancels, *reading.avoided)
    refused = question and Sign.NO in signs  # here "no, keep it" has no move to keep
    if ruled_out or refused or max(signs) in (Sign.MISGIVING, Sign.NO, Sign.WITHDRAW):
        return False
    if reading.vote and (reading.sure or reading.vote != cell):
        return True if reading.vote == cell else None
    if max(signs) is Sign.ASSENT:  # naming the cell again, no more plainly than before, is none
        return None if reading.vote else True
    return True if max(signs) in (Sign.YES, Sign.KEEP) else None


def is_only_a_yes(text: str, erasing: bool) -> bool:
    """Whether it has a yes, and every other character is listed as going with one."""
    words = [unstretched(lexeme.text) for lexeme in lex(normalise(text))]
    allowed = {"yes", "beside", "erase" if erasing else "play"}
    senses = [sense or frozenset() for _, sense in _PLAIN_YES.scan(words)]
    return any("yes" in sense for sense in senses) and all(sense & allowed for sense in senses)


def _senses(text: str, cell: Cell | None) -> list[Sense]:
    """The kinds of each word, between two edges. The cell that was asked about is an "it"."""
    typed = [unstretched(lexeme.text) for lexeme in lex(normalise(text))]
    words = [_TYPOS.get(word, word) for word in typed if word not in _EMPHASIS]
    senses = [_EDGE]
    for word, sense in _lexicon(language_of(words)).scan(words):
        if named := named_cell(word):
            sense = _THE_CELL if named.cell == cell else frozenset({Kind.CELL})
        sense = sense or (frozenset({Kind.UNKNOWN}) if word[-1].isalnum() else _EDGE)
        senses.append(sense if sense & {Kind.EDGE, Kind.CELL} else sense | {Kind.WORD})
    return [*senses, _EDGE]


@cache
def _lexicon(language: Language) -> Lexicon:
    """The phrases listed for answers, over those borrowed from the language's other words."""
    borrowed = {
        phrase: frozenset(kind for kind, kinds in _BORROWED.items() if kinds & sense)
        for phrase, sense in language.lexicon.senses.items()
    }
    return Lexicon({phrase: sense for phrase, sense in borrowed.items() if sense}, _OWN_SENSES)
