"""Normalise a reply and cut it into lexemes: words, numbers and single marks."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

_FOREIGN_RUN = re.compile(r"[^\0-\x7f]+")
# Accents go, since people leave them off. The voicing marks of kana stay.
_INVISIBLE = regex.compile(r"(?V1)[[\p{M}\p{Cf}\p{Emoji_Modifier}]--[\u3099\u309a]]+")
# These can change what a reply means, so each leaves a sign that no plain form has.
_COUNTRY_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
_STRUCK_OR_REVERSED = re.compile("[\u0334-\u0338\u20d2\u20d3\u20e0\u20e5\u20e6\u20eb\u202d\u202e]")
_UNREAD_SIGN = " ¤ "
_ANY_DIGIT = re.compile(r"\d")
_PLAIN = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u02bc\u00b4", "'"),
        **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
        **dict.fromkeys("“”„«»「」『』", '"'),
        "≠": "!=",
        "ß": "ss",
        "œ": "oe",
        "。": ".",
        "、": ",",
        "🔟": "10",
        "\u2139": "I",
        # Letters in squares, in circles and as regional indicators, which NFKC leaves alone.
        **{
            chr(first + offset): chr(ord("A") + offset)
            for first in (0x1F150, 0x1F170, 0x1F1E6)
            for offset in range(26)
        },
    }
)
# A Cyrillic or Greek keyboard has its own copies of some row letters.
_TWINS = dict(zip("АВСЕНІКМОРТХасеіΑΒΕΗΙ", "ABCEHIKMOPTXaceiABEHI", strict=True))
_TWIN_BEFORE_DIGIT = re.compile(rf"(?<!\w)[{''.join(_TWINS)}](?=-?\d)")

# Every branch either starts on a word's first character or is bounded, so matching is linear.
_LEXEME = re.compile(
    r"""(?P<space>[^\S\n]*+)(?:
        (?P<usual> (?:[A-Za-z]\d{1,2}|[A-Za-z]++)(?=[,!]|[ ]\w|$) | [,!] )  # for speed alone
      | (?P<skip>
            (?<=\n)[-*•](?=[ ]) | \A[-*•](?=[ ].*\n) |  # the bullets of a list
            (?:https?://|www\.)\S+
          | [@$](?!(?:ing|ed|d|s)(?![\w-]|\.\w))[A-Za-z0-9][\w.-]*(?<![.-])
          | (?<![\w.-])(?:[\w-]{1,63}\.){1,4}
            (?:com|org|net|social|app|io|dev|gg|uk)\b(?:/\S*)?
          | (?i:alt|ctrl|cmd|shift|fn)[ ]?[+-][ ]?[Ff]\d{1,2}
          | \d{1,2}:\d\d | [ap]\.m\.? | <3 | [:;]-?[)DPp3](?!\w)(?![-\s]?\d)
        )
      | (?P<text>
            \#[^\W\d]\w* | \d{1,3}% | \d+(?:\.\d+)+ | \d{1,3}/\d{1,3}
          | [A-Za-z]{1,2}'(?=[A-Za-z]{3}) | (?<=\w)'[A-Za-z]{1,2}\b  # n'ouvre, D4's
          | [A-Za-z]{4,7}(?=[A-Za-z]\d{1,2}\b)  # flagC3
          | [A-Za-z]\d{1,2}(?=s\b|w+\b) | [A-Za-z0-9]+  # D4s, and the laugh in D4ww
          | [^\W\d_A-Za-z\u0e00-\u0eff\u3040-\u9fff]+  # scripts without spaces go letter by letter
          | :-?\((?!\w) | \.{2,} | [-=]{1,2}> | [!=]= | \n | \S
        )
    )?""",
    re.VERBOSE,
)
_STRETCHED = re.compile(r"([^\W\d_])\1\1+")


class Lexeme(NamedTuple):
    text: str  # lower case
    typed: str
    glued: bool  # no space comes before it


def normalise(text: str) -> str:
    """Replace fancy letters, digits and punctuation with plain ones."""
    text = text.replace("`", "'")
    if text.isascii():
        return text
    if _STRUCK_OR_REVERSED.search(text):
        text += _UNREAD_SIGN
    text = _FOREIGN_RUN.sub(lambda run: _plainly(run[0]), text)
    return _TWIN_BEFORE_DIGIT.sub(lambda match: _TWINS[match[0]], text)


@lru_cache(maxsize=1024)  # mostly the same few emoji
def _plainly(run: str) -> str:
    run = _INVISIBLE.sub("", _COUNTRY_FLAG.sub(_UNREAD_SIGN, run)).translate(_PLAIN)
    run = _ANY_DIGIT.sub(lambda digit: str(int(digit[0])), run)
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", unicodedata.normalize("NFKD", run)))


@lru_cache(maxsize=4096)
def unstretched(word: str) -> str:
    """Collapse a stretched letter, so that "flaaaag" becomes "flag"."""
    return _STRETCHED.sub(r"\1", word)


def lex(text: str) -> list[Lexeme]:
    """Cut normalised text into lexemes, dropping handles, links, times, key chords and smileys."""
    lexemes = []
    for match in _LEXEME.finditer(text):
        if typed := match["usual"] or match["text"]:
            lexemes.append(Lexeme(typed.lower(), typed, glued=not match["space"]))
    return lexemes
