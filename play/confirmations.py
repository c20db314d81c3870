"""Apply players' yes and no to their earlier unsure moves."""

import re
from collections import defaultdict
from collections.abc import Iterable

from engines.position import HIDDEN, Cell, Position
from play.replies import Act, CountedReply, Fate, Reply, Verdict, parts_of
from votes import Reading, parse_confirmation, parse_reply


def read_replies(replies: Iterable[Reply], position: Position) -> list[CountedReply]:
    """Read each reply, and return it with the reading that the turn goes by."""
    heard: list[CountedReply] = []
    by_player: defaultdict[str, list[CountedReply]] = defaultdict(list)
    latest_doubt: dict[str, CountedReply] = {}  # each player's last reply that a no would withdraw
    asked_about: dict[str, CountedReply] = {}  # by the key of the bot's answer that asks
    movers: set[str] = set()
    for reply in replies:
        reading = parse_reply(reply.text, position.rows, position.cols, reply.langs)
        if reading.vote:
            movers.add(reply.player)
        elif reading.cited and position[reading.cited] == HIDDEN and reply.player not in movers:
            reading = _as_unclear(reading, reading.cited)
        one = CountedReply(reply, reading, read_back=bool(reply.answer) and not reply.never_asked)
        earlier = by_player[reply.player]
        if reply.under and (doubt := asked_about.get(reply.under)):
            doubt.read_back, one.answers_about = True, doubt
            one.reading = _read_in_context(one, doubt, position)
        elif doubt := latest_doubt.get(reply.player):
            one.reading = _read_elsewhere(one, doubt, earlier[-1], position)
        agrees = one.reading.agrees
        if reply.deleted:
            one.reading, one.withdrawn = Reading(), one.reading
        elif doubt and agrees:
            _confirm(doubt, one)
        elif doubt and agrees is False:
            _withdraw(doubt, one, earlier)

        if _is_open_to_a_yes_or_no(one):
            latest_doubt[reply.player] = asked_about[reply.answer] = one
        elif one.answers_about and agrees is None:  # its answer asks about the same reply again
            asked_about[reply.answer] = one.answers_about
        heard.append(one)
        earlier.append(one)
    return heard


def misreadings(heard: Iterable[CountedReply]) -> dict[str, str]:
    """The replies whose reading was withdrawn or stayed unclear, by URI."""
    found = {}
    for one in heard:
        if one.withdrawn and not one.reply.deleted:
            found[one.reply.uri] = "withdrawn"
        elif one.reading.unclear:
            found[one.reply.uri] = "unclear"
    return found


def _read_in_context(one: CountedReply, doubt: CountedReply, position: Position) -> Reading:
    """Read a reply that sits under a read-back or a question: as a yes, a no, or neither."""
    reading, text, rows, cols = one.reading, one.reply.text, position.rows, position.cols
    asked = parse_reply(doubt.reply.text, rows, cols, doubt.reply.langs)
    cell = asked.vote or asked.offered or asked.cited
    if asked.cancels and not asked.tries_to_play and (reading.cancels or reading.cancels_any):
        return Reading(agrees=True)  # "yes, cancel it" agrees when a cancel was read back
    question = asked.unclear or asked.cited is not None
    agrees = parse_confirmation(text, rows, cols, question=question, cell=cell)
    if agrees is None:
        return reading._replace(agrees=None)
    # A yes or a no is all that the reply says of that cell, whatever words it is wrapped in.
    reading = reading._replace(agrees=agrees, cancels=(), cancels_any=False, avoids_any=False)
    if reading.vote not in (None, cell):
        return reading
    vote = reading.vote if agrees else None  # a yes that names the cell also calls it again
    return reading._replace(vote=vote, unclear=False, sure=reading.sure or not reading.marks)


def _read_elsewhere(
    one: CountedReply, doubt: CountedReply, previous: CountedReply, position: Position
) -> Reading:
    """Read a reply that does not sit under the bot's answer about its writer's doubtful move.

    It may well be chatter, so a sign of a no is not enough. It must be a bare yes or no or, if it
    is the next thing that they say, start with a no. A yes does not count under some other answer.
    """
    is_next = previous is doubt or previous.answers_about is doubt
    if is_next and _starts_with_no(one):
        in_context = _read_in_context(one, doubt, position)
        if in_context.agrees is False:
            return in_context
    yes_to_something_else = one.reply.under and one.reading.agrees
    return one.reading._replace(agrees=None) if yes_to_something_else else one.reading


def _starts_with_no(one: CountedReply) -> bool:
    """As "No, sorry" and "wait no" do."""
    first_words = re.findall(r"\w+", one.reply.text)[:2]
    says_no = any(parse_reply(word).agrees is False for word in first_words)
    return says_no and not one.reading.tries_to_play


def _is_open_to_a_yes_or_no(heard: CountedReply) -> bool:
    """A doubtful move or mark always is. A doubtful cancel is, once it has been read back.

    So is an edited move, since it may have been read back before the edit.
    """
    reading = heard.reading
    if heard.reply.edited and reading.vote:
        return True
    read_back_cancel = bool(reading.cancels and heard.reply.answer)
    return not reading.sure and (reading.tries_to_play or read_back_cancel)


def _as_unclear(reading: Reading, cell: Cell) -> Reading:
    """As in "we picked E8": worded like history, but E8 is still there to open."""
    return reading._replace(unclear=True, sure=False, offered=cell, candidates=(cell,))


def _confirm(doubt: CountedReply, yes: CountedReply) -> None:
    """Make an unsure reading sure, or play the cell that was offered or has been withdrawn."""
    asked = doubt.reading
    if not doubt.read_back:  # nothing was put to the player, to say yes to
        return
    if doubt.withdrawn and yes.answers_about:
        _play_offered(doubt, yes, doubt.withdrawn)
    if asked.sure:
        return
    doubt.reading = asked._replace(sure=True, unclear=False)
    if asked.unclear:
        doubt.verdicts.append(Verdict(Act.MOVE, asked.offered, Fate.CLEARED_UP))
        _play_offered(doubt, yes, asked)
    else:
        yes.verdicts.append(Verdict(Act.YES, asked.vote, Fate.COUNTS))


def _play_offered(doubt: CountedReply, yes: CountedReply, asked: Reading) -> None:
    if yes.reading.vote:
        return
    if cell := asked.vote or asked.offered:
        yes.reading = yes.reading._replace(vote=cell, sure=True)
    elif asked.unclear:  # a yes to "D4 or D5?"
        yes.reading = yes.reading._replace(unclear=True, sure=False, candidates=asked.candidates)


def _withdraw(doubt: CountedReply, no: CountedReply, earlier: list[CountedReply]) -> None:
    """Take back what the doubtful reply asked for, and the writer's other calls of that cell.

    A no that names another move, as in "no, D5", leaves that reply's marks.
    """
    taken_back = _take_back(doubt, marks_too=not no.reading.vote)
    asked = doubt.withdrawn or Reading()
    if cell := asked.vote or asked.offered:
        for repeat in [other for other in earlier if other.reading.vote == cell]:
            taken_back += _take_back(repeat, marks_too=False)
    if taken_back:
        move = next((verdict.cell for verdict in taken_back if verdict.act is Act.MOVE), None)
        no.verdicts.append(Verdict(Act.NO, move, Fate.COUNTS))


def _take_back(heard: CountedReply, *, marks_too: bool) -> list[Verdict]:
    """Empty the reading of its move, or of everything, and return the verdicts on what went."""
    asked = heard.reading
    if marks_too:
        taken, heard.reading = asked, Reading()
    else:
        taken = Reading(vote=asked.vote, unclear=asked.unclear, offered=asked.offered)
        heard.reading = asked._replace(vote=None, unclear=False)
    if heard.withdrawn is None:  # a second no finds the move gone, and must not forget it
        heard.withdrawn = taken
    verdicts = parts_of(taken, Fate.WITHDRAWN)
    verdicts += [Verdict(Act.CANCEL, cell, Fate.WITHDRAWN) for cell in taken.cancels]
    heard.verdicts += verdicts
    return verdicts
