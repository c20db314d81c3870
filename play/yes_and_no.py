"""Read a turn's replies in the light of their writers' yeses and noes.

A yes is a sure call of the cell that was asked about. A no takes back the reply that was asked
about, and its writer's other calls of that cell. `bot/replies/open_question.py` decides which
replies are a yes or a no, and to what.
"""

from collections.abc import Iterable, Sequence

from engines.position import HIDDEN, Position
from play.replies import Act, CountedReply, Fate, Reply, Verdict, parts_of
from votes import Reading, parse_reply


def read_replies(replies: Iterable[Reply], position: Position) -> list[CountedReply]:
    """Return each reply with the reading that the turn goes by."""
    heard: list[CountedReply] = []
    movers: set[str] = set()
    for reply in replies:
        reading = parse_reply(reply.text, position.rows, position.cols, reply.langs)
        if reply.says:
            reading = _as_an_answer(reading, reply)
        elif reading.cited and reply.player not in movers:
            reading = doubted_if_hidden(reading, position)
        if reading.vote:
            movers.add(reply.player)
        heard.append(CountedReply(reply, reading))

    later_noes: dict[str, list[CountedReply]] = {}
    for one in reversed(heard):
        reply = one.reply
        if reply.deleted:
            one.reading, one.withdrawn = Reading(), one.reading
        elif noes := later_noes.get(reply.player):
            _withdraw(one, noes)
        # The bot has said that it will not play the move, so a no holds even once it is deleted.
        if reply.says and not reply.says.yes:
            later_noes.setdefault(reply.player, []).insert(0, one)
    return heard


def doubted_if_hidden(reading: Reading, position: Position) -> Reading:
    """Make "we picked E8" unclear if E8 is still there to open, though it reads as history."""
    cell = reading.cited
    if cell is None or position[cell] != HIDDEN:
        return reading
    return reading._replace(unclear=True, sure=False, offered=cell, candidates=(cell,))


def misreadings(heard: Iterable[CountedReply]) -> dict[str, str]:
    """The replies whose reading was withdrawn or stayed unclear, by URI."""
    found: dict[str, str] = {}
    unclear: dict[str, list[str]] = {}  # by player, until they make a move
    for one in heard:
        if one.withdrawn and not one.reply.deleted:
            found[one.reply.uri] = "withdrawn"
        elif one.reading.unclear:
            unclear.setdefault(one.reply.player, []).append(one.reply.uri)
        elif one.reading.vote and unclear:
            unclear.pop(one.reply.player, None)
    return found | {uri: "unclear" for theirs in unclear.values() for uri in theirs}


def _as_an_answer(reading: Reading, reply: Reply) -> Reading:
    """A yes or a no is all that a reply says of its cell, whatever words it is wrapped in."""
    assert reply.says
    yes, _, cell = reply.says
    reading = reading._replace(cancels=(), cancels_any=False, avoids_any=False)
    if reading.vote not in (None, cell):  # "no, D5"
        return reading
    return reading._replace(vote=cell if yes else None, unclear=False, sure=True)


def _withdraw(one: CountedReply, noes: Sequence[CountedReply]) -> None:
    """Take from a reply whatever the first of these later noes that is about it takes back."""
    asked = one.reading
    move = asked.vote or asked.offered
    for no in noes:
        assert no.reply.says
        is_the_subject = no.reply.says.about == one.reply.uri
        if is_the_subject and not no.reading.vote:
            one.reading, one.withdrawn = Reading(), asked
        elif is_the_subject or (move and move == no.reply.says.cell):  # "no, D5" leaves the marks
            one.reading = asked._replace(vote=None, unclear=False)
            one.withdrawn = Reading(vote=asked.vote, unclear=asked.unclear, offered=asked.offered)
        else:
            continue
        one.verdicts += parts_of(one.withdrawn, Fate.WITHDRAWN)
        one.verdicts += [
            Verdict(Act.CANCEL, cell, Fate.WITHDRAWN) for cell in one.withdrawn.cancels
        ]
        if one.verdicts and not no.verdicts:
            no.verdicts.append(Verdict(Act.NO, move, Fate.COUNTS))
        return
