"""The kinds of token that the code makes or asks about. `languages/en.toml` has all the others."""

from enum import StrEnum, auto

Sense = frozenset[str]  # every kind that one token has


class Kind(StrEnum):
    # Given by the tokeniser.
    CELL = auto()
    SHAKY = auto()  # a spelling of a cell that is more often something else: 3D, 5G
    SLANG = auto()  # a cell that is also a word: m8, b4
    NAMESAKE = auto()  # a cell's name, in a reply about the other thing of that name: A4 paper
    CODE = auto()  # a cell that is named like a model or a grade: R2
    WORD = auto()  # anything but a cell or an edge
    UNKNOWN = auto()  # a word that no list has
    NUMBER = auto()
    ODDS = auto()  # 1/3, 20%
    SIGN = auto()  # an emoji or a punctuation mark
    GLUED = auto()  # a sign with no space before it
    # Given by the clauses.
    EDGE = auto()  # what stands between two clauses, and at each end of the reply
    END = auto()
    HEADING = auto()  # the colon of "Flags: C3"
    LIST = auto()
    EITHER = auto()  # a list of which only some cells are meant
    RANGE = auto()  # "C3 to C6"
    # Given by the scopes.
    NEGATED = auto()
    DOUBTED = auto()
    QUOTED = auto()
    FORMER = auto()
    REPORTED = auto()
    ASKED = auto()
    SUPPOSED = auto()
    # Given by the cell named before: what became of it.
    FIRST = auto()  # there was none
    AFTER_CHOICE = auto()
    AFTER_MOVE = auto()  # a weaker one than a choice
    AFTER_FLAG = auto()
    AFTER_UNFLAG = auto()
    AFTER_CHECK = auto()
    AFTER_UNCHECK = auto()
    AFTER_CANCEL = auto()
    AFTER_DOUBT = auto()
    AFTER_TALK = auto()
    # Listed by the languages.
    STOP = auto()
    LINE = auto()
    QUOTE = auto()
    TRAILING = auto()
    RETHINK = auto()
    RECANT = auto()
    NOT = auto()
    BUT = auto()
    SO = auto()
    AT = auto()
    NO = auto()
    POLITE = auto()
    PLEASANTRY = auto()
    COMMA = auto()
