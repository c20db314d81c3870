"""Replies that speak to the bot and not of the board: commands, in a word or in a sentence.

A missed "stop" is a nuisance that the writer can repeat. A wrong "start" tags somebody who asked
not to be, so it takes plainer words.
"""

from enum import StrEnum
from itertools import chain, groupby
from typing import NamedTuple

from engines.grammar.kinds import Kind, Sense
from engines.grammar.lexer import Lexeme, unstretched
from engines.grammar.patterns import Notation, Rule, Table
from engines.grammar.spelling import named_cell
from engines.grammar.tokens import tokenise
from engines.grammar.vocabulary import (
    BASE,
    NOTATION,
    Lexicon,
    kinds_in,
    merged,
    senses_of,
    typos_of,
)


class Command(StrEnum):
    HELP = "help"
    STATS = "stats"
    STOP = "stop"
    START = "start"
    NO_TAGS = "no tags"
    TAG_ME = "tag me"
    QUIET = "quiet"
    LOUD = "loud"
    FORGET_ME = "forget me"
    REMIND_ME = "remind me"
    NO_REMINDERS = "no reminders"


class Wishes(NamedTuple):
    """What a reply asks of the bot itself. A `Reading` has the same fields."""

    command: Command | None = None
    opts_out: bool = False
    opts_in: bool = False
    tags: bool | None = None
    quiet: bool | None = None
    reminders: bool | None = None


STOP, START = Command.STOP, Command.START
QUIET, LOUD, FORGET_ME = Command.QUIET, Command.LOUD, Command.FORGET_ME
REMIND_ME, NO_REMINDERS = Command.REMIND_ME, Command.NO_REMINDERS
_NOTATION = Notation(
    kinds={*Kind, *kinds_in(BASE["requests"])},
    groups={
        "any": "word edge",
        "contact": "verb ing ed nouns",
        "against": "ender denial dislike",
    },
)

# fmt: off
REQUESTS: Table[Command | None] = Table(_NOTATION, [
    # Asking to be erased.
    Rule("not to be erased", None, "denial|others word* [erase|forget]", "don't delete my data"),
    Rule("the writer's own erasing", None, "writer word-wish-reader{2} [erase|forget]",
         "I always forget my details"),
    Rule("delete my data", FORGET_ME, "[erase|forget] word{3} my word{2} data",
         "please delete all my data"),
    Rule("delete what is known of me", FORGET_ME, "[erase|forget] word{3} data word* me",
         "erase everything you know about me"),
    Rule("my data, deleted", FORGET_ME, "my word? data word{3} [erased]", "I want my data deleted"),
    Rule("delete me from it", FORGET_ME, "[erase] me off|out word{3} data",
         "remove me from your database"),
    Rule("forget me", FORGET_ME, "[forget] about? me wholly|polite* edge",
         "I'd like you to forget me"),

    # Asking to hear of new boards, or no longer to. These leave every other reply as it is.
    Rule("no more reminders", NO_REMINDERS, "against word* [reminding]", "stop reminding me"),
    Rule("tell me of new boards", REMIND_ME,
         "edge word-against* [verb|reminding|let_know] word{6} new_board",
         "ping me when a new board starts"),
    Rule("a wish for reminders", REMIND_ME, "getting word{3} [reminding]",
         "can I get reminders"),

    # Asking for fewer replies, or for all of them. These come before those that would stop them.
    Rule("not fewer", None, "denial word{2} fewer [nouns]", "I don't want fewer replies"),
    Rule("fewer replies", QUIET, "fewer link{3} [nouns|ing] polite|link|off|edge-to",
         "can I get fewer replies"),
    Rule("reply less", QUIET, "verb|ing word{4} [less]", "could you tag me a bit less"),
    Rule("not so often", QUIET, "against word* [contact] word{4} so_often",
         "stop tagging me so often"),
    Rule("not every time", QUIET, "denial word{4} [verb] word{3} every_time",
         "no need to reply to every move"),
    Rule("not so many", QUIET, "against word* so_often [nouns]", "I don't need so many pings"),
    Rule("only when it matters", QUIET, "only [verb] to? me? if|when|about",
         "only tag me when I hit a mine"),
    Rule("all the replies", LOUD, "edge word-against* getting word{2} every link{2} [nouns]",
         "I want all the replies again"),

    # Talk of tags that asks for nothing.
    Rule("a word to other players", None, "others word* [word]", "guys stop tagging me"),
    Rule("still waiting", None, "waiting word* [contact]", "why not tag me"),
    Rule("none yet", None, "[contact] word? waiting", "not any replies yet"),
    Rule("two reversals", None, "denial word* ender|dislike|reverser word* [contact]",
         "don't stop tagging me"),
    Rule("advice to another", None, "if reader denial word{3} [nouns]",
         "type stop if you don't want the tags"),
    Rule("a complaint", None,
         "edge word-wish-dislike* writer|reader|report word-wish-dislike* [contact]",
         "you never tag me"),
    Rule("the writer's own act", None,
         "writer word-reader* word-article-reader [verb|ing] to? edge|word-me-to",
         "I don't want to reply again"),
    Rule("a single one", None, "edge word-wish* article word? [verb] edge|word-me",
         "not a single ping"),
    Rule("no tags, tersely", STOP, "no [nouns-anyones] polite|me|needless* edge", "no pings"),
    Rule("no replies, tersely", STOP, "no [contact] polite|me|needless polite|me|needless* edge",
         "no replies please"),
    Rule("no replies, as news", None, "edge word-wish* no [contact]", "no replies on this one"),

    # Asking to be left alone.
    Rule("stop tagging me", STOP, "against word* [verb|ing] to? me", "please stop tagging me"),
    Rule("stop tagging", STOP, "against word* [verb|ing-need_me] to? no_object|polite|contact|edge",
         "no need to reply"),
    Rule("not to be tagged", STOP, "against word* passive word? [ed]", "I don't want to be tagged"),
    Rule("stop the tags", STOP, "against link|contact* word-many? [nouns]",
         "enough with the notifications"),
    Rule("tags off", STOP, "[nouns] me|back? off", "turn the mentions off"),
    Rule("enough of that", STOP, "contact any* any* edge polite* [enough] polite|me|needless* edge",
         "You tag me every turn. Cut it out"),
    Rule("a threat", STOP, "contact me any* any-denial [threat]",
         "mention me again and you're blocked"),
    Rule("not to be removed", None, "denial word{2} [remover|removing|adding|unsubscribe]",
         "don't unsubscribe me"),
    Rule("out of my mentions", STOP, "[remover] out link my nouns", "get out of my mentions"),
    Rule("opt me out", STOP, "[adding] me out", "D4, and opt me out"),
    Rule("remove me", STOP, "[removing] me|name", "please untag me"),
    Rule("unsubscribe", STOP, "[unsubscribe]", "I want to unsubscribe"),
    Rule("take me off the list", STOP, "[remover] me off|out word{3} list|nouns",
         "take me off your list"),
    Rule("leave my name out", STOP, "[remover] name off|out", "leave my name out"),
    Rule("leave me alone, bot", STOP, "edge polite* [alone] edge? earnest",
         "D4. Leave me alone, bot"),
    Rule("leave me alone", STOP, "earnest edge? polite* [alone]",
         "Not interested, please leave me alone"),

    # Asking to be answered again.
    Rule("against it after all", None, "against|reverser word* [contact]",
         "never turn the bot's own tags back on"),
    Rule("a warning", None, "if reader [verb]", "if you tag me again I'll scream"),
    Rule("a curt warning", None, "edge [verb] me word{2} edge or_else",
         "tag me again and I'll scream"),
    Rule("resume", START, "resumer word{2} [nouns|ing] to? me|no_object|polite|edge",
         "start tagging me"),
    Rule("tag me again", START, "[verb] to? me word{2} again", "you can tag me again"),
    Rule("the tags back", START, "getting word* [nouns] back|again",
         "I want my notifications back"),
    Rule("back with the tags", START, "getting word* back|on word? [nouns]",
         "bring back the mentions"),
    Rule("tags on", START, "switch word* [nouns] on", "turn my mentions on"),
    Rule("bring them back", START,
         "contact any* any* edge word-against* getting|polite|writer word{2} [them_back]",
         "I miss the pings. Bring them back"),
    Rule("opt me in", START, "[adding] me", "opt me back in"),

])
# fmt: on

_COMMANDS = {
    phrase: Command(kind.replace("_", " "))
    for phrase, sense in senses_of(merged("commands")).items()
    for kind in sense
}
_SENSES = senses_of(merged("requests"))
_LEXICON = Lexicon(_SENSES)
_TYPOS = typos_of(BASE["request_typos"])
_POLITE = {phrase[0] for phrase, sense in _SENSES.items() if Kind.POLITE in sense}
_JOINING_SIGNS = frozenset("'\"-/&*")
_WORD: Sense = frozenset({Kind.WORD})
_EDGE: Sense = frozenset({Kind.EDGE})
_PLAYING = NOTATION.any_of("cell|cancel")
_CLAUSE_COMMANDS = (
    Command.NO_TAGS,
    Command.TAG_ME,
    QUIET,
    LOUD,
    FORGET_ME,
    REMIND_ME,
    NO_REMINDERS,
)  # "D4, no tags"
_ANSWERED = (
    NO_REMINDERS,
    REMIND_ME,
    START,
    QUIET,
    LOUD,
)  # in a sentence too; the most pressing first
# Every request has a phrase of these kinds, and few moves do. So to save time, the rules are tried
# only on a reply that has the longest word of such a phrase.
_REQUEST_KINDS = _NOTATION.any_of(
    "contact|alone|unsubscribe|removing|adding|off|out|erase|erased|forget|reminding|let_know"
)
_REQUEST_PHRASES = [phrase for phrase, sense in _SENSES.items() if sense & _REQUEST_KINDS]
_REQUEST_WORDS = {max(phrase, key=len) for phrase in [*_REQUEST_PHRASES, *_COMMANDS]} | set(_TYPOS)


def wishes_in(lexemes: list[Lexeme]) -> Wishes:
    """The reply's command, and each setting that it changes. Of two wishes, the later holds."""
    words = [unstretched(lexeme.text) for lexeme in lexemes]
    if _REQUEST_WORDS.isdisjoint(words):
        return Wishes()
    words = [_TYPOS.get(word, word) for word in words if word not in _JOINING_SIGNS]
    if command := _command(words):
        return _wishes(command, [command])

    asked, senses = [], [_EDGE]
    for clause in _clauses(words):
        if (command := _command(clause)) and command in _CLAUSE_COMMANDS:
            asked.append(command)
        else:
            senses += [_WORD.union(sense or ()) for _, sense in _LEXICON.scan(clause)] + [_EDGE]
    requests = REQUESTS.over(senses)
    asked += [command for at in range(len(senses)) if (command := requests.outcome_at(at))]
    if FORGET_ME in asked:  # the bot asks first, so a wrong guess costs little
        return _wishes(FORGET_ME, asked)
    # A command's reply is read no further. So a sentence that also plays, or that asks the bot
    # to stop, only changes settings.
    wishes = _wishes(next((command for command in _ANSWERED if command in asked), None), asked)
    plays = wishes.command and not _PLAYING.isdisjoint(chain(*tokenise(lexemes).senses))
    return wishes._replace(command=None) if plays or wishes.opts_out else wishes


def _wishes(command: Command | None, asked: list[Command]) -> Wishes:
    def setting(on: Command, off: Command) -> bool | None:
        return next((wish is on for wish in reversed(asked) if wish in (on, off)), None)

    stopped, tags = setting(STOP, START), setting(Command.TAG_ME, Command.NO_TAGS)
    quiet, reminders = setting(QUIET, LOUD), setting(REMIND_ME, NO_REMINDERS)
    return Wishes(command, stopped is True, stopped is False, tags, quiet, reminders)


def _command(words: list[str]) -> Command | None:
    return _COMMANDS.get(tuple([word for word in words if _is_word(word) and word not in _POLITE]))


def _is_word(word: str) -> bool:
    return word[-1].isalnum() or (word,) in _SENSES


def _clauses(words: list[str]) -> list[list[str]]:
    def is_edge(word: str) -> bool:
        return not _is_word(word) or Kind.EDGE in _SENSES.get((word,), ())

    clauses = [list(run) for at_edge, run in groupby(words, is_edge) if not at_edge]
    joined: list[list[str]] = []
    for single, group in groupby(clauses, lambda one: len(one) == 1 and not named_cell(one[0])):
        if single:  # "STOP. TAGGING. ME." is one clause
            joined.append(list(chain.from_iterable(group)))
        else:
            joined.extend(group)
    return joined
