"""Gather neighbouring cells into lists, and put an edge between each clause and the next."""

from enum import Enum, auto
from typing import NamedTuple

from engines.grammar.kinds import Kind, Sense
from engines.grammar.patterns import Rule, Table
from engines.grammar.vocabulary import NOTATION


class Shape(Enum):
    """What a token does to the clause that it is in."""

    EDGE = auto()
    CORRECTION = auto()  # an edge, after which the writer starts again
    STARTS = auto()  # a new clause starts here, with no punctuation
    HEADING = auto()
    WORD = auto()


class Phrase(NamedTuple):
    """A word, an edge, or a whole list of cells."""

    sense: Sense
    places: tuple[int, ...] = ()  # of a list's cells, among the tokens


# A rule gives the kind of list in which a cell joins the cell before it, or keeps them apart.
_APART = None

# fmt: off
JOINS: Table[Kind | None] = Table(NOTATION, [
    Rule("a dash or slash between statements", _APART,
         "cue|want at? cell|comma|and* cell dash|slash [cell] filler* predicate-as-plural",
         "open D4-E5 is a mine"),
    Rule("marks with slashes", Kind.LIST,
         "mark|cancel|plural at? cell slash|comma|and|cell* slash [cell]", "flag C3/C4"),
    Rule("a marked range", Kind.RANGE, "mark cell to|dash [cell]", "flag C3 to C5"),
    Rule("a range", Kind.RANGE, "cell dash+glued [cell]", "C3-C5 are mines"),
    Rule("all of a slashed list", Kind.LIST, "cell slash [cell] is? both|plural",
         "C3/C4 both mines"),
    Rule("alternatives", Kind.EITHER, "cell comma? or at? the? [cell]", "flag D4 or D5"),
    Rule("after alternatives", _APART, "cell or cell comma [cell] word-break-or",
         "doesnt matter if the bomb is h1 or h2, h3 is fine both ways"),
    Rule("some of a list", Kind.EITHER, "among cell|comma|and* cell comma|and{2} [cell]",
         "one of G4 and H4 is a mine"),
    Rule("one mine in a list", Kind.EITHER, "one word{3} mine-plural word{2} cell comma|and [cell]",
         "there's one mine in G4 and H4"),
    Rule("a list under a heading", Kind.LIST,
         "break cue word-break{2} colon? line cell|line* cell line [cell] stop", "flag\nB4\nD4"),
    Rule("a new subject after a verb", _APART,
         "cue|want at|is|to? cell|comma|and* cell comma|and{2} [cell] filler* "
         "predicate-as-plural",
         "flag C3 and D4 is safe"),
    Rule("a plural subject", Kind.LIST, "cell comma|and{2} [cell] word-break{3} plural",
         "C3, D4 are mines"),
    Rule("a new subject", _APART, "cell comma? [cell] filler* predicate-as",
         "D4, C3 is a mine"),
    Rule("a new subject after alternatives", _APART, "cell comma and [cell] word-break",
         "my money's on E3, and D3 is a mine"),
    Rule("after a denied cell", _APART, "not cell comma [cell] edge|word-comma-and-or",
         "not C3, D4"),
    Rule("after a landmark", _APART,
         "near|past|number at? cell comma [cell] query|word-stop-comma-and-or",
         "going by the 2 at D7, E8?"),
    Rule("each with its preposition", Kind.LIST, "mine|mark at cell comma? and at [cell] break",
         "mines at C1 and at C2"),
    Rule("a list", Kind.LIST, "cell comma|and|also|a{3} [cell]", "D1 E1 🚩"),
])

SHAPES = Table(NOTATION, [
    Rule("a slash between statements", Shape.EDGE, "cell cue? [slash] cell? cue|ballot",
         "A7 🚩 / B7 ⛏"),
    Rule("a heading", Shape.HEADING,
         "break|slash word-not-break{5} cue|ballot|bygone word-not-break{4} [colon] line? cell",
         "Mine: E6"),
    Rule("a heading with a dash", Shape.HEADING, "break small* cue [dash|line] cell", "flag - C3"),
    Rule("a heading's line", Shape.WORD, "cue|ballot|bygone word-break{3} colon [line] cell",
         "flags:\nC3"),
    Rule("a label after its cell", Shape.HEADING,
         "break cell [colon|dash] both? mine|safe|mark break", "G7, H7: both mines"),
    Rule("a subordinate clause", Shape.WORD, "[comma] that",
         "ich glaube nicht, dass D4 sicher ist"),
    Rule("so, of a degree", Shape.WORD, "is|others|both|you [so] certain|safe|bad|fear|unknown",
         "who is so sure about C6?"),
    Rule("yes, spelt like if", Shape.WORD, "[if] comma|stop", "sí, abro la D4"),
    Rule("a verb and its pronoun", Shape.WORD, "verb|remove|place [dash+glued] the|it",
         "le drapeau en I5 est faux, retirez-le et mettez-le en I4"),
    Rule("an and that is also an is", Shape.WORD, "[and+is]", "D4 não é mina"),
    Rule("no, and another cell", Shape.CORRECTION, "break filler? [no] break", "D4, no, D5"),
    Rule("no after a second thought", Shape.CORRECTION, "rethink [no] cell", "e4 actually no e5"),
    Rule("punctuation or a connective", Shape.EDGE, "[break]", "don't dither, D4"),
    Rule("signs follow their cells", Shape.STARTS, "break cell cue [cell] cue", "C3 🚩 D4 ✅"),
    Rule("more signs follow their cells", Shape.STARTS, "cell cue cell cue [cell] cue break",
         "C3 🚩 C4 🚩 D4 ✅"),
    Rule("a second command", Shape.STARTS,
         "cell word-small-not-avoid-than{1} [verb|want-sign-past-is] colon|at|the{2} cell",
         "don't open C3 open D4"),
    Rule("a contrast", Shape.STARTS, "cell [not|than] cell", "D4 not D5"),
    Rule("a correction runs on", Shape.STARTS, "cell [it+is] cell", "stop saying f4 its f3"),
    Rule("a negation runs on", Shape.STARTS, "cell [not-is-trailing] mark it",
         "vote d4 nobody flag it"),
    Rule("a remark runs on", Shape.STARTS, "cell [it+is] a", "cancel d4 its a mine"),
    Rule("a main clause runs on", Shape.STARTS, "if any-break* [intent]",
         "if it helps I'll open D4"),
])
# fmt: on

_END: Sense = frozenset({Kind.EDGE, Kind.END, Kind.STOP})
_BREAKS = NOTATION.any_of("break")


def split(tokens: tuple[Sense, ...]) -> list[Phrase]:
    """The reply as clauses. It starts and ends with an edge, and no two edges are adjacent."""
    listed = _gather([_END, *map(_as_word, tokens), _END])
    shapes = SHAPES.over([phrase.sense for phrase in listed])
    phrases = [Phrase(_END)]
    for at, phrase in enumerate(listed):
        shape = shapes.outcome_at(at)
        if shape is Shape.EDGE:
            _add_edge(phrases, phrase.sense)
        elif shape is Shape.CORRECTION:
            _add_edge(phrases, phrase.sense | {Kind.RETHINK})
        elif shape is Shape.HEADING:
            phrases.append(Phrase(frozenset({Kind.WORD, Kind.AT, Kind.HEADING})))
        elif shape is Shape.WORD and Kind.SIGN in phrase.sense and phrase.sense & _BREAKS:
            continue
        else:
            if shape is Shape.STARTS:
                _add_edge(phrases, frozenset())
            phrases.append(phrase)
    return phrases


def _as_word(sense: Sense) -> Sense:
    return sense if Kind.CELL in sense else sense | {Kind.WORD}


def _add_edge(phrases: list[Phrase], sense: Sense) -> None:
    if Kind.EDGE in phrases[-1].sense:
        sense |= phrases.pop().sense
    phrases.append(Phrase(sense - {Kind.WORD} | {Kind.EDGE}))


def _gather(senses: list[Sense]) -> list[Phrase]:
    """Merge each list of cells, with the words that join it, into one phrase."""
    joins = JOINS.over(senses)
    phrases: list[Phrase] = []
    latest = 0  # the phrase with the last cell
    for at, sense in enumerate(senses):
        place = at - 1  # `senses` starts with an edge that is not among the tokens
        if Kind.CELL not in sense:
            phrases.append(Phrase(sense))
        elif kind := joins.outcome_at(at):
            so_far = phrases[latest]
            phrases[latest:] = [Phrase(so_far.sense | {Kind.LIST, kind}, (*so_far.places, place))]
        else:
            latest = len(phrases)
            phrases.append(Phrase(sense, (place,)))
    return phrases
