"""Whether a reply asks the bot to stop answering and mentioning its writer, or to start again.

A missed "stop" is a nuisance that the writer can repeat. A wrong "start" tags somebody who asked
not to be, so it takes plainer words.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, takewhile

from grammar import request_words as w

Words = Sequence[str]

WORDS = w.CONTACT_VERBS | w.CONTACTING | w.CONTACTED | w.CONTACTS
LISTING = w.REMOVERS | w.REMOVING | w.ADDING
_REACH = 9  # words looked at before a word for contact, which keeps reading linear


def wish(clauses: Sequence[Words]) -> bool | None:
    """True for contact, False against it, and None for neither. The last wish stands."""
    wanted, in_mind, curt = None, False, False
    for clause in clauses:
        if wanted and curt and " ".join(clause).startswith(w.OR_ELSE):
            wanted = None  # "tag me again and I'll scream"
        curt = clause[0] in w.CONTACT_VERBS and w.PLEASANTRIES.isdisjoint(clause)
        for at, word in enumerate(clause):
            before, after = clause[max(at - _REACH, 0) : at], clause[at + 1 : at + 6]
            found = None
            if word in WORDS:
                in_mind |= _is_aimed_at_writer(before, word, after, strictly=True)
                found = _about_contact(before, word, after)
            found = _about_listing(before, word, after) if found is None else found
            wanted = wanted if found is None else found
        said = " ".join([word for word in clause if word not in w.PLEASANTRIES])
        if in_mind and said.removeprefix("thats ").removesuffix(" for me") in w.ENOUGH:
            wanted = False
        elif in_mind and said.endswith(w.BRING_BACK) and _asks_for(clause):
            wanted = True
        elif in_mind and _threatens(clause):
            wanted = False
    return wanted


def _threatens(clause: Words) -> bool:
    """As in "I'll block you"."""
    return w.DENIALS.isdisjoint(clause) and any(" ".join(p) in w.THREATS for p in pairwise(clause))


def _about_contact(before: Words, word: str, after: Words) -> bool | None:
    if not _is_aimed_at_writer(before, word, after) or not _is_a_wish(before, word, after):
        return None
    switched = [other for other in after[:3] if other not in ("me", "back")][:1]
    if (_reversals(before) + (switched == ["off"])) % 2:
        return False
    if _reversals(before) or word in w.CONTACTED or before[-2:] == ["if", "you"]:
        return None
    if not w.RESUMERS.isdisjoint(before[-3:]):
        return True
    if word in w.CONTACTS:
        switch = "turn" in before or "switch" in before
        returns = ("back", "again", "on") if switch else ("back", "again")
        asked = _asks_for(before) and any(other in returns for other in (*before[-2:], *after[:1]))
    else:
        asked = word in w.CONTACT_VERBS and "me" in after[:2] and "again" in after
    return asked or None


def _asks_for(words: Words) -> bool:
    return not (w.GETTING.isdisjoint(words) or _reversals(words))


def _is_aimed_at_writer(before: Words, word: str, after: Words, strictly: bool = False) -> bool:
    following = [other for other in after if other != "to"][:1]
    if word in w.CONTACTED:
        return not w.PASSIVES.isdisjoint(before[-2:]) or (strictly and following == ["me"])
    single = (
        word in w.CONTACT_NOUNS and not w.ARTICLES.isdisjoint(before[-2:]) and "me" not in after[:2]
    )
    if single and not strictly and w.WISHES.isdisjoint(before):  # "not a single ping"
        return False
    if single or word in w.CONTACTS:
        if strictly or not _reversals(before) or before[-1] == "my":
            return True
        # But not as the object of some other verb: "stop reading the replies".
        between = list(takewhile(lambda other: not _reversals([other]), reversed(before)))
        return "many" not in between and all(o in w.LINKS or o in WORDS for o in between[1:])
    if strictly or word in w.NEED_ME:
        return bool(following) and following[0] in w.ME
    return not following or following[0] in w.NO_OBJECT or following[0] in WORDS


def _is_a_wish(before: Words, word: str, after: Words) -> bool:
    """As against a complaint ("you never tag me"), a confession or a word to other players."""
    if not w.OTHERS.isdisjoint(before) or not w.STILL_WAITING.isdisjoint((*before, *after[:2])):
        return False
    if before[-2:] == ["not", "to"] and word == "mention" and "me" not in after[:1]:
        return False
    wishing = not (w.WISHES | w.DISLIKES).isdisjoint(before)
    subjects = [other for other in before if other in w.WRITER or other in w.READER]
    if subjects and subjects[-1] in w.WRITER:
        own_act = word in w.CONTACT_VERBS | w.CONTACTING and w.ME.isdisjoint(after[:2])
        named = before[-1] in ("a", "the", "any", "your")  # "I don't need a reply"
        return wishing and (named or not own_act) and "my" not in before[:-3]
    if subjects or not w.REPORTS.isdisjoint(before):
        return wishing
    if before[-1:] == ["no"] and not wishing:  # "no pings please", but "no replies on this one"
        rest = [other for other in after if other not in ("for", "me", "needed", "necessary")]
        terse = bool(after) or (word in w.CONTACTS and word not in w.ANYONES)
        return terse and all(other in w.PLEASANTRIES for other in rest)
    return True


def _reversals(words: Words) -> int:
    enders = sum(word in w.ENDERS or word in w.DISLIKES for word in words)
    polite = ("you", "mind") in pairwise(words)
    return min(enders, 1) + sum(word in w.DENIALS or word in w.REVERSERS for word in words) - polite


def _about_listing(before: Words, word: str, after: Words) -> bool | None:
    """As in "take me off your list", "get out of my mentions" and "opt me back in"."""
    if word not in LISTING:
        return None
    if not w.DENIALS.isdisjoint(before[-3:]) or not w.OTHERS.isdisjoint(before):
        return None
    if after[:3] == ["out", "of", "my"]:
        return False if w.CONTACTS.intersection(after[3:4]) else None
    named = after[:1] == ["my"] and not w.MY_NAME.isdisjoint(after[1:2])
    if after[:1] != ["me"] and not named:
        return False if word == "unsubscribe" or [word, *after[:1]] == ["opt", "out"] else None
    rest = after[1 + named :]
    if word == "opt" or word in w.ADDING:
        return "out" not in rest[:1]
    if word in w.REMOVING or (word == "leave" and rest[:1] in (["alone"], ["be"], ["untagged"])):
        return False
    taken_off = rest[:1] in (["off"], ["out"], ["from"])
    return False if taken_off and (named or not w.LISTS.isdisjoint(rest)) else None
