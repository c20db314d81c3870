"""Mark, once, the words that negation, doubt, quotation, the past and the like reach over."""

from engines.grammar.kinds import Kind, Sense
from engines.grammar.patterns import Rule, Table
from engines.grammar.vocabulary import NOTATION

# fmt: off
OPENERS: Table[Kind | None] = Table(NOTATION, [
    Rule("a denied belief", Kind.DOUBTED, "not small* [think|certain]", "I don't think D4 is safe"),
    Rule("a doubt", Kind.DOUBTED, "[doubt]", "doubt we should open D4"),
    Rule("no of a noun", None, "[none] unknown", "no thoughts head empty B1"),
    Rule("no as an answer", None, "[no+edge]", "B4. Hang on, no. C4"),
    Rule("a negation", Kind.NEGATED, "[not]", "kindly don't ever open D4"),
    Rule("somebody else's word", Kind.REPORTED, "others|you small|ing|want{2} [say|think]",
         "you think D4 is safe"),
    Rule("somebody else's choice", Kind.REPORTED,
         "others filler|is|unknown|want{2} [open|want+ing]", "everyone is voting D4"),
    Rule("a wish to see it done", None, "wish|be any{2} [past+done]", "D4 should be flagged"),
    Rule("a choice by proxy", None, "my word|and{6} [past+chose] word{3} cell", "my son chose D4"),
    Rule("a premise", None, "now it any{4} [past]", "now that J8 turned out a 1 we can open J9"),
    Rule("the past", Kind.FORMER, "[past|bygone]", "I was going to open D4"),
    Rule("a choice put to others", Kind.REPORTED, "others to [open|want]",
         "he wants everyone to pick D7"),
    Rule("what you do", Kind.REPORTED, "edge|ask|word-modal-need-want you [open]",
         "think twice before you choose D3"),
    Rule("what someone may do", Kind.REPORTED, "someone word{2} [open|want]",
         "somebody else can click D4"),
    Rule("a dare", Kind.REPORTED, "[dare|whoever]", "I dare you to open D4"),
    Rule("a named speaker", Kind.REPORTED,
         "edge unknown-ing [say|think|need-ing-filler] small|open* cell", "Sam says D4"),
    Rule("a relative clause", None, "comma [relative]", "hello from Leeds, where I pick F9"),
    Rule("a question word", Kind.ASKED, "edge filler|at* [ask]", "who fancies F6"),
    Rule("a question word that trails", Kind.ASKED, "[ask+trailing]", "D4は安全ですか"),
    Rule("a question word within", Kind.ASKED, "[ask] any* query", "tell me who wants F6?"),
    Rule("a question by word order", Kind.ASKED,
         "edge-so-and [query_verb] cell|it|the|me|you|others|ask", "is D4 safe"),
    Rule("a question that is no request", Kind.ASKED, "edge [modal] cell|it|the|a|ask|ing",
         "can a flag on F9 be removed?"),
    Rule("a supposition", Kind.SUPPOSED, "[if+edge]", "imagine voting F1"),
])
# fmt: on

# A scope ends with its clause, unless the next clause starts with one of these.
_RUNS_THROUGH = {
    Kind.DOUBTED: NOTATION.any_of("if"),
    Kind.ASKED: NOTATION.any_of("if|and"),
    Kind.SUPPOSED: NOTATION.any_of("and"),
}
_PRESENT = NOTATION.any_of("now|intent|implies")  # ends the past: "lost last time now D4"


def mark_scopes(senses: list[Sense]) -> list[Sense]:
    """Each sense with the scopes that it is in. A scope starts at the word that opens it."""
    openers = OPENERS.over(senses)
    marked: list[Sense] = []
    scopes: set[Kind] = set()
    start = 0  # of this clause: a trailing word's scope reaches back to here
    for at, sense in enumerate(senses):
        scope = openers.outcome_at(at)
        if scope and Kind.TRAILING in sense:
            marked[start:] = [earlier | {scope} for earlier in marked[start:]]
        if Kind.EDGE in sense:
            start = at + 1
            scopes = {kind for kind in scopes if _runs_through(kind, sense)}
            scope = None if Kind.TRAILING in sense else scope
        elif not _PRESENT.isdisjoint(sense):
            scopes.discard(Kind.FORMER)
        if scope:
            scopes.add(scope)
        marked.append(sense | scopes)
    _mark_quotations(marked)
    return marked


def _runs_through(scope: Kind, edge: Sense) -> bool:
    return Kind.SIGN not in edge and not edge.isdisjoint(_RUNS_THROUGH.get(scope, ()))


def _mark_quotations(senses: list[Sense]) -> None:
    """Mark what stands between quotation marks, unless it is a single token, as in "D4"."""
    quotes = [at for at, sense in enumerate(senses) if Kind.QUOTE in sense]
    for start, end in zip(quotes[::2], [*quotes[1::2], len(senses)], strict=False):
        if end - start > 2:
            senses[start:end] = [sense | {Kind.QUOTED} for sense in senses[start:end]]
