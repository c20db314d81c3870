"""Tell when a reply is in none of the bot's languages, by how little of it is in one of them."""

from collections.abc import Sequence
from functools import cache
from math import inf
from unicodedata import normalize

import regex

from engines.grammar.lexer import normalise
from engines.grammar.tokens import Tokens
from engines.grammar.vocabulary import ENGLISH, FILES

_STRANGE_SHARE = 0.5  # of a reply's letters: this many make it foreign
_STRANGE_SHARE_IF_TAGGED = 0.25  # when the post's `langs` name no known language
_HEAVIEST_WORD = 4  # letters, so that one rare word does not outweigh a sentence
# By a word's length, the count that it must pass in a dictionary. Short words recur in many
# languages, and 50 is the count given to those that are hardly ever used.
_RARE = {1: inf, 2: inf, 3: 5000, 4: 500}
_RARE_IF_LONG = 50
_OTHER_ACCENT = regex.compile(r"(?V1)[\p{Latin}--[a-záàâãäçéèêëíìîïñóòôõöúùûüßœ]]")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_JAPANESE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]+")
_OF_NO_LANGUAGE = regex.compile(r"[a-z]|\w?(\w\w)\1+\w?")  # a stray letter, hahaha, gogogo


def is_foreign(text: str, tokens: Tokens, langs: Sequence[str]) -> bool:
    """Whether much of the reply is in no list, and in no dictionary of its likeliest language."""
    if tokens.unlisted and _OTHER_ACCENT.search(normalize("NFKC", text).lower()):
        return True
    has_kana = any(map(_KANA.match, tokens.words))  # without, Han letters may as well be Chinese
    strange = [
        word
        for word in tokens.unlisted
        if not (_OF_NO_LANGUAGE.fullmatch(word) or (has_kana and _JAPANESE.fullmatch(word)))
        and not any(word in _dictionary(one.name) for one in (ENGLISH, tokens.language))
    ]
    tagged = langs and FILES.keys().isdisjoint(lang.lower().partition("-")[0] for lang in langs)
    share = _STRANGE_SHARE_IF_TAGGED if tagged else _STRANGE_SHARE
    return bool(strange) and _weight(strange) >= share * _weight(tokens.words)


def _weight(words: list[str]) -> int:
    """Count the letters. A word that is not ASCII counts in full, as one letter may be a word."""
    return sum(min(len(w), _HEAVIEST_WORD) if w.isascii() else _HEAVIEST_WORD for w in words)


@cache
def _dictionary(language: str) -> frozenset[str]:
    """The language's usual words. Loading is slow, so it waits for a reply that needs them."""
    from spellchecker import SpellChecker

    if language not in SpellChecker.languages():
        return frozenset()
    counts = SpellChecker(language=language).word_frequency.dictionary
    usual = [word for word, count in counts.items() if count > _RARE.get(len(word), _RARE_IF_LONG)]
    return frozenset(normalise(" ".join(usual)).split())
