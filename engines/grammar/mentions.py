"""Walk through a reply, and give each list of cells the role of the first rule that fits it."""

from functools import lru_cache
from typing import NamedTuple

from engines.grammar.clauses import split
from engines.grammar.kinds import Kind, Sense
from engines.grammar.patterns import REACH
from engines.grammar.roles import DEEDS, EVIDENCE, MOVE, TALK, Role, Verdict
from engines.grammar.rules import AFTERTHOUGHTS, RULES
from engines.grammar.scope import mark_scopes

_CONTEXT_AFTER = {
    Role.MOVE: Kind.AFTER_MOVE,
    Role.FLAG: Kind.AFTER_FLAG,
    Role.UNFLAG: Kind.AFTER_UNFLAG,
    Role.CHECK: Kind.AFTER_CHECK,
    Role.UNCHECK: Kind.AFTER_UNCHECK,
    Role.CANCEL: Kind.AFTER_CANCEL,
    Role.AVOIDED: Kind.AFTER_DOUBT,
    Role.UNCLEAR: Kind.AFTER_DOUBT,
    Role.EVIDENCE: Kind.AFTER_TALK,
}


class Mention(NamedTuple):
    places: tuple[int, ...]  # of its cells among the tokens; none, if "it" is in another reply
    verdict: Verdict
    rule: str
    is_range: bool
    since: Sense  # the kinds of the edges between the mention before and this one


@lru_cache(maxsize=2048)  # replies that differ only in their cells or their synonyms read alike
def mentions_in(tokens: tuple[Sense, ...]) -> tuple[Mention, ...]:
    phrases = split(tokens)
    senses = mark_scopes([phrase.sense for phrase in phrases])
    rules, afterthoughts = RULES.over(senses), AFTERTHOUGHTS.over(senses)
    mentions: list[Mention] = []
    topic: int | None = None  # the mention that "it" would mean
    context: set[Kind] = {Kind.FIRST}
    edges: set[str] = set()
    for at, phrase in enumerate(phrases):
        if Kind.EDGE in phrase.sense:
            edges |= phrase.sense
        senses[at] |= context
        rule = (rules if phrase.places else afterthoughts).rule_at(at)
        if rule is None:
            continue
        is_range = Kind.RANGE in phrase.sense
        mention = Mention(phrase.places, rule.outcome, rule.name, is_range, frozenset(edges))
        if phrase.places:
            if _takes_over(mention, None if topic is None else mentions[topic]):
                topic = len(mentions)
        elif topic is not None and rule.outcome.role is not Role.ABSTAINED:
            mention = _revise(mentions, topic, mention)
            topic = len(mentions)
        mentions.append(mention)
        if topic is not None:
            context = _context(mentions[topic].verdict)
        edges = set()
    return tuple(mentions)


def _takes_over(mention: Mention, topic: Mention | None) -> bool:
    """Whether "it" now means this mention. A clue or a landmark must start a new clause first."""
    if topic is None or mention.verdict != EVIDENCE:
        return True
    return Kind.STOP in mention.since or (bool(mention.since) and topic.verdict != TALK)


def _context(earlier: Verdict) -> set[Kind]:
    """What the next rule may know of the cell that was being spoken of."""
    if earlier == MOVE:
        return {Kind.AFTER_CHOICE}
    return {_CONTEXT_AFTER[earlier.role]} if earlier.role in _CONTEXT_AFTER else set()


def _revise(mentions: list[Mention], topic: int, afterthought: Mention) -> Mention:
    """Give an afterthought the topic's cells. It replaces the topic, unless it follows a deed."""
    earlier = mentions[topic]
    follows = earlier.verdict.role in DEEDS and afterthought.verdict.role is not Role.EVIDENCE
    if not follows:
        mentions[topic] = earlier._replace(places=(), verdict=EVIDENCE)
    return afterthought._replace(places=earlier.places[:REACH], is_range=earlier.is_range)
